"""What people have said a column is. It holds in their chat for every table with the same headers."""

import hashlib
from collections.abc import Mapping
from typing import Any

from core.sheets import TableInfo

CORRECTIONS = (
    "amount",
    "price",
    "balance",
    "label",
    "id",
    "date",
    "currency",
    "unit",
    "direction",
    "ignored",
)


def corrections_key(table: TableInfo) -> str:
    """Its key among the chat's preferences. The order and case of the headers don't count."""
    names = sorted(column.name.casefold() for column in table.columns if column.letter)
    return "columns:" + hashlib.sha256("\n".join(names).encode(errors="replace")).hexdigest()[:16]


def corrections_for(table: TableInfo, preferences: Mapping[str, Any]) -> dict[str, str]:
    """Each corrected column's role, by its name in this table."""
    stored = {name.casefold(): role for name, role in (preferences.get(corrections_key(table)) or {}).items()}
    return {c.name: stored[c.name.casefold()] for c in table.columns if c.name.casefold() in stored}
