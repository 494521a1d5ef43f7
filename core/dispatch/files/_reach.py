"""Which of a chat's other files a query needs, as far as their names tell before any is fetched."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from core.formats import format_named
from core.runs import relation_names
from core.sheets import sql_name
from core.store import ChatFile

SQL_COMMAND = "sql"
_LISTS_TABLES = re.compile(
    r"^\W*$|^\W*(?:show|pragma)\b|\b(?:information_schema|duckdb_\w+|pg_\w+)\b", re.IGNORECASE
)
_MAIN_TABLE = re.compile(r"\bdata\b", re.IGNORECASE)


def widening_choices(sql: str, others: Sequence[ChatFile]) -> list[list[ChatFile]]:
    """The files to try, fewest first. A workbook's tables are named after its sheets, so any may be meant."""
    if _LISTS_TABLES.search(sql):
        return [list(others)]
    named = named_by(sql, others)
    choices = [named, [file for file in others if file in named or _is_workbook(file)], list(others)]
    return [choice for index, choice in enumerate(choices) if choice not in choices[:index]]


def named_by(sql: str, files: Sequence[ChatFile]) -> list[ChatFile]:
    fitting = [_fitting(table, files) for table in relation_names(sql) - {"data"}]
    # Were a sheet named beside them, only some of the workbooks might give that name to the wrong one's.
    trusted = [file for found in fitting for file in found if all(fitting) or not _is_workbook(file)]
    return [file for file in files if file in trusted]


def leaves_out(sql: str, main: ChatFile) -> bool:
    """Whether the query is sure not to read the main file."""
    may_read = _is_workbook(main) or _MAIN_TABLE.search(sql) or _LISTS_TABLES.search(sql)
    return not (may_read or re.search(rf"\b{re.escape(_stem(main))}(?:_\d+)?\b", sql, re.IGNORECASE))


def _fitting(table: str, files: Sequence[ChatFile]) -> list[ChatFile]:
    exact = [file for file in files if table == _stem(file)]
    return exact or [file for file in files if table.startswith(f"{_stem(file)}_")]


def _stem(file: ChatFile) -> str:
    return sql_name(PurePath(file.name).stem)


def _is_workbook(file: ChatFile) -> bool:
    found = format_named(file.name)
    return found.has_sheets if found else not file.name.lower().endswith((".txt", ".json"))
