"""Where the bars of a waterfall stand, for the image and for the workbook."""

import math
from dataclasses import dataclass
from itertools import accumulate

from core.sheets.charts._spec import ChartSpec

_GAIN_COLOR = "#3A9B74"
_STEP_COLORS = ("#E8912D", "#4DB2D1")


@dataclass(frozen=True)
class Step:
    start: float
    end: float
    color: str


def steps_of(spec: ChartSpec) -> tuple[list[Step], float]:
    """And where the axis starts. From zero, the totals would often dwarf the steps between them."""
    values = (float(value or 0) for value in next(iter(spec.series.values())))
    first, *moves, last = (value if math.isfinite(value) else 0.0 for value in values)
    levels = list(accumulate(moves, initial=first))
    low, high = min(*levels, last), max(*levels, last)
    reach = (high - low) / 2
    origin = max(0.0, low - reach) if low > 0 else min(0.0, high + reach)
    colors = {"good": (_GAIN_COLOR, spec.LOSS_COLOR), "bad": (spec.LOSS_COLOR, _GAIN_COLOR), "": _STEP_COLORS}
    unit = 10 ** math.floor(math.log10(reach or 1))
    origin = math.trunc(origin / unit) * unit if reach else 0.0
    between = [
        Step(level, level + move, colors[spec.rise_is][move < 0])
        for level, move in zip(levels, moves, strict=False)
    ]
    return [Step(origin, first, spec.color(0)), *between, Step(origin, last, spec.color(0))], origin
