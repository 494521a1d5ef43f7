"""Spreadsheets as typed tables, and read-only SQL over them. Knows nothing of chat."""

from core.sheets._address import cell_address as cell_address
from core.sheets._address import column_index as column_index
from core.sheets._address import column_letter as column_letter
from core.sheets._engine import warm_up as warm_up
from core.sheets._model import READER_VERSION as READER_VERSION
from core.sheets._model import ROW as ROW
from core.sheets._model import CachedFile as CachedFile
from core.sheets._model import (
    Column,
    Note,
    Result,
    TableInfo,
)
from core.sheets._model import RowSum as RowSum
from core.sheets._options import ReadLimits as ReadLimits
from core.sheets._options import ReadOptions as ReadOptions
from core.sheets._sql import literal as literal
from core.sheets._sql import quote as quote
from core.sheets._sql import sql_name as sql_name
from core.sheets._sql import to_json as to_json
from core.sheets._tables import Tables

__all__ = ["Column", "Note", "Result", "TableInfo", "Tables"]
