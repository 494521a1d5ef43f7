"""What a chart shows, whether it is drawn as an image or in a workbook."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, get_args

from core.errors import UserError

ChartKind = Literal["bar", "line", "pie", "scatter", "histogram", "waterfall"]
_MOST_UPRIGHT_BARS = 6
_LONGEST_UPRIGHT_LABEL = 10


@dataclass(frozen=True)
class ChartSpec:
    """Each series has one value per label, and None leaves a gap.

    A scatter's labels are its x values. A histogram's labels name its bins, and its series holds the counts.
    A waterfall's series is a total, the steps from it, and the total that they lead to.
    """

    kind: ChartKind
    title: str
    labels: Sequence[Any]
    series: Mapping[str, Sequence[Any]]
    x_title: str = ""
    y_title: str = ""
    currency: str = ""
    percent: bool = False
    subtitle: str = ""
    band: Sequence[str] = ()
    """The two series of a line chart that bound a range, which is shaded."""
    rise_is: Literal["", "good", "bad"] = ""
    """For the colours of a waterfall's steps."""

    COLORS: ClassVar[tuple[str, ...]] = (
        *("#2563A8", "#E8912D", "#3A9B74", "#8B5FBF", "#4DB2D1"),
        *("#B5A033", "#D9709C", "#7A5C47", "#1B3A5C", "#8793A0"),
    )
    LOSS_COLOR: ClassVar[str] = "#C8443C"

    def __post_init__(self) -> None:
        if self.kind not in get_args(ChartKind):
            raise UserError(f"There is no {self.kind} chart. Choose from: {', '.join(get_args(ChartKind))}.")
        if not self.series or not len(self.labels):
            raise UserError("There is nothing to chart: the result has no values.")
        for name, values in self.series.items():
            if len(values) != len(self.labels):
                raise UserError(f"Can't chart {name}: {len(values)} values for {len(self.labels)} labels.")
            if any(isinstance(value, str) or not hasattr(value or 0, "__float__") for value in values):
                raise UserError(f"Can't chart {name}: its values are not numbers.")
        if self.band and (self.kind != "line" or len(set(self.band) & set(self.series)) != 2):
            raise UserError("A band needs a line chart, and the names of two of its series.")
        if self.kind == "waterfall" and (len(self.series) > 1 or len(self.labels) < 2):
            raise UserError("A waterfall shows one series: a total, the steps from it, and the new total.")
        if self.rise_is not in ("", "good", "bad"):
            raise UserError("A waterfall's rise_is must be good or bad.")
        if self.kind == "pie":
            shares = [value or 0 for value in next(iter(self.series.values()))]
            if min(shares) < 0 or not max(shares):
                raise UserError("A pie can only show parts above zero. Use a bar chart for these values.")

    @property
    def horizontal(self) -> bool:
        """Named bars lie flat, so that a phone can show the names. Periods and short lists stand up."""
        names = [label for label in self.labels if isinstance(label, str)]
        if self.kind != "bar" or not names or all(_names_a_period(name) for name in names):
            return self.kind == "waterfall"
        return len(names) > _MOST_UPRIGHT_BARS or max(map(len, names)) > _LONGEST_UPRIGHT_LABEL

    def color(self, index: int) -> str:
        return self.COLORS[index % len(self.COLORS)]


def _names_a_period(label: str) -> bool:
    """Such as 2024-03, Mar 2024 or FY25 Q1."""
    return len(label) <= _LONGEST_UPRIGHT_LABEL and sum(map(str.isdigit, label)) >= len(label) / 2 - 1 > 0
