"""The entry points that load matplotlib."""

import io
from pathlib import Path

from core.sheets.charts._spec import ChartSpec


def write_png(path: Path, spec: ChartSpec) -> None:
    from core.sheets.charts._canvas import render

    with open(path, "wb") as target:
        render(spec, target)


def warm_up() -> None:
    """Load matplotlib and its fonts, so that processes forked from this one draw at full speed."""
    from core.sheets.charts._canvas import render

    for kind in ("bar", "line"):
        render(ChartSpec(kind, "Sales", ["a", "b"], {"x": [1, 2], "y": [2, 3]}, subtitle="$"), io.BytesIO())
