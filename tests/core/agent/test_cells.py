"""What a model sees of cells, and what its values become in them."""

import datetime

import openpyxl
import pytest
import xlsxwriter

from tests.standins.model import call, say, together
from tests.support.skills import input_file

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.fixture
def orders(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "orders.xlsx") as book:
        sheet = book.add_worksheet("Orders")
        day = book.add_format({"num_format": "yyyy-mm-dd"})
        sheet.write_row(0, 0, ["Day", "Qty", "Twice", "Again"])
        for row in range(1, 301):
            sheet.write_datetime(row, 0, datetime.datetime(2024, 1, 5), day)
            sheet.write(row, 1, 7)
            sheet.write_formula(row, 2, f"=B{row + 1}*2", None, 14)
            sheet.write_formula(row, 3, f"=C{row + 1}*2", None, 28)
        sheet.write_string("A3", "2024-01-05")
        sheet.write_string("B3", "7")
        sheet.write_formula("F2", "=NA()", None, "#N/A")
        sheet.write_string("F3", "#N/A")
    return input_file(tmp_path / "orders.xlsx")


async def test_a_range_shows_types_and_folds_copied_formulas(chat, orders):
    reads = together(call("read_range", range="A2:F3"), call("read_range", range="A:D"))
    await chat.ask("Look", reads, say("Seen."), files=[orders])
    small, large = (result.splitlines() for result in chat.model.requests[1].results)
    assert small[1:] == [
        "row|A|B|C|D|F",
        "2|2024-01-05|7|14|28|#N/A",
        '3|"2024-01-05"|"7"|14|28|"#N/A"',
        "Formulas, each as in its first cell:",
        'C2:D3 "=B2*2"',
        'F2 "=NA()"',
        "Number formats:",
        '"yyyy-mm-dd" A2',
    ]
    assert 'C2:D301 "=B2*2"' in large and large[-5].endswith("of 301 filled rows shown.)")


async def test_values_are_read_as_set_reads_them(chat, orders):
    values = {"A3": "2024-02-15", "B3": "7", "F2": "007", "F3": '"12"', "F4": "12%", "F5": 1.5}
    edits = [{"action": "set", "range": cell, "value": value} for cell, value in values.items()]
    edits += [{"action": "add_column", "name": "Due", "value": "2024-03-01", "range": "A2:D301"}]
    edits += [{"action": "set", "range": "F6", "value": "5", "number_format": "0.00"}]
    result = await chat.ask(
        "Set 7, 12%, 1.5, 5", call("edit_workbook", edits=edits), say("Done."), files=[orders]
    )
    sheet = openpyxl.load_workbook(result.reply.attachments[0].path)["Orders"]
    assert [sheet[cell].value for cell in values] == [
        datetime.datetime(2024, 2, 15),
        7,
        "007",
        "12",
        0.12,
        1.5,
    ]
    assert (sheet["E301"].value, sheet["F6"].number_format) == (datetime.datetime(2024, 3, 1), "0.00")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"action": "set", "range": "B2", "value": 1, "font": "red"}, "Unknown in each of edits: font"),
        ({"action": "set", "range": "B2", "value": 1, "sql": "SELECT 1"}, "takes no sql"),
        ({"action": "add_column", "name": "X", "value": "B2*2"}, "with ="),
    ],
)
async def test_what_would_be_ignored_or_misread_is_refused(chat, orders, edit, cause):
    result = await chat.ask("Set", call("edit_workbook", edits=[edit]), say("Sorry."), files=[orders])
    assert cause in chat.model.requests[1].results[0] and not result.reply.attachments
