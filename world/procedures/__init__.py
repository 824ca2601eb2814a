"""What worked once, as steps that can be done again with other values."""
