"""From a command to real input, and what came of it."""
