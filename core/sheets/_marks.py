"""What the editor leaves in a workbook for the reader to find."""

STALE_PIVOT = "Slashsheet (out of date)"
"""A pivot cache's `refreshedBy` once its source has been edited. Excel replaces it when it refreshes."""
