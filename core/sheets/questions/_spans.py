"""The days that a period means in one table, where a month with no year is its latest."""

import re
from datetime import timedelta

from core.errors import UserError
from core.sheets import Column
from core.sheets.language import NO_YEAR, month_number
from core.sheets.questions._calendar import PERIODS, Span, parse_span, span_around
from core.sheets.questions._subject import Subject

_NO_YEAR = re.compile(r"(?:\d\d? )?(?P<month>[a-z]{3,9})|[qh][1-4]", re.IGNORECASE)
_LATEST = re.compile(r"latest (?:(?P<count>[1-9]\d{0,2}) )?(?P<period>\w+)", re.IGNORECASE)
_DAYS_OF_GRACE = timedelta(days=7)


def lacks_year(text: str) -> bool:
    match = _NO_YEAR.fullmatch(text)
    return bool(match and (not match["month"] or month_number(match["month"], english=True)))


def span_of(subject: Subject, column: Column, text: str) -> Span | None:
    """None if `text` is no period. Raises UserError if the file's own periods can't tell it."""
    if (span := _from_the_data(subject, column, text)) is None:
        span = parse_span(text, subject.fiscal_start, subject.today)
        if span and subject.lacks_years(column):
            if not subject.year_in_title:
                raise UserError(
                    f"The periods of {subject.meaning.table.file} have no year. Name one without."
                )
            span = span.moved(12 * (NO_YEAR - subject.year_in_title))
    grain = subject.grain(column)
    if span and grain not in ("", "week") and not text.endswith("to date"):
        whole = (span_around(day, grain) for day in (span.first, span.last))
        if Span(next(whole).first, next(whole).last) != span and text != "today":
            raise UserError(f"{subject.meaning.table.file} goes by {grain}, so it has no figure for {text}.")
    return span


def _from_the_data(subject: Subject, column: Column, text: str) -> Span | None:
    start, to, end = text.partition(" to ")
    latest = _LATEST.fullmatch(text)
    if not (lacks_year(start) or (latest and latest["period"] in PERIODS)):
        return None
    extent = subject.extent(column)
    last = extent.last if extent else subject.today
    if latest:
        steps = (1 - int(latest["count"] or 1), 0)
        ends = [span_around(last, PERIODS[latest["period"]], subject.fiscal_start, step) for step in steps]
        return Span(ends[0].first, ends[1].last)
    final = span_of(subject, column, end) if to else None
    if to and not final:
        return None
    limit = final.last if final else last
    spans = [parse_span(f"{start} {limit.year + step}", subject.fiscal_start) for step in (1, 0, -1)]
    begun = [span for span in spans if span and span.first <= limit]
    if not begun:
        return None
    # A file that ends before the month and began after the last has none: the one to come is meant.
    if extent and not final and begun[0].last < extent.first:
        return begun[0].moved(12)
    return Span(begun[0].first, final.last if final else begun[0].last)


def span_words(span: Span, typed: str) -> str:
    """What was typed, and the days that it came to where that isn't plain."""
    if span.first.year <= NO_YEAR + 1 or typed.casefold() == span.name.casefold():
        return typed
    if span.first == span.last:
        return str(span)
    if span.months == 1 and month_number(typed.split()[0], english=True):
        return f"{span.first:%B %Y}"
    return f"{typed} ({span.name})"


def covered(subject: Subject, column: Column, span: Span) -> Span:
    """As much of the span as the file has reached."""
    extent = subject.extent(column)
    if not extent or not span.first <= extent.last < span.last:
        return span
    if grain := subject.grain(column) or ("month" if extent.monthly else ""):
        return Span(span.first, min(span.last, span_around(extent.last, grain).last))
    # A few days with no rows are only a quiet week.
    reached = min(span.last, subject.today) if subject.today >= extent.last else extent.last
    grace = min(_DAYS_OF_GRACE * (3 if span.months >= 12 else 1), (span.last - span.first) / 6)
    return Span(span.first, reached if reached - extent.last <= grace else extent.last)
