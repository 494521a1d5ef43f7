"""The layout of a cache file, shared by the reader that writes it and by `Tables`.

Table `t0` is the main one. Each `tN` has ROW, a column `cI` for each of the table's columns, and `rawI`
where the text of some cells was changed. `tN_totals` holds the total rows that were left out.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from core.sheets._model import Column, Note, RowSum, TableInfo

FORMAT = 1


@dataclass(frozen=True)
class StoredTable:
    info: TableInfo
    relation: str
    raw_columns: tuple[int, ...] = ()
    has_totals: bool = False


@dataclass(frozen=True)
class Catalog:
    tables: Sequence[StoredTable]
    notes: Sequence[Note]
    meaning: str = ""  # of the main table

    def dumps(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)})

    @classmethod
    def loads(cls, text: str) -> "Catalog":
        stored = json.loads(text)
        tables = [
            StoredTable(_info(t["info"]), t["relation"], tuple(t["raw_columns"]), t["has_totals"])
            for t in stored["tables"]
        ]
        return cls(tables, _notes(stored["notes"]), stored["meaning"])


def _notes(stored: list[dict[str, Any]]) -> tuple[Note, ...]:
    return tuple(replace(Note(**note), cells=tuple(note["cells"])) for note in stored)


def _column(stored: dict[str, Any]) -> Column:
    column = Column(**stored)
    shifts = tuple((start, minutes) for start, minutes in column.clock_shifts)
    return replace(column, mixed_units=tuple(column.mixed_units), clock_shifts=shifts)


def _row_sum(stored: dict[str, Any]) -> RowSum:
    spans: dict[str, Any] = {side: tuple(map(tuple, stored[side])) for side in ("added", "subtracted")}
    return replace(RowSum(**stored | spans), columns=tuple(stored["columns"]))


def _info(stored: dict[str, Any]) -> TableInfo:
    parts: dict[str, Any] = {
        "columns": tuple(map(_column, stored["columns"])),
        "notes": _notes(stored["notes"]),
        "sections": tuple((row, title) for row, title in stored["sections"]),
        "tree": tuple(map(_row_sum, stored["tree"])),
    }
    return TableInfo(**stored | parts)
