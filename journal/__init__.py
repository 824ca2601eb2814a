"""What a run records, and its HTML report."""
