"""What to group rows by: a column, or a period of a date column."""

from dataclasses import dataclass
from datetime import date

from core.errors import UserError
from core.sheets import Column, TableInfo, literal
from core.sheets.language import format_cell, month_index
from core.sheets.meaning import BLANK, Meaning
from core.sheets.questions._calendar import PERIODS, period_sql
from core.sheets.questions._columns import date_column, is_dated
from core.sheets.questions._names import candidates, could_be_column, exact_column, match_column
from core.sheets.questions._subject import Subject, Worked
from core.sheets.questions._words import Phrase

BY = frozenset({"by", "per", "across"})
_SEPARATORS = BY | {",", "and", "&", "x", "×", "then"}
_FILLERS = frozenset({"of", "the", "each", "every", "(", ")", "fiscal", "calendar"})
_TIME = frozenset({"time", "period"})
_MOST_MONTHS = 72


@dataclass(frozen=True)
class Dimension:
    column: Column
    period: str = ""
    """day, weekday, week, month, quarter or year, for a date column."""
    fiscal_start: int = 1

    @property
    def fiscal(self) -> bool:
        return self.fiscal_start != 1 and self.period in ("quarter", "year")

    @property
    def name(self) -> str:
        if not self.period:
            return self.column.name
        return f"Fiscal {self.period}" if self.fiscal else self.period.title()

    @property
    def names(self) -> tuple[tuple[date, str], ...]:
        """The file's own names for the periods, where a date can't say them: Sep, or 2023/24."""
        timeline = self.column.timeline if isinstance(self.column, Worked) else None
        if not (timeline and self.period):
            return ()
        if self.period == "quarter" and timeline.grain == "month":
            return tuple((day, f"Q{(day.month + 2) // 3}") for day, _ in sorted(timeline.names))
        return tuple(sorted(timeline.names)) if self.period == timeline.grain else ()

    @property
    def sql(self) -> str:
        if names := self.names:
            cases = " ".join(f"WHEN {literal(day)} THEN {literal(name)}" for day, name in names)
            return f"CASE {self.column.sql} {cases} END"
        if self.period == "weekday":
            return f"dayname({self.column.as_written()})"
        return (
            period_sql(self.column.as_written(), self.period, self.fiscal_start)
            if self.period
            else self.column.sql
        )

    @property
    def type(self) -> str:
        if not self.period:
            return self.column.type
        return "date" if self.period in ("day", "week") and not self.names else "text"

    def label(self, value: object) -> str:
        return BLANK if value is None else format_cell(value, self.column)

    def spoken(self, value: object) -> str:
        """In a sentence, 2024-03 is March 2024."""
        if self.period != "month" or self.names or value is None:
            return self.label(value)
        return f"{date.fromisoformat(f'{value}-01'):%B %Y}"


def usual_dimensions(subject: Subject, *, prefer_time: bool) -> tuple[Dimension, ...]:
    """What to group by when nothing is named: the main labels, or a period that suits the dates."""
    meaning, dated = subject.meaning, subject.date
    labels = next(iter(meaning.labels), meaning.naming)
    if dated and (prefer_time or not labels) and (extent := subject.extent(dated)):
        months = month_index(extent.last) - month_index(extent.first)
        fitting = "day" if months < 2 and not extent.monthly else "month" if months < _MOST_MONTHS else "year"
        return (period_of(subject, dated, subject.grain(dated) or fitting),)
    return (Dimension(labels),) if labels else ()


def period_of(subject: Subject, column: Column, period: str, *, calendar: bool = False) -> Dimension:
    """Raises UserError where the file's periods are longer than those asked for."""
    grain, order = subject.grain(column), ("weekday", "day", "week", "month", "quarter", "year")
    if grain and order.index(period) < order.index(grain):
        raise UserError(f"{subject.meaning.table.file} goes by {grain}, so it has no figures by {period}.")
    fiscal = period in ("quarter", "year") and not calendar
    dimension = Dimension(column, period, subject.fiscal_start if fiscal else 1)
    if subject.lacks_years(column) and not dimension.names:
        raise UserError(f"The periods of {subject.meaning.table.file} have no year. Ask by {grain}.")
    return dimension


def parse_dimensions(meaning: Meaning, phrase: Phrase, fiscal_start: int) -> list[Dimension]:
    """`Segment, Country`, `Segment Country`, `month`, `month of Ship Date` or `Ship Date by month`."""
    parts = [part.strip({"the", "each", "every"}) for part in _split(meaning.table, phrase)]
    dimensions: list[Dimension] = []
    for part in filter(None, parts):
        last = dimensions[-1] if dimensions else None
        if last and is_dated(last.column) and not last.period and len(part) == 1 and part.word(0) in PERIODS:
            dimensions[-1] = Dimension(last.column, PERIODS[part.word(0)], fiscal_start)
        else:
            dimensions.extend(_dimensions(meaning, part, fiscal_start))
    return list(dict.fromkeys(dimensions))


def _split(table: TableInfo, phrase: Phrase) -> list[Phrase]:
    return phrase.split({word for word in _SEPARATORS if not exact_column(table, word)})


def _dimensions(meaning: Meaning, phrase: Phrase, fiscal_start: int) -> list[Dimension]:
    table = meaning.table
    if column := exact_column(table, phrase.text):
        return [_of_column(column, phrase, fiscal_start)]
    if period := _period(meaning, phrase, fiscal_start):
        return [period]
    words = [phrase[index : index + 1] for index in range(len(phrase))]
    if len(words) > 1 and not could_be_column(table, phrase.text):
        known = [word.word(0) in PERIODS or could_be_column(table, word.text) for word in words]
        if all(known):
            return [dimension for word in words for dimension in _dimensions(meaning, word, fiscal_start)]
    return [Dimension(match_column(table, phrase.text))]


def _of_column(column: Column, phrase: Phrase, fiscal_start: int) -> Dimension:
    """A column of dates that is called Month is still grouped by month."""
    period = PERIODS.get(phrase.word(0), "") if is_dated(column) and len(phrase) == 1 else ""
    return Dimension(column, period, fiscal_start if period else 1)


def _period(meaning: Meaning, phrase: Phrase, fiscal_start: int) -> Dimension | None:
    table = meaning.table
    start = 1 if "calendar" in phrase.words else fiscal_start
    if phrase.text.casefold() in ("fiscal year", "fiscal quarter"):
        return Dimension(date_column(meaning), phrase.text.split()[1].casefold(), start)
    phrase = phrase.strip(_FILLERS)
    if phrase.word(0) in _TIME and len(phrase) == 1:
        return Dimension(date_column(meaning), "month")
    for word, rest in ((phrase.word(0), phrase[1:]), (phrase.word(-1), phrase[:-1])):
        if word not in PERIODS:
            continue
        name = rest.strip(_FILLERS).text
        if not name:
            dated = any(map(is_dated, table.columns)) or not could_be_column(table, word)
            return Dimension(date_column(meaning), PERIODS[word], start) if dated else None
        dates = [column for column in table.columns if is_dated(column)]
        if column := _date_named(table, dates, name):
            return Dimension(column, PERIODS[word], start)
        if "of" in phrase.words:
            raise UserError(f"{match_column(table, name).name} holds no dates, so it has no {PERIODS[word]}.")
    return None


def _date_named(table: TableInfo, dates: list[Column], name: str) -> Column | None:
    if exact := exact_column(table, name):
        return exact if exact in dates else None
    found = candidates(name, [column.name for column in dates])
    return match_column(table, found[0] if len(found) == 1 else name) if found else None
