"""/forecast: the next periods of a figure, with their range and the method's past error."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from statistics import fmean
from typing import Any

from core.errors import UserError
from core.sheets.charts import ChartSpec, write_png
from core.sheets.language import (
    NO_YEAR,
    Grain,
    Period,
    counted,
    first_few,
    format_amount,
    listed,
    read_periods,
    short,
)
from core.sheets.meaning import ROWS, Meaning, Measure
from core.sheets.operations._asking import FILLERS, asking, take
from core.sheets.operations._brief import brief, notes_sheet
from core.sheets.operations._calendar import GRAINS, Calendar
from core.sheets.operations._task import (
    Outcome,
    Preview,
    Task,
    caveats,
    provenance,
    source_of,
    stem_of,
    table_data,
)
from core.sheets.operations._totals import commonest_part
from core.sheets.operations.forecasting._history import History, read_history
from core.sheets.operations.forecasting._methods import (
    COVERAGE,
    FEWEST_PERIODS,
    Estimate,
    Projection,
    project,
)
from core.sheets.operations.output._saving import safe_stem, save
from core.sheets.operations.pivoting._sheets import figure_field
from core.sheets.questions import Asked, condition_on, could_be_column, exact_column, figures_named
from core.sheets.writing import Field, Sheet

_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_UNIT = "(day|week|month|quarter|year)"
_COUNT = rf"(\d{{1,4}}|{'|'.join(_NUMBERS)})"
_NEXT = r"(?:(?:for|over|in) )?(?:the )?(?:next|coming|following) "
_OWN = frozenset(
    {"forecast", "forecasts", "predict", "project", "projection", "outlook", "will", "be", "total"}
)
_ROW_WORDS = frozenset({"count", "rows", "orders", "transactions", "tickets", "records", "entries"})
_DAYS = {"day": 1, "week": 7, "month": 30.4, "quarter": 91.2, "year": 364.8}
_USUAL_AHEAD = {"day": 14, "week": 4, "month": 3, "quarter": 2, "year": 2}
_SEASONS = {"day": 7, "week": 52, "month": 12, "quarter": 4, "year": 1}
_MOST_AHEAD = 120
_MOST_SHOWN = 6
_MOST_DRAWN = 48


@dataclass(frozen=True)
class _Request:
    measure: Measure
    where: str
    by: Grain | None
    count: int
    unit: Grain | None
    """Of `count`."""
    target: Period | None
    """A period that is named instead, such as 2027."""
    until: bool
    """All up to its end is wanted."""


def forecast(task: Task) -> Outcome:
    """`task.text` is `[FIGURE] [next 3 months] [by week] [where CONDITION]`."""
    meaning, table, request = task.meaning, task.meaning.table, _read_request(task)
    condition = condition_on(meaning, request.where, task.fiscal_start, task.today) if request.where else None
    kinds = ("currency", "unit", "metric", "scenario", "side")
    where, currency, warnings = commonest_part(
        meaning, request.measure, condition.sql if condition else "", kinds
    )
    measure = replace(request.measure, currency=currency)
    history = read_history(task, measure, where, request.by or request.unit, bool(request.by))
    calendar, known, begun = history.calendar, len(history.values), len(history.partial)
    grain = calendar.grain
    if known < FEWEST_PERIODS:
        finer = " Try “by week”." if grain == "month" and known > 1 and meaning.date and begun else ""
        raise UserError(
            f"There is too little history to forecast {measure.name}: {counted(known, f'whole {grain}')}. "
            f"It takes {FEWEST_PERIODS} to test a method on the past.{finer}"
        )
    skipped, wanted = _reach(request, history)
    most = min(known // 2, _MOST_AHEAD)
    if skipped >= most:
        raise UserError(
            f"With {counted(known, grain)} of history, I can look only {counted(most, grain)} ahead."
        )
    count = min(wanted or _USUAL_AHEAD[grain], most - skipped)
    if count < wanted:
        warnings.append(
            f"With {counted(known, grain)} of history, I go no further than {counted(count, grain)}."
        )
    found = project(history.values, count, _SEASONS[grain], "week" if grain == "day" else "year", skipped)
    names = [calendar.name(calendar.start(history.starts[-1], n + 1)) for n in range(skipped + count)]
    used = [column for column in (measure.column, meaning.date) if column]
    warnings += [*history.warnings, *caveats(table, used, totalled=True)]
    notes = [f"Only the rows that fit “{condition.text}”."] if condition else []
    notes += [*history.notes, *provenance(task.tables, table, used)]
    details = _details(measure, history, found, names)
    chart = _chart(measure, history, found, names)
    stem = safe_stem(f"{stem_of(table)} - forecast")
    write_png(image := task.output.path_for(f"{stem}.png"), chart)
    sheets = [*_sheets(measure, history, found, names, chart), notes_sheet(warnings, [*details, *notes])]
    rows = [[name, e.value, e.low, e.high] for name, e in zip(names, found.estimates, strict=True)]
    room = _MOST_SHOWN - len(warnings[:2]) + (not begun) - (len(names) > _MOST_SHOWN)
    shown = [[name, *_rounded(measure, each)] for name, each in zip(names, found.estimates, strict=True)]
    cells = [[name, value, f"{low} to {high}"] for name, value, low, high in shown[:room]]
    outcome = Outcome(
        _headline(measure, found, names[skipped:]),
        details=details,
        preview=Preview(
            [_period(grain), "Forecast", f"{COVERAGE:.0%} range"], cells, len(shown) - len(cells)
        ),
        warnings=warnings,
        notes=notes,
        saved=save(task.output, stem, sheets, source_of(table)),
        image=image,
        data={
            **table_data([_period(grain), "Forecast", "Low", "High"], rows, len(rows)),
            "figure": measure.name,
            "method": found.trials[0].method.name,
            "past_error": found.trials[0].miss,
            "coverage": COVERAGE,
            "total": vars(found.total) if _flows(measure) else None,
        },
    )
    return brief(outcome)


def _reach(request: _Request, history: History) -> tuple[int, int]:
    """How many periods come before those that were asked for, and how many those are: 0 if nobody said."""
    calendar, last, begun = history.calendar, history.starts[-1], len(history.partial)
    if not (target := request.target):
        days = request.count * _DAYS[request.unit] if request.unit else 0
        return begun, max(bool(days), round(days / _DAYS[calendar.grain]))
    start = target.start
    if start.year == NO_YEAR:  # the next of that name
        start = start.replace(year=last.year + (start.month <= last.month and target.grain != "year"))
    end = Calendar(target.grain).start(start, 1)
    coming = [day for n in range(1, 2 * _MOST_AHEAD) if (day := calendar.start(last, n)) < end]
    skipped = 0 if request.until else sum(day < start for day in coming)
    if not coming[skipped:]:
        raise UserError(
            f"The file goes up to {calendar.name(last)}. Name a later period, or say “next 3 months”."
        )
    return skipped, len(coming) - skipped


def _take_target(text: str) -> tuple[Period | None, bool, str]:
    rest, shorter = take(
        text, r"(?:for |to |until )?(?:the )?(?:rest of|end of) (?:the |this )?year|(?:to )?year[- ]end"
    )
    if rest:
        return Period(date(NO_YEAR, 1, 1), "year", ""), True, shorter
    named, shorter = take(text, r"(for|in|to|until|through) (\w+(?:[ -]\d+)?)[ ?.!]*$")
    period = read_periods([named[2]]).get(named[2]) if named else None
    if not named or not period or period.rest:
        return None, False, text
    return period, named[1].casefold() not in ("for", "in"), shorter


def _grain(word: str) -> Grain:
    return next(grain for grain in GRAINS if word.casefold().replace("annual", "year")[:2] == grain[:2])


def _read_request(task: Task) -> _Request:
    meaning = task.meaning
    span, text = take(task.text, rf"{_NEXT}(?:{_COUNT} ?|few )?{_UNIT}s?")
    if not span:
        span, text = take(text, rf"(?:for )?{_COUNT}[ -]{_UNIT}s?(?: ahead| out)?")
    target, until, text = (None, False, text) if span else _take_target(text)
    asked = asking(text, [meaning.table], _OWN)
    subject, where = asked.subject.strip(_OWN | FILLERS).text, asked.where
    if not subject and where and figures_named(meaning, where):  # a forecast for revenue
        subject, where = where, ""
    adverb, rest = take(subject, "daily|weekly|monthly|quarterly|yearly|annual")
    adverb, subject = (None, subject) if could_be_column(meaning.table, subject) else (adverb, rest.strip())
    if (asked.by and asked.by.word(0).removesuffix("s") not in GRAINS) or asked.by[1:]:
        raise UserError(
            f"I forecast one series at a time, by day, week, month, quarter or year. "
            f"For one {asked.by.text}, add “where {asked.by.text} = …”."
        )
    by = asked.by.text or (adverb[0] if adverb else "")
    typed = (span[1] or ("three" if span[0].endswith("s") else "one")).casefold() if span else "one"
    count = int(typed) if typed.isdigit() else _NUMBERS.index(typed) + 1
    if not count:
        raise UserError("Say how far to look ahead with a number from 1 up, as in “next 3 months”.")
    unit = _grain(span[2]) if span else None
    return _Request(
        replace(_measure(meaning, subject), plan=None),
        where,
        _grain(by) if by else None,
        count,
        unit,
        target,
        until,
    )


def _measure(meaning: Meaning, name: str) -> Measure:
    if not name:
        return meaning.lead[0]
    own = exact_column(meaning.table, name)
    if name.casefold().removeprefix("number of ") in _ROW_WORDS and not (own and meaning.figure_of(own)):
        return replace(ROWS, name="Count of rows")
    figures = figures_named(meaning, name)
    if figures[1:]:
        raise UserError(
            f"“{name}” could be {listed([figure.name for figure in figures], 'or')}. Say which one."
        )
    if not figures:
        choices = listed([*dict.fromkeys(figure.name for figure in meaning.figures), "count"], "or")
        raise UserError(
            f"{meaning.table.file} has no figure “{name}”. Forecast {choices}, as in "
            f"“/forecast {meaning.lead[0].name} next 3 months”."
        )
    return figures[0]


def _flows(measure: Measure) -> bool:
    return measure.adds_up and not measure.latest


def _period(grain: Grain) -> str:
    return "Week from" if grain == "week" else grain.title()


def _rounded(measure: Measure, estimate: Estimate) -> list[str]:
    """To no more digits than the range can bear."""
    width = estimate.high - estimate.low
    places = min(1 - math.floor(math.log10(width)), 4) if width > 1e-9 * abs(estimate.value) else 2
    places = min(places, 0 if measure.kind == "rows" else 4 if measure.percent else 2)
    values = [round(value, places) for value in (estimate.value, estimate.low, estimate.high)]
    return [measure.show(value, compact=measure.percent) for value in values]


def _headline(measure: Measure, found: Projection, names: Sequence[str]) -> str:
    whole = _flows(measure) and names[1:]
    value, low, high = _rounded(measure, found.total if whole else found.estimates[-1])
    span = f"{names[0]} to {names[-1]}" if whole else names[-1]
    likely = f", likely {low} to {high}" if low != high else ""
    return f"{short(measure.name)}, {span}: about {value}{likely}."


def _details(measure: Measure, history: History, found: Projection, names: Sequence[str]) -> list[str]:
    best, grain = found.trials[0], history.calendar.grain
    usual = fmean(map(abs, history.values[-len(best.errors) :]))
    share = f" ({best.miss / usual:.0%})" if usual else ""
    miss = format_amount(
        round(best.miss, 4), currency=measure.currency, percent=measure.percent, compact=True
    )
    lines = [
        f"Method: {best.method.name}, chosen from {len(found.trials)}. Tried on the last {len(best.errors)} "
        f"of {counted(len(history.values), grain)}, it was off by {miss}{share} on average."
    ]
    if history.partial:
        begun = [
            f"{name} ({measure.show(value)} so far)"
            for name, value in zip(names, history.partial, strict=False)
        ]
        lines.append(f"Incomplete, so forecast and not counted as history: {first_few(begun)}.")
    return lines


def _table(history: History, found: Projection, names: Sequence[str]) -> list[list[Any]]:
    past = zip(history.starts, history.values, strict=True)
    return [
        *([history.calendar.name(start), value, None, None, None] for start, value in past),
        *([name, None, e.value, e.low, e.high] for name, e in zip(names, found.estimates, strict=True)),
    ]


def _chart(measure: Measure, history: History, found: Projection, names: Sequence[str]) -> ChartSpec:
    rows = _table(history, found, names)[-len(names) - _MOST_DRAWN :]
    last = rows[-len(names) - 1]
    last[2:] = [last[1]] * 3  # so that the lines join
    labels, *columns = zip(*rows, strict=True)
    return ChartSpec(
        "line",
        f"{short(measure.name)} by {history.calendar.grain}, and its forecast",
        labels,
        dict(zip(("Actual", "Forecast", "Low", "High"), columns, strict=True)),
        currency=measure.currency,
        percent=measure.percent,
        subtitle=f"About {COVERAGE:.0%} of outcomes should fall in the shaded range",
        band=("Low", "High"),
    )


def _sheets(
    measure: Measure, history: History, found: Projection, names: Sequence[str], chart: ChartSpec
) -> list[Sheet]:
    figure = replace(figure_field(Asked(measure)), type="decimal")
    period, rows = Field(_period(history.calendar.grain)), _table(history, found, names)
    ahead = [[name, *values] for name, _, *values in rows[-len(names) :]]
    tried = [[trial.method.name.capitalize(), trial.miss] for trial in found.trials]
    methods = Sheet(
        "Methods tried, the chosen one first", [Field("Method"), replace(figure, name="Average error")], tried
    )
    return [
        Sheet(
            "Forecast",
            [period, *(replace(figure, name=name) for name in ("Forecast", "Low", "High"))],
            ahead,
            title=f"Forecast of {measure.name}",
            note=f"If the past is a guide, about {COVERAGE:.0%} of outcomes fall between Low and High.",
            heading="The periods ahead",
            chart=chart,
            below=[methods],
        ),
        Sheet("History", [period, figure], [row[:2] for row in rows[: -len(names)]]),
    ]
