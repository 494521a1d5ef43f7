"""Edits that change cells where they stand."""
