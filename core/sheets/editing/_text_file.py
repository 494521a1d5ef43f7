"""Editing a CSV as text: only the fields that are set change, in the file's own dialect."""

import codecs
import contextlib
import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

from core.errors import UserError
from core.sheets.editing._types import Change, Edit, EditReport, FillColumn, SetCells, Typed, Value
from core.sheets.editing.cells._draft import CHANGES_LISTED, limited
from core.sheets.editing.cells._set import fit_grid, meaning_of, summary_of_set
from core.sheets.editing.cells._table_edits import require_usable_header
from core.sheets.editing.package._box import Box, address
from core.sheets.editing.package._values import number_text, show

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_NO_DELIMITER = "\x1f"
_SAMPLE_ROWS = 200
_DATE_FORMATS = (
    "%Y-%m-%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d.%m.%Y",
    "%d-%m-%Y",
    "%Y/%m/%d",
    "%d/%m/%y",
    "%m/%d/%y",
)
_DECIMAL = re.compile(r"\D*\d[\d ]*(?:[.,]\d{3})*([.,])(?:\d\d?|\d{4,})\D*")
_ONLY_VALUES = (
    "A CSV file holds only values: no formulas, formats or further sheets. Run /convert xlsx first."
)


class TextFile:
    def __init__(self, source: Path) -> None:
        from core.sheets.reading import text_dialect  # It imports DuckDB, which an xlsx has no need of.

        data = source.read_bytes()
        encoding, delimiter = text_dialect(source)
        self._mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        self._encoding = _MARKS.get(self._mark, encoding)
        try:
            text = data[len(self._mark) :].decode(self._encoding, "surrogateescape")
        except UnicodeDecodeError:
            raise UserError(f"The file is not valid {self._encoding}. Export it again.") from None
        # Excel reads a first line of sep=; as an instruction, not as a row.
        hint = re.match(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', text, re.IGNORECASE)
        self._preamble = hint[0] if hint else ""
        text = text[len(self._preamble) :]
        self.delimiter = hint[1] if hint else delimiter or _NO_DELIMITER
        self._field = re.compile(_field_pattern(self.delimiter))
        self._records = _records(text, self.delimiter)

    @property
    def height(self) -> int:
        return len(self._records)

    def fields(self, row: int) -> list[str]:
        """As written, with their quotes."""
        return _split(self._records[row - 1][0], self._field) if row <= self.height else []

    def values(self, row: int) -> list[str]:
        return [_unquoted(field) for field in self.fields(row)]

    def get(self, row: int, column: int) -> str:
        return "".join(self.values(row)[column : column + 1])

    def put(self, row: int, column: int, text: str) -> None:
        if self.delimiter == _NO_DELIMITER and column:
            raise UserError("This file has one column and no delimiter. Run /convert xlsx first.")
        width = len(self.fields(self.height))
        while row > self.height:
            self._append(self.delimiter * (width - 1))
        fields = self.fields(row)
        always_quoted = any(fields) and all(field.startswith('"') for field in fields)
        fields += [""] * (column + 1 - len(fields))
        # In a file of one column, other programs would split a line of text at a comma.
        splits = self.delimiter == _NO_DELIMITER and re.search(r"\D,|,\D", text)
        if (
            always_quoted
            or splits
            or fields[column].startswith('"')
            or re.search(f'["\r\n{self.delimiter}]', text)
        ):
            text = '"' + text.replace('"', '""') + '"'
        fields[column] = text
        self._records[row - 1] = self.delimiter.join(fields), self._records[row - 1][1]

    def _append(self, text: str) -> None:
        last, ending = self._records.pop() if self._records else (None, "\n")
        if last is not None:
            self._records.append((last, ending or (self._records[0][1] if self._records else "\n")))
        self._records.append((text, ending))

    def to_bytes(self) -> bytes:
        text = self._preamble + "".join(record + ending for record, ending in self._records)
        try:
            return self._mark + text.encode(self._encoding, "surrogateescape")
        except UnicodeEncodeError as error:
            raise UserError(
                f"This file's encoding, {self._encoding}, has no “{text[error.start]}”. "
                "Run /convert xlsx first."
            ) from None

    def sample(self, column: int | None = None) -> list[str]:
        rows = [self.values(row) for row in range(1, min(self.height, _SAMPLE_ROWS) + 1)]
        chosen = (row if column is None else row[column : column + 1] for row in rows)
        return [text.strip() for row in chosen for text in row if text.strip()]

    def decimal_mark(self, column: int | None = None) -> str:
        marks = Counter(found[1] for text in self.sample(column) if (found := _DECIMAL.fullmatch(text)))
        if not marks and column is not None:
            return self.decimal_mark()
        return marks.most_common(1)[0][0] if marks else "," if self.delimiter == ";" else "."

    def date_format(self, column: int) -> str:
        """The one format that fits most of the column; ISO, which can't be misread, if there is a tie."""
        fits: Counter[str] = Counter()
        for text in self.sample(column):
            for pattern in _DATE_FORMATS:
                with contextlib.suppress(ValueError):
                    fits[pattern] += bool(datetime.strptime(text, pattern))
        best = [pattern for pattern, count in fits.items() if count == max(fits.values())]
        return best[0] if len(best) == 1 else _DATE_FORMATS[0]


def edit_text(file: TextFile, edits: Sequence[Edit]) -> EditReport:
    summaries, changes, notes, changed = [], [], [], 0
    for edit in edits:
        if isinstance(edit, FillColumn):
            edit = _as_set(file, edit)
        if not isinstance(edit, SetCells):
            raise UserError(_ONLY_VALUES)
        used = Box(1, 0, file.height, max(len(file.fields(1)), len(file.fields(file.height))) - 1)
        box, grid = fit_grid(edit.value, limited(Box.parse(edit.range.rpartition("!")[2]).within(used)))
        listed = [at for _, at in zip(range(CHANGES_LISTED), box.cells(), strict=False)]
        before = [show(file.get(*at) or None) for at in listed]
        notes += _write(file, box, grid)
        after = [show(file.get(*at) or None) for at in listed]
        changes += [Change("", address(*at), *pair) for at, *pair in zip(listed, before, after, strict=True)]
        summaries.append(summary_of_set("", box, before[0], after))
        changed += box.size
    return EditReport(tuple(summaries), tuple(changes), changed=changed, notes=tuple(dict.fromkeys(notes)))


def _as_set(file: TextFile, edit: FillColumn) -> SetCells:
    values = edit.formula_or_values
    if isinstance(values, str):
        raise UserError(_ONLY_VALUES)
    last = next((row for row in range(file.height, 1, -1) if any(file.values(row))), 2)
    data = Box.parse(edit.data_range or f"2:{last}")
    if isinstance(values, Typed):
        values = [meaning_of(values).value] * data.height
    if len(values) != data.height or data.top == 1:
        raise UserError(f"There are {len(values):,} values for {data.height:,} rows under a header.")
    require_usable_header(edit.header, file.values(data.top - 1))
    column = max(len(file.fields(row)) for row in range(data.top - 1, data.bottom + 1))
    literal = [[f"'{value}" if isinstance(value, str) else value] for value in (edit.header, *values)]
    return SetCells("", address(data.top - 1, column), literal)


def _write(file: TextFile, box: Box, grid: Sequence[Sequence[Value | Typed]]) -> list[str]:
    """Returns what was assumed."""
    doubts = set()
    for across, column in enumerate(range(box.left, box.right + 1)):
        mark, dates = file.decimal_mark(column), file.date_format(column)
        for down, row in enumerate(range(box.top, box.bottom + 1)):
            value = grid[down % len(grid)][across % len(grid[0])]
            text = value.text.strip() if isinstance(value, Typed) else value
            if isinstance(text, str) and text.startswith("="):
                raise UserError(_ONLY_VALUES)
            if isinstance(value, Typed) and not value.dates and not dates.startswith("%Y"):
                value = Typed(value.text, value.decimal, "dmy" if dates.startswith("%d") else "mdy")
            meaning = meaning_of(value)
            doubts.add(meaning.doubt)
            file.put(row, column, _spelled(meaning.value, meaning.number_format, mark, dates))
    return sorted(doubts - {""})


def _spelled(value: Value, number_format: str, mark: str, dates: str) -> str:
    if isinstance(value, str):
        # A spreadsheet would run this as a formula.
        return f"'{value}" if re.match(r"\s*(?:[=@]|[-+].*[A-Za-z(])", value) else value
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        percent = number_format.endswith("%")
        number = Decimal(number_text(value)).scaleb(2 * percent)
        return f"{number:f}".replace(".", mark) + "%" * percent
    if isinstance(value, date):
        return value.strftime(dates + " %H:%M:%S" * isinstance(value, datetime))
    return "" if value is None else show(value)


def _field_pattern(delimiter: str) -> str:
    return rf'(?: *"(?:[^"]|"")*+")?[^{re.escape(delimiter)}\r\n]*+'


def _records(text: str, delimiter: str) -> list[tuple[str, str]]:
    field = _field_pattern(delimiter)
    return re.findall(rf"(?!\Z)({field}(?:{re.escape(delimiter)}{field})*+)(\r*\n|\r|\Z)", text)


def _split(record: str, field: re.Pattern[str]) -> list[str]:
    fields = []
    position = 0
    while position <= len(record) and (found := field.match(record, position)):
        fields.append(found[0])
        position = found.end() + 1
    return fields


def _unquoted(field: str) -> str:
    bare = field.strip()
    return bare[1:-1].replace('""', '"') if len(bare) > 1 and bare[0] == bare[-1] == '"' else field
