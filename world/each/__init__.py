"""What was done for one row of a table, as a procedure for the others."""
