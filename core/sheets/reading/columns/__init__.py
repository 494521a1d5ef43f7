"""Gives each column its type, unit and values."""
