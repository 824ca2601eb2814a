"""Whether a command can be undone."""
