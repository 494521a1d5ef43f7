"""A CSV file as its records and fields, each as it was written."""

import contextlib
import re
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from core.errors import UserError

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


class TextFile:
    def __init__(self, source: Path, encoding: str = "") -> None:
        from core.sheets.reading import text_dialect  # It imports DuckDB, which an xlsx has no need of.

        data = source.read_bytes()
        encoding, delimiter = text_dialect(source, encoding)
        mark = "\ufeff".encode(encoding) if encoding.startswith("utf") else b""
        self._mark, self._encoding = mark if data.startswith(mark) else b"", encoding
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

    @property
    def width(self) -> int:
        rows = (*range(1, min(self.height, _SAMPLE_ROWS) + 1), self.height)
        return max(len(self.fields(row)) for row in rows)

    def arrange_rows(self, rows: Sequence[int | None]) -> None:
        """Keep these rows in this order. None is a new, empty one."""
        usual = self._records[0][1] or "\n"
        empty = self.delimiter * (self.width - 1)
        texts = [self._records[row - 1] if row else (empty, usual) for row in rows]
        if not texts:
            raise UserError("That would leave nothing in the file.")
        last_ending = self._records[-1][1]
        self._records = [(text, ending or usual) for text, ending in texts]
        self._records[-1] = texts[-1][0], last_ending

    def arrange_columns(self, change: Callable[[list[str]], list[str]]) -> None:
        if self.delimiter == _NO_DELIMITER:
            raise UserError("This file has one column and no delimiter. Run /convert xlsx first.")
        self._records = [
            (self.delimiter.join(change(_split(text, self._field))) if text else "", ending)
            for text, ending in self._records
        ]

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
