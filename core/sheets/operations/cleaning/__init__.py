"""A tidy copy of a table, with a log."""
