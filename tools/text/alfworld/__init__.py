"""ALFWorld: household tasks on the TextWorld engine."""
