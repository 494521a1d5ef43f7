"""Figures by group, as a table or as a chart."""
