"""Which cells a query read, for the run's record."""

import re
from collections.abc import Sequence

from core.sheets import TableInfo

_NAME = r'(?:"(?:[^"]|"")*"|\w+)'
_KEYWORD = r"(?:FROM|JOIN|PIVOT|UNPIVOT|SUMMARIZE|TABLE)\b"
_RELATION = re.compile(
    rf"\s*(?:{_NAME}\.)*(?P<name>{_NAME})(?:\s+(?:AS\s+)?{_NAME})?(?P<more>\s*,)?", re.IGNORECASE
)
# Strings, quoted names and comments are matched only so that a keyword inside one is passed over.
_TOKEN = re.compile(
    rf"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|\b(?P<keyword>{_KEYWORD})""", re.IGNORECASE | re.DOTALL
)


def ranges_read(sql: str, tables: Sequence[TableInfo]) -> list[str]:
    """The place of each table that the SQL selects from, such as `sales.xlsx Sheet1!A1:P701`."""
    names = relation_names(sql)
    if "data" in names and tables:
        names.add(tables[0].name.casefold())
    return [
        f"{table.file} {table.sheet}!{table.range}" if table.sheet else f"{table.file} {table.range}"
        for table in tables
        if table.name.casefold() in names
    ]


def relation_names(sql: str) -> set[str]:
    names = set()
    for token in _TOKEN.finditer(sql):
        relation = token["keyword"] and _RELATION.match(sql, token.end())
        while relation:
            names.add(relation["name"].strip('"').casefold())
            relation = relation["more"] and _RELATION.match(sql, relation.end())
    return names
