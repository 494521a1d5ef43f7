"""Replies that set totals against one another: two periods, a part and its whole, growth, a mean."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from core.errors import UserError
from core.sheets.charts import ChartKind, ChartSpec
from core.sheets.language import NO_YEAR, format_amount, listed
from core.sheets.operations._task import Preview, table_data
from core.sheets.operations.output._saving import distinct
from core.sheets.operations.pivoting._pivot import described
from core.sheets.operations.pivoting._plot import Plot
from core.sheets.operations.pivoting._sheets import figure_field
from core.sheets.questions import (
    EARLIER,
    Answer,
    Asked,
    Change,
    Dimension,
    Question,
    Span,
    Subject,
    along_time,
    compared,
    figure_text,
    is_dated,
    means,
    shares,
)
from core.sheets.writing import Field, Sheet

_ROWS_SHOWN = 12
_MOST_CHARTED = 40
_NAMES_SHOWN = 8
_PRESENCE = {
    "new": "{count} had rows in {now} and not {before}", "lost": "{count} had rows {before} and not in {now}",
    "kept": "{count} had rows both {before} and in {now}",
}  # fmt: skip


@dataclass(frozen=True)
class _Figure:
    field: Field
    show: Callable[[Any], str]
    shown: bool = True
    """Whether the chat has room for it."""
    charted: bool = False


def _amount(asked: Asked, name: str, **options: bool) -> _Figure:
    return _Figure(replace(figure_field(asked), name=name), partial(figure_text, asked), **options)


def _percent(name: str, **options: bool) -> _Figure:
    return _Figure(Field(name, "decimal", "0.0%"), _percentage, **options)


def _percentage(rate: float | None) -> str:
    return format_amount(rate, percent=True)


def _plot(
    found: Answer, question: Question, headline: Sequence[str], figures: Sequence[_Figure],
    lines: Sequence[tuple[str, Sequence[Any], Sequence[Any]]],
) -> Plot:  # fmt: skip
    """Each line has its part, its labels and its figures. `found` lends its cautions and notes."""
    parted = len({part for part, _, _ in lines}) > 1
    if lines and len(lines[0][1]) < len(question.groups):  # a column that is kept apart gives the parts
        apart = [each.column for each in found.apart]
        question = replace(question, groups=tuple(g for g in question.groups if g.column not in apart))
    heads = [*["Part"] * parted, *(dimension.name for dimension in question.groups)]
    labels = [[*[part] * parted, *map(Dimension.label, question.groups, own)] for part, own, _ in lines]
    rows = [[*own, *values] for own, (_, _, values) in zip(labels, lines, strict=True)]
    names = distinct([*heads, *(figure.field.name for figure in figures)])
    kept = [at for at, figure in enumerate(figures) if figure.shown]
    by_time = any(group.period for group in question.groups) and not question.versus
    most = max(_ROWS_SHOWN, abs(question.top))
    shown = [
        [*row[: len(heads)], *(figures[at].show(row[len(heads) + at]) for at in kept)]
        for row in (rows[-most:] if by_time else rows[:most])
    ]
    preview = Preview([*heads, *(figures[at].field.name for at in kept)], shown, len(rows) - len(shown))
    outcome = replace(
        described(found),
        headline=headline[0],
        details=headline[1:],
        preview=preview if heads and rows else None,
        data=table_data(names, rows, len(rows)),
    )
    fields = [
        replace(f, name=n)
        for f, n in zip([*map(Field, heads), *(f.field for f in figures)], names, strict=True)
    ]
    sheet = Sheet("Pivot", fields, rows, title=question.title())
    return Plot(
        question.topic, _chart(question, labels, figures, rows) if question.chart else None, [sheet], outcome
    )


def _chart(
    question: Question,
    labels: Sequence[Sequence[str]],
    figures: Sequence[_Figure],
    rows: Sequence[Sequence[Any]],
) -> ChartSpec:
    if question.chart in ("pie", "scatter", "histogram") or not rows:
        raise UserError("That takes a bar or a line chart, and at least one group with figures.")
    by_time = any(group.period for group in question.groups)
    kind: ChartKind = "line" if question.chart == "line" or (by_time and question.chart != "bar") else "bar"
    kept = slice(-_MOST_CHARTED, None) if by_time else slice(_MOST_CHARTED // 2)
    charted = [(at, figure) for at, figure in enumerate(figures, len(labels[0])) if figure.charted]
    asked, percent = question.figures[0], charted[0][1].show is _percentage
    return ChartSpec(
        kind,
        question.title(),
        [" · ".join(own) or asked.name for own in labels[kept]],
        {figure.field.name: [row[at] for row in rows[kept]] for at, figure in charted},
        currency="" if percent or asked.counts else asked.measure.currency,
        percent=percent or asked.measure.percent,
    )


def _named(span: Span, typed: str) -> str:
    if span.first.year <= NO_YEAR + 1:
        return (
            typed
            if span.first.year < NO_YEAR - 1 or not span.months
            else " to ".join(dict.fromkeys(f"{d:%b}" for d in (span.first, span.last)))
        )
    if span.months or span.first.year != span.last.year:
        return span.name
    return f"{span.first.day} {span.first:%b} to {span.last.day} {span.last:%b %Y}"


def _moved(asked: Asked, change: Change) -> str:
    if change.amount is None or not round(change.amount, 9):
        return "no figure to compare" if change.amount is None else "no change"
    size = figure_text(asked, round(abs(change.amount), 9))
    rate = "" if change.rate is None or asked.measure.percent else f" ({_percentage(abs(change.rate))})"
    return f"{'up' if change.amount > 0 else 'down'} {size.replace('%', ' points')}{rate}"


def versus(subject: Subject, question: Question) -> Plot:
    assert question.versus
    found, asked, keep = compared(subject, question), question.figures[0], question.versus.keep
    before, now = _named(found.spans[0], question.versus.before), _named(found.spans[1], question.versus.now)
    opening = replace(question, versus=None).title()
    if keep in _PRESENCE:
        count = f"{len(found.rows):,}" if found.rows else "none"
        earlier = "before" if question.versus.before == EARLIER else f"in {before}"
        names = listed(
            [" · ".join(map(Dimension.label, question.groups, row.labels)) for row in found.rows],
            most=_NAMES_SHOWN,
        )
        lines = [
            f"{opening}: "
            f"{_PRESENCE[keep].format(count=count, now=now, before=earlier)}{': ' * bool(names)}{names}."
        ]
    else:
        parts = [
            f"{f'{total.part} ' * (len(found.totals) > 1)}{figure_text(asked, total.now) or 'nothing'} "
            f"against {figure_text(asked, total.before) or 'nothing'}, {_moved(asked, total)}"
            for total in found.totals
        ]
        lines = [f"{opening}, {now} against {before}: {'; '.join(parts)}."]
        lines += [f"{len(found.rows):,} went {keep}."] if keep else []
    if found.whole_before:
        whole = _named(found.whole_before, question.versus.before)
        amounts = listed([figure_text(asked, total.all_before) for total in found.totals])
        lines.append(f"* Like for like, as the later period isn't complete. For all of {whole}: {amounts}.")
        before, now = f"{whole}*", f"{_named(found.whole_now, question.versus.now)}*"
    figures = [
        _amount(asked, before, charted=True, shown=keep != "new"),
        _amount(asked, now, charted=True, shown=keep != "lost"),
        _amount(asked, "Change", shown=question.versus.rank == "change"),
        _percent("Change %", shown=keep not in _PRESENCE and question.versus.rank != "change"),
    ]
    figures += [_amount(asked, f"All of {whole}", shown=False)] if found.whole_before else []
    rows = found.rows if question.groups else found.totals
    cells = [
        (r.part, r.labels, [r.before, r.now, r.amount, r.rate, r.all_before][: len(figures)]) for r in rows
    ]
    return _plot(found.now if found.now.overall else found.before, question, lines, figures, cells)


def part_of_whole(subject: Subject, question: Question) -> Plot:
    assert question.part
    (whole, rows, overall), asked = shares(subject, question), question.figures[0]
    parts = [
        f"{_percentage(each.rate) or 'no share'} ({figure_text(asked, each.chosen or 0)} of "
        f"{figure_text(asked, each.whole)}{f' {each.part}' * (len(overall) > 1)})"
        for each in overall
    ]
    headline = f"{question.title()}, the share with {question.part.description}: {listed(parts)}."
    figures = [_amount(asked, "Part"), _amount(asked, asked.name), _percent("Share", charted=True)]
    lines = [
        (row.part, row.labels, [row.chosen, row.whole, row.rate])
        for row in (rows if question.groups else overall)
    ]
    return _plot(whole, question, [headline], figures, lines)


def mean_of_totals(subject: Subject, question: Question) -> Plot:
    assert question.per
    (found, rows), per = means(subject, question), question.per.name
    asked = question.figures[0]
    asked = (
        Asked(replace(asked.measure, currency=""), "average")
        if asked.counts
        else replace(asked, function="average")
    )
    headline = question.title()
    if not question.groups:
        each = [
            f"{figure_text(asked, mean)}{f' {part}' * (len(rows) > 1)} (of {count:,} totals)"
            for _, part, mean, count in rows
        ]
        headline += f": {'; '.join(each) or 'no values'}"
    figures = [
        _amount(asked, f"Per {per}", charted=True),
        _Figure(Field(f"{per} count", "integer", "#,##0"), format_amount),
    ]
    return _plot(
        found,
        question,
        [headline],
        figures,
        [(part, labels, [mean, count]) for labels, part, mean, count in rows],
    )


def over_time(subject: Subject, found: Answer) -> Plot:
    question, asked = found.question, found.question.figures[0]
    values, cut = along_time(subject, found)
    growth = question.extra == "growth"
    at = next(n for n, group in enumerate(question.groups) if is_dated(group.column))
    lines = [f"{question.title()}: {found.total()} {'in total' if found.adds_up() else 'overall'}."]
    rates = [(value, group) for value, group in zip(values, found.rows, strict=True) if value is not None]
    if growth and len(rates) > 2 and len(question.groups) == 1:
        low, high = (pick(rates, key=lambda pair: pair[0]) for pick in (min, max))
        best, worst = (
            f"{question.groups[at].spoken(group.labels[at])}, {_percentage(rate)}"
            for rate, group in (high, low)
        )
        lines.append(f"Best: {best}. Worst: {worst}.")
    if cut:
        lines.append(
            f"The last has only {_named(cut, '')}, so its growth is against as much of the one before."
        )
    worked = _percent("Growth", charted=True) if growth else _amount(asked, "Running total", charted=True)
    cells = [
        ("", group.labels, [group.values[0], value]) for group, value in zip(found.rows, values, strict=True)
    ]
    return _plot(found, question, lines, [_amount(asked, asked.name), worked], cells)
