"""/edit as people meet it: with no model, handed to one, and on a file that the bot attached."""

import openpyxl
import pytest
import pytest_asyncio

from tests.standins.model import ModelServer, call, say
from tests.support.desk import open_desk

pytestmark = pytest.mark.asyncio(loop_scope="module")

ORDERS = "Item,Region,Amount\nNut,North,5\nBolt,South,20\nNut,South,7\n"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def with_model(tmp_path_factory):
    async with ModelServer() as model, open_desk(tmp_path_factory.mktemp("home"), **model.env()) as desk:
        yield desk, model


def content(reply):
    return reply.attachments[-1].path.read_text()


async def test_edits_follow_one_another_and_can_be_undone(desk):
    first = await desk.ask("/edit delete rows where Item = Nut", desk.file("orders.csv", ORDERS))
    assert first.text.startswith("Deleted 2 of 3 rows where Item = Nut\n") and "version 2" in first.text
    assert content(await desk.ask("/edit add column Tax = Amount * 20%")).endswith("Tax\nBolt,South,20,4\n")
    assert content(await desk.ask("/undo")) == "Item,Region,Amount\nBolt,South,20\n"
    refused = await desk.ask("/edit make it sing")
    assert not refused.ok and "/edit sort by Amount desc" in refused.text


async def test_read_options_move_with_the_rows_and_back(desk):
    await desk.ask("/edit range=A1:C3 insert 2 rows at 1", desk.file("orders.csv", ORDERS))
    moved = await desk.ask("/total")
    assert "orders.csv: 25" in moved.text and "range=A3:C5" in moved.text
    await desk.ask("/undo")
    assert "orders.csv: 25" in (await desk.ask("/total")).text


async def test_an_attachment_is_the_subject_only_when_it_is_meant(desk):
    pivot = await desk.ask("/pivot Amount by Region", desk.file("orders.csv", ORDERS))
    (name,) = [file.name for file in pivot.attachments if file.name.endswith(".xlsx")]
    assert (await desk.ask("/echo")).data["files"] == ["orders.csv"]
    assert name not in (await desk.ask("/files")).text
    edited = await desk.ask("/edit now highlight the top row in that file")
    (file,) = edited.attachments
    assert file.name == name and "highlighted yellow" in edited.text
    cells = [cell for row in openpyxl.load_workbook(file.path).active.iter_rows() for cell in row]
    assert next(c.value for c in cells if c.fill.fgColor.rgb == "FFFFF2A8") == "Region"
    again = await desk.ask("/edit freeze the first column in that file")
    assert "version 3" in again.text and again.attachments[0].name == name


async def test_an_attachment_can_be_named_and_a_newer_upload_comes_first(desk):
    pivot = await desk.ask("/pivot Amount by Region", desk.file("orders.csv", ORDERS))
    (name,) = [file.name for file in pivot.attachments if file.name.endswith(".xlsx")]
    await desk.ask("/echo", desk.file("newer.csv"))
    assert (await desk.ask("/echo in that file")).data["files"] == ["newer.csv"]
    assert (await desk.ask(f"/echo {name}")).data["files"] == [name]
    await desk.ask("/files remove orders.csv")
    assert "can't find" in (await desk.ask(f"/echo {name}")).text


async def test_the_model_gets_only_what_the_forms_cannot_do(with_model):
    desk, model = with_model
    model.script()
    assert (await desk.ask("/edit sort by Amount desc", desk.file("orders.csv", ORDERS))).ok
    assert not model.requests
    edits = [{"action": "delete_rows", "where": "Amount < 6"}, {"action": "insert_rows", "at": 2, "count": 3}]
    model.script(call("edit_workbook", edits=edits), say("Done."))
    message = desk.message("/edit lose the tiny order and leave some room at the top")
    await desk.work(await desk.submit(message))
    (reply,) = desk.replies(message)
    assert {"query", "python", "read_range", "write_chart", "edit_workbook"} <= set(model.requests[0].tools)
    assert content(reply) == "Item,Region,Amount\n,,\n,,\n,,\nBolt,South,20\nNut,South,7\n"
    assert "Inserted 3 rows at 2" in reply.text and "can't follow" not in reply.text
