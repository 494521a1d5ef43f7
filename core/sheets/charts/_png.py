"""The entry points that load Pillow."""

import io
from pathlib import Path
from typing import BinaryIO

from core.sheets.charts._spec import ChartSpec


def write_png(path: Path | BinaryIO, spec: ChartSpec) -> None:
    from core.sheets.charts._picture import picture

    picture(spec).save(path, "PNG", compress_level=1)


def warm_up() -> None:
    """Draw a chart, so that processes forked from this one draw at full speed."""
    write_png(io.BytesIO(), ChartSpec("line", "Sales", ["a", "b"], {"x": [1, 2]}, subtitle="$"))
