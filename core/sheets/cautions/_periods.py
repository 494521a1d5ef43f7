"""A part of a period set against a whole one, and a period that the file doesn't reach.

A query's tests and groups of dates are run on a calendar, which shows what days each total is meant to cover.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from core.sheets import Column, TableInfo
from core.sheets.cautions._query import Caution, Query
from core.sheets.cautions._select import OnTable, Select
from core.sheets.cautions._totals import Total
from core.sheets.cautions._tree import SUMS, Node, arguments, bare, conjuncts, function_of, references
from core.sheets.language import month_index, month_start

_SHORTEST_DAYS = 28
_MOST_YEARS = 40
# A weekend, or a few days at a year's end, make no period incomplete.
_SLACK_DAYS, _SLACK_SHARE = 3, 0.04
_LIKE_FOR_LIKE = (" Like for like, {name} fell {size:.1%}.", " Like for like, {name} rose {size:.1%}.")
_ADVICE = "Compare the same part of each period, or say that it is incomplete."


@dataclass(frozen=True, eq=False)
class _Dated:
    """A total, by what it asks of one column of dates."""

    table: TableInfo
    column: Column
    tests: Sequence[str]
    groups: Sequence[str]
    other_tests: Sequence[str]
    name: str
    figure: str
    """SQL for what each row adds, where one table gives it."""


@dataclass(frozen=True)
class _Window:
    start: date
    end: date
    of: _Dated

    @property
    def months(self) -> int:
        return round(((self.end - self.start).days + 1) / 30.44)

    def sql(self, start: date | None = None, end: date | None = None) -> str:
        return f"{self.of.column.sql}::DATE BETWEEN '{start or self.start}' AND '{end or self.end}'"

    @property
    def name(self) -> str:
        if self.start.day == 1 and self.months == 1 and (self.end + timedelta(1)).day == 1:
            return f"{self.start:%b %Y}"
        if (self.start.month, self.start.day) == (1, 1) and self.months == 12:
            return str(self.start.year)
        if self.start.day == 1 and self.start.month % 3 == 1 and self.months == 3:
            return f"Q{self.start.month // 3 + 1} {self.start.year}"
        return f"{_day(self.start)} to {_day(self.end)}"


@dataclass(frozen=True)
class _Span:
    first: date
    last: date
    usual_gap: int

    def slack(self, window: _Window) -> float:
        return max(self.usual_gap, _SLACK_DAYS, (window.end - window.start).days * _SLACK_SHARE)


def part_periods(query: Query) -> Iterator[Caution]:
    alike: dict[tuple[str, Column, str], list[_Dated]] = {}
    for dated in filter(None, map(_dated, query.totals)):
        alike.setdefault((dated.table.name, dated.column, dated.name), []).append(dated)
    for totals in alike.values():
        if not (span := _span(query, totals[0])):
            continue
        windows = [window for dated in totals for window in _windows(query, dated, span)]
        inside = [each for each in windows if each.start <= span.last and each.end >= span.first]
        for dated in totals:
            own = [each for each in windows if each.of is dated]
            if own and not any(each.of is dated for each in inside):
                yield Caution(
                    f"No row is in {own[0].name}: {dated.column.name} runs from {_day(span.first)} "
                    f"to {_day(span.last)}."
                )
        inside = [each for each in inside if (each.end - each.start).days + 1 >= _SHORTEST_DAYS]
        for window in inside:
            yield from _cut_at_its_end(query, window, inside, span)
            yield from _cut_at_its_start(query, window, inside, span)


def _cut_at_its_end(
    query: Query, part: _Window, windows: Sequence[_Window], span: _Span
) -> Iterator[Caution]:
    reached = min(part.end, span.last)
    earlier = [each for each in windows if each.end < part.start and _are_set_together(each, part)]
    whole = max(earlier, key=lambda each: (each.months, each.start), default=None)
    if is_alone := not whole and not part.of.groups and part.start.day == 1 and part.end >= span.last:
        months = 12 if part.start.month == 1 and part.months > 3 else part.months
        whole = _Window(_moved(part.start, -months), part.start - timedelta(1), part.of)
    if not whole or (whole.end - whole.start - (reached - part.start)).days <= span.slack(whole):
        return
    if part.end < span.last and part.months == whole.months:
        return
    same_day = _moved(reached, month_index(whole.start) - month_index(part.start))
    dated, figure = part.of, part.of.figure or "1"
    parts = (part.sql(), whole.sql(end=same_day), whole.sql(start=same_day + timedelta(1)))
    sums = ", ".join(f"sum({figure}) FILTER ({each})::DOUBLE" for each in parts)
    where = " AND ".join(dated.other_tests) or "TRUE"
    for now, before, rest in query.ask(f"SELECT {sums} FROM {dated.table.sql} WHERE {where}"):
        if not rest or not (values := query.values_from(dated.table, part.sql())):
            continue  # Another column, such as the month's name, has cut both alike.
        named = _Window(
            part.start, _moved(whole.end, month_index(part.start) - month_index(whole.start)), dated
        )
        text = f"{named.name} is counted only to {_day(reached)}, but {whole.name} in full."
        figures = []
        is_covered = (span.first - whole.start).days <= span.slack(whole)
        if dated.figure and is_covered and now and before and before > 0:
            figures = [100 * (now / before - 1), now, before]
            text += _LIKE_FOR_LIKE[now >= before].format(name=dated.name, size=abs(now / before - 1))
        yield Caution(text, _ADVICE, values, figures, cut_in_month=reached.month, only_if_compared=is_alone)


def _cut_at_its_start(
    query: Query, part: _Window, windows: Sequence[_Window], span: _Span
) -> Iterator[Caution]:
    later = [each for each in windows if each.start > part.end and each.months == part.months]
    is_cut = (span.first - part.start).days > span.slack(part)
    if later and is_cut and (values := query.values_from(part.of.table, part.sql())):
        text = f"{part.name} is incomplete: {part.of.column.name} starts on {_day(span.first)}."
        yield Caution(text, _ADVICE, values, cut_in_month=span.first.month)


def _are_set_together(whole: _Window, part: _Window) -> bool:
    """Periods of one length, or a year and the start of another."""
    if whole.start.day != part.start.day:
        return False
    side_by_side = whole.of is part.of or not (whole.of.groups or part.of.groups)
    is_a_year = whole.months == 12 and whole.start.month == part.start.month
    return whole.months == part.months or (side_by_side and is_a_year)


def _dated(total: Total) -> _Dated | None:
    measures = [trail.measure for trail in total.trails]
    if (
        total.function not in ("sum", "count")
        or total.node["class"] == "WINDOW"
        or total.is_divided_by_a_count
    ):
        return None
    if any(measure and measure.latest for measure in measures):
        return None
    select = total.select
    figure, chosen = _chosen(total.argument)
    tests = [*_conditions(select), *((select, each) for each in (*total.filters, *chosen))]
    every = [*tests, *((select, group) for group in total.groups)]
    found = [(owner.on_table(node), _dates_in(owner, node)) for owner, node in every]
    on_dates = [each for each, has_dates in found if has_dates]
    known = [each for each in on_dates if each]
    # What it asks of dates is unknown if another column or table has a say.
    if len(known) < len(on_dates) or len({(each.source, c) for each in known for c in each.columns}) != 1:
        return None
    source, [column] = known[0].source, known[0].columns
    on_tests = [
        (each, has_dates) for each, has_dates in found[: len(tests)] if each and each.source is source
    ]
    adds = _on_rows(select, figure) if figure and total.function == "sum" else None
    names = (
        " and ".join(dict.fromkeys(trail.name for trail in total.trails)) if total.function == "sum" else ""
    )
    is_simple = len(on_tests) == len(tests) and (len(total.trails) == 1 or not names)
    return _Dated(
        known[0].table,
        column,
        [each.sql for each, has_dates in on_tests if has_dates],
        [each.sql for each, has_dates in found[len(tests) :] if each and has_dates],
        [each.sql for each, has_dates in on_tests if not has_dates],
        names or "the count",
        "" if not is_simple else adds.sql if adds and adds.source is source else "" if names else "1",
    )


def _chosen(argument: Node | None) -> tuple[Node | None, list[Node]]:
    """`CASE WHEN test THEN figure END` as the figure and its tests."""
    node = bare(argument) if argument else None
    if node and function_of(node) == "if" and not references(arguments(node)[2]):
        return arguments(node)[1], conjuncts(arguments(node)[0])
    if (
        node
        and node["class"] == "CASE"
        and len(node["case_checks"]) == 1
        and not references(node["else_expr"])
    ):
        return node["case_checks"][0]["then_expr"], conjuncts(node["case_checks"][0]["when_expr"])
    return argument, []


def _conditions(select: Select) -> Iterator[tuple[Select, Node]]:
    yield from ((select, condition) for condition in select.conditions)
    for source in select.sources[:1]:
        yield from _conditions(source.inner) if source.inner else ()


def _dates_in(select: Select, node: Node) -> bool:
    found = filter(None, map(select.on_table, references(node)))
    return any(column.type in ("date", "datetime") for each in found for column in each.columns)


def _on_rows(select: Select, figure: Node) -> OnTable | None:
    """The same, where a subquery has made sums of it first."""
    source = select.source_of(figure) if figure["class"] == "COLUMN_REF" else None
    item = source.item(figure) if source else None
    if source and source.inner and item and function_of(bare(item)) in SUMS and not bare(item).get("filter"):
        return _on_rows(source.inner, arguments(bare(item))[0])
    return select.on_table(figure)


def _span(query: Query, dated: _Dated) -> _Span | None:
    days = f"SELECT DISTINCT {dated.column.sql}::DATE AS day FROM {dated.table.sql}"
    gaps = f"SELECT day, day - lag(day) OVER (ORDER BY day) AS gap FROM ({days})"
    found = query.ask(
        f"SELECT min(day), max(day), least(max(gap), 3 * quantile_disc(gap, 0.9)) FROM ({gaps})"
    )
    return _Span(*found[0]) if found and found[0][2] and _MOST_YEARS < found[0][1].year < 9_000 else None


def _windows(query: Query, dated: _Dated, span: _Span) -> list[_Window]:
    first = date(max(span.first.year - 5, span.last.year - _MOST_YEARS), 1, 1)
    last = date(span.last.year + 5, 12, 31)
    # “Since January” ends where the file does, and “before January” starts with its first month.
    opening = span.first.replace(day=1)
    runs = [
        (opening if start == first else start, span.last if end == last else end)
        for start, end in _runs(query, dated, first, last)
    ]
    if not runs and span.first.year == span.last.year:  # A month needs no year, where there is only one.
        runs = _runs(query, dated, date(span.last.year, 1, 1), date(span.last.year, 12, 31))
    return [_Window(start, end, dated) for start, end in runs if start < end]


def _runs(query: Query, dated: _Dated, first: date, last: date) -> list[tuple[date, date]]:
    """The unbroken runs of days that the total takes together."""
    days = f"generate_series(DATE '{first}', DATE '{last}', INTERVAL 1 DAY) AS days(_day)"
    cast = "DATE" if dated.column.type == "date" else "TIMESTAMP"
    return query.ask(
        "SELECT min(_day)::DATE AS _start, max(_day)::DATE AS _end "
        f"FROM (SELECT _day, _day::{cast} AS {dated.column.sql} FROM {days}) "
        f"WHERE {' AND '.join(dated.tests) or 'TRUE'} GROUP BY ({', '.join(dated.groups)}) "
        f"HAVING count(*) >= {_SHORTEST_DAYS if dated.groups else 1} "
        "AND count(*) = _end - _start + 1 ORDER BY 1"
    )


def _moved(day: date, months: int) -> date:
    """The same day of another month. A month's last day stays its last."""
    last = month_start(month_index(day) + months + 1) - timedelta(1)
    return last if (day + timedelta(1)).day == 1 else last.replace(day=min(day.day, last.day))


def _day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
