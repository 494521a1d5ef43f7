"""A sheet's cells as staged in the engine, and what one cell's text may be."""
