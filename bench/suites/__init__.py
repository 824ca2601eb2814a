"""The suites. Each module's `load(data, split)` gives its tasks."""
