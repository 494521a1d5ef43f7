"""A PDF's words as grids: pages, then lines, runs of rows, tables, their columns and rows, and a proof."""
