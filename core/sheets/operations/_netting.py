"""Debit and Credit columns as one signed amount, to compare with a table that has it that way."""

from dataclasses import replace

from core.sheets import Column, TableInfo, Tables
from core.sheets.operations._columns import renamed_columns, shared_columns
from core.sheets.operations._derived import derived
from core.sheets.operations._names import words_of

_DEBIT_WORDS = frozenset({"debit", "debits", "dr", "out", "withdrawal", "withdrawals", "soll"})
_CREDIT_WORDS = frozenset({"credit", "credits", "cr", "in", "deposit", "deposits", "haben"})


def netted(tables: Tables, table: TableInfo, other: TableInfo) -> TableInfo:
    """A bank's debit is its customer's credit, so the other table's values decide which way to subtract."""
    sides = _debit_and_credit(table)
    if not sides or _debit_and_credit(other):
        return table
    fitting = []
    for plus, minus in (sides, sides[::-1]):
        net = replace(
            minus if minus.type == "decimal" else plus,
            name=f"{plus.name} less {minus.name}",
            letter="",
            nulls=0,
        )
        kept = {column: column.sql for column in table.columns if column not in sides}
        candidate = derived(table, {**kept, net: f"coalesce({plus.sql}, 0) - coalesce({minus.sql}, 0)"})
        renamed = renamed_columns(tables, candidate, other, shared_columns(candidate, other))
        if any(pair.left == net for pair in renamed):
            fitting.append(candidate)
    return fitting[0] if len(fitting) == 1 else table


def names_debit_or_credit(text: str) -> bool:
    """Someone who names one of those columns wants it as it is."""
    return bool((_DEBIT_WORDS | _CREDIT_WORDS).intersection(words_of(text)))


def _debit_and_credit(table: TableInfo) -> list[Column]:
    """None where they have cells that couldn't be read, which netting would hide as zeros."""
    figures = [c for c in table.columns if c.numeric and not c.mixed_units and not c.unusable]
    debits, credits = (
        [column for column in figures if words.intersection(words_of(column.name))]
        for words in (_DEBIT_WORDS, _CREDIT_WORDS)
    )
    return debits + credits if len(debits) == len(credits) == 1 and debits != credits else []
