"""What is asked of a table. Commands, buttons and the analysis all come down to it."""

from dataclasses import dataclass, replace

from core.sheets.meaning import Measure
from core.sheets.questions._comparisons import Condition
from core.sheets.questions._dimensions import Dimension

_SQL = {
    "sum": "sum({})", "count": "count({})", "average": "avg({})", "median": "median(CAST({} AS DOUBLE))",
    "min": "min({})", "max": "max({})", "distinct": "count(DISTINCT {})",
}  # fmt: skip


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
        return (
            "count" if self.measure.kind == "rows" else f"{self.function} {_spelt(self.measure.name)}".strip()
        )


@dataclass(frozen=True)
class Question:
    figures: tuple[Asked, ...]
    groups: tuple[Dimension, ...] = ()
    condition: Condition | None = None
    top: int = 0
    """Keep this many groups; negative for the smallest."""

    def command(self, name: str = "pivot") -> str:
        """The command that asks it."""
        by = ", ".join(map(_grouped, self.groups))
        parts = [f"/{name}", ", ".join(figure.words for figure in self.figures), by and f"by {by}"]
        parts += [f"where {self.condition.text}"] if self.condition else []
        parts += [f"{'top' if self.top > 0 else 'bottom'} {abs(self.top)}"] if self.top else []
        return " ".join(filter(None, parts))


def _grouped(dimension: Dimension) -> str:
    calendar = "calendar " if dimension.period in ("quarter", "year") and not dimension.fiscal else ""
    name = _spelt(dimension.column.name)
    return f"{calendar}{dimension.period} of {name}" if dimension.period else name


def _spelt(name: str) -> str:
    return name if name.replace(" ", "").isalnum() or '"' in name else f'"{name}"'
