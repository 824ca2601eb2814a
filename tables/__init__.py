"""Rows as data: what a table is, how its cells compute, and how it is kept."""
