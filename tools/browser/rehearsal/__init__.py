"""Trying an action in a spare tab, with the run's login and every write blocked."""
