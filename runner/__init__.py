"""One run, replay and batches."""
