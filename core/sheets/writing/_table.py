"""Writes one table on a worksheet: its header, rows and totals."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import IO, Any

from xlsxwriter.utility import xl_col_to_name

from core.errors import UserError
from core.sheets.writing._bulk import rows_xml
from core.sheets.writing._sheet import Figure, MarkedRow, Sheet
from core.sheets.writing._styles import (
    Styles,
    column_width,
    format_of_value,
    line_count,
    number_format,
    text_width,
)
from core.sheets.writing._values import LONGEST_TEXT, is_too_long, stored

HEAD_ROWS = 1_000
_HEAD_CELLS = 20_000
_BATCH_CELLS = 50_000
_LINE_POINTS = 15
_MOST_HEADER_LINES = 4
_TALLEST_ROW = 409
_NUMBERS = (int, float, Decimal)


@dataclass
class TableWriter:
    page: Any
    styles: Styles
    sheet: Sheet
    header_row: int
    rows_before: int = 0
    """How many of the table's rows went on earlier worksheets."""
    look: str = "plain"
    count: int = 0
    head: list[Sequence[Any]] = field(default_factory=list)
    """The first rows, which XlsxWriter writes and which settle formats."""
    formats: list[str] = field(default_factory=list)
    widths: list[float] = field(default_factory=list)
    too_long: list[tuple[int, int]] = field(default_factory=list)
    """The row and column of each cell whose text was cut."""
    _sums: dict[int, Decimal] = field(default_factory=dict)
    _style_indexes: dict[tuple[int, str, str | None], int] = field(default_factory=dict)

    @property
    def last_row(self) -> int:
        return self.header_row + self.count

    @property
    def end_row(self) -> int:
        return self.last_row + bool(self._sums)

    @cached_property
    def _wraps(self) -> bool:
        return any(spec.wrap for spec in self.sheet.fields)

    def write(self, rows: Iterator[Sequence[Any]], spool: Callable[[], IO[bytes]]) -> IO[bytes] | None:
        """Returns the XML of the rows after the head, if there are any."""
        fields = self.sheet.fields
        self.head = list(islice(rows, max(1, min(HEAD_ROWS, _HEAD_CELLS // len(fields)))))
        columns = self._columns(self.head)
        self.formats = [number_format(*pair) for pair in zip(fields, columns, strict=True)]
        self.widths = [0.0] * len(fields)
        self._take(columns, lambda values: values)
        own = _marks_in(self.head)
        for at, values in enumerate(self.head):
            for column, value in enumerate(values):
                highlight = own.get((at, column)) or self.sheet.highlights.get(
                    (self.rows_before + at, column)
                )
                self._write_cell(self.header_row + 1 + at, column, value, highlight or "")
        rest = self._write_rest(rows, spool)
        self._fit_wrapped_rows()
        self._write_totals()
        self._write_header(columns)
        return rest

    def _columns(self, rows: Sequence[Sequence[Any]]) -> list[Sequence[Any]]:
        width = len(self.sheet.fields)
        if odd := set(map(len, rows)) - {width}:
            raise UserError(f"Sheet {self.sheet.name} has {width} columns, but a row has {odd.pop()} values.")
        return list(zip(*rows, strict=True)) if rows else [()] * width

    def _take(
        self, columns: Sequence[Sequence[Any]], sample: Callable[[Sequence[Any]], Sequence[Any]]
    ) -> None:
        """Counts a batch of rows towards the totals and the widths."""
        first_row = self.last_row + 1
        self.count += len(columns[0])
        for index, (spec, values) in enumerate(zip(self.sheet.fields, columns, strict=True)):
            widest = sample(values)
            self._widen(index, widest)
            if any(map(_is_cut, widest)):
                self.too_long += [(row, index) for row, v in enumerate(values, first_row) if _is_cut(v)]
            if spec.total and values:
                self._sums[index] = self._sums.get(index, Decimal()) + _exact_sum(values)

    def _widen(self, index: int, values: Sequence[Any]) -> None:
        needed = column_width(self.sheet.fields[index], values, self.formats[index])
        self.widths[index] = max(self.widths[index], needed + self._indented(index))

    def _style(self, column: int, value: Any, highlight: str) -> Any:
        pattern = format_of_value(value, self.formats[column])
        more: dict[str, Any] = {}
        if self.look == "ruled" and not column:
            more["align"] = "left"
        if self._wraps:
            more |= {"valign": "top", "text_wrap": self.sheet.fields[column].wrap}
        if isinstance(value, str):
            # Editing the cell must not turn 007 into 7. Old versions of Excel hide long text in that format.
            pattern = "@" if self.sheet.fields[column].type == "text" and not self._wraps else ""
            if self._indented(column):
                more |= {"align": "left", "indent": 1}
        return self.styles.get(self.look, pattern, highlight, **more)

    def _indented(self, column: int) -> bool:
        """Text would otherwise touch the number to its left."""
        fields = self.sheet.fields
        return column > 0 and fields[column].type == "text" != fields[column - 1].type

    def _write_cell(self, row: int, column: int, value: Any, highlight: str) -> None:
        style = self._style(column, value, highlight)
        content = stored(value.value if isinstance(value, Figure) else value)
        if content is None:
            self.page.write_blank(row, column, None, style)
        elif isinstance(content, str):
            self.page.write_string(row, column, content, style)
        elif isinstance(content, bool):
            self.page.write_boolean(row, column, content, style)
        else:
            self.page.write_number(row, column, content, style)

    def _fit_wrapped_rows(self) -> None:
        """Excel does this on opening, but phone previews and LibreOffice don't."""
        wrapped = [index for index, spec in enumerate(self.sheet.fields) if spec.wrap]
        for row, values in enumerate(self.head if wrapped else (), self.header_row + 1):
            lines = max(line_count(str(values[index]), self.widths[index]) for index in wrapped)
            self.page.set_row(row, min(_LINE_POINTS * lines + 3, _TALLEST_ROW))

    def _write_rest(self, rows: Iterator[Sequence[Any]], spool: Callable[[], IO[bytes]]) -> IO[bytes] | None:
        letters = [xl_col_to_name(index) for index in range(len(self.sheet.fields))]
        size = max(1, _BATCH_CELLS // len(letters))
        start = self.rows_before + self.count
        marked: dict[int, dict[tuple[int, int], str]] = {}
        for (row, column), highlight in self.sheet.highlights.items():
            batch_number, offset = divmod(row - start, size)
            marked.setdefault(batch_number, {})[offset, column] = highlight
        xml = None
        for number, batch in enumerate(iter(lambda: list(islice(rows, size)), [])):
            columns = self._columns(batch)
            listed = marked.get(number, {}).items()
            special = {at: kind for at, kind in listed if at[0] < len(batch) and at[1] < len(letters)}
            special |= _marks_in(batch)
            xml = xml or spool()
            xml.write(rows_xml(columns, letters, self.last_row + 1, self._style_index, special))
            self._take(columns, _extremes)
        return xml

    def _style_index(self, column: int, value: Any, highlight: str) -> int:
        pattern = None if isinstance(value, str) else format_of_value(value, self.formats[column])
        if (key := (column, highlight, pattern)) not in self._style_indexes:
            # XlsxWriter numbers a format on first use, and has no public way to ask for the number.
            self._style_indexes[key] = self._style(column, value, highlight)._get_xf_index()
        return self._style_indexes[key]

    def _write_totals(self) -> None:
        if not self._sums:
            return
        row, fields = self.last_row + 1, self.sheet.fields
        label_at = next((index for index, spec in enumerate(fields) if not spec.total), None)
        for index in range(len(fields)):
            if index in self._sums:
                letter, total = xl_col_to_name(index), self._sums[index]
                # Unlike SUM, this follows the filter, and Excel keeps it out of sorting.
                formula = f"=SUBTOTAL(109,{letter}{self.header_row + 2}:{letter}{row})"
                self.page.write_formula(
                    row, index, formula, self.styles.get("total", self.formats[index]), float(total)
                )
                self._widen(index, [total * 10])  # bold digits are wider
            elif index == label_at:
                self.page.write_string(row, index, "Total", self.styles.get("total"))
            else:
                self.page.write_blank(row, index, None, self.styles.get("total"))

    def _write_header(self, columns: Sequence[Sequence[Any]]) -> None:
        lines = 1
        for index, (spec, values) in enumerate(zip(self.sheet.fields, columns, strict=True)):
            example = next((value for value in values if value is not None), "")
            text = (isinstance(example, str) and spec.type == "text") or (self.look == "ruled" and not index)
            # A filter's button covers the right end of its cell.
            indent = int(self._indented(index)) if text else 2 * (self.look == "plain")
            style = self.styles.get("header", align="left" if text else "right", indent=indent)
            self.page.write_string(self.header_row, index, stored(spec.name), style)
            lines = max(lines, math.ceil((text_width(spec.name) + 3) / self.widths[index]))
        self.page.set_row(self.header_row, _LINE_POINTS * min(lines, _MOST_HEADER_LINES) + 5)


def _marks_in(rows: Sequence[Sequence[Any]]) -> dict[tuple[int, int], str]:
    marked = ((at, row) for at, row in enumerate(rows) if type(row) is MarkedRow)
    return {(at, column): row.highlight for at, row in marked for column in row.marked}


def _is_cut(value: Any) -> bool:
    return type(value) is str and is_too_long(value)


def _exact_sum(values: Sequence[Any]) -> Decimal:
    numbers = [value.value if type(value) is Figure else value for value in values]
    floats = math.fsum(value for value in numbers if type(value) is float and math.isfinite(value))
    return Decimal(repr(floats)) + sum(value for value in numbers if type(value) in (int, Decimal))


def _extremes(values: Sequence[Any]) -> Sequence[Any]:
    """The values likely to be widest, so that no number far down a sheet shows as ####."""
    filled = [value for value in values if value is not None]
    kinds = set(map(type, filled))
    if kinds == {str}:
        longest = max(filled, key=len)
        return filled if len(longest) * 2 > LONGEST_TEXT else [longest]
    if filled and kinds.issubset(_NUMBERS):
        return [min(filled), max(filled)]
    return [*filled[:10], *(filter(_is_cut, filled) if str in kinds else ())]
