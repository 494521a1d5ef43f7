import pytest

from core.sheets.findings import analyse, summarise
from core.sheets.meaning import meaning_of
from tests.support.operations import csv_tables


@pytest.fixture
def table(tmp_path):
    """The tables of a CSV file written as lines, with | between them."""

    def table(text, **others):
        files = {"file": text, **others}
        return csv_tables(
            tmp_path, **{n: [line.split(",") for line in t.split("|")] for n, t in files.items()}
        )

    return table


@pytest.fixture
def reply(table):
    """The body of /analyze's reply."""
    return lambda text: "\n".join(summarise(analyse(meaning_of(table(text)))).body)
