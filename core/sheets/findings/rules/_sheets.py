"""Other sheets with the same columns, such as one for each month."""

from collections.abc import Sequence
from itertools import pairwise

from core.sheets import TableInfo
from core.sheets.findings._model import Finding, Harvest, Headline
from core.sheets.findings._study import Study
from core.sheets.language import first_few, read_periods, short
from core.sheets.meaning import Meaning, Measure, meaning_of
from core.sheets.questions import Asked, Question, answer, like_sheets, undated

MOST_SHEETS = 31
MOST_ROWS = 50_000

_Total = tuple[float, str]
"""With its SQL."""


def find(study: Study, found: Harvest) -> None:
    meaning, main = study.meaning, study.meaning.lead[0]
    alike = _of_one_series(meaning)
    if not (alike[1:] and study.has_amounts) or main.kind == "rows":
        return
    if alike[MOST_SHEETS:] or sum(table.rows for table in alike) > MOST_ROWS:
        text = f"{len(alike):,} sheets have these columns, and the figures are for one of them."
        found.add(Finding("sheets", text, study.totals.sql, 0.97))
        return
    sheets = [meaning_of(meaning.tables, table) for table in alike]
    totals = [(own, total) for own in sheets if (total := _total(own, main))]
    each = [
        f"{short(own.table.sheet or '', 20)} {main.show(size)}{_span(own, meaning)}"
        for own, (size, _) in totals
        if size
    ]
    in_turn = _follow_one_another(sheets)
    if not each[1:] or (len({size for _, (size, _) in totals}) == 1 and not in_turn):
        return
    which = "each sheet" if len(each) == len(alike) else f"{len(each)} of the {len(alike)} sheets"
    text = f"{short(main.name)} on {which} with these columns: {first_few(each, most=4)}."
    found.add(Finding("sheets", text, _together([total for _, total in totals]), 0.97))
    if in_turn and len(totals) == len(sheets) and main.kind != "stock":
        found.foremost += _of_all(sheets, meaning.lead, [total for _, total in totals])


def _total(own: Meaning, wanted: Measure) -> _Total | None:
    """Another sheet may lead with another of its columns."""
    same = (m for m in (*own.lead, *own.figures) if undated([m.name]) == undated([wanted.name]))
    figure = next((m for m in same if m.currency == wanted.currency and m.adds_up), None)
    total = figure and answer(own, Question((Asked(figure),)))
    return (
        (float(total.overall[""].values[0] or 0), total.sql)
        if total and total.overall and not total.apart
        else None
    )


def _together(totals: Sequence[_Total]) -> str:
    return " UNION ALL ".join(f"({sql})" for _, sql in totals)


def _of_all(sheets: Sequence[Meaning], lead: Sequence[Measure], of_main: Sequence[_Total]) -> list[Headline]:
    headlines: list[Headline] = []
    scope = f"All {len(sheets)} sheets: " if sheets[2:] else "Both sheets: "
    for measure in (m for m in lead if m.adds_up and m.kind != "stock"):
        totals = of_main if measure is lead[0] else [t for own in sheets if (t := _total(own, measure))]
        if len(totals) == len(sheets):
            label = ("" if headlines else scope) + short(_without_period(measure))
            headlines.append(Headline(label, sum(size for size, _ in totals), measure, _together(totals)))
    return headlines


def _without_period(measure: Measure) -> str:
    return (
        undated([measure.name])[0].capitalize() or "Total" if read_periods([measure.name]) else measure.name
    )


def _follow_one_another(sheets: Sequence[Meaning]) -> bool:
    """They may be copies or scenarios, unless they are named for periods or their dates don't meet."""
    periods = read_periods([own.table.sheet or "" for own in sheets]).values()
    days = {(p.start, p.rest if p.rest.isdecimal() else "") for p in periods}
    if len(days) == len(sheets) and len({p.grain for p in periods}) == 1:
        return True
    dates = [own.of(own.date) for own in sheets if own.date]
    spans = sorted((str(day.min), str(day.max)) for day in dates)
    return len(spans) == len(sheets) and all(a[1] < b[0] for a, b in pairwise(spans))


def _of_one_series(meaning: Meaning) -> list[TableInfo]:
    """With periods across the columns, the sheet of a year that isn't over has fewer of them."""
    tables, main = meaning.tables, meaning.table
    alike = like_sheets(tables, main)
    others = [t for t in tables.of_file(main.file) if t.sheet and not t.hidden and t not in alike]
    if not (meaning.long and alike and read_periods([main.sheet or ""])):
        return alike
    more = [t for t in others if read_periods([t.sheet or ""]) and _headers(t) == _headers(main)]
    series = sorted([*alike, *more], key=lambda table: table.position)
    return series if len({table.sheet for table in series}) == len(series) else alike


def _headers(table: TableInfo) -> set[str]:
    return set(undated([column.name for column in table.columns if column.letter]))


def _span(own: Meaning, main: Meaning) -> str:
    if not (own.long and own.timeline and main.long) or len(own.long.starts) == len(main.long.starts):
        return ""
    return f" ({own.timeline.name(own.long.starts[0])} to {own.timeline.name(own.long.starts[-1])})"
