import re

import openpyxl
import pytest
import pytest_asyncio

from core.chat import User
from core.dispatch.saved._capturing import _renamed, _undated
from tests.standins.model import ModelServer, call, say
from tests.support.desk import open_desk

pytestmark = pytest.mark.asyncio(loop_scope="module")

JANUARY = "Region,Amount,Note\nNorth,100.5,a\nSouth,250,b\nNorth,49.5,c\n"
FEBRUARY = "Amount,Region\n70,North\n900,South\n30,West\n"
BY_REGION = "SELECT Region, sum(january.Amount) AS Revenue FROM january GROUP BY 1 ORDER BY 1"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def model():
    async with ModelServer() as server:
        yield server


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def module_desk(tmp_path_factory, model):
    async with open_desk(tmp_path_factory.mktemp("home"), **model.env()) as desk:
        yield desk


async def answer_and_save(desk, model, *moves, name="revenue"):
    model.script(*moves)
    assert (await desk.ask("revenue by region?", desk.file("january.csv", JANUARY))).ok
    return await desk.ask(f"/save {name}")


async def save_pivot(desk, name, text="Amount by Region", **fields):
    assert (await desk.ask(f"/pivot {text}", desk.file("january.csv", JANUARY), **fields)).ok
    return await desk.ask(f"/save {name}", **fields)


async def test_an_answer_is_replayed_without_its_dead_ends_or_old_figures(desk, model):
    saved = await answer_and_save(
        desk,
        model,
        call("query", sql="SELECT nonsense FROM data"),
        call("query", sql="SELECT DISTINCT Note FROM data"),
        call("query", sql=BY_REGION),
        call("write_chart", sql=BY_REGION, kind="bar", title="Revenue of 250 in January"),
        call("write_workbook", name="revenue_january.xlsx", sheets=[{"name": "Regions", "sql": BY_REGION}]),
        say("North made 150 and South 250."),
    )
    assert "It needs the columns Region, Amount." in saved.text
    calls = len(model.requests)
    reply = await desk.ask("/revenue", desk.file("february.csv", FEBRUARY))
    assert re.search(r"North +70\s+South +900\s+West +30", reply.text) and len(model.requests) == calls
    chart, workbook = reply.attachments
    assert (chart.alt, workbook.name) == ("Revenue", "revenue.xlsx")
    cells = {cell for row in openpyxl.load_workbook(workbook.path)["Regions"].values for cell in row}
    assert {70, 900, 30} <= cells and not {150, 250} & cells
    folder = desk.services.table.find("revenue", desk.chat.key).path
    assert {path.suffix for path in folder.rglob("*.*")} == {".md", ".yaml"}
    assert not re.search("january|nonsense|Note", (folder / "steps.yaml").read_text(), re.IGNORECASE)
    assert "GROUP BY" in (await desk.ask("/why")).text


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (FEBRUARY.replace("Amount", "Amounts"), "The column “Amount” is missing. Is it now “Amounts”?"),
        ("Amount,Region\nhigh,North\nlow,South\n", "“Amount” changed type: it was number and is now text"),
    ],
)
async def test_a_changed_column_stops_it(desk, content, fault):
    await save_pivot(desk, "regions", "amout by region")
    reply = await desk.ask("/regions", desk.file("february.csv", content))
    assert fault in reply.text and not reply.ok and not reply.attachments


async def test_a_command_is_replayed_on_the_new_file(desk):
    await save_pivot(desk, "regions")
    reply = await desk.ask("/regions", desk.file("february.csv", FEBRUARY))
    assert {row[0]: row[1] for row in reply.data["rows"]}["South"] == 900


async def test_a_second_file_is_read_by_name_and_a_filter_is_pointed_out(desk, model):
    await desk.overhear(desk.file("targets.csv", "Region,Target\nNorth,50\nSouth,60\n"))
    sql = "SELECT sum(Amount - Target) AS Gap FROM data JOIN targets USING (Region) WHERE Region = 'South'"
    saved = await answer_and_save(desk, model, call("query", sql=sql), say("The gap is 190."), name="gap")
    assert "latest targets.csv" in saved.text
    text = (await desk.ask("/gap", desk.file("february.csv", FEBRUARY))).text
    assert "840" in text and "fix these values: “South”" in text


async def test_a_query_with_an_old_figure_in_it_is_not_saved(desk, model):
    total = call("query", sql="SELECT sum(Amount) FROM data")
    share = call("query", sql="SELECT sum(Amount) / 400 FROM data WHERE Region = 'South'")
    saved = await answer_and_save(desk, model, total, share, say("South has 62.5% of 400."))
    assert "figure 400" in saved.text and not saved.ok


async def test_python_is_not_saved(desk, model):
    code = call("python", code="print(sum(row['Amount'] for row in sql('SELECT Amount FROM data')))")
    assert "holds no code" in (await answer_and_save(desk, model, code, say("It is 400."))).text


@pytest.mark.parametrize("name", ["Analyze", "help", "../x/", ""])
async def test_it_cannot_shadow_a_command_or_take_a_bad_name(desk, name):
    assert not (await save_pivot(desk, name)).ok


async def test_it_belongs_to_its_chat_and_has_versions_and_an_owner(desk):
    await save_pivot(desk, "mine")
    assert "version 2" in (await desk.ask("/save mine")).text
    assert "/mine — /pivot Amount by Region" in (await desk.ask("/help", user="2")).text
    menus = {
        menu.chat_id: [command.name for command in menu.commands] for menu in await desk.host.menus("fake")
    }
    assert "mine" in menus[desk.chat.id] and "mine" not in menus[""]
    for text in ("/save mine", "/saved remove mine", "/saved publish mine"):
        assert "Only an admin" in (await desk.ask(text, user="2")).text
    own = desk.chat
    desk.new_chat()
    assert (await desk.ask("/mine")).text.startswith("Unknown command")
    assert (await desk.ask("/saved remove mine", user="9", chat=own)).ok
    assert "mine" not in [command.name for command in await desk.host.commands(own, User("1"))]


async def test_an_admin_publishes_only_what_they_have_read(desk):
    await save_pivot(desk, "north", "Amount by Region where Region = North")
    preview = (await desk.ask("/saved publish north", user="9")).text
    assert "literal values: Amount by Region where Region = North" in preview
    await desk.ask("/save north another description")
    preview = (await desk.ask(preview.rpartition("send: ")[2], user="9")).text
    assert "Published" in (await desk.ask(preview.rpartition("send: ")[2], user="9")).text
    desk.new_chat()
    assert "70" in (await desk.ask("/north", desk.file("february.csv", FEBRUARY))).text
    assert not (await desk.ask("/saved remove north")).ok
    assert (await desk.ask("/saved remove north", user="9")).ok


async def test_only_the_table_is_renamed():
    sql = """SELECT sales, "sales".sales FROM "sales" JOIN sales_2 ON x = 'sales.x'"""
    assert _renamed(sql, "sales") == "SELECT sales, data.sales FROM data JOIN sales_2 ON x = 'sales.x'"


@pytest.mark.parametrize(
    ("title", "kept"),
    [("Sales by region (Jan 2026)", "Sales by region"), ("Margin for Q1", "Margin"), ("2026", "Result")],
)
async def test_titles_lose_their_dates_and_figures(title, kept):
    assert _undated(title) == kept


async def test_a_keyword_is_no_column_and_an_assumption_is_repeated(desk, model):
    sql = "SELECT Region, sum(Amount) * 1.19 AS Date FROM data GROUP BY 1 ORDER BY 2"
    model.script(call("query", sql=sql), say("See above."))
    await desk.ask(
        "/ask with VAT",
        desk.file("a.csv", "Order,Date,Region,Amount\nA1,2025-01-02,N,5\nA2,2025-01-03,S,7\n"),
    )
    await desk.ask("/save vat")
    reply = await desk.ask("/vat", desk.file("b.csv", "Region,Amount\nN,100\nS,200\n"))
    assert "119" in reply.text and reply.data["cautions"] == ["Assumes × 1.19, which the file does not give."]
