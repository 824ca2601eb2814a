"""Pictures of the graph, made with no network and no other program."""
