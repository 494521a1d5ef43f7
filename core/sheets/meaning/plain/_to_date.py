"""Figures to date, each of which already holds the earlier ones."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median
from typing import Any

from core.sheets.language import words as say
from core.sheets.meaning._measure import MONEY, Latest, Measure
from core.sheets.meaning._model import Doubt, Meaning
from core.sheets.meaning.evidence._profile import Evidence

_QUARTERS = 4
_REPORT_DATES = range(8, 361)
_DAYS_IN_A_CLIMB = range(270, 340)
_LIKE_THE_FIRST = 0.7
_FEWEST_DAYS = 20
_DAY = say.Words("day tag jour dia giorno день 日")
_MOSTLY, _SMALLEST_STEP, _LARGEST_STEP = 0.5, 0.25, 1.8


def year_to_date(seen: Evidence, plain: Meaning) -> Meaning | None:
    """Figures that climb by like steps through each year, and start afresh with the next."""
    main, timeline = next(iter(plain.figures), None), plain.timeline
    if not (main and main.column and timeline and main.adds_up) or seen.run < seen.table.rows:
        return None
    if main.kind == "stock" or main.column.name in {*seen.corrections, *seen.totalled}:
        return None
    if plain.date and seen[plain.date].distinct not in _REPORT_DATES:
        return None
    flows = [figure for figure in plain.figures if figure.adds_up and figure.column]
    dated = seen.ask(
        f"SELECT {timeline.sql} AS day, {', '.join(f'sum({flow.sql})::DOUBLE' for flow in flows)} "
        f"FROM {plain.rows} GROUP BY 1 HAVING day NOT NULL AND count({main.sql}) > 0 ORDER BY 1"
    )
    starts = [0, *(at for at in range(1, len(dated)) if dated[at][1] < dated[at - 1][1]), len(dated)]
    years = [dated[start:end] for start, end in pairwise(starts)]
    # Reports that were only made once or twice a year say nothing either way.
    climbs = [year for year in years if len(year) >= _QUARTERS and _climbs_evenly(year)]
    if len(climbs) < 2 or sum(map(len, climbs)) < _MOSTLY * len(dated):
        return None
    # A profit to date may dip, but still ends its years several times as large as it began them.
    first, last = (
        [sum(abs(year[end][at] or 0) for year in climbs) for at in range(1, len(flows) + 1)]
        for end in (0, -1)
    )
    held = [flow for flow, began, ended in zip(flows, first, last, strict=True) if ended >= 2 * began]
    text = f"{main.name} climbs through each year and then starts afresh, so it is read as the year to date."
    return _taken_at_latest(plain, held, timeline.sql, text)


def _climbs_evenly(year: Sequence[Sequence[Any]]) -> bool:
    """By steps like the first. A business that only gets busier through the year starts higher than that."""
    sizes = [0, *(size for _, size, *_ in year)]
    steps = [after - before for before, after in pairwise(sizes)]
    lasts = (year[-1][0] - year[0][0]).days in _DAYS_IN_A_CLIMB
    usual = sizes[-1] / len(steps)
    alike = median(steps[1:]) > _LIKE_THE_FIRST * steps[0]
    return bool(
        lasts and alike and 0 < _SMALLEST_STEP * usual < min(steps) and max(steps) < _LARGEST_STEP * usual
    )


def days_to_date(seen: Evidence, plain: Meaning) -> Meaning | None:
    """Money that rises every single day, to many times what it began as. No business's daily takings do."""
    main, numbered = next(iter(plain.figures), None), plain.with_role("period", "id")
    day = plain.date or next(
        (column for column in numbered if column.numeric and _DAY.is_all_of(column.name)), None
    )
    if not (main and main.column and day and main.kind in MONEY) or seen.run < seen.table.rows:
        return None
    days = seen[day].values
    if (
        main.column.name in {*seen.corrections, *seen.totalled}
        or not _FEWEST_DAYS <= len(set(days)) == seen.table.rows
    ):
        return None
    span = max(days) - min(days)
    if (span.days if plain.date else span) > 2 * len(days):
        return None

    def in_order(figure: Measure) -> list[float]:
        assert figure.column
        return [size for _, size in sorted(zip(days, seen[figure.column].numbers, strict=True))]

    def wanders_little(sizes: Sequence[float]) -> bool:
        return 0 < sum(abs(b - a) for a, b in pairwise(sizes)) <= 2 * (max(sizes) - min(sizes))

    sizes = in_order(main)
    steps = [after - before for before, after in pairwise(sizes)]
    # Even steps are a plan or a sample, where takings vary.
    if min(steps) < 0 or 2 * len(set(steps)) < len(steps) or not 0 < sizes[0] * len(sizes) / 4 < sizes[-1]:
        return None
    held = [f for f in plain.figures if f.adds_up and f.column and wanders_little(in_order(f))]
    text = f"{main.name} never falls from one day to the next, so it is read as a running total."
    return _taken_at_latest(plain, held, plain.timeline.sql if plain.timeline else day.sql, text)


def _taken_at_latest(plain: Meaning, held: Sequence[Measure], order: str, reason: str) -> Meaning:
    main, latest = plain.figures[0], Latest(order, snapshots=bool(plain.timeline))
    assert main.column
    figures = tuple(replace(f, latest=latest, kind="stock") if f in held else f for f in plain.figures)
    return replace(
        plain, figures=figures, doubt=Doubt(reason, f"Add up {main.name}", main.column.name, "amount")
    )
