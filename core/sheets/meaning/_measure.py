"""A figure, with all that decides how it adds up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from core.sheets import ROW, Column, literal
from core.sheets.language import format_amount

# A level is a price, a rate or a score, and is averaged. A stock is held, as a balance is, and doesn't flow.
Kind = Literal[
    "revenue", "amount", "cost", "profit", "net", "debit", "credit", "deduction",
    "quantity", "unknown", "stock", "level", "rows",
]  # fmt: skip
MONEY: tuple[Kind, ...] = ("revenue", "amount", "cost", "profit")


@dataclass(frozen=True)
class Apart:
    """A column whose values are never added together."""

    column: Column
    kind: Literal["currency", "unit", "metric", "scenario", "side"]


@dataclass(frozen=True)
class Once:
    """The figure belongs to a key, as a total does to its order, whatever number of rows show it."""

    key: Column
    split_by: tuple[str, ...]
    """The columns that belong to the key too."""


@dataclass(frozen=True)
class Latest:
    """Only the last reading counts."""

    order: str
    per: tuple[Column, ...] = ()
    snapshots: bool = False
    """Everything is read on the same dates, so what is missing from the last is gone."""
    of: str = ""
    """The figure whose last reading it is, where that isn't each one's own."""


@dataclass(frozen=True)
class Measure:
    name: str
    sql: str
    """Its value on one row."""
    kind: Kind = "amount"
    currency: str = ""
    percent: bool = False
    column: Column | None = None
    """The column that it is, on every row."""
    source: str = ""
    """The SQL of the figure that it is a part of."""
    plan: "Measure | None" = None
    """The budget that it is set against."""
    basis: str = ""
    """How it is worked out, where the file doesn't have it."""
    ratio: tuple[str, ...] = ()
    """For a rate, its two terms, whose sums are divided."""
    apart: tuple[Apart, ...] = ()
    once: Once | None = None
    latest: Latest | None = None
    averaged_where: str = ""
    """The rows that hold prices or rates, in a column of unlike figures."""
    shaped: bool = False
    """It is found in `Meaning.shaped_rows`."""

    @property
    def adds_up(self) -> bool:
        return self.kind != "level"

    @property
    def aggregate(self) -> str:
        """Over rows that `counted_rows` has prepared."""
        if self.ratio:
            return f"(sum({self.ratio[0]})::DOUBLE / nullif(sum({self.ratio[1]}), 0))"
        if self.averaged_where:
            return f"if(bool_and({self.averaged_where}), avg({self.sql}), sum({self.sql}))"
        return f"{'sum' if self.adds_up else 'avg'}({self.sql})"

    def show(self, value: float, *, compact: bool = True) -> str:
        whole = int(value) if value == int(value) else value
        return format_amount(whole, currency=self.currency, percent=self.percent, compact=compact)

    def only(self, condition: str, **changes: Any) -> Self:
        """The same measure, and its budget, on some of the rows."""
        plan = self.plan.only(condition) if self.plan else None
        sql = f"CASE WHEN {condition} THEN {self.sql} END"
        return replace(self, **{"sql": sql, "plan": plan, **self._part, **changes})

    def times(self, factor: str) -> Self:
        plan = self.plan.times(factor) if self.plan else None
        return replace(self, sql=f"{factor} * ({self.sql})", plan=plan, **self._part)

    def less(self, other: Self, name: str, kind: Kind) -> Self:
        plan = self.plan.less(other.plan, self.plan.name, kind) if self.plan and other.plan else None
        sql = f"coalesce(({self.sql}) - coalesce({other.sql}, 0), -({other.sql}))"
        return replace(self, name=name, sql=sql, kind=kind, plan=plan, column=None, basis="")

    @property
    def _part(self) -> dict[str, Any]:
        return {"column": None, "source": self.source or self.sql}

    def kept_apart(self, apart: Apart) -> Self:
        return replace(self, apart=tuple(dict.fromkeys((*self.apart, apart))))


ROWS = Measure("Rows", "1", "rows")


def one_of(column: Column, keys: Sequence[object]) -> str:
    """SQL for the rows that have one of `keys`, among which None is a blank."""
    values = [literal(key) for key in keys if key is not None]
    tests = [f"{column.sql} IN ({', '.join(values)})"] if values[1:] else []
    tests = tests or [f"{column.sql} = {value}" for value in values]
    tests += [f"{column.sql} IS NULL"] * (None in keys)
    return f"({' OR '.join(tests)})" if tests[1:] else next(iter(tests), "FALSE")


def filled_down(column: Column) -> tuple[str, str]:
    """For `Meaning.added`: the column, with each blank taking the value above it."""
    return column.name, f"last_value({column.sql} IGNORE NULLS) OVER (ORDER BY {ROW})"


def among(rows: Sequence[int]) -> str:
    """SQL for the rows with these numbers in the file."""
    runs: list[list[int]] = []
    for row in sorted(rows):
        if runs and runs[-1][1] == row - 1:
            runs[-1][1] = row
        else:
            runs.append([row, row])
    if not 0 < len(runs) <= 4:
        return f"{ROW} IN (SELECT unnest('{sorted(rows)}'::BIGINT[]))"
    tests = [f"{ROW} = {a}" if a == b else f"{ROW} BETWEEN {a} AND {b}" for a, b in runs]
    return f"({' OR '.join(tests)})"
