"""Workbooks from nothing, and formulas beside a query's rows."""

import openpyxl
import pytest

from core.agent import explain_steps
from core.chat import Reply
from tests.standins.model import call, say
from tests.support.skills import input_file

pytestmark = pytest.mark.asyncio(loop_scope="module")

BUDGET = [
    ["Monthly budget"],
    [],
    ["Item", "Budget", "Actual", "Left", "Due"],
    ["Rent", 1200, "1,150.50", "=B4-C4", "2025-01-31"],
    ['"=not a formula"', 400, 380, "=B5-C5"],
    ["Total", "=SUM(B4:B5)", "=SUM(C4:C5)", "=B6-C6"],
]


async def write(chat, *sheets, **task):
    result = await chat.ask(
        "Make it", call("write_workbook", name="new", sheets=sheets), say("Done."), **task
    )
    return result, chat.model.requests[1].results[0]


def opened(result):
    [file] = result.reply.attachments
    return openpyxl.load_workbook(file.path), openpyxl.load_workbook(file.path, data_only=True)


async def test_a_template_needs_no_file_and_has_live_formulas_with_their_results(chat):
    summary = {"name": "Summary", "rows": [["Spent", "=Budget!C6/Budget!B6"]]}
    summary["formats"] = [{"range": "B1", "number_format": "0%"}]
    budget = {"name": "Budget", "rows": BUDGET, "chart": "bar", "chart_range": "A3:C5"}
    result, _ = await write(chat, summary, budget, files=[])
    formulas, values = opened(result)
    assert formulas.sheetnames == ["Summary", "Budget"]
    sheet = formulas["Budget"]
    assert (sheet["D4"].value, values["Budget"]["D4"].value, values["Budget"]["D6"].value) == (
        "=B4-C4",
        49.5,
        69.5,
    )
    assert (sheet["A5"].value, sheet["A5"].data_type, sheet["E4"].is_date) == ("=not a formula", "s", True)
    assert (values["Summary"]["B1"].value, formulas["Summary"]["B1"].number_format) == (1530.5 / 1600, "0%")
    assert sheet["A3"].font.b and sheet.freeze_panes == "A4" and len(sheet._charts) == 1
    assert "=B4-C4" in Reply(explain_steps(result.steps)).text


async def test_a_querys_sheet_takes_formulas_by_name_and_its_cells_stay_text(chat, tmp_path):
    (tmp_path / "notes.csv").write_text("Note,Plan,Spent\n=1+1,10,4\nplain,20,5\n")
    data = {"name": "Data", "sql": "SELECT * FROM data WHERE Note <> '=x'", "title": "Spending"}
    data["formulas"] = [{"name": "Left", "value": "=Plan-Spent"}]
    total = {"name": "Total", "rows": [["Left", "=SUM(Data!D:D)"]]}
    result, _ = await write(chat, data, total, files=[input_file(tmp_path / "notes.csv")])
    formulas, values = opened(result)
    assert [(cell.value, cell.data_type) for cell in formulas["Data"][5]][::3] == [
        ("=1+1", "s"),
        ("=B5-C5", "f"),
    ]
    assert values["Total"]["B1"].value == 21


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ({"sql": "SELECT 'Rent' AS Item, '=B4-C4' AS Left_"}, "would be stored as text"),
        ({"sql": "SELECT concat('=B', Units) AS f FROM data"}, "would be stored as text"),
        ({"rows": [["=CEILING(B1)"]]}, "at least 2"),
        ({"rows": [["=WEBSERVICE(B1)"]]}, "outside the workbook"),
        ({"rows": [[1]], "sql": "SELECT 1"}, "either sql or rows"),
        ({"rows": [[1]], "title": "T"}, "takes no title"),
        ({"rows": [[1]], "name": "a/b"}, "can't name a sheet"),
    ],
)
async def test_what_would_not_be_as_asked_is_refused(chat, sheet, cause):
    result, told = await write(chat, {"name": "New", **sheet})
    assert cause in told and not result.reply.attachments


async def test_an_error_in_it_is_told_to_the_model_and_the_user(chat):
    result, told = await write(chat, {"name": "New", "rows": [[0, "=1/A1"]]})
    assert "#DIV/0!" in told and "#DIV/0!" in result.reply.text
