"""Debit and Credit columns as one signed amount, to compare with a table that has it that way."""

from dataclasses import replace

from core.sheets import Column
from core.sheets._derived import derived
from core.sheets.language.words import side_of, words_of
from core.sheets.meaning import meaning_of
from core.sheets.operations.matching._columns import renamed_columns, shared_columns
from core.sheets.operations.matching._sides import Side


def netted(own: Side, other_side: Side) -> Side:
    """A bank's debit is its customer's credit, so the other table's values decide which way to subtract."""
    tables, table, other = own.meaning.tables, own.table, other_side.table
    sides = _debit_and_credit(own)
    if not sides or _debit_and_credit(other_side):
        return own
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
    return (
        replace(own, table=fitting[0], meaning=meaning_of(tables, fitting[0])) if len(fitting) == 1 else own
    )


def names_debit_or_credit(text: str) -> bool:
    """Someone who names one of those columns wants it as it is."""
    return any(map(side_of, words_of(text)))


def _debit_and_credit(side: Side) -> list[Column]:
    """None where they have cells that couldn't be read, which netting would hide as zeros."""
    columns = [
        m.column for m in side.meaning.usual if m.column and not (m.column.mixed_units or m.column.unusable)
    ]
    return columns if len(columns) == 2 else []
