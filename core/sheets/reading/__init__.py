"""Reads a spreadsheet of any supported format into a cache of typed tables."""

from core.sheets.reading._build import build_cache
from core.sheets.reading.formats._archives import unpack
from core.sheets.reading.formats._peek import stored_sheets, text_dialect

__all__ = ["build_cache", "stored_sheets", "text_dialect", "unpack"]
