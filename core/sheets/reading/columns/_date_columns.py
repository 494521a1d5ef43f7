"""Decides whether a column holds dates, and in which order its dates are written."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from core.sheets._model import Note
from core.sheets._sql import literal
from core.sheets.language import counted, read_date
from core.sheets.language._dates import ORDERS, is_year_month
from core.sheets.reading.cells._wording import quoted
from core.sheets.reading.columns._centuries import settle_centuries
from core.sheets.reading.columns._plan import (
    ISO_DATE,
    Plan,
    described,
    first_of,
    holds,
    lookup,
    number_as_text,
)
from core.sheets.reading.columns._survey import Form, Survey, day_of, time_of_day

_SERIALS = (10_000, 80_000)  # 1927 to 2119
_FEWEST_TO_JUDGE = 3
_MANY_DATES = 10
_RECENT_YEARS = 10

Readings = dict[Form, dict[str, datetime]]


@dataclass(frozen=True)
class DateHints:
    given: str  # the order that the user chose
    nearby: str  # one that another column proves
    locale: str  # one that the file's style suggests
    dates_1904: bool
    timed: bool  # another column has each row's time of day


def proven_order(survey: Survey) -> str:
    """The order, if some of the column's dates make sense in no other."""
    possible = _best_orders(_read(survey)) if survey.guess == "date" else []
    return possible[0] if len(possible) == 1 else ""


def plan_date(survey: Survey, hints: DateHints) -> Plan | None:
    readings, dates_1904 = _read(survey), hints.dates_1904
    order, notes = _choose_order(survey, readings, hints)
    values = {form: found[order] for form, found in readings.items() if order in found}
    moved, century_notes = settle_centuries(survey.name, values, datetime.now())
    values, notes = values | moved, notes + century_notes
    failed = [form for form in survey.forms if form not in values]
    serials = survey.numbers if _SERIALS[0] <= survey.low <= survey.high <= _SERIALS[1] else 0
    written = [
        form for form in failed if form.low.isdecimal() and _SERIALS[0] <= int(form.low) <= _SERIALS[1]
    ]
    values |= {form: _epoch(dates_1904) + timedelta(int(form.low)) for form in written}
    odd = [*(form for form in failed if form not in values), Form("", "1", "1", survey.numbers - serials)]
    # Dates in the other order are still dates: they are reported, and don't make the column text.
    odd = [form for form in odd if not readings.get(form)]
    if not holds(survey.dates + serials + sum(f.count for f in values), odd) or _are_year_spans(survey):
        return None
    if bare := serials + sum(form.count for form in written):
        message = f"{survey.name}: read {counted(bare, 'bare number')} as Excel dates."
        notes.append(Note("serial_dates", message, survey.name, count=bare))
    parts = [f"d{survey.column}"] if survey.dates else []
    if serials:
        parts.append(from_serial(f"n{survey.column}", dates_1904))
    if values:
        text = day_of(survey.stamp) if survey.clocks else survey.stamp
        day = lookup(survey, text, {form.key or "": value for form, value in values.items()})
        parts.append(f"{day} + {time_of_day(survey.stamp)}" if survey.clocks else day)
    if survey.dates and not hints.given and (swapped := _swapped_back(survey, readings, parts[-1])):
        parts[0] = swapped
        message = (
            f"{survey.name}: Excel had taken the day for the month in {counted(survey.dates, 'date')}, "
            f"so I swapped them back. If not, add dates={order}."
        )
        notes.append(Note("date_order", message, survey.name, count=survey.dates, severity="warning"))
    timed = survey.timed or any(form.timed or value.time() != time() for form, value in values.items())
    value = first_of(parts) if timed else f"({first_of(parts)})::DATE"
    return Plan(described(survey, "datetime" if timed else "date"), value, raw_dates(survey), tuple(notes))


def _swapped_back(survey: Survey, readings: Readings, from_text: str) -> str:
    """SQL that mends dates which Excel read in the wrong order, or nothing.

    Given day-first text, an Excel that expects the month first converts up to the 12th, and leaves the rest.
    """
    orders = {order for found in readings.values() for order in found} - {"ymd"}
    if len(orders) != 1:
        return ""
    cell = f"d{survey.column}"
    swapped = f"try(make_date(year({cell}), day({cell}), month({cell})) + {cell}::TIME)"
    steps = ", ".join(
        f"abs(epoch(coalesce({sql}, written) - lag(coalesce({sql}, written)) OVER (ORDER BY r))) AS {name}"
        for name, sql in (("kept", cell), ("mended", swapped))
    )
    rows = f"SELECT r, {cell}, {from_text} AS written FROM {survey.rows}"
    [(latest, kept, mended)] = survey.stage.fetch(
        f"SELECT max(day({cell})), sum(kept), sum(mended) FROM (SELECT {cell}, {steps} FROM ({rows}))"
    )
    # A few dates must fall into line. Of many, it is proof enough that none passes the 12th.
    many = min(survey.dates, survey.texts) >= _MANY_DATES
    return swapped if latest <= 12 and kept and mended < kept * (1.25 if many else 0.5) else ""


def _read(survey: Survey) -> Readings:
    return {form: read_date(form.key or "") for form in survey.forms}


def _best_orders(readings: Readings) -> list[str]:
    valid = {order: sum(f.count for f, found in readings.items() if order in found) for order in ORDERS}
    best = [order for order in ORDERS if valid[order] == max(valid.values())]
    # A year in front is written with four digits, unless nothing else fits or makes sense.
    others = [order for order in best if order != "ymd"]
    return best if not others or ("ymd" in best and _starts_with_year(readings, others)) else others


def _starts_with_year(readings: Readings, others: list[str]) -> bool:
    """24/01/05 to 24/02/28 is two recent months, and not the 24th of a month in each of 23 years."""
    dates = {order: sorted(found[order] for found in readings.values() if order in found) for order in ORDERS}
    if (
        len(dates["ymd"]) < _FEWEST_TO_JUDGE
        or abs(dates["ymd"][-1].year - datetime.now().year) > _RECENT_YEARS
    ):
        return False
    spans = {order: (dates[order][-1] - dates[order][0]).days for order in ("ymd", *others)}
    return all(spans[order] > max(4 * spans["ymd"], 5 * 366) for order in others)


def _choose_order(survey: Survey, readings: Readings, hints: DateHints) -> tuple[str, list[Note]]:
    possible, nearby = _best_orders(readings), hints.nearby
    if hints.given and any(hints.given in found for found in readings.values()):
        return hints.given, []
    unclear = [form for form, found in readings.items() if len(set(map(found.get, possible))) > 1]
    if not unclear:
        return possible[0], []
    if nearby in possible:
        order = nearby
    else:
        order = "ymd" if "ymd" in possible else _likelier_order(readings, unclear[0].low, hints)
    example = next((form for form in unclear if order in readings[form]), None)
    if example is None:
        return order, []
    meaning = readings[example][order]
    message = (
        f"Read {quoted(example.key or '')} in {survey.name} as {meaning.day} {meaning:%b %Y}. "
        f"If not, add dates={next(other for other in possible if other != order)}."
    )
    sure = nearby or (order == "dmy" and "." in (example.key or "")[:3])
    return order, [Note("date_order", message, survey.name, severity="info" if sure else "warning")]


def _likelier_order(readings: Readings, example: str, hints: DateHints) -> str:
    """A monthly series; then the file's style; then the reading whose dates lie closest together."""
    dates = {order: [found[order] for found in readings.values() if order in found] for order in ORDERS[:2]}
    # Rows with a time of day are events, and only several years of them make a series of firsts.
    years = {value.year for value in dates["dmy"]}
    events, locale = hints.timed or any(form.timed for form in readings), hints.locale
    for order, values in dates.items() if len(years) > 1 or not events else ():
        # In a European file, 02/01 to 04/01 are three days of January.
        fewest = 12 if (locale, order) == ("dmy", "mdy") else _FEWEST_TO_JUDGE
        if len(values) >= fewest and all(value.day == 1 for value in values):
            return order
    if "." in example[:3]:
        return "dmy"
    spans = {order: max(values) - min(values) for order, values in dates.items()}
    return locale or min(spans, key=spans.__getitem__)


def _are_year_spans(survey: Survey) -> bool:
    """2003-04 and 2004-05 are financial years, not months."""
    spans = [form.low for form in survey.forms if is_year_month(form.low) and form.low[:4].isdigit()]
    return bool(spans) and all((int(text[:4]) + 1) % 100 == int(text[-2:]) for text in spans)


def _epoch(dates_1904: bool) -> datetime:
    return datetime(1904, 1, 1) if dates_1904 else datetime(1899, 12, 30)


def from_serial(number: str, dates_1904: bool) -> str:
    return f"{literal(_epoch(dates_1904))} + to_seconds(round({number} * 86400))"


def raw_dates(survey: Survey) -> str:
    parts = [number_as_text(survey.column)] if survey.numbers else []
    tidy = survey.text_file and all(
        ISO_DATE.fullmatch(f.key or "") and read_date(f.low) for f in survey.forms
    )
    if survey.forms and not tidy:
        parts.append(f"CASE WHEN {survey.text} <> '' THEN t{survey.column} END")
    return first_of(parts) if parts else ""
