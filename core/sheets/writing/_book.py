"""Lays tables out on worksheets, and saves them."""

from __future__ import annotations

import io
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice, repeat
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from core.errors import UserError
from core.sheets.writing._bulk import Splice, splice
from core.sheets.writing._front import Place, write_front
from core.sheets.writing._native import (
    CHART_ROWS,
    ChartCells,
    add_pivot,
    charted_columns,
    find_cells,
    make_chart,
    with_pivot_headers,
)
from core.sheets.writing._sheet import Field, Sheet
from core.sheets.writing._styles import Styles
from core.sheets.writing._table import TableWriter
from core.sheets.writing._values import cut, stored

if TYPE_CHECKING:
    from core.sheets.charts import ChartSpec

EXCEL_ROWS = 1_048_576
_EXCEL_COLUMNS = 16_384
_LONGEST_NAME = 31
_NOT_IN_NAMES = re.compile(r"[\[\]:*?/\\\x00-\x1f]")
_MOST_COLUMNS_BESIDE_CHART = 8
_MOST_ROWS_ABOVE_CHART = 30
_A4 = 9


class Book(ExitStack):
    def __init__(self, path: Path, source: str) -> None:
        super().__init__()
        self._path, self._source = path, source
        self._frame = io.BytesIO()
        self._book = xlsxwriter.Workbook(self._frame, {"in_memory": True})
        self._styles = Styles(self._book)
        self._names = {"history"}  # Excel reserves it
        self._splices: list[Splice] = []
        self._charts_without_cells: list[tuple[ChartSpec, Any, int, int]] = []
        self._front_charts: list[tuple[ChartSpec, Any, Place]] = []
        self._charted: list[TableWriter] = []
        self._source_shown = not source
        self.cut_cells: list[str] = []

    def add(self, sheet: Sheet) -> None:
        """Rows past Excel's limit go on to further worksheets."""
        if sheet.page:
            page, self._source_shown = self._new_page(sheet.name), True
            places = write_front(page, self._styles, sheet.page, self._source)
            self._front_charts += zip(sheet.page.charts, repeat(page), places)
            return
        if not sheet.fields and sheet.row_count == 0:
            self._new_page(sheet.name)  # to be filled by the editor
            return
        sheet = with_pivot_headers(sheet)
        rows = iter(sheet.rows)
        first = self._add_page(sheet, rows, 0)
        written = first.count
        while (following := next(rows, None)) is not None:
            if sheet.pivot:
                raise UserError("An Excel pivot table can't cover more rows than fit on one sheet.")
            rows = chain([following], rows)
            written += self._add_page(replace(sheet, chart=None, below=()), rows, written).count
        if sheet.row_count not in (None, written):
            raise UserError(f"Sheet {sheet.name} should have {sheet.row_count:,} rows, but got {written:,}.")
        if sheet.pivot and written:
            add_pivot(self._new_page(sheet.pivot.name), sheet.pivot, first)

    def save(self) -> None:
        for spec, page, row, column in self._charts_without_cells:
            chart = make_chart(self._book, spec, self._new_cells(spec))
            page.insert_chart(row, column, chart, {"object_position": 3})
        for spec, page, (row, size) in self._front_charts:
            cells = next(filter(None, (find_cells(spec, table) for table in self._charted)), None)
            chart = make_chart(self._book, spec, cells or self._new_cells(spec))
            chart.set_size(size)
            page.insert_chart(row, 0, chart, {"object_position": 3})
        if not self._source_shown:
            self._new_page("Source").write_string(0, 0, stored(f"Source: {self._source}"))
        self._book.set_properties({"author": "Slashsheet", "comments": self._source})
        self._book.close()
        if self._splices:
            splice(self._frame, self._splices, self._path)
        else:
            self._path.write_bytes(self._frame.getvalue())

    def _new_page(self, wanted: str) -> Any:
        base = " ".join(_NOT_IN_NAMES.sub(" ", str(stored(wanted))).split()).strip("' ") or "Sheet"
        name, copies = _cut(base, _LONGEST_NAME), 1
        while name.casefold() in self._names:
            copies += 1
            name = f"{_cut(base, _LONGEST_NAME - len(str(copies)) - 3)} ({copies})"
        self._names.add(name.casefold())
        page = self._book.add_worksheet(name)
        page.set_paper(_A4)
        page.set_landscape()
        page.fit_to_pages(1, 0)
        page.set_footer("&L&A&RPage &P of &N")
        return page

    def _add_page(self, sheet: Sheet, rows: Iterator[Sequence[Any]], rows_before: int) -> TableWriter:
        page = self._new_page(sheet.name)
        row = self._write_heading(page, sheet)
        look = "ruled" if sheet.below or sheet.heading else "plain"
        blocks = [(sheet, rows), *((block, iter(block.rows)) for block in sheet.below)]
        tables: list[TableWriter] = []
        for block, block_rows in blocks:
            if heading := block.name if tables else block.heading:
                page.write_string(row, 0, stored(heading), self._styles.get("heading"))
                row += 1
            table = TableWriter(page, self._styles, block, row, 0 if tables else rows_before, look)
            self._fill(table, block_rows)
            tables.append(table)
            row = max(table.end_row + 2, row + CHART_ROWS if block.chart else 0)
        width = max(len(table.widths) for table in tables)
        for index in range(width):
            page.set_column(index, index, max(t.widths[index] for t in tables if index < len(t.widths)))
        page.ignore_errors({"number_stored_as_text": f"A1:{xl_rowcol_to_cell(EXCEL_ROWS - 1, width - 1)}"})
        for table in tables:
            self._place_chart(table, width)
        self._finish_page(tables)
        return tables[0]

    def _write_heading(self, page: Any, sheet: Sheet) -> int:
        """Returns the row for the table's header."""
        lines = [(sheet.title, "title"), *((line, "note") for line in sheet.note.splitlines())]
        if self._source and (sheet.title or sheet.note):
            lines.append((f"Source: {self._source}", "note"))
            self._source_shown = True
        lines = [line for line in lines if line[0]]
        for row, (text, look) in enumerate(lines):
            page.write_string(row, 0, stored(text), self._styles.get(look))
        if sheet.title:
            page.set_row(0, 28)
        return len(lines) + bool(lines)

    def _fill(self, table: TableWriter, rows: Iterator[Sequence[Any]]) -> None:
        width = len(table.sheet.fields)
        if not 0 < width <= _EXCEL_COLUMNS:
            raise UserError(f"A sheet holds 1 to {_EXCEL_COLUMNS:,} columns, and this one needs {width:,}.")
        room = EXCEL_ROWS - table.header_row - 1 - any(field.total for field in table.sheet.fields)
        if rest := table.write(islice(rows, room), self._spool):
            after_row = table.header_row + len(table.head) + 1
            last_cell = xl_rowcol_to_cell(table.end_row, width - 1)
            self._splices.append(Splice(table.page.index + 1, after_row, last_cell, rest))
        cells = sorted(table.too_long)
        self.cut_cells += [f"{table.page.name}!{xl_rowcol_to_cell(row, column)}" for row, column in cells]

    def _spool(self) -> IO[bytes]:
        return self.enter_context(tempfile.TemporaryFile(dir=self._path.parent))

    def _finish_page(self, tables: Sequence[TableWriter]) -> None:
        table = tables[0]
        if table.look == "ruled":
            table.page.hide_gridlines(2)
            # So that printing doesn't cut a chart in two.
            table.page.set_h_pagebreaks([t.header_row - 1 for t in tables if t.sheet.chart][2::2])
        else:
            table.page.freeze_panes(table.header_row + 1, 0)
            table.page.repeat_rows(table.header_row)
            table.page.autofilter(table.header_row, 0, table.last_row, len(table.widths) - 1)

    def _place_chart(self, table: TableWriter, width: int) -> None:
        spec = table.sheet.chart
        if spec is None:
            return
        self._charted.append(table)
        # Under the frozen header, where there is one, so that it scrolls as a whole.
        row, column = table.header_row + (table.look == "plain"), width + 1
        if (
            table.look == "plain"
            and width > _MOST_COLUMNS_BESIDE_CHART
            and table.count <= _MOST_ROWS_ABOVE_CHART
        ):
            row, column = table.end_row + 2, 0
        else:
            table.page.set_column(width, width, 3)
        if cells := find_cells(spec, table):
            table.page.insert_chart(row, column, make_chart(self._book, spec, cells), {"object_position": 3})
        else:
            self._charts_without_cells.append((spec, table.page, row, column))

    def _new_cells(self, spec: ChartSpec) -> ChartCells:
        """For a chart that shows something other than its sheet's first rows."""
        columns = charted_columns(spec)
        fields = [Field(spec.x_title or "Label"), *(Field(name, "decimal") for name in columns)]
        rows = zip(spec.labels, *columns.values(), strict=True)
        return ChartCells(self._add_page(Sheet("Chart data", fields, []), rows, 0), 0, range(1, len(fields)))


def _cut(name: str, length: int) -> str:
    """Excel refuses an apostrophe at the end."""
    return cut(name, length).rstrip("' ")
