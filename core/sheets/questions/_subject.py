"""A table as questions see it: with its periods as one date, and its named lines and workings as figures."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date as Day
from functools import cached_property

from core.sheets import ROW, Column
from core.sheets.language import NO_YEAR
from core.sheets.language import words as say
from core.sheets.meaning import CENT, Debts, Meaning, Measure, Timeline, among, debts_of
from core.sheets.questions._columns import is_dated
from core.sheets.questions._names import exact_names

OWED, DAYS_OVERDUE, WEEKDAY, SIZE = "Owed", "Days overdue", "Weekday", "Amount in or out"
SOURCE_ROW = "Source row"
_MOST_LINES = 300
_ROUNDING = 0.005


@dataclass(frozen=True)
class Worked(Column):
    """A column that the file doesn't have."""

    expression: str = ""
    timeline: Timeline | None = None

    @property
    def sql(self) -> str:
        return self.expression


@dataclass(frozen=True)
class Printed(Measure):
    """A report's line that nothing adds up to, taken as the file gives it."""

    row: int = 0


@dataclass(frozen=True)
class Extent:
    first: Day
    last: Day
    monthly: bool
    """Each date stands for its whole month."""


@dataclass(frozen=True)
class Subject:
    meaning: Meaning
    fiscal_start: int = 1
    today: Day = field(default_factory=Day.today)
    known_values: dict[Column, list[str]] = field(default_factory=dict, compare=False)
    """All the values of those text columns that have been fetched."""
    _extents: dict[Column, Extent | None] = field(default_factory=dict, compare=False)

    @cached_property
    def date(self) -> Column | None:
        """When each figure happened, if one column or the headers say."""
        meaning, timeline = self.meaning, self.meaning.timeline
        if timeline and (meaning.long or not meaning.date):
            names = ((timeline.grain or "date").title(), "Period", "Period'")
            name = next(
                name for name in names if not exact_names(name, [c.name for c in meaning.table.columns])
            )
            return Worked(name, "date", expression=f"({timeline.sql})", timeline=timeline)
        dates = [column for column in meaning.table.columns if is_dated(column)]
        return meaning.date or (dates[0] if len(dates) == 1 else None)

    def grain(self, column: Column) -> str:
        return (column.timeline.grain or "") if isinstance(column, Worked) and column.timeline else ""

    def lacks_years(self, column: Column) -> bool:
        return bool(
            self.grain(column) and (extent := self.extent(column)) and extent.last.year <= NO_YEAR + 1
        )

    @cached_property
    def year_in_title(self) -> int | None:
        table = self.meaning.table
        years = set(re.findall(r"(?<!\d)20\d\d(?!\d)", f"{table.title} {table.sheet} {table.file}"))
        return int(years.pop()) if len(years) == 1 else None

    def extent(self, column: Column) -> Extent | None:
        if column not in self._extents:
            day = f"{column.as_written()}::DATE"
            rows = self.meaning.shaped_rows if isinstance(column, Worked) else self.meaning.table.sql
            edge = f"bool_and(day({day}) = 1) OR bool_and({day} = last_day({day}))"
            [found] = self.meaning.tables.query(f"SELECT min({day}), max({day}), {edge} FROM {rows}").rows
            self._extents[column] = Extent(*found) if found[0] else None
        return self._extents[column]

    @property
    def is_report(self) -> bool:
        """Its rows are named lines, not records."""
        meaning = self.meaning
        titled = bool(meaning.table.sections and not meaning.date)
        return titled or bool(meaning.long) or meaning.reading in ("statement", "balance sheet")

    @property
    def is_ledger(self) -> bool:
        return self.meaning.reading in ("ledger", "card", "journal")

    @cached_property
    def debts(self) -> Debts | None:
        return None if self.is_report else debts_of(self.meaning)

    @cached_property
    def figures(self) -> tuple[Measure, ...]:
        """All that can be asked for by name, the weightiest first."""
        meaning = self.meaning
        lead = [m for measure in meaning.lead for m in (measure, measure.plan) if m and m.kind != "rows"]
        own = {figure.name: figure for figure in reversed(meaning.figures)}
        series = {column for columns in meaning.long.series for column in columns} if meaning.long else set()
        figures = [own.get(m.name, m) if m.column else _told_from_its_column(m, own) for m in lead]
        figures += [figure for figure in meaning.figures if figure.column not in series - {None}]
        named = {figure.name.casefold(): figure for figure in reversed([*figures, *self.lines])}
        return tuple(replace(figure, plan=None) for figure in reversed(named.values()))

    @cached_property
    def lines(self) -> tuple[Measure, ...]:
        """A report's totals, results and sections."""
        usual = self.meaning.usual
        return tuple(_lines(self.meaning, usual[0])) if self.is_report and usual else ()

    @cached_property
    def debt_figures(self) -> dict[str, Measure]:
        if not (debts := self.debts):
            return {}
        figures = {OWED: replace(debts.owed, name=OWED, basis="")}
        if days := debts.days_late(self.today):
            late = f"CASE WHEN {debts.owed.sql} IS NOT NULL AND {days} > 0 THEN {days} END"
            figures[DAYS_OVERDUE] = Measure(DAYS_OVERDUE, late, "level", basis=f"counted to {self.today}")
        return figures

    @cached_property
    def for_sorting(self) -> tuple[Measure, ...]:
        """A ledger's entries are large in either direction."""
        sides = self.meaning.lead[:2]
        if not self.is_ledger or any(side.shaped for side in sides):
            return ()
        sizes = ", ".join(f"abs({side.sql})" for side in sides)
        return (Measure(SIZE, f"greatest({sizes})", currency=sides[0].currency, apart=sides[0].apart),)

    @cached_property
    def worked(self) -> tuple[Column, ...]:
        """What conditions and sorting can use, beside the file's columns."""
        figures = [self.column_of(figure) for figure in self.figures if not (figure.column or figure.shaped)]
        figures.append(Worked(SOURCE_ROW, "integer", expression=ROW))
        figures += map(self.column_of, self.for_sorting)
        if self.date and not isinstance(self.date, Worked):
            return (*figures, Worked(WEEKDAY, "text", expression=f"dayname({self.date.as_written()})"))
        return (*figures, *filter(None, [self.date]))

    def worked_column(self, typed: str) -> Column | None:
        owed = exact_names(typed, (OWED, DAYS_OVERDUE)) and map(self.column_of, self.debt_figures.values())
        return next((c for c in (*self.worked, *owed) if exact_names(typed, [c.name])), None)

    def column_of(self, figure: Measure) -> Column:
        """The figure on each row."""
        kind = "integer" if figure.name == DAYS_OVERDUE else "decimal"
        return figure.column or Worked(
            figure.name, kind, currency=figure.currency, percent=figure.percent, expression=f"({figure.sql})"
        )

    def as_printed(self, line: Measure) -> Measure:
        """The file's own figure for a line, where rounding makes its terms come to another."""
        labels = {say.without_numbering(node.label): node.row for node in self.meaning.table.tree}
        if not (line.source and line.adds_up and (row := labels.get(line.name))) or type(line) is not Measure:
            return line
        printed = f"CASE WHEN {ROW} = {row} THEN {line.source} END"
        rows = replace(self.meaning, printed_rows=(*self.meaning.printed_rows, row)).shaped_rows
        [(worked, own)] = self.meaning.tables.query(
            f"SELECT sum({line.sql})::DOUBLE, sum({printed})::DOUBLE FROM {rows}"
        ).rows
        if not (worked and own and CENT < abs(abs(worked) - abs(own)) < abs(own) * _ROUNDING):
            return line
        return Printed(**vars(replace(line, sql=printed if worked * own > 0 else f"-({printed})")), row=row)

    def meaning_for(self, measures: Sequence[Measure], columns: Sequence[Column]) -> Meaning:
        """With the rows and columns that these need."""
        sql = " ".join([*(measure.sql for measure in measures), *(c.sql for c in columns if not c.letter)])
        if '"_open"' in sql and self.debts:
            return self.debts.meaning
        rows = [measure.row for measure in measures if isinstance(measure, Printed)]
        return (
            replace(self.meaning, printed_rows=(*self.meaning.printed_rows, *rows)) if rows else self.meaning
        )


def _told_from_its_column(lead: Measure, own: Mapping[str, Measure]) -> Measure:
    """A ledger's Debit may be written negative, and is then not its money out."""
    if lead.name in own and own[lead.name].column and not lead.shaped:
        return replace(lead, name=f"{lead.name} (money {'out' if lead.kind in ('cost', 'debit') else 'in'})")
    return lead


def _lines(meaning: Meaning, main: Measure) -> Iterator[Measure]:
    table, main = (
        meaning.table,
        replace(main, apart=tuple(a for a in main.apart if a.kind != "side"), plan=None),
    )
    columns = {c.name for c in (meaning.long.series[0] if meaning.long else [main.column]) if c}
    for node in (node for node in table.tree[:_MOST_LINES] if node.label):
        name = say.without_numbering(node.label)
        added, taken = (
            [r for a, b in spans for r in range(a, b + 1)] for spans in (node.added, node.subtracted)
        )
        if added and node.kind in ("total", "result") and columns <= set(node.columns):
            line = main.only(among([*added, *taken]), name=name, shaped=True)
            yield line.times(f"if({among(taken)}, -1, 1)") if taken else line
        elif node.kind in ("total", "result") or say.is_level(name):
            line = main.only(among([node.row]), name=name, shaped=True)
            yield Printed(**vars(replace(line, kind="level") if say.is_level(name) else line), row=node.row)
    sections = table.sections[:_MOST_LINES]
    for at, (row, path) in enumerate(sections):
        later = (start for start, other in sections[at + 1 :] if not other.startswith(f"{path} › "))
        name = say.without_numbering(path.rpartition(" › ")[2])
        if name and not any(name.casefold() in node.label.casefold() for node in table.tree):
            yield main.only(f"{ROW} BETWEEN {row + 1} AND {next(later, 2**31)}", name=name, shaped=True)
