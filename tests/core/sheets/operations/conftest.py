from datetime import date

import pytest

from core.sheets.operations import Output, Task
from tests.support.operations import ORDERS, csv_tables, said
from tests.support.tables import tables_of, write_xlsx


@pytest.fixture(scope="session")
def orders(tmp_path_factory):
    return csv_tables(tmp_path_factory.mktemp("orders"), orders=ORDERS)


@pytest.fixture(scope="session")
def currencies(tmp_path_factory):
    rows = [
        ["Ref", "Team", "Currency", "Amount", "Qty"],
        ["R1", "Ops", "USD", "100.00", 14],
        ["R2", "Ops", "EUR", "20.00", 2],
        ["R3", "Sales", "USD", "3.00", 30],
        ["R4", "Sales", "EUR", "0.50", 7],
    ]
    return csv_tables(tmp_path_factory.mktemp("currencies"), spend=rows)


@pytest.fixture(scope="session")
def messy(tmp_path_factory):
    """A title, amounts and dates typed as text, a marker, stray spaces, a repeat and a total row."""
    rows = [
        ["Supplier spend"],
        [],
        ["Supplier", "Code", "Paid", "Amount"],
        ["Acme Ltd", "007", "2024-01-31", 1200.5],
        [" Acme Ltd ", "008", "2024-02-01", "$1,000.25"],
        ["ACME LTD.", "009", "2024-02-15", "(200.00)"],
        ["Bolt", "010", "2024-03-01", "n/a"],
        ["Bolt", "011", "2024-03-02", 50],
        ["Bolt", "011", "2024-03-02", 50],
        ["Total", None, None, 2100.75],
    ]
    folder = tmp_path_factory.mktemp("messy")
    return tables_of(folder, write_xlsx(folder / "spend.xlsx", rows))


@pytest.fixture
def job(tmp_path):
    """Runs an operation on CSV files written as lines, with | between them. Each reply must be short."""
    opened = {}

    def job(operation, text="", today=date(2026, 12, 29), **files):
        if (key := tuple(files.items())) not in opened:
            rows = {name: [line.split(",") for line in lines.split("|")] for name, lines in files.items()}
            opened[key] = csv_tables(tmp_path, **rows)
        outcome = operation(Task(opened[key], text, Output(tmp_path.joinpath), today=today))
        table = len(outcome.preview.rows) + 1 + bool(outcome.preview.more) if outcome.preview else 0
        assert len(said(outcome).splitlines()) + table <= 12
        return outcome

    return job
