"""Which tables, columns and rows belong together, for comparing and merging."""
