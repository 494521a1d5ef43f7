"""Dates that are written as bare numbers: 20240131, 31012024, 01.2024, Excel's 45322 and Unix time."""

import re
from dataclasses import replace
from datetime import datetime

from core.sheets._model import Note
from core.sheets._sql import literal
from core.sheets.language import read_date
from core.sheets.language.words import MONTH, YEAR, Words, names_an_identifier
from core.sheets.reading.cells._words import AMOUNT, DATE_HEADER
from core.sheets.reading.columns._date_columns import DateHints, from_serial, plan_date, raw_dates
from core.sheets.reading.columns._plan import Plan, described, first_of, strangers
from core.sheets.reading.columns._survey import Survey, with_dates_in

_EVENT = Words("""
    timestamp time ts epoch unixtime created updated modified posted booked buchungstag valuta wertstellung
    时间 日時 일자""")
_AT = Words("at on")
_SERIALS = (30_000, 55_000)  # 1982 to 2050
_UNIX_SECONDS = (946_684_800, 2_208_988_800)  # 2000 to 2040
_YEAR_FIRST = r"^((?:19|20)\d\d)([01]\d)([0-3]\d)$"
# Each way to write a date in digits alone, and how to put its separators back.
_COMPACT = (
    (_YEAR_FIRST, r"\1-\2-\3"),
    (r"^((?:19|20)\d\d)([01]\d)([0-3]\d)([0-2]\d)([0-5]\d)([0-5]\d)$", r"\1-\2-\3 \4:\5:\6"),
    (r"^(\d\d?)(\d\d)((?:19|20)\d\d)$", r"\1/\2/\3"),
    (r"^(\d\d)(\d\d)(\d\d)$", r"\1/\2/\3"),
)
_MONTHS = ((r"^(\d\d?)\.((?:19|20)\d\d)$", r"\1/\2"), (r"^((?:19|20)\d\d)\.(\d\d)$", r"\1-\2"))
_YEAR_MONTH = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])")
_FEWEST_UNNAMED = 5


def plan_numbered_date(survey: Survey, hints: DateHints) -> Plan | None:
    """The header has to say so, unless every value is like 20240131, too often for chance."""
    written = [text for form in survey.forms for text in (form.low, form.high) if text.strip("0")]
    ends = [text for text in written if re.fullmatch(r"[\d.]+", text)]
    odd = strangers([form for form in survey.forms if form.low in written and form.low not in ends])
    ends += [f"{end:.0f}" for end in (survey.low, survey.high) if survey.numbers and end]
    name = survey.name
    if not ends or odd or survey.dates or survey.scale or re.search(r"to.date", name, re.IGNORECASE):
        return None
    source = first_of(
        [f"n{survey.column}::HUGEINT::VARCHAR"] * bool(survey.numbers) + [survey.text] * bool(survey.texts)
    )
    dated, event = DATE_HEADER.search(name), _EVENT.ends(name) or _AT.ends(name)
    if all(map(str.isdecimal, ends)):
        numbers, number = list(map(int, ends)), f"TRY_CAST({source} AS BIGINT)"
        says_date = re.search("date$|datum$|日期$|日付$", name, re.IGNORECASE)
        if says_date and _SERIALS[0] <= min(numbers) <= max(numbers) <= _SERIALS[1]:
            note = Note("serial_dates", f"{name}: read its numbers as Excel dates.", name)
            value = f"({from_serial(f'nullif({number}, 0)', hints.dates_1904)})::DATE"
            return Plan(described(survey, "date"), value, raw_dates(survey), (note,))
        if (says_date or event) and (unix := _plan_unix_time(survey, numbers, number)):
            return unix
        if all(map(_YEAR_MONTH.fullmatch, ends)):
            return None
    named = bool(dated or event)
    if not named and (names_an_identifier(name) or AMOUNT.search(name)):
        return None
    ways = [
        *(_COMPACT if dated else _COMPACT[: 1 + named]),
        *(_MONTHS if dated or MONTH.ends(name) or YEAR.ends(name) else ()),
    ]
    for pattern, separated in ways:
        if all(re.match(pattern, end) and read_date(re.sub(pattern, separated, end)) for end in ends):
            stamp = f"regexp_replace({source}, {literal(pattern)}, {literal(separated)})"
            dates = with_dates_in(survey, stamp, clocks=":" in separated)
            return _plan_if_all_fit(survey, dates, hints, named or pattern != _YEAR_FIRST)
    return None


def _plan_if_all_fit(survey: Survey, dates: Survey, hints: DateHints, named: bool) -> Plan | None:
    forms = [form for form in dates.forms if re.search("[1-9]", form.low)]
    months = {form.low[:7] for form in forms}
    if not all(read_date(form.low) for form in forms):
        return None
    if not named and (len(forms) < _FEWEST_UNNAMED or len(months) < 2):
        return None
    plan = plan_date(replace(dates, forms=forms), hints)
    return plan and replace(plan, raw=raw_dates(survey))


def _plan_unix_time(survey: Survey, numbers: list[int], number: str) -> Plan | None:
    for per_second in (1, 1000):
        if all(_UNIX_SECONDS[0] <= end / per_second <= _UNIX_SECONDS[1] for end in numbers):
            value = f"{literal(datetime(1970, 1, 1))} + to_seconds(nullif({number}, 0) / {per_second})"
            note = Note("serial_dates", f"{survey.name}: read its numbers as Unix times.", survey.name)
            column = replace(described(survey, "datetime"), utc_offset=0)
            return Plan(column, value, raw_dates(survey), (note,))
    return None
