"""An analysis on one page, to be forwarded as it is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from core.sheets.charts import ChartSpec
from core.sheets.findings._analysis import Analysis
from core.sheets.findings._exhibits import number_format
from core.sheets.findings._model import Headline
from core.sheets.findings._series import Point, Series, periods_of
from core.sheets.findings._study import Study, study_of
from core.sheets.findings.report._additions import by_payee, overdue
from core.sheets.findings.report._summary import all_warnings
from core.sheets.findings.rules._changes import during
from core.sheets.findings.rules._trends import NO_COURSE, year_on_year
from core.sheets.language import counted, month_index, read_periods, short
from core.sheets.language import words as say
from core.sheets.meaning import Meaning, Measure
from core.sheets.questions import Asked, Condition, Question, answer
from core.sheets.writing import Figure, KeyFigure, Page

_MOST_FIGURES = 8
_MOST_FINDINGS = 6
_MOST_WARNINGS = 3
_MOST_CHARTS = 3
_MOST_BARS = 7
_CHANGE = "+0.0%;-0.0%;0.0%"
_POINTS = '+0.0" pts";-0.0" pts";0.0" pts"'
_TITLES = {
    "aged debts": "Aged debts",
    "payments": "Payments received",
    "open items": "Open invoices",
    "inventory": "Stock",
    "ledger": "Money in and out",
    "card": "Card spending",
    "journal": "Debits and credits",
    "balance sheet": "Balance sheet",
    "statement": "Income and costs",
    "payroll": "Payroll",
    "indicators": "Key indicators",
    "tickets": "Items by status",
}
_Pair = tuple[float | None, float | None]


@dataclass(frozen=True)
class Part:
    """An analysis is of only some rows."""

    whole: Meaning
    words: str
    """That chose them."""


@dataclass(frozen=True)
class _Yardstick:
    """What the key figures are set against: their budget, or an earlier time."""

    now: str
    """The period that is compared, unless that is all that the figures cover."""
    before: str
    values: Sequence[_Pair]


def report_page(analysis: Analysis, today: date, title: str = "", part: Part | None = None) -> Page:
    headlines = analysis.headlines[:_MOST_FIGURES]
    study = analysis.study
    against = _against_plan(study, headlines) if study else None
    if study and not against:
        against = (part and _against_the_rest(study, part.whole, headlines)) or _against_the_past(
            study, headlines
        )
    warnings = all_warnings(analysis)
    more = (
        [f"{counted(len(rest), 'more warning')} in the workbook."]
        if (rest := warnings[_MOST_WARNINGS:])
        else []
    )
    # Figures that are in thousands, or counted once for each order, mislead without their note.
    notes = [finding.text for finding in analysis.of_tone("note")][:2]
    sections = [
        ("What stands out", [finding.text for finding in analysis.of_tone("insight")[:_MOST_FINDINGS]]),
        ("To keep in mind", [*warnings[:_MOST_WARNINGS], *notes, *more]),
    ]
    compared = [against.now, against.before, "Change"] if against else []
    subject, own = _subject(analysis), title or short(analysis.table.title, 90)
    if part and not title and any(map(str.isdigit, own)):  # it names the period of all the rows
        own = ""
    is_period = part and any(not period.rest for period in read_periods([part.words]).values())
    # A report's own title is often only the firm's name.
    about = (
        subject
        if own and analysis.meaning.reading in _TITLES and subject.casefold() not in own.casefold()
        else ""
    )
    figures = [_figure(headline, against, at) for at, headline in enumerate(headlines)]
    figures = [figure for figure in figures if not against or figure.label != against.before]
    return Page(
        own or subject,
        " · ".join(
            filter(
                None,
                [
                    about,
                    analysis.period or counted(analysis.table.rows, "row"),
                    "" if is_period or not part else part.words,
                ],
            )
        ),
        ["Key figures", analysis.period if against and against.now else "Value", *filter(None, compared)],
        [*figures, *(overdue(study, today) if study else ())],
        [(heading, lines) for heading, lines in sections if lines],
        _charts(analysis),
    )


def _subject(analysis: Analysis) -> str:
    meaning, main = analysis.meaning, analysis.meaning.lead[0]
    if main.plan and say.PLAN.found_in(main.plan.name):
        return "Actual against budget"
    if meaning.reading in _TITLES or main.kind == "rows":
        return _TITLES.get(meaning.reading, "Summary")
    names = [short(measure.name, 30) for measure in meaning.lead[:2] if measure.column or measure.basis]
    if all(say.WORTH.is_all_of(name) or say.WHOLE.is_all_of(name) for name in names) and meaning.labels:
        return f"{short(main.name, 30)} by {short(meaning.labels[0].name, 30)}"
    return " and ".join(names) or short(main.name, 60)


def _values(
    study: Study, headlines: Sequence[Headline], where: str, plan: bool = False
) -> list[float | None]:
    """Of each headline that is one of the lead's figures, on the rows that `where` chooses."""
    own = [
        (m.name, m.plan if plan else m) for m in (asked.measure for asked in study.totals.question.figures)
    ]
    measures: dict[str, Measure] = {name: measure for name, measure in own if measure}
    by_currency = all(apart.kind == "currency" for apart in study.totals.apart)
    if not measures or not by_currency or (study.totals.apart and not study.meaning.lead[1:]):
        return [None] * len(headlines)
    question = Question(tuple(map(Asked, measures.values())), (), Condition(where, "") if where else None)
    found = {
        g.parts: dict(zip(measures, g.values, strict=True))
        for g in answer(study.meaning, question).overall.values()
    }
    values = (found.get(study.parts[h.line].parts, {}).get(h.measure.name) for h in headlines)
    return [None if value is None else float(value) for value in values]


def _against_plan(study: Study, headlines: Sequence[Headline]) -> _Yardstick | None:
    if not (plan := study.meaning.lead[0].plan):
        return None
    where = study.totals.question.condition.sql if study.totals.question.condition else ""
    if (series := study.series) and not where and not plan.once:  # no budget for the months still to come
        where = f"({series.timeline.sql} > DATE '{series.days[-1].start}') IS NOT TRUE"
    planned = _values(study, headlines, where, plan=True)
    pairs = [(headline.value, value) for headline, value in zip(headlines, planned, strict=True)]
    return _Yardstick("", short(plan.name, 24), pairs) if any(planned) else None


def _against_the_past(study: Study, headlines: Sequence[Headline]) -> _Yardstick | None:
    """The months that the last two years share, or else the last two whole periods."""
    series = study.series
    if not series or study.meaning.reading in NO_COURSE or study.meaning.lead[0].kind == "debit":
        return None
    whole = [period for period in periods_of(series) if not period.partial]
    if len(whole) < 2:
        return None
    yearly = None if study.when else year_on_year(series, whole, study.fiscal_start)
    sides = (yearly.after, yearly.before) if yearly else (whole[-1:], whole[-2:-1])
    now, before = (_values(study, headlines, during(series, side)) for side in sides)
    names = [_name(series, side) for side in sides]
    is_all = names[0] == study.when
    return (
        _Yardstick("" if is_all else names[0], names[1], list(zip(now, before, strict=True)))
        if any(before)
        else None
    )


def _against_the_rest(study: Study, meaning: Meaning, headlines: Sequence[Headline]) -> _Yardstick | None:
    """Where the rows are whole periods: the same a year before, or else as many just before."""
    everything = study_of(meaning, study.fiscal_start)
    if not (series := everything.series) or not study.series or meaning.reading in NO_COURSE:
        return None
    periods, days = [p for p in periods_of(series) if not p.partial], study.series.days
    own = [period for period in periods if period.end >= days[0].start and period.start <= days[-1].start]
    if not own or sum(period.rows for period in own) != sum(day.rows for day in days):
        return None
    months, first = {month_index(period.start) - 12 for period in own}, periods.index(own[0])
    yearly = [period for period in periods if month_index(period.start) in months]
    earlier = yearly if len(yearly) == len(own) else periods[max(0, first - len(own)) : first]
    if len(earlier) != len(own):
        return None
    before = _values(replace(study, meaning=meaning), headlines, during(series, earlier))
    pairs = [(headline.value, value) for headline, value in zip(headlines, before, strict=True)]
    return _Yardstick("", _name(series, earlier), pairs) if any(before) else None


def _name(series: Series, points: Sequence[Point]) -> str:
    first, last = (series.name(point.start, series.period_grain) for point in (points[0], points[-1]))
    if series.grain == "week":
        return f"the week of {last}"
    return (
        last if first == last else f"{first.removesuffix(last[-5:]) if last[-4:].isdigit() else first}–{last}"
    )


def _change(measure: Measure, now: float | None, before: float | None) -> tuple[float | None, str]:
    """A change across zero has no percentage."""
    if now is None or before is None or not (measure.percent or before > 0 <= now):
        return None, "against"
    change = 100 * (now - before) if measure.percent else (now - before) / before
    return change, f"{change:+.1f} points on" if measure.percent else f"{change:+,.1%} on"


def _figure(headline: Headline, against: _Yardstick | None, at: int) -> KeyFigure:
    measure = headline.measure
    now, before = against.values[at] if against else (None, None)
    pattern = number_format(measure, [headline.value, now, before])
    cells, comparison = [Figure(headline.value, pattern)], ""
    if against:
        change, moved = _change(measure, now, before)
        if now is not None and before is not None:
            opening = f"{against.now}: {measure.show(now)}, " if against.now else ""
            comparison = f"{opening}{moved} {against.before} ({measure.show(before)})"
        cells += [Figure(now, pattern)] * bool(against.now)
        cells += [Figure(before, pattern), Figure(change, _POINTS if measure.percent else _CHANGE)]
    text = replace(headline, label="").text(compact=measure.percent or abs(headline.value) >= 10**7)
    return KeyFigure(headline.label or measure.name, text, comparison, cells)


def _charts(analysis: Analysis) -> list[ChartSpec]:
    """The course of time gets the width. Long lists are cut to what a small chart can name."""
    charts = [exhibit.chart for exhibit in analysis.exhibits if exhibit.chart][:_MOST_CHARTS]
    if analysis.study and len(charts) < _MOST_CHARTS:
        charts = [*charts, *by_payee(analysis.study)][:_MOST_CHARTS]
    charts.sort(key=lambda chart: chart.kind != "line")
    return [
        _largest(chart) if chart.horizontal and len(chart.labels) > _MOST_BARS else chart for chart in charts
    ]


def _largest(chart: ChartSpec) -> ChartSpec:
    series = {name: values[:_MOST_BARS] for name, values in chart.series.items()}
    title = f"{chart.title.partition(', top ')[0]}, top {_MOST_BARS}"
    return replace(chart, title=title, labels=chart.labels[:_MOST_BARS], series=series)
