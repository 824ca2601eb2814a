"""Requests that may change something: telling them, holding them, and learning their fate."""
