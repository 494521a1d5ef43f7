from dataclasses import dataclass
from textwrap import dedent

import pytest

from core.sheets import Tables, quote
from tests.support.tables import tables_of


@dataclass
class Read:
    """A file's tables, with short ways to look at the main one."""

    tables: Tables

    @property
    def main(self):
        return self.tables.main

    @property
    def names(self):
        return [column.name for column in self.main.columns]

    @property
    def rows(self):
        return self.tables.query("FROM data").rows

    def column(self, name):
        return next(column for column in self.main.columns if column.name == name)

    def values(self, name):
        return [value for (value,) in self.tables.query(f"SELECT {quote(name)} FROM data").rows]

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
