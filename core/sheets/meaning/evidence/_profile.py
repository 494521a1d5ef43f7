"""Each column's basic figures, and a sample of rows to judge the columns by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from core.sheets import ROW, Column, TableInfo, Tables
from core.sheets.language.words import CALENDAR, METRIC, TICKET

_SAMPLE_ROWS = 1_000
_SAMPLE_CELLS = 40_000
_RUN_ROWS = 200
# Past this, counting distinct values exactly would cost more than the rest of the analysis.
_EXACT_DISTINCT_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class Profile:
    column: Column
    filled: int
    sum: Any
    min: Any
    max: Any
    distinct: int = 0
    sample: Sequence[Any] = ()
    """One value for each sampled row, in the file's order."""

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def values(self) -> list[Any]:
        return [value for value in self.sample if value is not None]

    @cached_property
    def numbers(self) -> list[float]:
        """The sample, with blanks as zeros."""
        return [float(value or 0) for value in self.sample]

    @cached_property
    def labels(self) -> list[str]:
        """The sample's distinct values, in the order that they first appear."""
        return list(dict.fromkeys(map(str, self.values)))

    @cached_property
    def whole(self) -> bool:
        return all(number == int(number) for number in self.numbers)


@dataclass(frozen=True)
class Evidence:
    tables: Tables
    table: TableInfo
    profiles: Sequence[Profile]
    run: int
    """The first so many rows of the sample follow one another in the file."""
    corrections: Mapping[str, str]

    @cached_property
    def _by_name(self) -> dict[str, Profile]:
        return {profile.name: profile for profile in self.profiles}

    def __getitem__(self, column: Column) -> Profile:
        return self._by_name[column.name]

    def of_type(self, *types: str) -> list[Profile]:
        """Those that have values and aren't ignored."""
        if types not in self._by_types:
            typed = (p for p in self.profiles if p.column.type in types)
            self._by_types[types] = [p for p in typed if p.values and not self.ignores(p.column)]
        return list(self._by_types[types])

    @cached_property
    def _by_types(self) -> dict[tuple[str, ...], list[Profile]]:
        return {}

    def named(self, name: str) -> Profile | None:
        return self._by_name.get(name)

    @cached_property
    def has_periods(self) -> bool:
        """Whether dates, months or years run down the rows."""
        return bool(self.of_type("date", "datetime")) or any(map(CALENDAR.is_all_of, self._by_name))

    @cached_property
    def lists_metrics(self) -> bool:
        """Whether a header says that each row is a figure of its own kind."""
        texts = self.of_type("text")
        return any(
            METRIC.is_all_of(p.name) and p.distinct > 1 and p.name not in self.corrections for p in texts
        )

    @cached_property
    def lists_tickets(self) -> bool:
        return any(map(TICKET.found_in, self._by_name))

    def ignores(self, column: Column) -> bool:
        return self.corrections.get(column.name, "ignored" if column.hidden else "") == "ignored"

    def allows(self, column: Column, role: str) -> bool:
        """Whether nobody has said that it is something else."""
        return self.corrections.get(column.name, role) == role

    def told(self, column: Column, role: str) -> bool:
        return self.corrections.get(column.name) == role

    def ask(self, sql: str) -> list[tuple[Any, ...]]:
        return self.tables.query(sql).rows

    @cached_property
    def context(self) -> list[str]:
        """The title, and any text that is the same on every row, which often says what the figures are."""
        constant = [profile.labels[0] for profile in self.of_type("text") if profile.distinct == 1]
        return list(filter(None, [self.table.title, *(constant if self.table.rows > 2 else ())]))

    @cached_property
    def totalled(self) -> set[str]:
        """The columns that the file itself adds up."""
        return {name for row in self.table.tree if row.kind in ("total", "result") for name in row.columns}


def counts_exactly(table: TableInfo) -> bool:
    return table.rows * len(table.columns) <= _EXACT_DISTINCT_CELLS


def gather(tables: Tables, table: TableInfo, corrections: Mapping[str, str]) -> Evidence:
    samples, run = _sample(tables, table)
    # Hundreds of count(DISTINCT) in one query take DuckDB many seconds, even on a few rows.
    counter = "list_unique(list({}))" if counts_exactly(table) else "approx_count_distinct({})"
    profiles = []
    for column, sample, (total, low, high, distinct) in zip(
        table.columns, samples, extremes(tables, table, counter if run < table.rows else "0"), strict=True
    ):
        filled = table.rows - column.nulls
        distinct = min(filled, max(distinct, len(set(sample) - {None})))
        profiles.append(Profile(column, filled, total, low, high, distinct, sample))
    return Evidence(tables, table, profiles, run, corrections)


def extremes(tables: Tables, table: TableInfo, counter: str = "0") -> list[Sequence[Any]]:
    """For each column: its plain sum, its lowest and highest values, and what `counter` gives."""
    figures: list[str] = []
    for column in table.columns:
        ordered = column.type not in ("text", "boolean")
        figures += [
            f"sum({column.sql})" if column.numeric else "NULL",
            f"min({column.sql})" if ordered else "NULL",
            f"max({column.sql})" if ordered else "NULL",
            counter.format(column.sql),
        ]
    [row] = tables.query(f"SELECT {', '.join(figures)}, count(*) FROM {table.sql}").rows
    return [row[start : start + 4] for start in range(0, len(figures), 4)]


def _sample(tables: Tables, table: TableInfo) -> tuple[list[Sequence[Any]], int]:
    wanted = max(100, min(_SAMPLE_ROWS, _SAMPLE_CELLS // len(table.columns)))
    where, last = "", None
    if table.rows >= 2 * wanted:
        [(last,)] = tables.query(f"SELECT min({ROW}) + {min(wanted, _RUN_ROWS)} FROM {table.source}").rows
        # A hash keeps the choice repeatable, yet out of step with any cycle in the rows.
        where = f" WHERE {ROW} < {last} OR hash({ROW}) % {table.rows // wanted} = 0"
    names = ", ".join(column.sql for column in table.columns)
    rows = tables.query(f"SELECT {ROW}, {names} FROM {table.source}{where} ORDER BY {ROW}").rows
    if not rows:
        return [()] * len(table.columns), 0
    numbers, *samples = zip(*rows, strict=True)
    return list(samples), sum(number < last for number in numbers) if last else len(rows)
