"""The agents that take a benchmark: ours, and browser-use's as a baseline."""
