"""What an analysis is made of."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from core.sheets.charts import ChartSpec
from core.sheets.language.words import HOURS
from core.sheets.meaning import Measure
from core.sheets.writing import Sheet


@dataclass(frozen=True)
class Finding:
    kind: str
    text: str
    sql: str = ""
    """The query that its figures come from."""
    stake: float = 0.5
    """From 0 to 1: how much depends on it. Findings are ranked by this."""
    tone: Literal["insight", "warning", "check", "note"] = "insight"
    column: str = ""
    cells: Sequence[str] = ()
    count: int = 0


@dataclass(frozen=True)
class Headline:
    label: str
    value: float
    measure: Measure
    sql: str
    line: int = 0
    """Each currency of several figures has its own."""

    def text(self, *, compact: bool) -> str:
        column = self.measure.column
        named = self.measure.currency and self.label.endswith(self.measure.currency)
        shown = replace(self.measure, currency="") if named else self.measure
        hours = " h" if column and column.unit == "h" and not HOURS.found_in(self.label) else ""
        return f"{self.label} {shown.show(self.value, compact=compact)}{hours}".strip()


@dataclass(frozen=True)
class Exhibit:
    """A small table with its chart. The one with most at stake is the reply's image."""

    sheet: Sheet
    stake: float

    @property
    def chart(self) -> ChartSpec | None:
        return self.sheet.chart


@dataclass
class Harvest:
    """What the rules have found so far."""

    period: str = ""
    headlines: list[Headline] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    exhibits: list[Exhibit] = field(default_factory=list)
    foremost: list[Headline] = field(default_factory=list)

    def add(self, *findings: Finding | None) -> None:
        self.findings += filter(None, findings)
