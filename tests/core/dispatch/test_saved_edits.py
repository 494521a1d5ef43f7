"""A saved edit finds its columns by name in the next file, or stops."""

import io

import openpyxl
import pytest
import pytest_asyncio
import yaml

from core.dispatch.saved._layouts import layouts_of
from core.errors import UserError
from tests.standins.model import ModelServer, call, say
from tests.support.desk import open_desk
from tests.support.workbooks import building

pytestmark = pytest.mark.asyncio(loop_scope="module")

JANUARY = [["Orders"], [], [], ["Item", "Qty", "Price"], ["Tea", 2, 3], ["Jam", 4, 5], ["Nut", 1, 7]]
MOVED = [["Price", "Item", "Qty"], [10, "Tea", 1], [20, "Jam", 2], [30, "Nut", 3], [40, "Oil", 4]]
LONGER = [*JANUARY, ["Oil", 5, 5]]
SWAPPED = [[row[0], *row[:0:-1]] if row else row for row in JANUARY]
TABLES = {
    "data": {"file": "a", "sheet": "S", "rows": "A5:C7", "columns": {"Q1": "text"}, "letters": {"A": "Q1"}}
}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def model():
    async with ModelServer() as server:
        yield server


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def module_desk(tmp_path_factory, model):
    async with open_desk(tmp_path_factory.mktemp("home"), **model.env()) as desk:
        yield desk


def book(desk, rows, sheet="Jan"):
    with building(data := io.BytesIO(), sheet) as (_, page):
        for number, row in enumerate(rows):
            page.write_row(number, 0, row)
    return desk.file("orders.xlsx", data.getvalue())


def last_column(reply):
    return [
        row[-1] for row in openpyxl.load_workbook(reply.attachments[0].path, data_only=True).active.values
    ]


async def save_edit(desk, model, *edits):
    model.script(call("edit_workbook", edits=edits), say("Done."))
    assert (await desk.ask("please change the file as we agreed", book(desk, JANUARY))).attachments
    return await desk.ask("/save again")


async def test_a_formula_over_cells_is_kept_by_column_name(desk, model):
    column = {"action": "add_column", "sheet": "Jan", "name": "Share", "value": "=$B5*c5/SUM($B$5:$B$7)"}
    saved = await save_edit(
        desk, model, column, {"action": "format", "range": "C5:C7", "number_format": "0.0"}
    )
    assert "It needs the columns Qty, Price." in saved.text and "name cells" not in saved.text
    assert last_column(await desk.ask("/again", book(desk, MOVED, "Feb"))) == ["Share", 1, 4, 9, 16]
    renamed = [["Prices", "Item", "Qty"], *MOVED[1:]]
    assert "“Price” is missing" in (await desk.ask("/again", book(desk, renamed))).text


async def test_a_formula_that_only_cells_can_say_stops_on_another_layout(desk, model):
    saved = await save_edit(desk, model, {"action": "add_column", "name": "So far", "value": "=SUM(B$5:B5)"})
    assert "Its steps name cells" in saved.text
    assert last_column(await desk.ask("/again", book(desk, LONGER)))[-4:] == [2, 6, 7, 12]
    for rows, fault in (
        (MOVED, "started at row 5, and now start at 2"),
        (SWAPPED, "B was “Qty”, and is now “Price”"),
    ):
        reply = await desk.ask("/again", book(desk, rows))
        assert fault in reply.text and not reply.ok and not reply.attachments


async def test_a_saved_set_stops_where_its_range_would_miss_rows(desk):
    assert (await desk.ask("/set D5:D7 =B5*C5", book(desk, JANUARY))).ok
    await desk.ask("/save again")
    assert last_column(await desk.ask("/again", book(desk, JANUARY)))[-3:] == [6, 20, 7]
    assert "ended at row 7, and now end at 8" in (await desk.ask("/again", book(desk, LONGER))).text


async def test_steps_with_no_recorded_layout_are_checked_by_their_own_addresses(desk, model):
    column = {"action": "add_column", "name": "Value", "value": "=B5*C5"}
    await save_edit(desk, model, column)
    steps = {"format": 1, "steps": [{"tool": "edit_workbook", "edits": [column]}], "needs": {"data": {}}}
    (desk.services.table.find("again", desk.chat.key).path / "steps.yaml").write_text(yaml.safe_dump(steps))
    reply = await desk.ask("/again", book(desk, LONGER))
    assert last_column(reply)[-2:] == [7, 25] and "B is “Qty”, C is “Price”" in reply.text
    assert "name B5, but this file's rows are 2 to 5" in (await desk.ask("/again", book(desk, MOVED))).text


@pytest.mark.parametrize(
    ("step", "by_position"),
    [
        *(
            ({"tool": "command", "name": "edit", "arguments": words}, by_position)
            for words, by_position in (
                ("add column Tax = Q1 * 20%", False),
                ("delete rows where Q1 = Nut", False),
                ("sort by Q1 desc", False),
                ("replace Norht with North", False),
                ("add column Tax = B5 * 20%", True),
                ("delete column B", True),
                ("sort by b", True),
                ("insert 2 rows at 3", True),
                ("delete rows 5 to 6", True),
            )
        ),
        ({"tool": "check_formula", "formula": "=SUM(B5:B7)"}, True),
        ({"tool": "query", "sql": "SELECT 1 FROM data WHERE _row IN (5, 6)"}, True),
        *(
            ({"tool": "edit_workbook", "edits": [edit]}, by_position)
            for edit, by_position in (
                ({"action": "sort", "by": ["Q1 desc"]}, False),
                ({"action": "format", "range": "header", "bold": True}, False),
                ({"action": "set", "columns": ["Q1"], "value": "B5", "where": "Q1 = A"}, False),
                ({"action": "add_sheet", "name": "New", "values": [["=B2"]]}, False),
                ({"action": "add_sheet", "name": "New", "values": [["=S!B5"]]}, True),
                ({"action": "delete_columns", "columns": ["D"]}, True),
                ({"action": "insert_rows", "at": 3}, True),
                ({"action": "delete_rows", "range": "6"}, True),
                ({"action": "conditional_format", "columns": ["Q1"], "how": "=B5>1"}, True),
            )
        ),
    ],
)
async def test_which_steps_go_by_position(step, by_position):
    assert bool(layouts_of([step], TABLES)) == by_position


async def test_a_row_number_after_a_sort_is_not_saved():
    edits = [{"action": "sort", "by": ["Q1"]}, {"action": "format", "range": "A6", "bold": True}]
    with pytest.raises(UserError, match="names A6 after the rows have changed"):
        layouts_of([{"tool": "edit_workbook", "edits": edits}], TABLES)
