"""Decides whether a column such as 08:00:00 holds times of day, or durations that add up as hours."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

from core.sheets._model import HOURS, Note
from core.sheets.language import read_clock, read_duration, read_time_of_day, spell_number
from core.sheets.language.words import Words
from core.sheets.reading.cells._sheet import Facts, FormatRuns
from core.sheets.reading.columns._plan import Plan, described, first_of, holds, lookup, plan_text
from core.sheets.reading.columns._survey import Form, Survey

_DURATION = Words("""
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
_NONE, _DAY = timedelta(), timedelta(days=1)
_SMALL_HOURS = timedelta(hours=5)
_FEWEST_TO_JUDGE = 3
_MOST_BREAKS = 3

_Values = dict[Form, timedelta]
_Sample = dict[int, timedelta]  # by row


def plan_clocks(clocks: Sequence[Survey], facts: Facts, rows: range) -> dict[int, Plan]:
    """By column. Those that are plainly durations help to settle the rest."""
    read = {survey.column: _read(survey) for survey in clocks}
    verdicts = {s.column: _is_duration(s, *read[s.column], facts.formats_in(s.column, rows)) for s in clocks}
    samples = {survey.column: _sampled(survey) for survey in clocks}
    verdicts |= dict.fromkeys(_proved_by_sums(verdicts, samples), True)

    def plan(survey: Survey) -> Plan:
        times, lengths = read[survey.column]
        if survey.dates:
            return plan_text(survey)
        return _plan_hours(survey, lengths) if verdicts[survey.column] else _plan_times(survey, times)

    return {survey.column: plan(survey) for survey in clocks}


def _read(survey: Survey) -> tuple[_Values, _Values]:
    """The forms that can be times of day, and those that can be durations."""
    times, lengths = {}, {}
    for form in survey.forms:
        if (time := read_time_of_day(form.low)) is not None:
            times[form] = time
        either = time is not None and form.low[-1].isdigit() and form.low[0].isdigit()
        if (length := time if either else read_duration(form.low)) is not None:
            lengths[form] = length
    return times, lengths


def _plan_times(survey: Survey, times: _Values) -> Plan:
    failed = [form for form in survey.forms if form not in times]
    if survey.numbers or not holds(sum(form.count for form in times), failed):
        return plan_text(survey)
    seconds = lookup(survey, survey.text, {form.low: time.total_seconds() for form, time in times.items()})
    raw = f"CASE WHEN {seconds} IS NULL THEN nullif({survey.text}, '') END" if failed else ""
    return Plan(described(survey, "time"), f"TIME '00:00' + to_seconds({seconds})", raw)


def _names_a_duration(header: str) -> bool:
    """Hours and Break, but not Hour or Break start."""
    return not _MOMENT.ends(header) and (_DURATION.found_in(header) or "hours" in header.lower())


def _is_duration(survey: Survey, times: _Values, lengths: _Values, formats: FormatRuns) -> bool | None:
    """None if the column alone can't tell."""
    elapsed = any(re.search(r"\[[hms]+\]", shown, re.IGNORECASE) for _, shown in formats)
    if not lengths or times.keys() - lengths:
        return False
    if elapsed or survey.numbers or len(lengths) > len(times) or _names_a_duration(survey.name):
        return True
    if _MOMENT.found_in(survey.name):
        return False
    # Events that all fall in the small hours are rare, but for the first lines of a log, which are in order.
    values = list(_sampled(survey).values())
    shuffled = sorted(values) not in (values, values[::-1])
    brief = len(set(values)) >= _FEWEST_TO_JUDGE and max(values) < _SMALL_HOURS and shuffled
    return True if brief or any(":" not in form.low for form in lengths) else None


def _sampled(survey: Survey) -> _Sample:
    return {row: time for row, text in survey.sample.items() if (time := read_clock(text)) is not None}


def _proved_by_sums(verdicts: Mapping[int, bool | None], samples: Mapping[int, _Sample]) -> list[int]:
    """The columns in doubt that add up to a duration, or that are an end less a start, and less any break."""
    doubtful = [column for column, verdict in verdicts.items() if verdict is None]
    durations = [column for column, verdict in verdicts.items() if verdict]

    def agree(left: Sequence[int], right: Sequence[int]) -> bool:
        rows = samples[left[0]].keys() & samples[right[0]].keys()
        sums = [
            [sum((samples[c].get(row, _NONE) for c in side), _NONE) for side in (left, right)] for row in rows
        ]
        return bool(rows) and all((one - other) % _DAY == _NONE for one, other in sums)

    for total in durations if doubtful else ():
        others = [column for column in durations if column != total]
        if agree([total], doubtful) or agree([total], [*doubtful, *others]):
            return doubtful
    moments = [column for column in verdicts if column not in durations]
    return [
        column
        for start, end in pairwise(moments)
        for column in doubtful
        if column > end
        and any(agree([end], [column, start, *pause]) for pause in [(), *zip(durations[:_MOST_BREAKS])])
    ]


def _plan_hours(survey: Survey, lengths: _Values) -> Plan:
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
    if not holds(numbers, failed) or (numbers > written * 2 and not _names_a_duration(survey.name)):
        return plan_text(survey)
    hours = {form.low: time.total_seconds() / 3600 for form, time in lengths.items()}
    parts = [f"n{survey.column} / {60 if in_minutes else 1}"] if survey.numbers else []
    column = replace(described(survey, "decimal"), unit=HOURS, number_format="#,##0.00")
    # That 2h is 2 goes without saying.
    example = next((text for text, value in hours.items() if value % 1 or ":" in text), "")
    message = f"Read {survey.name} as hours: {example} is {round(hours.get(example, 0), 2):g}."
    notes = (Note("durations", message, survey.name),) if example else ()
    value = first_of([*parts, lookup(survey, survey.text, hours)])
    return Plan(column, value, f"nullif({survey.text}, '')", notes, 2)
