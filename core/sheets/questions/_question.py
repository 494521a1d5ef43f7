"""What is asked of a table. Commands, buttons and the analysis all come down to it."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal

from core.sheets import Column
from core.sheets.language import listed
from core.sheets.meaning import Measure
from core.sheets.questions._comparisons import Condition
from core.sheets.questions._dimensions import Dimension
from core.sheets.questions._subject import Worked
from core.sheets.questions._words import spelt

EARLIER, YEAR_BEFORE, PERIOD_BEFORE = "earlier", "the year before", "the period before"
_SQL = {
    "sum": "sum({})", "count": "count({})", "average": "avg({})", "median": "median(CAST({} AS DOUBLE))",
    "min": "min({})", "max": "max({})", "distinct": "count(DISTINCT {})",
}  # fmt: skip
_OPERATORS = {
    ">": operator.gt, "<": operator.lt, ">=": operator.ge, "<=": operator.le, "=": operator.eq,
    "!=": operator.ne,
}  # fmt: skip
_KEPT = {"kept": "retained", "up": "growing", "down": "declining"}


@dataclass(frozen=True)
class Computed(Measure):
    """A figure that the question itself works out."""

    words: str = ""
    is_time: bool = False
    """Days or hours, of which tenths are enough."""


@dataclass(frozen=True)
class Asked:
    measure: Measure
    function: str = ""
    """With none, the figure adds up in its own way."""

    @property
    def name(self) -> str:
        if self.measure.kind == "rows" or self.function == "sum":
            return self.measure.name
        if not self.function:
            plain = self.measure.adds_up or self.measure.ratio
            return self.measure.name if plain else f"Average {self.measure.name}"
        return ("Count of " if self.function == "count" else f"{self.function.title()} ") + self.measure.name

    @property
    def counts(self) -> bool:
        """Its values are numbers of rows, in no currency."""
        return self.function in ("count", "distinct") or self.measure.kind == "rows"

    @property
    def counted(self) -> Measure:
        """The measure, less those of its rules that the function overrides."""
        measure = replace(self.measure, plan=None)
        if self.counts:
            return replace(measure, apart=(), once=None, latest=None)
        if self.function == "sum":  # even so, no sum of dollars and yen is of any use
            apart = tuple(apart for apart in measure.apart if apart.kind in ("currency", "unit"))
            sql = measure.column.sql if measure.column else measure.sql
            return replace(measure, sql=sql, apart=apart, once=None, latest=None)
        return replace(measure, latest=None) if self.function else measure

    def sql(self, counted: Measure) -> str:
        if counted.kind == "rows":
            return "count(*)"
        return _SQL[self.function].format(counted.sql) if self.function else counted.aggregate

    @property
    def words(self) -> str:
        measure = self.measure
        name = measure.words if isinstance(measure, Computed) else spelt(measure.name)
        function = "count of" if self.function == "count" else self.function
        return "count" if measure.kind == "rows" else f"{function} {name}".strip()


@dataclass(frozen=True)
class Bound:
    """A limit on a group's first figure."""

    operator: str
    value: Decimal

    def holds(self, figure: Any) -> bool:
        return figure is not None and bool(_OPERATORS[self.operator](Decimal(str(figure)), self.value))


@dataclass(frozen=True)
class Versus:
    """Two periods, as they are typed."""

    column: Column
    now: str
    before: str
    """Or EARLIER, for all that came before; or YEAR_BEFORE or PERIOD_BEFORE."""
    keep: Literal["", "new", "lost", "kept", "up", "down"] = ""
    rank: Literal["", "change", "rate"] = ""
    """What `top` goes by, where that isn't the later figure."""


@dataclass(frozen=True)
class Sort:
    column: Column
    descending: bool = False


@dataclass(frozen=True)
class Question:
    figures: tuple[Asked, ...]
    """With none, it asks for the rows themselves."""
    groups: tuple[Dimension, ...] = ()
    condition: Condition | None = None
    top: int = 0
    """Keep this many groups or rows; negative for the smallest groups."""
    top_of_each: bool = False
    """Of the last grouping, within each of the others."""
    having: tuple[Bound, ...] = ()
    order: Literal["", "ascending", "descending", "name"] = ""
    extra: Literal["", "share", "growth", "running"] = ""
    per: Dimension | None = None
    """The answer is the average of this one's totals."""
    part: Condition | None = None
    """The rows whose share is asked for."""
    versus: Versus | None = None
    sorts: tuple[Sort, ...] = ()
    columns: tuple[Column, ...] = ()
    chart: str = ""
    """Its kind, or `chart` for whichever suits."""

    def command(self) -> str:
        """The command that asks it."""
        words = [*self._of_groups()] if self.figures else [*self._of_rows()]
        words += [f"where {self.condition.text}"] if self.condition and words[1:] else []
        words += [self.condition.text] if self.condition and not words[1:] else []
        return " ".join([*words, *([f"of which {self.part.text}"] if self.part else [])])

    def _of_groups(self) -> Iterator[str]:
        yield {"": "/pivot", "chart": "/chart"}.get(self.chart, f"/chart {self.chart}")
        figures = ", ".join(figure.words for figure in self.figures)
        yield f"{figures} averaged over {_grouped(self.per)}" if self.per else figures
        if self.groups:
            yield f"by {', '.join(map(_grouped, self.groups))}"
        if versus := self.versus:
            yield f"comparing {spelt(versus.column.name)} {versus.now} vs {versus.before}"
            yield from [f"only {_KEPT.get(versus.keep, versus.keep)}"] if versus.keep else []
        if self.extra:
            yield "with running total" if self.extra == "running" else f"with {self.extra}"
        if self.having:
            yield f"having {' and '.join(f'{bound.operator} {bound.value:f}' for bound in self.having)}"
        if self.top:
            yield f"{'top' if self.top > 0 else 'bottom'} {abs(self.top)}{' of each' * self.top_of_each}"
        if self.versus and self.versus.rank:
            yield "by change" if self.versus.rank == "change" else "by growth rate"
        if self.order:
            yield "alphabetical" if self.order == "name" else self.order

    def _of_rows(self) -> Iterator[str]:
        yield "/sort" if self.sorts else "/filter"
        if self.sorts:
            yield ", ".join(f"{spelt(s.column.name)} {'desc' if s.descending else 'asc'}" for s in self.sorts)
        if self.top:
            yield f"top {self.top}"
        if self.columns:
            yield f"columns {', '.join(spelt(column.name) for column in self.columns)}"
        elif not (self.sorts or self.top or self.condition):
            yield "all rows"

    @property
    def topic(self) -> str:
        """Such as `Revenue by Region`."""
        names = listed([asked.name for asked in self.figures]) or "Rows"
        names = f"Average {names} per {self.per.name}" if self.per else names
        return names + (
            f" by {', '.join(dimension.name for dimension in self.groups)}" if self.groups else ""
        )

    def title(self, *, brief: bool = False) -> str:
        """How it was read, in words."""
        title = self.topic
        if self.sorts:
            title += f" by {listed([f'{s.column.name}, {_direction(s)} first' for s in self.sorts], 'then')}"
        if self.top:
            each = f" in each {self.groups[-2].name}" if self.top_of_each and self.groups[1:] else ""
            title += f", {'top' if self.top > 0 else 'bottom'} {abs(self.top)}{each}"
        if self.having:
            title += f", those {listed([f'{bound.operator} {bound.value:,f}' for bound in self.having])}"
        if self.versus:
            title += f", {self.versus.now} against {self.versus.before}"
        if self.extra in ("growth", "running"):
            title += " with its growth" if self.extra == "growth" else " with its running total"
        if self.condition:
            title += f" where {self.condition.text if brief else self.condition.description}"
        return title

    @property
    def columns_used(self) -> list[Column]:
        dimensions = (*self.groups, *filter(None, [self.per]))
        conditions = filter(None, [self.condition, self.part])
        return [
            *(asked.measure.column for asked in self.figures if asked.measure.column),
            *(dimension.column for dimension in dimensions),
            *(sort.column for sort in self.sorts),
            *([self.versus.column] if self.versus else []),
            *(column for condition in conditions for column in condition.columns),
            *self.columns,
        ]

    def columns_read(self, columns: Sequence[Column]) -> list[Column]:
        """Those it names, and those of `columns` that its figures are worked out from."""
        worked = [asked.measure.sql for asked in self.figures if not asked.measure.column]
        return [*self.columns_used, *(c for c in columns if any(c.sql in sql for sql in worked))]


@dataclass(frozen=True)
class Parsed:
    question: Question
    wants_workbook: bool = False


def _direction(sort: Sort) -> str:
    ends = (
        ("lowest", "highest")
        if sort.column.numeric
        else ("A", "Z")
        if sort.column.type == "text"
        else ("earliest", "latest")
    )
    return ends[sort.descending]


def _grouped(dimension: Dimension) -> str:
    name = spelt(dimension.column.name)
    if not dimension.period:
        return name
    calendar = "calendar " if dimension.period in ("quarter", "year") and not dimension.fiscal else ""
    return f"{calendar}{dimension.period}" + ("" if isinstance(dimension.column, Worked) else f" of {name}")
