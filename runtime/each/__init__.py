"""`for_each`: a pass over a table's rows, each of whose actions goes through guard, actor and record."""
