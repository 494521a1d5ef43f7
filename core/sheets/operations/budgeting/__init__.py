"""Actual figures against their budget, wherever the two are kept."""
