"""Sums up a table's cells in the engine, so that Python decides on a few forms and not on every cell."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from core.sheets._sql import literal
from core.sheets.language import read_duration
from core.sheets.language._dates import CLOCK_SUFFIX, clock_suffix, rewrite_for
from core.sheets.language._durations import AFTERNOON, MORNING
from core.sheets.reading.cells._lines import Line, kind_of
from core.sheets.reading.cells._stage import Grid, Stage, trimmed

PLAIN_NUMBER = r"'-?(0|[1-9]\d*)(\.\d+)?'"
INEXACT = 99  # the scale of numbers that no short decimal holds
_ISO_STAMP = (
    r"\d{4}-\d\d-\d\d[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6})?(?:Z| UTC| ?[+-]\d\d(?::?\d\d)?)?"
)
_MOST_SIDE_BY_SIDE, _FEW_ROWS = 50, 10_000
_SCALES = (1, 2, 3, 4, 6, 9)


@dataclass(frozen=True, eq=False)  # each is its own key, and quick to hash
class Form:
    """Texts that read alike: numbers of one shape, or one date, time or truth value."""

    key: str | None  # None for plain numbers
    low: str
    high: str
    count: int
    timed: bool = False


@dataclass
class Survey:
    stage: Stage
    rows: str  # SQL for the table's rows
    column: int
    sample: dict[int, str]  # some of its texts, by row
    guess: str  # from the sample: number, date, clock, boolean or text
    clocks: bool = False  # its dates come with a time
    zoned: bool = False  # and with a time zone
    rewrites: tuple[tuple[str, str], ...] = ()  # that put its times in the usual form
    source: str = ""  # SQL for its dates' text, where that isn't the cell's
    name: str = ""
    text_file: bool = False
    texts: int = 0
    untidy: bool = False  # some text is padded or may be an error
    numbers: int = 0
    low: float = 0
    high: float = 0
    scale: int = 0
    dates: int = 0
    timed: bool = False
    forms: list[Form] = field(default_factory=list)

    @property
    def filled(self) -> int:
        return self.texts + self.numbers + self.dates

    @property
    def text(self) -> str:
        return trimmed(f"t{self.column}") if self.untidy else f"t{self.column}"

    @property
    def stamp(self) -> str:
        """SQL for the text to read dates from."""
        sql = self.source or self.text
        for pattern, replacement in self.rewrites:
            sql = f"regexp_replace({sql}, {literal(pattern)}, {literal(replacement)})"
        return sql


def _if_iso(text: str, quick: str, otherwise: str) -> str:
    """Most timestamps have their parts in fixed places, which is many times quicker than searching."""
    return f"CASE WHEN regexp_full_match({text}, '{_ISO_STAMP}') THEN {quick} ELSE {otherwise} END"


def day_of(text: str) -> str:
    """SQL for a date's text without its time of day."""
    return _if_iso(text, f"left({text}, 10)", f"regexp_replace({text}, {literal(CLOCK_SUFFIX)}, '')")


def time_of_day(text: str) -> str:
    hour, minute, second, half = (
        f"regexp_extract({text}, {literal(CLOCK_SUFFIX)}, {n})" for n in (1, 2, 3, 4)
    )
    hours = (
        f"CASE WHEN lower({half}) = 'p' OR regexp_matches({text}, '{AFTERNOON}') THEN {hour}::INT % 12 + 12 "
        f"WHEN {half} <> '' OR regexp_matches({text}, '{MORNING}') THEN {hour}::INT % 12 ELSE {hour}::INT END"
    )
    seconds = f"({hours}) * 3600 + {minute}::INT * 60 + ('0' || {second})::DOUBLE"
    quick = f"substr({text}, 12, length({text}) - 11 - length({_after_time(text)}))::INTERVAL"
    return _if_iso(text, quick, f"to_seconds(CASE WHEN {hour} = '' THEN 0 ELSE {seconds} END)")


def zone_of(text: str) -> str:
    return _if_iso(text, _after_time(text), f"regexp_extract({text}, {literal(CLOCK_SUFFIX)}, 5)")


def _after_time(stamp: str) -> str:
    return f"ltrim(substr({stamp}, 20), '.0123456789')"


def shape_of(text: str) -> str:
    return f"translate({text}, '012345678', '999999999')"


def survey_columns(
    stage: Stage, grid: Grid, rows: str, columns: list[int], sample: Sequence[Line]
) -> list[Survey]:
    surveys = {column: _guess(stage, rows, column, sample) for column in columns}
    fields = grid.fields_of(columns)
    # Side by side is quicker to run, but the time to plan it grows with the square of the width.
    side_by_side = len(fields) <= _MOST_SIDE_BY_SIDE and sample[-1].number - sample[0].number > _FEW_ROWS
    for column, name, value in (_measured if side_by_side else _measured_stacked)(stage, fields, rows):
        if value is not None:
            setattr(surveys[column], name, value)
    alike: dict[tuple[bool, bool], list[Survey]] = {}
    for survey in surveys.values():
        if survey.texts and survey.guess != "text":
            alike.setdefault((survey.guess == "number", survey.clocks), []).append(survey)
    for group in alike.values():
        for column, *form in stage.fetch(_forms_query(group, rows)):
            surveys[column].forms.append(Form(*form))
    for survey in surveys.values():
        survey.forms.sort(key=lambda form: (-form.count, form.low))
    return list(surveys.values())


def _guess(stage: Stage, rows: str, column: int, sample: Sequence[Line]) -> Survey:
    cells = {line.number: line.cells[column] for line in sample if column in line.cells}
    texts = {row: cell for row, cell in cells.items() if isinstance(cell, str)}
    kinds = [kind for kind in map(kind_of, cells.values()) if kind != "marker"]
    usual = max(("number", "date", "clock", "boolean"), key=kinds.count)
    if usual == "number":  # dates among bare serial numbers, or 1h 30m among bare hours
        usual = next((kind for kind in ("date", "clock") if kinds.count(kind) * 5 > len(kinds)), usual)
    if kinds.count("text") * 3 > len(kinds) * 2:
        # 45m is no length of time by itself, but it is beside 1h 5m.
        lengths = "clock" in kinds and all(read_duration(text) is not None for text in texts.values())
        usual = "clock" if lengths else "text"
    survey = Survey(stage, rows, column, texts, usual)
    for text in texts.values() if usual == "date" else ():
        if (rewrite := rewrite_for(text)) and rewrite not in survey.rewrites:
            survey.rewrites += (rewrite,)
        if suffix := clock_suffix(re.sub(*rewrite, text) if rewrite else text):
            survey.clocks, survey.zoned = True, survey.zoned or bool(suffix[5])
    return survey


def with_dates_in(survey: Survey, source: str, clocks: bool) -> Survey:
    """The column surveyed again, as one of dates whose text `source` gives."""
    dates = replace(survey, guess="date", source=source, clocks=clocks, numbers=0)
    forms = [Form(*form) for _, *form in survey.stage.fetch(_forms_query([dates], survey.rows))]
    return replace(dates, forms=sorted(forms, key=lambda form: (-form.count, form.low)))


def _measured(stage: Stage, fields: Sequence[str], rows: str) -> Iterator[tuple[int, str, Any]]:
    measures = [(int(f[1:]), name, sql) for f in fields for name, sql in _measures(f).items()]
    [values] = stage.fetch(f"SELECT {', '.join(sql for _, _, sql in measures)} FROM {rows}")
    yield from ((column, name, value) for (column, name, _), value in zip(measures, values, strict=True))


def _measured_stacked(stage: Stage, fields: Sequence[str], rows: str) -> Iterator[tuple[int, str, Any]]:
    for part in {f[0] for f in fields}:
        own, wanted = [f for f in fields if f[0] == part], _measures(part)
        places = [int(f[1:]) for f in own]
        cells = f"SELECT unnest({places}) AS place, unnest([{', '.join(own)}]) AS {part} FROM {rows}"
        for column, *found in stage.fetch(
            f"SELECT place, {', '.join(wanted.values())} FROM ({cells}) GROUP BY 1"
        ):
            yield from ((column, name, value) for name, value in zip(wanted, found, strict=True))


def _measures(name: str) -> dict[str, str]:
    if name[0] == "t":  # "", a space and "#" all sort before "$"
        unusual = f"CASE WHEN strlen({name}) > length({name}) THEN {name} <> {trimmed(name)} ELSE false END"
        return {
            "texts": f"count({name})",
            "untidy": f"bool_or({name} < '$' OR {name}[-1] < '!' OR {unusual})",
        }
    if name[0] == "d":
        return {"dates": f"count({name})", "timed": f"bool_or({name} <> {name}::DATE)"}
    # Binary arithmetic leaves 1299.6000000000004 where the sheet shows 1299.6.
    noise = f"least(abs({name}) * 1e-12, 1e-8) + abs({name}) * 3e-16"
    # Given the places, the engine's round would work out the power of ten again for every cell.
    steps = " ".join(f"WHEN abs({name} - round({name} * 1e{s}) / 1e{s}) <= {noise} THEN {s}" for s in _SCALES)
    return {
        "numbers": f"count({name})",
        "low": f"min({name})",
        "high": f"max({name})",
        "scale": f"max(CASE WHEN {name} IS NULL OR {name} = floor({name}) THEN 0 {steps} ELSE {INEXACT} END)",
    }


def _forms_query(surveys: list[Survey], rows: str) -> str:
    """One query for columns of one kind, stacked: a query for each is far slower on a wide table."""
    key, groups, timed = "v", "key", "false"
    if surveys[0].guess == "number":
        # Finding a shape is slow, and a plain number's is given by its length and its point.
        key = f"CASE WHEN NOT regexp_full_match(v, {PLAIN_NUMBER}) THEN {shape_of('v')} END"
        groups = "key, strlen(v), instr(v, '.'), v LIKE '-%', v LIKE '%.0'"
    elif surveys[0].clocks:
        key, timed = day_of("v"), f"bool_or({time_of_day('v')} > INTERVAL 0 SECOND)"
    places, texts = [survey.column for survey in surveys], ", ".join(survey.stamp for survey in surveys)
    cells = f"SELECT unnest({places}) AS place, unnest([{texts}]) AS v FROM {rows}"
    return (
        f"SELECT place, {key} AS key, min(v), max(v), count(*), {timed} FROM ({cells}) "
        f"WHERE v <> '' GROUP BY place, {groups}"
    )
