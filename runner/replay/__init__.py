"""Repeating a solved task without a model."""
