"""The sira command."""
