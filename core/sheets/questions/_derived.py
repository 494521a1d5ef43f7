"""Answers worked out from several totals: two periods, a part of a whole, growth, a mean of totals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from core.errors import UserError
from core.sheets import Column, literal
from core.sheets.language import month_index
from core.sheets.questions._answer import Answer, answer
from core.sheets.questions._calendar import Span, months_on, span_around
from core.sheets.questions._columns import is_dated
from core.sheets.questions._comparisons import Condition, all_of
from core.sheets.questions._dimensions import Dimension
from core.sheets.questions._ordering import Group
from core.sheets.questions._question import EARLIER, PERIOD_BEFORE, YEAR_BEFORE, Asked, Question
from core.sheets.questions._spans import covered, span_of
from core.sheets.questions._subject import Subject


def answered(subject: Subject, question: Question) -> Answer:
    if subject.lines and all(is_dated(column) for column in question.columns_used):
        figures = (replace(asked, measure=subject.as_printed(asked.measure)) for asked in question.figures)
        question = replace(question, figures=tuple(figures))
    measures = [asked.measure for asked in question.figures]
    return answer(subject.meaning_for(measures, question.columns_used), question)


def _totals(subject: Subject, question: Question, *tests: Condition | None, **changes: Any) -> Answer:
    condition = all_of(question.condition, *tests)
    plain = Question(question.figures[:1], question.groups, condition)
    return answered(subject, replace(plain, **changes))


def _keyed(found: Answer) -> dict[tuple[str, tuple[Any, ...]], Any]:
    """Each group's figure by its part and its own labels, whether or not the parts made a grouping."""
    own = [at for at, d in enumerate(found.question.groups) if all(d.column != a.column for a in found.apart)]
    return {(_part(group), tuple(group.labels[at] for at in own)): group.values[0] for group in found.rows}


def _part(group: Group) -> str:
    return " ".join(str(value) for _, value in group.parts if value is not None)


def rate_of(change: Any, base: Any) -> float | None:
    return float(change) / abs(float(base)) if base and change is not None else None


@dataclass(frozen=True)
class Change:
    labels: tuple[Any, ...]
    part: str
    before: Any
    now: Any
    all_before: Any = None
    """Of the whole earlier period, where only some of it is compared."""

    @property
    def amount(self) -> float | None:
        return None if self.before is None or self.now is None else float(self.now) - float(self.before)

    @property
    def rate(self) -> float | None:
        return rate_of(self.amount, self.before)


@dataclass(frozen=True)
class Comparison:
    now: Answer
    before: Answer
    spans: tuple[Span, Span]
    """The earlier and the later, as they were compared."""
    whole_now: Span
    whole_before: Span | None
    """Where only a part of it was compared."""
    rows: Sequence[Change]
    totals: Sequence[Change]


def _within(dimension: Dimension, span: Span) -> Condition:
    day = f"CAST({dimension.column.as_written()} AS DATE)"
    sql = f"({day} BETWEEN {literal(span.first)} AND {literal(span.last)})"
    return Condition(sql, f"{dimension.column.name} in {span.name}", (dimension.column,))


def _as_far_as(before: Span, now: Span, reached: Span) -> Span:
    """As much of the earlier period as the later one has had."""
    alike = before.months == now.months and (
        now.months or abs((before.last - before.first) - (now.last - now.first)).days < 2
    )
    if reached == now or not alike:
        return before
    if now.months:
        return Span(before.first, months_on(reached.last, month_index(before.first) - month_index(now.first)))
    return Span(before.first, min(before.last, before.first + (reached.last - now.first)))


def like_for_like(subject: Subject, column: Column, periods: Sequence[str]) -> list[tuple[Span, Condition]]:
    """Two periods, both cut where the file stops within the later. Empty if it doesn't."""
    spans = [span for text in periods if (span := span_of(subject, column, text))]
    if len(spans) != 2:
        return []
    later = max(spans, key=lambda span: span.first)
    if (reached := covered(subject, column, later)) == later:
        return []
    cut = [reached if span == later else _as_far_as(span, later, reached) for span in spans]
    return [(span, _within(Dimension(column), span)) for span in cut]


def compared(subject: Subject, question: Question) -> Comparison:
    """Like for like: a period that the file has only begun is set against as much of the other."""
    versus = question.versus
    assert versus
    dated, now = Dimension(versus.column), span_of(subject, versus.column, versus.now)
    assert now
    earlier = Span(date.min, now.first - timedelta(days=1))
    relative = {EARLIER: earlier, YEAR_BEFORE: now.moved(-12), PERIOD_BEFORE: now.previous}
    whole = relative.get(versus.before) or span_of(subject, versus.column, versus.before)
    assert whole
    reached = covered(subject, versus.column, now)
    if versus.now.endswith("to date") and versus.before != YEAR_BEFORE:
        now = span_around(now.first, versus.now.split()[0], subject.fiscal_start)
        whole = now.previous if versus.before == PERIOD_BEFORE else whole
    by_presence = versus.keep in ("new", "lost", "kept")
    by_time = any(group.period for group in question.groups)
    before = whole if by_presence else _as_far_as(whole, now, reached)
    answers = [_totals(subject, question, _within(dated, span)) for span in (before, now)]
    for found, name in zip(answers, (versus.before, versus.now), strict=True):
        if (
            not found.overall
            and not _totals(
                subject, Question(question.figures), _within(dated, whole if found is answers[0] else now)
            ).overall
        ):
            raise UserError(
                f"{subject.meaning.table.file} has no rows for {name}, so there is nothing to compare."
            )
    full = _totals(subject, question, _within(dated, whole)) if before != whole else answers[0]
    was, is_now, all_was = (
        _aligned(found, span) for found, span in zip((*answers, full), (before, now, whole), strict=True)
    )
    empty = 0 if answers[0].adds_up() and not by_time else None
    rows = [
        Change(key[1], key[0], was.get(key, empty), is_now.get(key, empty), all_was.get(key))
        for key in dict.fromkeys([*(all_was if by_time else ()), *is_now, *all_was])
        if _is_kept(versus.keep, was.get(key), is_now.get(key), key[1])
    ]
    overall = [
        {_part(group): group.values[0] for group in found.overall.values()} for found in (*answers, full)
    ]
    totals = [
        Change((), part, *(each.get(part, empty) for each in overall)) for part in overall[1] | overall[0]
    ]
    shown = _ranked(rows, question) if question.groups and not by_time else rows
    return Comparison(
        answers[1], answers[0], (before, reached), now, whole if before != whole else None, shown, totals
    )


def _aligned(found: Answer, span: Span) -> dict[tuple[str, tuple[Any, ...]], Any]:
    """Periods lose their years, so that March meets March."""
    groups = [d for d in found.question.groups if all(d.column != apart.column for apart in found.apart)]

    def label(dimension: Dimension, value: Any) -> Any:
        if dimension.period in ("day", "week") and isinstance(value, date):
            number = (value - span.first).days // (7 if dimension.period == "week" else 1) + 1
            return f"{dimension.period.title()} {number}"
        if dimension.period == "month" and value and not dimension.names:
            return f"{date.fromisoformat(f'{value}-01'):%b}"
        return value.rpartition("-")[2] if dimension.period == "quarter" and value else value

    return {
        (part, tuple(map(label, groups, labels))): value for (part, labels), value in _keyed(found).items()
    }


def _is_kept(keep: str, before: Any, now: Any, labels: tuple[Any, ...]) -> bool:
    if keep and None in labels:
        return False
    return {
        "new": not before and bool(now), "lost": bool(before) and not now, "kept": bool(before and now),
        "up": (now or 0) > (before or 0), "down": (now or 0) < (before or 0),
    }.get(keep, True)  # fmt: skip


def _ranked(rows: Sequence[Change], question: Question) -> list[Change]:
    assert question.versus
    by, keep = question.versus.rank, question.versus.keep

    def size(row: Change) -> float | None:
        value = {"rate": row.rate, "change": row.amount}.get(by, row.before if keep == "lost" else row.now)
        return None if value is None else float(value)

    downwards = question.top >= 0 and question.order != "ascending"
    known = sorted(
        (row for row in rows if size(row) is not None), key=lambda row: size(row) or 0, reverse=downwards
    )
    ranked = sorted([*known, *(row for row in rows if size(row) is None)], key=lambda row: row.part)
    parts = dict.fromkeys(row.part for row in ranked)
    return [
        row for part in parts for row in [r for r in ranked if r.part == part][: abs(question.top) or None]
    ]


@dataclass(frozen=True)
class Share:
    labels: tuple[Any, ...]
    part: str
    chosen: Any
    whole: Any

    @property
    def rate(self) -> float | None:
        return float(self.chosen or 0) / float(self.whole) if self.whole else None


def shares(subject: Subject, question: Question) -> tuple[Answer, list[Share], list[Share]]:
    """The whole, then the part's share of each group and of all."""
    whole, chosen = _totals(subject, question), _totals(subject, question, question.part)
    measure = question.figures[0].measure
    if measure.shaped and measure.source and not chosen.total():  # Payroll as a share of revenue.
        line = Asked(replace(measure, sql=measure.source))
        chosen = _totals(subject, question, question.part, figures=(line,))
    if not whole.adds_up() and question.figures[0].function != "distinct":
        raise UserError(f"{question.figures[0].name} doesn't add up, so nothing has a share of it.")
    parts, totals = _keyed(chosen), {_part(group): group.values[0] for group in chosen.overall.values()}
    rows = [Share(key[1], key[0], parts.get(key, 0), value) for key, value in _keyed(whole).items()]
    if not any(group.period for group in question.groups):
        rows.sort(key=lambda row: (row.part, (row.rate or 0) * (1 if question.top < 0 else -1)))
    overall = [Share((), _part(g), totals.get(_part(g), 0), g.values[0]) for g in whole.overall.values()]
    return whole, rows[: abs(question.top) or None], overall


def means(
    subject: Subject, question: Question
) -> tuple[Answer, list[tuple[tuple[Any, ...], str, float, int]]]:
    """For each group: its labels, its part, the mean of its totals, and how many of those there are."""
    assert question.per
    found = _totals(subject, question, groups=(*question.groups, question.per))
    totals: dict[tuple[str, tuple[Any, ...]], list[float]] = {}
    for (part, labels), value in _keyed(found).items():
        if value is not None and labels[-1] is not None:
            totals.setdefault((part, labels[:-1]), []).append(float(value))
    rows = [
        (labels, part, sum(values) / len(values), len(values)) for (part, labels), values in totals.items()
    ]
    if not any(group.period for group in question.groups):
        rows.sort(key=lambda row: (row[1], row[2] * (1 if question.top < 0 else -1)))
    return found, rows[: abs(question.top) or None]


def along_time(subject: Subject, found: Answer) -> tuple[list[float | None], Span | None]:
    """Each row's running total or growth, and the last period if its growth is taken like for like."""
    question = found.question
    at = next(n for n, dimension in enumerate(question.groups) if is_dated(dimension.column))
    if question.extra == "running" and not found.adds_up():
        raise UserError(f"{question.figures[0].name} doesn't add up over time, so it has no running total.")
    cut, bases = _last_period_bases(subject, found, at) if question.extra == "growth" else (None, {})
    latest = max((group.labels[at] for group in found.rows if group.labels[at] is not None), default=None)
    values: list[float | None] = []
    earlier: dict[tuple[Any, ...], float] = {}
    for group in found.rows:
        series, value = (*group.labels[:at], *group.labels[at + 1 :]), float(group.values[0] or 0)
        if question.extra == "running":
            value += earlier.get(series, 0)
        base = bases.get(series) if cut and group.labels[at] == latest else earlier.get(series)
        growth = rate_of(value - float(base or 0), base)
        values.append(None if group.labels[at] is None else value if question.extra == "running" else growth)
        earlier[series] = value
    return values, cut


def _last_period_bases(
    subject: Subject, found: Answer, at: int
) -> tuple[Span | None, dict[tuple[Any, ...], Any]]:
    dimension = found.question.groups[at]
    extent = subject.extent(dimension.column)
    if not extent or dimension.period not in ("month", "quarter", "year") or not found.adds_up():
        return None, {}
    last = span_around(extent.last, dimension.period, dimension.fiscal_start)
    reached = covered(subject, dimension.column, last)
    others = tuple(group for group in found.question.groups if group != dimension)
    if reached == last or not _totals(subject, found.question, _within(dimension, last), groups=()).overall:
        return None, {}
    before = _totals(
        subject, found.question, _within(dimension, _as_far_as(last.previous, last, reached)), groups=others
    )
    return reached, {group.labels: group.values[0] for group in before.rows}
