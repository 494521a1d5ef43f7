"""Which columns name the lines on both sides, and the figures summed by them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Any

from core.errors import UserError
from core.sheets import ROW, Column
from core.sheets.language import listed
from core.sheets.language import words as say
from core.sheets.meaning import BLANK, Measure
from core.sheets.operations._totals import all_of, with_periods
from core.sheets.operations.budgeting._sources import Source, Sources
from core.sheets.questions import (
    Asked,
    Condition,
    Dimension,
    Question,
    answer,
    could_be_column,
    exact_column,
    fold,
    match_column,
)

_MOST_HEADINGS = 4
_MOST_LABELS = 5_000
_MOST_KINDS = 8
_SHARED_ENOUGH = 0.3
_CODE = re.compile(r"^\s*(\d[\d.-]+)\s*[-–·:.]?\s*(?=[^\W\d])|\s*\((\d+)\)\s*$")
# Ledgers write one account as 6100 Rent, as Expenses:Rent or as 6100.
_KEYS: tuple[Callable[[str], str], ...] = (
    lambda label: fold(label) or label,
    lambda label: fold(_CODE.sub("", label.rpartition(":")[2])) or label,
    lambda label: fold(((code := _CODE.search(label)) and (code[1] or code[2])) or label),
)


@dataclass(frozen=True)
class Heading:
    """A column of the actual figures, with the budget's that names the same things."""

    actual: Column
    plan: Column
    key: Callable[[str], str] = _KEYS[0]

    @property
    def name(self) -> str:
        return "Line" if self.plan.name == f"Column {self.plan.letter}" else self.plan.name


@dataclass(frozen=True)
class Cell:
    labels: tuple[str, ...]
    """One for each heading."""
    day: date | None
    kind: str
    """revenue or cost, where the file says."""
    amount: Decimal
    quantity: Decimal | None
    row: int
    """The first of its rows in the file."""


def _candidates(source: Source) -> list[Column]:
    meaning, once = source.meaning, source.amount.once
    names = [*meaning.labels, *filter(None, [meaning.naming]), *meaning.with_role("label", "id")]
    apart = {each.column for each in source.amount.apart if each.kind != "side"}
    found = [c for c in dict.fromkeys(names) if c not in apart and meaning.of(c).distinct <= _MOST_LABELS]
    return [c for c in found if not once or c == once.key or c.name in once.split_by]


def _labels(source: Source, column: Column) -> list[str]:
    sql = f"SELECT DISTINCT {column.sql}::VARCHAR FROM {source.meaning.rows} WHERE {column.sql} NOT NULL"
    return [label for (label,) in source.meaning.tables.query(sql).rows]


def find_headings(sources: Sources, typed: Sequence[str]) -> list[Heading]:
    """Those that were `typed` come first. The others may still say what kind of line a row is."""
    actual, plan = sources.actual[0], sources.plan[0]
    if actual.table == plan.table:
        usable = [column for column in _candidates(plan) if column in _candidates(actual)]
        # A column that the two sides were chosen by would have nothing on both.
        usable = [column for column in usable if column.sql not in actual.where]
        columns = [match_column(plan.table, name) for name in typed]
        if (once := plan.amount.once) and (
            odd := [column.name for column in columns if column not in usable]
        ):
            raise UserError(
                f"{plan.name} is given for each {once.key.name}, so it can't be split by {odd[0]}."
            )
        named = [column for column in usable if plan.meaning.of(column).role == "label"]
        return [
            Heading(column, column)
            for column in dict.fromkeys([*columns, *(named or usable)[:_MOST_HEADINGS]])
        ]
    ours = {column: _labels(actual, column) for column in _candidates(actual)}
    found = [
        heading for column in _candidates(plan) if (heading := _partner(ours, column, _labels(plan, column)))
    ]
    asked = [_named(sources, found, name) for name in typed]
    if not (found or asked) and ours and _candidates(plan):
        wanted = _candidates(plan)[0].name
        raise UserError(
            f"No column of {_where(actual)} has the lines of {_where(plan)}, such as "
            f"{listed(sorted(_labels(plan, _candidates(plan)[0]))[:3])}. Add one headed {wanted}."
        )
    found.sort(key=lambda heading: plan.meaning.of(heading.plan).role == "id")
    return list(dict.fromkeys([*asked, *found[:_MOST_HEADINGS]]))


def _where(source: Source) -> str:
    return f"{source.table.file} ({source.table.sheet})" if source.table.sheet else source.table.file


def _partner(ours: dict[Column, list[str]], column: Column, labels: Sequence[str]) -> Heading | None:
    def fit(heading: Heading) -> tuple[float, bool]:
        own, wanted = set(map(heading.key, ours[heading.actual])), set(map(heading.key, labels))
        return len(own & wanted) / max(1, min(len(own), len(wanted))), fold(heading.actual.name) == fold(
            column.name
        )

    # A key that makes two of the budget's lines into one is no key.
    keys = [key for key in _KEYS if len(set(map(key, labels))) == len(set(map(_KEYS[0], labels)))]
    best = max((Heading(own, column, key) for own in ours for key in keys), key=fit, default=None)
    share, same_name = fit(best) if best else (0, False)
    return best if share >= _SHARED_ENOUGH or (share and same_name) else None


def _named(sources: Sources, found: Sequence[Heading], name: str) -> Heading:
    actual, plan = sources.actual[0], sources.plan[0]
    ours, theirs = (
        match_column(source.table, name) if could_be_column(source.table, name) else None
        for source in (actual, plan)
    )
    if heading := next((h for h in found if h.plan == theirs or h.actual == ours), None):
        return heading
    if ours and theirs:
        return Heading(ours, theirs)
    known = ours or theirs or match_column(actual.table, name)
    raise UserError(
        f"{_where(plan if ours else actual)} has no column like {known.name}, so I can't compare by it."
    )


def _kind_column(source: Source) -> Column | None:
    """One that sorts lines into income and costs. Sales among departments doesn't."""
    meaning = source.meaning
    for column in meaning.with_role("direction", "label"):
        if column in _candidates(source) or meaning.of(column).role == "direction":
            labels = _labels(source, column) if meaning.of(column).distinct <= _MOST_KINDS else []
            sides = [say.line_side(label) for label in labels]
            if sides and (
                all(sides) or (set(sides) >= {"revenue", "cost"} and len(labels) < source.table.rows)
            ):
                return column
    return None


def cells_of(source: Source, columns: Sequence[Column], where: str, dated: bool) -> Iterator[Cell]:
    """With `dated`, for each day, or each period that the table gives."""

    def pooled(measure: Measure) -> Measure:
        kept = tuple(each for each in measure.apart if each.kind == "side" and not source.directed)
        return replace(measure, apart=kept)

    meaning, when = with_periods(source.meaning, source.amount) if dated else (source.meaning, None)
    columns = [exact_column(source.table, column.name) or column for column in columns]
    sorting = None if source.directed else _kind_column(source)
    by = [Dimension(column) for column in dict.fromkeys([*columns, *filter(None, [sorting, when])])]
    figures = [Asked(pooled(measure)) for measure in (source.amount, source.quantity) if measure]
    numbered = Condition(all_of(where, f"{ROW} > 0"), "")  # or the rows would come without their numbers
    first_row = Asked(Measure("Row", ROW, shaped=source.amount.shaped), "min")
    found = answer(meaning, Question((*figures, first_row), tuple(by), numbered))
    for group in found.rows:
        values: dict[Any, Any] = {
            d.column: v for d, v in zip(found.question.groups, group.labels, strict=True)
        }
        marks = [str(mark) for mark in (*(value for _, value in group.parts), values.get(sorting)) if mark]
        amount, quantity = (None if v is None else Decimal(str(v)) for v in (*group.values[:-1], None)[:2])
        if amount is not None:
            yield Cell(
                tuple(BLANK if values[column] is None else str(values[column]) for column in columns),
                values[when] if when else source.period.start if source.period else None,
                next(filter(None, map(say.line_side, marks)), ""),
                amount,
                quantity,
                group.values[-1],
            )
