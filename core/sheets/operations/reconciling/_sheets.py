"""A reconciliation's workbook: the statement, what is unmatched, the near misses and every match."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from core.sheets.language import counted
from core.sheets.operations._brief import money_field
from core.sheets.operations.reconciling._model import Entry
from core.sheets.operations.reconciling._statement import Line, Reconciliation, day_of, reason
from core.sheets.writing import Field, Sheet

_COUNT = "#,##0"


def sheets_of(found: Reconciliation) -> list[Sheet]:
    near = [
        [found.difference(s).capitalize(), *_cells(found, s.left), *_cells(found, s.right)]
        for s in found.suggestions
    ]
    both = [*_fields(found, " in A"), *_fields(found, " in B")]
    matched = _Matched(found)
    sheets = [
        *(_unmatched(found, side) for side in (0, 1)),
        Sheet("Near misses", [Field("What differs"), *both], near),
        Sheet("Matched", [Field("Match", "integer", "0"), *both, Field("Reason")], matched),
    ]
    return [_statement(found), *(sheet for sheet in sheets if sheet.rows)]


def _fields(found: Reconciliation, suffix: str, total: bool = False) -> list[Field]:
    amount = _amount(found, f"Amount{suffix}", "" if found.results[1:] else found.results[0].currency, total)
    named = [Field(f"Row{suffix}", "integer", "0"), Field(f"Date{suffix}", "date"), Field(f"Details{suffix}")]
    return [*named, amount, *([Field(f"Currency{suffix}")] if found.results[1:] else [])]


def _amount(found: Reconciliation, name: str, code: str, total: bool = False) -> Field:
    field = money_field(name, found.symbol(code))
    return Field(name, "decimal", field.number_format + "0" * (found.places - 2), total)


def _cells(found: Reconciliation, entry: Entry | None) -> list[Any]:
    cells = (
        [entry.row, day_of(entry), entry.text, found.value(entry.amount), entry.currency]
        if entry
        else [None] * 5
    )
    return cells if found.results[1:] else cells[:-1]


@dataclass(frozen=True)
class _Matched:
    """Made as they are written, since they may be many."""

    found: Reconciliation

    def __len__(self) -> int:
        return sum(max(len(match.left), len(match.right)) for match in self.found.matches)

    def __iter__(self) -> Iterator[Sequence[Any]]:
        for number, match in enumerate(self.found.matches, 1):
            why = reason(match)
            for left, right in zip_longest(match.left, match.right):
                yield [number, *_cells(self.found, left), *_cells(self.found, right), why]


def hints(found: Reconciliation, side: int) -> dict[Entry, str]:
    """What may explain each unmatched entry."""
    other, span = "AB"[1 - side], found.span(1 - side)
    said = {}
    for entry in found.unmatched(side):
        if not entry.day:
            said[entry] = "It has no date"
        elif entry.day not in span:
            said[entry] = (
                f"Dated {'before the first' if entry.day < span.start else 'after the last'} entry in {other}"
            )
    for result in found.results:
        said |= {
            entry: f"Perhaps entered twice: it equals row {twin.row}"
            for entry, twin in result.repeats.items()
        }
    for near in found.suggestions:
        own, theirs = (near.right, near.left) if side else (near.left, near.right)
        said[own] = f"Perhaps row {theirs.row} of {other}: {found.difference(near)}"
    return said


def _unmatched(found: Reconciliation, side: int) -> Sheet:
    said = hints(found, side)
    rows = [[*_cells(found, entry), said.get(entry)] for entry in found.unmatched(side)]
    return Sheet(f"Only in {'AB'[side]}", [*_fields(found, "", not found.results[1:]), Field("Hint")], rows)


def _statement(found: Reconciliation) -> Sheet:
    def block(name: str, lines: Sequence[Line], code: str) -> Sheet:
        fields = [Field("Step"), Field("Entries", "integer", _COUNT), _amount(found, "Amount", code)]
        rows = [[line.label, line.count, line.amount] for line in lines]
        marked = [at for at, line in enumerate(lines) if line.is_total]
        return Sheet(name, fields, rows, highlights={(at, c): "subtotal" for at in marked for c in range(3)})

    blocks = []
    for result in found.results:
        suffix = f" in {result.currency}" if found.results[1:] else ""
        blocks.append(block(f"Movements{suffix}", found.statement(result), result.currency))
        if balances := found.balances(result):
            blocks.append(block("Balances", balances, result.currency))
    first, (left, right) = blocks[0], found.books
    signs = "Money in is positive." if left.sign else "Signs are ignored."
    return Sheet(
        "Statement",
        first.fields,
        first.rows,
        title=f"Reconciliation of {left.name} (A) with {right.name} (B)",
        note=f"Matched: {len(found.matches):,}, within {counted(found.window, 'day')}. {signs}",
        heading=first.name,
        highlights=first.highlights,
        below=blocks[1:],
    )
