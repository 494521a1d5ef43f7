"""Decides whether a column such as 08:00:00 holds times of day, or durations that add up as hours."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import combinations

from core.sheets._model import HOURS, Note
from core.sheets.language import read_clock, read_duration, read_time_of_day, spell_number
from core.sheets.language.words import Words
from core.sheets.reading.cells._sheet import FormatRuns
from core.sheets.reading.columns._plan import Plan, described, first_of, holds, lookup, plan_text
from core.sheets.reading.columns._survey import Form, Survey

DURATION = Words("""
    duration dur hrs elapsed spent worked logged tracked billable billed overtime break lunch pause length
    total estimate estimated remaining talk hold wait waiting handle handling aht downtime uptime runtime
    delay average avg *dauer *stunden std *arbeitszeit *gleitzeit saldo duree heures temps duracion horas
    tiempo duracao durata ore duur uren godziny varighet timer timmar sure длительность часы
    продолжительность 时长 時長 工时 工時 工数 勤務時間 労働時間 作業時間 残業 休憩 근무시간""")
_MOMENT = Words("""
    start started begin end ended finish stop in out from to at until arrival departure open opened close
    closed *beginn *ende von bis kommen gehen *uhrzeit debut fin heure hora inicio entrada salida saida
    начало конец 开始 结束 開始 終了 時刻 出勤 退勤""")
_IN_MINUTES = re.compile(r"(?<![hm]:)\bm+:ss?\b|\bmin(?:ute)?s?\b", re.IGNORECASE)
_DAY = timedelta(days=1)
_SMALL_HOURS = timedelta(hours=5)
_FEWEST_TO_JUDGE = 3


def plan_clock(survey: Survey, formats: FormatRuns, clocks: Sequence[Survey]) -> Plan:
    """`clocks` are all the table's columns of this kind, in order."""
    if survey.dates:
        return plan_text(survey)
    times = {form: time for form in survey.forms if (time := read_time_of_day(form.low)) is not None}
    lengths = {form: length for form in survey.forms if (length := read_duration(form.low)) is not None}
    elapsed = any(re.search(r"\[[hms]+\]", shown, re.IGNORECASE) for _, shown in formats)
    unmistakable = elapsed or survey.numbers or lengths.keys() - times.keys()
    if lengths and (unmistakable or (not times.keys() - lengths.keys() and _adds_up(survey, clocks))):
        return _plan_hours(survey, lengths)
    failed = [form for form in survey.forms if form not in times]
    if survey.numbers or not holds(sum(form.count for form in times), failed):
        return plan_text(survey)
    seconds = lookup(survey, survey.text, {form.low: time.total_seconds() for form, time in times.items()})
    raw = f"CASE WHEN {seconds} IS NULL THEN nullif({survey.text}, '') END" if failed else ""
    return Plan(described(survey, "time"), f"TIME '00:00' + to_seconds({seconds})", raw)


def names_a_duration(header: str) -> bool:
    """Hours and Break, but not Hour or Break start."""
    return not _MOMENT.ends(header) and (DURATION.found_in(header) or "hours" in header.lower())


def _adds_up(survey: Survey, clocks: Sequence[Survey]) -> bool:
    """For values that could each be either."""
    if _is_a_difference(survey, clocks) or names_a_duration(survey.name):
        return True
    if _MOMENT.found_in(survey.name):
        return False
    if any(":" not in form.low for form in survey.forms if read_clock(form.low) is not None):
        return True
    # Events that all fall in the small hours are rare, but for the first lines of a log, which are in order.
    values = list(_sampled(survey).values())
    shuffled = sorted(values) not in (values, values[::-1])
    return len(set(values)) >= _FEWEST_TO_JUDGE and max(values) < _SMALL_HOURS and shuffled


def _sampled(survey: Survey) -> dict[int, timedelta]:
    return {row: time for row, text in survey.sample.items() if (time := read_clock(text)) is not None}


def _is_a_difference(survey: Survey, clocks: Sequence[Survey]) -> bool:
    """Whether it is an end less a start, on every row that has the three."""
    own = _sampled(survey)
    others = [(other.column, _sampled(other)) for other in clocks if other is not survey]
    for (column, starts), (_, ends) in combinations(others, 2):
        rows = own.keys() & starts.keys() & ends.keys()
        if column < survey.column and rows and all((ends[r] - starts[r]) % _DAY == own[r] for r in rows):
            return True
    return False


def _plan_hours(survey: Survey, lengths: dict[Form, timedelta]) -> Plan:
    in_minutes = bool(_IN_MINUTES.search(survey.name)) and not re.search(r"\bh", survey.name, re.IGNORECASE)
    bare = timedelta(minutes=1) if in_minutes else timedelta(hours=1)
    if in_minutes:
        lengths = {form: time / 60 if form.low.count(":") == 1 else time for form, time in lengths.items()}
    written = sum(form.count for form in lengths)
    for form in survey.forms:
        if form not in lengths and (number := spell_number(form.low)) and not (number.lead or number.trail):
            lengths[form] = bare * float(number.value("."))
    numbers = survey.numbers + sum(form.count for form in lengths)
    failed = [form for form in survey.forms if form not in lengths]
    if not holds(numbers, failed) or (numbers > written * 2 and not names_a_duration(survey.name)):
        return plan_text(survey)
    hours = {form.low: time / timedelta(hours=1) for form, time in lengths.items()}
    parts = [f"n{survey.column} / {60 if in_minutes else 1}"] if survey.numbers else []
    column = replace(described(survey, "decimal"), unit=HOURS, number_format="#,##0.00")
    example = next((text for text, value in hours.items() if value % 1), next(iter(hours)))
    message = f"Read {survey.name} as hours: {example} is {round(hours[example], 2):g}."
    value = first_of([*parts, lookup(survey, survey.text, hours)])
    return Plan(column, value, f"nullif({survey.text}, '')", (Note("durations", message, survey.name),), 2)
