import csv
from dataclasses import dataclass
from textwrap import dedent

import pytest

from core.sheets import Tables, quote
from tests.support.tables import tables_of, write_xlsx


@dataclass
class Read:
    """A file's tables, with short ways to look at the main one."""

    tables: Tables
    sheet: str | None = None  # look at this sheet's first table instead

    @property
    def found(self):
        return [table for table in self.tables if self.sheet in (None, table.sheet)]

    @property
    def main(self):
        return self.found[0]

    @property
    def names(self):
        return [column.name for column in self.main.columns]

    @property
    def rows(self):
        return self.tables.query(f"FROM {self.main.sql}").rows

    def column(self, name):
        return next(column for column in self.main.columns if column.name == name)

    def values(self, name):
        return [value for (value,) in self.tables.query(f"SELECT {quote(name)} FROM {self.main.sql}").rows]

    def note(self, kind):
        return next((note for note in (*self.main.notes, *self.tables.notes(0)) if note.kind == kind), None)


@pytest.fixture
def read(tmp_path):
    """Reads a path, or a file holding the given text or bytes."""

    def read(content, **options):
        if isinstance(content, str):
            content = dedent(content).lstrip("\n").encode()
        if isinstance(content, bytes):
            (tmp_path / "file.csv").write_bytes(content)
            content = tmp_path / "file.csv"
        return Read(tables_of(tmp_path, content, **options))

    return read


@pytest.fixture(scope="session")
def read_each(tmp_path_factory):
    """Reads many CSV texts as the sheets of one workbook, in a third of the time that a file each takes."""

    def read_each(texts):
        folder = tmp_path_factory.mktemp("cases")
        sheets = {f"case{index}": list(csv.reader(text.splitlines())) for index, text in enumerate(texts)}
        tables = tables_of(folder, write_xlsx(folder / "cases.xlsx", **sheets))
        return {text: Read(tables, sheet) for text, sheet in zip(texts, sheets, strict=True)}

    return read_each
