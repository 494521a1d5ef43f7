"""Balances, headcounts and stock, which add up across rows but never across time."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

from core.sheets import ROW, Column
from core.sheets.language import words as say
from core.sheets.meaning._measure import Latest, Measure
from core.sheets.meaning._model import Doubt, Meaning
from core.sheets.meaning.evidence._profile import Evidence, Profile
from core.sheets.meaning.plain._to_date import days_to_date, year_to_date

_FEWEST_RISES = 20
_FEWEST_VALUATIONS = 5
_CREEP = 0.025
_MONTH_ENDS = 4  # different days of the month
_MOST_HOLDERS_TRIED = 6


def take_at_latest(seen: Evidence, plain: Meaning) -> Meaning:
    plain = _with_creeping_value(seen, _with_running_count(seen, plain))
    plain = year_to_date(seen, plain) or days_to_date(seen, plain) or plain
    stocks = [f for f in plain.figures if f.kind == "stock" and not (f.once or f.latest)]
    if not stocks:
        return plain
    latest = _latest(seen, plain, stocks[0])
    figures = []
    for figure in plain.figures:
        if (running := plain.running) and figure.column == running.balance:
            per = (running.per,) if running.per else ()
            figure = replace(figure, latest=Latest(running.order, (*per, *(a.column for a in figure.apart))))
        elif figure in stocks and latest:
            figure = replace(figure, latest=latest)
        figures.append(figure)
    return replace(plain, figures=tuple(figures))


def _latest(seen: Evidence, plain: Meaning, stock: Measure) -> Latest | None:
    """None for a list of things that each have a balance and happen to carry a date."""
    timeline = plain.timeline
    if timeline is None:
        return None
    sizes = [
        n for (n,) in seen.ask(f"SELECT count({stock.sql}) FROM {plain.rows} GROUP BY {timeline.sql}") if n
    ]
    told = bool(stock.column and seen.told(stock.column, "balance"))
    if len(sizes) < 2 or (not told and _is_a_list(seen, plain, stock)):
        return None
    texts = [seen[column] for column in plain.with_role("label", "id")]
    holder = _holder(seen, plain, [p for p in texts if say.HOLDER.found_in(p.name)], once_a_date=False)
    regular = median(sizes) >= 0.8 * max(sizes)
    alone = max(sizes) == 1 and not holder
    if (
        timeline.grain
        or alone
        or (regular and max(sizes) > 1 and _holder(seen, plain, texts, once_a_date=True))
    ):
        return Latest(timeline.sql, snapshots=True)
    days = seen[plain.date].values if plain.date else [0]
    order = f"({timeline.sql}, {ROW if days[0] <= days[-1] else f'-{ROW}'})"
    return Latest(order, (*([holder] if holder else []), *(apart.column for apart in stock.apart)))


def _is_a_list(seen: Evidence, plain: Meaning, stock: Measure) -> bool:
    """Of invoices, each with what is due, or of things that are each on one row."""
    headers = [profile.name for profile in seen.profiles]
    owed = say.OWED.found_in(stock.name) or any(say.DOCUMENT.found_in(name) for name in headers)
    if owed and any(map(say.INVOICE.found_in, headers)) and plain.date and not plain.running:
        days = set(seen[plain.date].values)
        return len({day.day for day in days}) > _MONTH_ENDS or len(days) == seen.table.rows
    if plain.date and say.GOODS.found_in(stock.name) and say.ARRIVAL.found_in(plain.date.name):
        return True  # of lots, each with the day it came in
    # A statement's rows are all different too, but its balance stands beside the movements that make it.
    moves = say.BALANCE.found_in(stock.name) and any(f.kind not in ("stock", "level") for f in plain.figures)
    things = (seen[column] for column in plain.things)
    return not moves and any(thing.distinct >= 0.9 * seen.table.rows for thing in things)


def _holder(seen: Evidence, plain: Meaning, texts: Sequence[Profile], once_a_date: bool) -> Column | None:
    """The column of things that are each read again and again."""
    repeated = [p for p in texts if 1 < p.distinct <= seen.table.rows / 2][:_MOST_HOLDERS_TRIED]
    if once_a_date and repeated and plain.timeline:
        key = ", ".join([plain.timeline.sql, *(p.column.sql for p in repeated)])
        [(distinct,)] = seen.ask(f"SELECT count(DISTINCT ({key})) FROM {plain.rows}")
        repeated = repeated if distinct >= 0.95 * seen.table.rows else []
    return max(repeated, key=lambda profile: profile.distinct).column if repeated else None


def _with_creeping_value(seen: Evidence, plain: Meaning) -> Meaning:
    """The same things valued again and again. What flows either swings or stays just the same."""
    main, timeline = next(iter(plain.figures), None), plain.timeline
    if not (main and main.column and timeline and main.adds_up and say.VALUE.is_all_of(main.name)):
        return plain
    if seen.run < seen.table.rows or main.column.name in {*seen.corrections, *seen.totalled}:
        return plain
    dates = seen.ask(
        f"SELECT count(*), sum({main.sql})::DOUBLE FROM {plain.rows} "
        f"GROUP BY {timeline.sql} ORDER BY {timeline.sql}"
    )
    creeps = all(a and b and 0 < abs(b / a - 1) < _CREEP for (_, a), (_, b) in pairwise(dates))
    if len(dates) < _FEWEST_VALUATIONS or len({rows for rows, _ in dates}) > 1 or not creeps:
        return plain
    text = f"{main.name} barely moves from one date to the next, so it is read as a balance."
    figures = (replace(main, kind="stock"), *plain.figures[1:])
    return replace(
        plain, figures=figures, doubt=Doubt(text, f"Add up {main.name}", main.column.name, "amount")
    )


def _with_running_count(seen: Evidence, plain: Meaning) -> Meaning:
    """A count that never falls from one date to the next, over many dates, already holds the earlier ones."""
    main, day = next(iter(plain.figures), None), plain.date
    if not (main and day and main.column and main.kind in ("quantity", "unknown")):
        return plain
    if seen[day].distinct < _FEWEST_RISES or main.column.name in seen.corrections:
        return plain
    totals = [
        total
        for (total,) in seen.ask(
            f"SELECT sum({main.sql}) FROM {plain.rows} GROUP BY {day.sql} ORDER BY {day.sql}"
        )
        if total
    ]
    if totals != sorted(totals) or len(set(totals)) < _FEWEST_RISES:
        return plain
    text = f"{main.name} never falls, so it is read as a running total."
    figures = (replace(main, kind="stock"), *plain.figures[1:])
    return replace(
        plain, figures=figures, doubt=Doubt(text, f"Add up {main.name}", main.column.name, "amount")
    )
