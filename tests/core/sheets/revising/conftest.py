from datetime import date
from functools import cache

import openpyxl
import pytest

from core.sheets import ReadOptions
from core.sheets.revising import Original, Step, revise, revise_in_words
from tests.support.tables import tables_of
from tests.support.workbooks import building

HEADER = ["Date", "Item", "Region", "Qty", "Unit Price", "Amount", "Cost", "Status"]
SALES = [
    (date(2024, 1, 4), "Nut", "North", 3, 2.5, 5, None),
    (date(2024, 3, 5), "Bolt", "Norht", 10, 120, 700, "Open"),
    (date(2024, 1, 6), "Nutmeg", "South", 7, 4, 14, None),
    (date(2024, 2, 7), "Nut", "East", 1, 2.5, 1, "Open"),
    (date(2024, 2, 8), "Washer", "North", 50, 30, 900, "Paid"),
]


@pytest.fixture(scope="session")
def sales(tmp_path_factory):
    """Its header is in row 3, its records in rows 4 to 8, and its total in row 9."""
    path = tmp_path_factory.mktemp("sales") / "sales.xlsx"
    with building(path, "Sales") as (book, sheet):
        money, day = (
            book.add_format({"num_format": code, "border": 1}) for code in ('"$"#,##0.00', "dd/mm/yyyy")
        )
        sheet.write("A1", "Sales report")
        sheet.write_row("A3", HEADER, book.add_format({"italic": True}))
        for row, (when, item, region, quantity, price, cost, status) in enumerate(SALES, 4):
            sheet.write(f"A{row}", when, day)
            sheet.write_row(f"B{row}", (item, region, quantity))
            sheet.write(f"E{row}", price, money)
            sheet.write_formula(f"F{row}", f"=D{row}*E{row}", money, quantity * price)
            sheet.write_row(f"G{row}", (cost, status), money)
        sheet.write("A9", "Total")
        sheet.write_formula("F9", "=SUM(F4:F8)", money, 2738)
        book.add_worksheet("Summary").write_formula("A1", "=Sales!F9", None, 2738)
        book.add_worksheet("Notes").write("A1", "Draft")
    return path


class Result:
    def __init__(self, path, revision):
        self.path, self.revision = path, revision
        self.said = " ".join([*revision.summaries, *revision.details, *revision.report.notes])

    def sheet(self, name=None, formulas=False):
        book = openpyxl.load_workbook(self.path, data_only=not formulas)
        return book[name] if name else book.worksheets[0]

    def column(self, letter, first=4, last=8):
        return [cell.value for cell in self.sheet()[letter][first - 1 : last]]


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    return cache(lambda path, **options: tables_of(tmp_path_factory.mktemp("read"), path, **options))


@pytest.fixture
def change(tmp_path, sales, read):
    """Words as /edit takes them, or steps as the agent gives them."""

    def run(*asked, file=sales, force=False, **options):
        original = Original(file, file.name, ReadOptions(**options), lambda: read(file, **options))
        target = tmp_path / f"edited{file.suffix}"
        if isinstance(asked[0], str):
            return Result(target, revise_in_words(original, target, asked[0], force))
        return Result(target, revise(original, target, [Step(**step) for step in asked], force))

    return run
