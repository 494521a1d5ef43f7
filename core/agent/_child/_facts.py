"""Each number of a result with what it is of: its row's labels, its period, its column and its direction."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from core.agent._child._lineage import Lineage
from core.agent._child._origin import Kind, Origin
from core.agent._child._sense import FRACTION, Sense
from core.agent._figures import (
    FIGURE_KIND,
    MONTH_KIND,
    QUARTER_KIND,
    YEAR_KIND,
    Fact,
    labels_in,
    names_a_change,
    years_in,
)
from core.sheets.language import month_number

About = dict[str, list[str]]

_CROWD = 4
_NEGLIGIBLE = 0.02
_DATED = re.compile(r"((?:19|20)\d\d)(?:-(\d\d)(?:-(\d\d).*)?|[- ]?Q([1-4]))?|Q([1-4])(?: (\d{4}))?")
_MONTH_AND_YEAR = re.compile(r"([^\W\d]+)\.?(?:[- ]((?:19|20)\d\d))?")


def facts_of(
    columns: Sequence[str], rows: Sequence[Sequence[Any]], lineage: Lineage
) -> tuple[list[Fact], list[tuple[str, str]]]:
    """The facts, and the labels that the result has, each after its kind. `rows` are JSON."""
    cells = [[row[index] for row in rows] for index in range(len(columns))]
    named = list(zip(columns, lineage.columns, cells, strict=True))
    labels = [_labels(name, origin, column) for name, origin, column in named]
    of_rows: list[About] = [{} for _ in rows]
    for column in labels:
        for about, pairs in zip(of_rows, column, strict=True):
            for kind, label in pairs:
                about.setdefault(kind, []).append(label)
    facts = [
        fact
        for (name, origin, column), own in zip(named, labels, strict=True)
        if origin.kind == Kind.DATA and not any(own)
        for fact in _facts(name, origin.sense, column, of_rows, lineage)
    ]
    facts = _ranked(facts) if len({kind for about in of_rows for kind in about}) == 1 else facts
    found = {pair for column in labels for cell in column for pair in cell if not pair[0].startswith("#")}
    return facts, sorted(found)


def picked_labels(sense: Sense) -> About:
    return {kind: [label for each, label in sorted(sense.tests) if each == kind] for kind, _ in sense.tests}


def _ranked(facts: Sequence[Fact]) -> list[Fact]:
    ends: dict[int, set[int]] = {}
    for series in {fact.series for fact in facts}:
        values = {fact.row: fact.value for fact in facts if fact.series == series}
        # The largest of outgoings is the most negative, and a stray label is not the least of anything.
        sizes = {row: abs(value) for row, value in values.items()}
        least = max(sizes.values()) * _NEGLIGIBLE
        for scale in (values, {row: size for row, size in sizes.items() if size >= least}):
            for end, extreme in ((1, max(scale.values())), (-1, min(scale.values()))):
                for row in (row for row, value in scale.items() if value == extreme):
                    ends.setdefault(row, set()).add(end)
    return [fact._replace(ends=sorted(ends.get(fact.row, ()))) for fact in facts]


def _facts(
    name: str, sense: Sense, cells: Sequence[Any], of_rows: Sequence[About], lineage: Lineage
) -> Iterator[Fact]:
    numbers = {
        at: float(cell) for at, cell in enumerate(cells) if type(cell) in (int, float) and math.isfinite(cell)
    }
    extremes = (min(numbers.values()), max(numbers.values())) if numbers else ()
    own = picked_labels(sense)
    if len(sense.columns) == 1 and sense.is_amount and sense.unit != FRACTION:
        own[FIGURE_KIND] = list(sense.columns)
    # After PIVOT, a column goes by its label.
    own.setdefault("", [name, name.partition("_")[0]])
    if years := years_in(name.replace("_", " ")):
        own.setdefault(YEAR_KIND, list(map(str, years)))
    is_change = sense.trend is not None and names_a_change(name)
    for at, value in numbers.items():
        about = own | of_rows[at]
        whole = lineage.untouched if sense.is_total else ()
        yield Fact(
            value,
            name,
            at,
            {kind: [] for kind in whole if kind.startswith("#") or not of_rows[at]} | about,
            picked=[kind for kind in own if kind not in of_rows[at]],
            trend=sense.trend or int(is_change),
            is_amount=sense.unit not in ("", FRACTION) and sense.scale == 1,
            is_in_a_crowd=len(numbers) >= _CROWD and value not in extremes,
        )


def _labels(name: str, origin: Origin, cells: Sequence[Any]) -> list[list[tuple[str, str]]]:
    """For each cell of a column that is no figure, what it says of its row."""
    sense, filled = origin.sense, [cell for cell in cells if cell is not None]
    if sense.is_amount or not filled or origin.kind == Kind.CONSTANT:
        return [[] for _ in cells]
    if sense.period and all(type(cell) is int for cell in filled):
        return [[(sense.period, str(cell))] * (cell is not None) for cell in cells]
    if all(_DATED.fullmatch(str(cell)) for cell in filled):
        return _periods([_DATED.fullmatch(str(cell)) for cell in cells])
    if not all(isinstance(cell, str) for cell in filled):
        return [[] for _ in cells]
    months = [_MONTH_AND_YEAR.fullmatch(cell or "") for cell in cells]
    if all(month and month_number(month[1]) for month in months):
        return [
            [(MONTH_KIND, str(month_number(month[1]))), *[(YEAR_KIND, month[2])] * bool(month[2])]
            for month in months
            if month
        ]
    kind = min(sense.columns) if len(sense.columns) == 1 and origin.kind == Kind.DATA else name
    return [[(kind, label) for label in labels_in([cell or ""])] for cell in cells]


def _periods(dates: Sequence[re.Match[str] | None]) -> list[list[tuple[str, str]]]:
    """The first days of quarters, or of years, name no month."""
    starts = {(int(each[2]), each[3]) for each in dates if each and each[2]}
    are_quarters = all(day == "01" and month % 3 == 1 for month, day in starts)
    found: list[list[tuple[str, str]]] = []
    for each in dates:
        year, month, _, quarter, bare_quarter, later_year = each.groups() if each else [None] * 6
        parts = {
            YEAR_KIND: year or later_year,
            QUARTER_KIND: quarter or bare_quarter,
            MONTH_KIND: month and not are_quarters and str(int(month)),
        }
        found.append([(kind, label) for kind, label in parts.items() if label])
    return found
