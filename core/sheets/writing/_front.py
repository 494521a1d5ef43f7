"""A report's front page as a worksheet, which prints on one side."""

from collections.abc import Iterator, Sequence
from typing import Any

from core.sheets.writing._sheet import Page
from core.sheets.writing._styles import Styles, format_of_value, line_count
from core.sheets.writing._values import stored

_COLUMN_PIXELS = (250, 140, 140, 140, 90)
_PIXELS_PER_CHARACTER = 7
_ROW_PIXELS = 20
_LINE_POINTS = 15
_CHART_ROWS = 17
_GAP_PIXELS = 8

Place = tuple[int, dict[str, int]]
"""A chart's first row, and its size and offset in pixels."""


def write_front(sheet: Any, styles: Styles, page: Page, source: str) -> list[Place]:
    """Returns a place for each of the page's charts."""
    last, width = len(_COLUMN_PIXELS) - 1, sum(_COLUMN_PIXELS)
    for column, pixels in enumerate(_COLUMN_PIXELS):
        sheet.set_column_pixels(column, column, pixels)

    def across(row: int, text: str, look: str, scale: float = 1) -> int:
        style = styles.get(look, text_wrap=True, valign="top")
        sheet.merge_range(row, 0, row, last, "", style)
        sheet.write_string(row, 0, stored(text), style)
        sheet.set_row(row, scale * _LINE_POINTS * line_count(text, width / _PIXELS_PER_CHARACTER / scale) + 3)
        return row + 1

    row = across(across(0, page.title, "title", 1.6), page.period, "note") + 1
    row = _write_figures(sheet, styles, page, row) + 1 if page.figures else row
    for heading, lines in page.sections:
        sheet.write_string(row, 0, heading, styles.get("heading"))
        row += 1
        for line in lines:
            row = across(row, f"• {line}", "plain")
        row += 1
    places = list(_places(page.charts, row, width))
    row = across(
        places[-1][0] + _CHART_ROWS if places else row, f"Source: {source}" if source else "", "note"
    )
    sheet.hide_gridlines(2)
    sheet.set_portrait()
    sheet.fit_to_pages(1, 1)
    sheet.center_horizontally()
    sheet.set_margins(0.5, 0.5, 0.6, 0.6)
    sheet.set_footer("")
    sheet.print_area(0, 0, row - 1, last)
    return places


def _write_figures(sheet: Any, styles: Styles, page: Page, row: int) -> int:
    for column, header in enumerate(page.headers):
        sheet.write_string(
            row, column, stored(header), styles.get("header", align="right" if column else "left")
        )
    sheet.set_row(row, 5 + _LINE_POINTS * max(line_count(header, 19) for header in page.headers))
    for at, figure in enumerate(page.figures, row + 1):
        sheet.write_string(at, 0, stored(figure.label), styles.get("ruled", bold=True, shrink=True))
        for column, cell in enumerate(figure.cells, 1):
            if cell.value is None:
                sheet.write_blank(at, column, None, styles.get("ruled"))
            else:
                style = styles.get("ruled", format_of_value(cell, ""), bold=column == 1)
                sheet.write_number(at, column, float(cell.value), style)
    return row + len(page.figures) + 1


def _places(charts: Sequence[object], row: int, width: int) -> Iterator[Place]:
    """The first has the whole width. Two more share a row under it."""
    height = _CHART_ROWS * _ROW_PIXELS - _GAP_PIXELS
    half = (width - _GAP_PIXELS) // 2 if len(charts) > 2 else width
    for at in range(len(charts)):
        size = {"width": half if at else width, "height": height, "x_offset": (width - half) * (at == 2)}
        yield row + _CHART_ROWS * bool(at), size
