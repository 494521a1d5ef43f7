"""Spreadsheets as typed tables, and read-only SQL over them. Knows nothing of chat."""

from core.sheets._address import cell_address, column_index, column_letter
from core.sheets._engine import warm_up
from core.sheets._model import READER_VERSION, ROW, CachedFile, Column, Note, Result, RowSum, TableInfo
from core.sheets._options import ReadLimits, ReadOptions
from core.sheets._sql import literal, quote, sql_name, to_json
from core.sheets._tables import Tables

__all__ = [
    "READER_VERSION",
    "ROW",
    "CachedFile",
    "Column",
    "Note",
    "ReadLimits",
    "ReadOptions",
    "Result",
    "RowSum",
    "TableInfo",
    "Tables",
    "cell_address",
    "column_index",
    "column_letter",
    "literal",
    "quote",
    "sql_name",
    "to_json",
    "warm_up",
]
