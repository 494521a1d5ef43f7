"""Reads a spreadsheet of any supported format into a cache of typed tables."""

from core.sheets.reading._build import build_cache

__all__ = ["build_cache"]
