"""A table with columns that its file doesn't have, or with only some of its rows."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

from core.sheets import ROW, Column, TableInfo


@dataclass(frozen=True)
class _Derived(TableInfo):
    relation: str = ""

    @property
    def source(self) -> str:
        return self.relation

    @property
    def sql(self) -> str:
        return f"(SELECT * EXCLUDE ({ROW}) FROM {self.relation})"


def derived(table: TableInfo, columns: Mapping[Column, str]) -> TableInfo:
    """The same rows with `columns`, each from its SQL, in which the table is called `cells`."""
    same = {part.name: getattr(table, part.name) for part in fields(TableInfo)}
    same["columns"] = tuple(columns)
    selected = ", ".join(f"{sql} AS {column.sql}" for column, sql in columns.items())
    return _Derived(**same, relation=f"(SELECT {selected}, {ROW} FROM {table.source} AS cells)")


def some_rows(table: TableInfo, condition: str) -> TableInfo:
    same = {part.name: getattr(table, part.name) for part in fields(TableInfo)}
    return _Derived(**same, relation=f"(FROM {table.source} WHERE {condition})")
