"""Steps that were given by cell, reworded by column name so that they fit a file with another layout."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from core.errors import UserError
from core.sheets import TableInfo
from core.sheets.revising._finding import cells_of, rows_spanned
from core.sheets.revising._formulas import over_cells

Fields = Mapping[str, Any]

_REFERENCE = re.compile(
    r"""("[^"]*"|'[^']*')|(?<![\w.!:\[$])\$?[A-Z]{1,3}\$?\d+(?::\$?[A-Z]{1,3}\$?\d+)?(?![\w(!:])""", re.I
)
_MOVE_CELLS = (
    "insert_rows",
    "insert_columns",
    "delete_columns",
    "move_columns",
    "rename_column",
    "rename_sheet",
)
_CHANGE_ROWS = ("delete_rows", "remove_duplicates", "sort")
_TAKE_COLUMNS = ("set", "format", "transform", "replace", "conditional_format")


def by_column_name(steps: Sequence[Fields], tables: Sequence[TableInfo]) -> Iterator[Fields]:
    """`tables` are the file's before the first step. What can't be reworded exactly stays as it is."""
    as_read = same_rows = True
    for step in steps:
        named, _, cells = step.get("range", "").rpartition("!")
        sheet = (named.strip("'").replace("''", "'") or step.get("sheet") or tables[0].sheet or "").casefold()
        here = [table for table in tables if (table.sheet or "").casefold() == sheet]
        if as_read and len(here) == 1:
            yield _reworded(step, cells.upper().replace("$", ""), here[0], same_rows)
        else:
            yield step
        action = step["action"]
        as_read &= not (action in _MOVE_CELLS or step.get("at") or (action == "delete_rows" and cells))
        same_rows &= action not in _CHANGE_ROWS


def _reworded(step: Fields, cells: str, table: TableInfo, same_rows: bool) -> Fields:
    new, action = dict(step), step["action"]
    for key in new.keys() & {"columns", "by"}:
        new[key] = [_with_name(text, table) for text in new[key]]
    if cells:
        columns = [column.name for column in table.columns if cells_of(table, column) == cells]
        if action in ("add_column", "sort", "remove_duplicates") and same_rows and cells == table.data_range:
            del new["range"]
        elif action in _TAKE_COLUMNS and same_rows and columns and not new.keys() & {"values", "sql"}:
            del new["range"]
            new["columns"] = columns
        else:
            return new
        if "!" in step["range"]:
            new["sheet"] = table.sheet
    for key in ("value", "how") if action in ("add_column", "set", "transform") else ():
        if isinstance(formula := new.get(key), str) and formula.lstrip().startswith("="):
            new[key] = _over_names(formula, table, same_rows)
            if cells and _has_cells(new[key]):
                return step
    return new


def _with_name(text: str, table: TableInfo) -> str:
    """`E desc` is `Amount desc`, unless a column is called E."""
    letter, space, rest = text.partition(" ")
    if rest.lower() not in ("", "asc", "desc") or any(
        c.name.lower() == letter.lower() for c in table.columns
    ):
        return text
    return next((c.name + space + rest for c in table.columns if c.letter == letter.upper()), text)


def _over_names(formula: str, table: TableInfo, same_rows: bool) -> str:
    """A name means this row's cell in one place and the whole column in another, so check by reading back."""
    first, last = rows_spanned(table.data_range)
    names = {f"{c.letter}{first}": c.name for c in table.columns}
    names |= {f"${c.letter}${first}:${c.letter}${last}": c.name for c in table.columns if same_rows}

    def plain(found: re.Match[str]) -> str:
        return found[1] or re.sub(r"^\$(?=[A-Z]+\d+$)", "", found[0].upper())

    def named(found: re.Match[str]) -> str:
        return f"[{names[found[0]]}]" if found[0] in names else found[0]

    with suppress(UserError):
        in_cells = _REFERENCE.sub(plain, over_cells(formula, table, ()).formula)
        reworded = _REFERENCE.sub(named, in_cells)
        if (
            _has_cells(formula)
            and not _has_cells(reworded)
            and over_cells(reworded, table, ()).formula == in_cells
        ):
            return reworded
    return formula


def _has_cells(formula: str) -> bool:
    return any(not found[1] for found in _REFERENCE.finditer(formula))
