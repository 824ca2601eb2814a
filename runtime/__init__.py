"""What a live run holds outside the graph's state: its session, memory and accounts."""
