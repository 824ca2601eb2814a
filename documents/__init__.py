"""Reads files as rows or as pages. The parsers import little, since each file is read in a process of its own."""
