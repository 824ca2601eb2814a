"""Many tasks at once: task files, worker processes and Ray."""
