"""Local sites for the benchmarks and the demo."""
