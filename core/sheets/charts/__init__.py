"""Charts as PNG images. matplotlib is loaded by the first one drawn, not by this import."""

from core.sheets.charts._fonts import cjk_font
from core.sheets.charts._png import warm_up, write_png
from core.sheets.charts._spec import ChartKind, ChartSpec

__all__ = ["ChartKind", "ChartSpec", "cjk_font", "warm_up", "write_png"]
