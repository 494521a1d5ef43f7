"""Charts as PNG images. Pillow is loaded by the first one drawn, not by this import."""

from core.sheets.charts._fonts import cjk_font as cjk_font
from core.sheets.charts._png import warm_up as warm_up
from core.sheets.charts._png import write_png as write_png
from core.sheets.charts._spec import ChartKind as ChartKind
from core.sheets.charts._spec import ChartSpec
from core.sheets.charts._waterfall import steps_of as steps_of

__all__ = ["ChartSpec"]
