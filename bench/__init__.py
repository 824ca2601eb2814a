"""Benchmark suites, their local sites, scorers and statistics."""
