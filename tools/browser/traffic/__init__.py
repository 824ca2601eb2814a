"""Requests: which may leave, what became of them, and waiting for them."""
