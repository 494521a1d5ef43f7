"""Running operations in tests, and reading what they saved."""

import tempfile
from pathlib import Path

import openpyxl

from core.sheets.operations import Output, Task
from tests.support.tables import tables_of, write_csv

ORDERS = [
    ["Order ID", "Date", "Country", "Segment", "Units Sold", "Sale Price", "Sales", "Note"],
    ["A-1", "2024-01-15", "France", "Retail", 10, 100, "1000.10", "rush"],
    ["A-2", "2024-02-29", "France", "Trade", 5, 50, "250.25", ""],
    ["A-3", "2024-03-31", "Germany", "Retail", 20, 100, "2000.00", "50% off"],
    ["A-4", "2024-04-01", "Trinidad and Tobago", "Retail", 1, 40, "40.40", ""],
    ["A-5", "2024-04-20", "Germany", "Trade", 3, 100, "-300.00", "refund"],
    ["A-6", "2025-01-05", "Côte d'Ivoire", "Trade", 30, 50_000, "1500000.00", ""],
    ["A-7", "2025-01-06", "", "Retail", 2, 10, "", "unbilled"],
]


def csv_tables(folder, **files):
    """The tables of a CSV file for each keyword."""
    folder = Path(tempfile.mkdtemp(dir=folder))
    return tables_of(folder, *(write_csv(folder / f"{name}.csv", rows) for name, rows in files.items()))


def perform(operation, tables, text, folder, *, limit=None, form="xlsx", fiscal_start=1, **options):
    out = Path(tempfile.mkdtemp(dir=folder))
    return operation(Task(tables, text, Output(out.joinpath, limit, form), fiscal_start), **options)


def sheets_of(path):
    """Each sheet's cached values, by name."""
    book = openpyxl.load_workbook(path, data_only=True)
    return {sheet.title: [list(row) for row in sheet.values] for sheet in book}


def workbook_of(outcome):
    """The sheets of all that was saved."""
    return {name: rows for path in outcome.saved.paths for name, rows in sheets_of(path).items()}


def said(outcome):
    return "\n".join([outcome.headline, *outcome.details, *outcome.warnings, *outcome.notes])
