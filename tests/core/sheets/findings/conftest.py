import pytest

from core.sheets.findings import analyse, summarise
from core.sheets.meaning import meaning_of
from tests.support.tables import tables_of, write_csv


@pytest.fixture
def tell(tmp_path):
    """The reply's lines for these rows, from its headline on. Every finding's SQL must run as it is shown."""

    def tell(*rows, fiscal_start=1):
        tables = tables_of(tmp_path, write_csv(tmp_path / "file.csv", rows))
        analysis = analyse(meaning_of(tables), fiscal_start)
        for finding in analysis.findings:
            assert finding.tone == "note" or tables.query(finding.sql).columns
        summary = summarise(analysis)
        return "\n".join([*summary.body, *summary.footer])

    return tell
