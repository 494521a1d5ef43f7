"""What a table means. All of it but the table itself is data, which is cached with the table."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, Literal

from core.sheets import ROW, Column, TableInfo, Tables, literal, quote
from core.sheets.language import NO_YEAR, Grain
from core.sheets.language.words import names_a_reorder_point
from core.sheets.meaning._measure import MONEY, Measure, among, one_of

Role = Literal[
    "amount", "price", "balance", "label", "id", "date", "period",
    "currency", "unit", "direction", "text", "ignored",
]  # fmt: skip
BLANK = "(blank)"
PERIOD = "_period"


def is_unnamed(column: Column) -> bool:
    return column.name == f"Column {column.letter}" or column.name.startswith("Unnamed: ")


@dataclass(frozen=True)
class ColumnMeaning:
    name: str
    role: Role
    distinct: int
    sum: Any
    min: Any
    max: Any


@dataclass(frozen=True)
class Timeline:
    sql: str
    """Each row's date."""
    grain: Grain | None = None
    """Where the labels say it. Otherwise it is judged from the dates."""
    names: tuple[tuple[date, str], ...] = ()
    """The file's own names for its periods."""

    def name(self, day: date, grain: Grain | None = None) -> str:
        grain = grain or self.grain
        year = "" if self.grain and day.year <= NO_YEAR + 1 else f" {day.year}"
        if named := dict(self.names).get(day):
            return named
        if grain == "quarter" and self.grain:
            return f"Q{(day.month + 2) // 3}{year}"
        if grain in ("month", "quarter"):
            return f"{day:%b}{year}"
        return str(day.year) if grain == "year" else f"{day.day} {day:%b}{year}"


@dataclass(frozen=True)
class LongForm:
    """Periods across the columns, to be set one under another."""

    starts: tuple[date, ...]
    series: tuple[tuple[Column | None, ...], ...]
    """For each figure, its column in each period."""


@dataclass(frozen=True)
class Whole:
    """Values whose rows are left out of totals. Those such as All or World repeat the others."""

    column: Column
    keys: tuple[str, ...]
    unmoved: Column | None = None
    """For rows that are only memos, the balance which stays as it was on each of them."""

    @property
    def left_out(self) -> str:
        return f"({one_of(self.column, self.keys)}) IS NOT TRUE"


@dataclass(frozen=True)
class Relation:
    """Arithmetic that holds between columns on nearly every row."""

    result: Column
    terms: tuple[Column, ...]
    signs: tuple[int, ...]
    """Of each term in a sum. A product has none."""

    @property
    def columns(self) -> tuple[Column, ...]:
        return (*self.terms, self.result)

    @property
    def only_adds(self) -> bool:
        """Whether its result is a whole, and its terms the parts."""
        return set(self.signs) == {1}


@dataclass(frozen=True)
class Running:
    """A balance that follows from the one before."""

    balance: Column
    terms: tuple[Column, ...]
    signs: tuple[int, ...]
    """How each term moves the balance. An amount that moves it either way has none."""
    newest_last: bool
    per: Column | None = None
    before: bool = False
    """Each row shows the balance before its own entry."""
    memos: Whole | None = None
    """Rows that have an amount, and leave the balance alone."""

    @property
    def moved(self) -> str:
        """What a row adds to the balance. Empty where the terms have no signs."""
        pairs = zip(self.signs, self.terms, strict=False)
        moved = " ".join(f"{'+' if sign > 0 else '-'} coalesce({term.sql}, 0)" for sign, term in pairs)
        return f"+ if({self.memos.left_out}, {moved}, 0)" if self.memos else moved

    @property
    def after(self) -> str:
        """The balance once a row's entry is made."""
        return f"({self.balance.sql} {self.moved})" if self.before else self.balance.sql

    @property
    def order(self) -> str:
        return ROW if self.newest_last else f"-{ROW}"

    @property
    def change(self) -> str:
        partition = f"PARTITION BY {self.per.sql} " if self.per else ""
        return f"{self.after} - lag({self.after}) OVER ({partition}ORDER BY {self.order})"


@dataclass(frozen=True)
class PrintedTotal:
    """What the file itself gives as the total of a column."""

    column: str
    row: int
    value: Any


@dataclass(frozen=True)
class Doubt:
    """A reading that the file doesn't settle, with the correction that gives the other."""

    text: str
    label: str
    column: str
    role: Role


@dataclass(frozen=True)
class Meaning:
    tables: Tables
    table: TableInfo
    """With a further column after each that mixes currencies."""
    reading: str = "plain"
    columns: tuple[ColumnMeaning, ...] = ()
    figures: tuple[Measure, ...] = ()
    """One for each column of figures, and those that follow from them. The weightiest comes first."""
    lead: tuple[Measure, ...] = ()
    """What the file's owner wants to see first."""
    labels: tuple[Column, ...] = ()
    """Columns to group by, the best first."""
    naming: Column | None = None
    """The column by which a person would know a row."""
    status: Column | None = None
    date: Column | None = None
    timeline: Timeline | None = None
    added: tuple[tuple[str, str], ...] = ()
    """The name and SQL of each column that is worked out, or filled in."""
    long: LongForm | None = None
    printed_rows: tuple[int, ...] = ()
    """Total rows that the lead takes as the file gives them."""
    wholes: tuple[Whole, ...] = ()
    relations: tuple[Relation, ...] = ()
    running: Running | None = None
    bands: tuple[Column, ...] = ()
    """Debts by age, the youngest first."""
    printed: tuple[PrintedTotal, ...] = ()
    notes: tuple[str, ...] = ()
    doubt: Doubt | None = None

    @property
    def rows(self) -> str:
        """A relation of the table's rows, with ROW and the added columns."""
        if not self.added:
            return self.table.source
        own = {column.name for column in self.table.columns}
        filled, more = (
            [f"{sql} AS {quote(name)}" for name, sql in self.added if (name in own) == is_own]
            for is_own in (True, False)
        )
        cells = f"* REPLACE ({', '.join(filled)})" if filled else "*"
        return f"(SELECT {', '.join([cells, *more])} FROM {self.table.source})"

    @property
    def shaped_rows(self) -> str:
        """The same with the printed rows, and in the long form."""
        rows = self.rows
        if self.printed_rows:
            printed = f"{self.tables.totals(self.table)} WHERE {among(self.printed_rows)}"
            rows = f"(FROM {rows} UNION ALL BY NAME FROM {printed})"
        if not self.long:
            return rows
        lists = [f"unnest([{', '.join(map(literal, self.long.starts))}]) AS {PERIOD}"]
        for number, columns in enumerate(self.long.series, 1):
            cells = ", ".join(f"{column.sql}::DOUBLE" if column else "NULL" for column in columns)
            lists.append(f"unnest([{cells}]) AS _value{number}")
        return f"(SELECT *, {', '.join(lists)} FROM {rows})"

    @property
    def cells_in_a_line(self) -> int:
        """How many figures, each rounded by itself, make the total of one row."""
        return len(self.long.starts) if self.long else 1

    def rows_of(self, measures: Sequence[Measure]) -> str:
        return self.shaped_rows if any(measure.shaped for measure in measures) else self.rows

    def of(self, column: Column) -> ColumnMeaning:
        return next(meaning for meaning in self.columns if meaning.name == column.name)

    def with_role(self, *roles: Role) -> list[Column]:
        pairs = zip(self.table.columns, self.columns, strict=True)
        return [column for column, meaning in pairs if meaning.role in roles]

    @property
    def things(self) -> list[Column]:
        """The columns that may name what a row is about. A row's own number, under no header, doesn't."""
        return [c for c in self.with_role("label", "id") if not (c.numeric and is_unnamed(c))]

    def figure_of(self, column: Column) -> Measure | None:
        return self._figures_by_column.get(column.name)

    @cached_property
    def _figures_by_column(self) -> dict[str, Measure]:
        return {figure.column.name: figure for figure in reversed(self.figures) if figure.column}

    @property
    def reorder_point(self) -> Column | None:
        return next((f.column for f in self.figures if f.column and names_a_reorder_point(f.name)), None)

    def is_given_once(self, measure: Measure) -> bool:
        """On the first of its key's rows, with blanks under it."""
        return bool(measure.once and measure.column and measure.sql != measure.column.sql)

    @property
    def usual(self) -> list[Measure]:
        """What to total where no figure is named: the one behind the lead, or a ledger's two."""
        lead = [m for m in self.lead[: 2 if self.reading in ("ledger", "journal") else 1] if m.kind != "rows"]
        lead = lead or [
            f for f in self.figures[:1] if f.kind in MONEY and self.reading == "plain"
        ]  # all zeros
        behind = (next((f for f in self.figures if f.sql == (m.source or m.sql)), m) for m in lead)
        return list(dict.fromkeys(behind))
