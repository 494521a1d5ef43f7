"""Finds a sheet's tables, their headers, and the rows that repeat others."""
