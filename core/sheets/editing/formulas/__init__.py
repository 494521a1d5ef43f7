"""Checking formulas that people type, and computing those that an edit reaches."""
