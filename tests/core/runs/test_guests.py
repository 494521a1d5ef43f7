import shutil
import sys
import threading
import venv
from dataclasses import replace
from datetime import datetime
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import openpyxl
import psutil
import pytest

from core.errors import UserError
from core.runs import RunLimits, SkillError
from core.skillpacks import load_skill
from tests.support.children import workshop

EXAMPLE = Path(__file__).parents[3] / "examples" / "node-skill"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")


def rows_of(path):
    return list(openpyxl.load_workbook(path).worksheets[0].values)


@needs_node
async def test_the_node_example(shop):
    skill, file = load_skill(EXAMPLE, "path"), shop.file()
    reply = await shop.ask(skill, arguments="region amount top=1", overrides={"top": 1}, files=[file])

    chart, workbook = reply.attachments
    assert reply.text.startswith("Amount by Region in sales.csv: the top 1 of 2")
    assert reply.data["rows"] == [["South", 20.2]]
    assert chart.path.read_bytes().startswith(b"\x89PNG")
    assert rows_of(workbook.path) == [("Region", "Amount"), ("South", 20.2), ("North", pytest.approx(10.4))]
    assert shop.progress == ["Ranking 3 rows"]
    with pytest.raises(UserError, match="choose from: Amount"):
        await shop.ask(skill, arguments="region day", files=[file])


@needs_node
async def test_a_node_skill_has_the_whole_ctx(shop):
    code = """
    exports.run = async (ctx) => {
      console.log("from node");
      ctx.events.emit("seen", { id: ctx.run_id });
      ctx.memory.append("fact", { n: 1 });
      ctx.artifacts.write_bytes("raw.bin", [0, 255]);
      ctx.artifacts.write_workbook("all.xlsx", [{ name: "All", ...ctx.tables.query("FROM data") }]);
      let refusal;
      try { ctx.tables.query("SELECT nope FROM data"); } catch (error) { refusal = error.name; }
      return {
        text: "héllo 世界", refusal, parts: 3, args: ctx.args,
        tables: [...ctx.tables].map((table) => table.rows),
        meaning: [ctx.meaning.reading, ctx.meaning.columns[1].role, ctx.meaning.lead[0].name],
        count: ctx.shared.update("n.json", (n) => n + 1, 6),
        streamed: [...ctx.tables.stream("FROM range(12000)")].length,
        big: ctx.tables.query("SELECT 9007199254740993, ?::INT", [4]).rows[0],
      };
    };
    """
    reply = await shop.ask(shop.skill(code, entry="main.js"), arguments="a 'b c'", files=[shop.file()])

    assert reply.text == "héllo 世界"
    assert reply.data == {
        "refusal": "UserError",
        "parts": 3,
        "args": ["a", "b c"],
        "tables": [3],
        "meaning": ["plain", "amount", "Amount"],
        "count": 7,
        "streamed": 12000,
        "big": ["9007199254740993", 4],
    }
    assert reply.attachments[0].path.read_bytes() == b"\0\xff"
    assert rows_of(reply.attachments[1].path)[1] == ("North", 10.1, datetime(2024, 1, 5))
    assert shop.events("seen") == [{"id": shop.run.id}]
    assert shop.events("output") == [{"text": "from node\n"}]
    assert [note["data"] for note in shop.record.memory()] == [{"n": 1}]


@needs_node
@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("export const run = () => null.x", "failed: TypeError"),
        ("export const run = () => new Promise(() => {})", "never settled"),
        ("export const run = () => process.exit(4)", "exit code 4"),
        ("export const walk = 1", "exports no function named run"),
    ],
)
async def test_a_faulty_node_skill_gets_a_clear_reply(shop, code, words):
    with pytest.raises(SkillError, match=words):
        await shop.ask(shop.skill(code, entry="main.mjs"))


@needs_node
async def test_a_node_skill_is_confined(confined):
    code = "import fs from 'node:fs'; export default (ctx) => fs.readFileSync(ctx.arguments, 'utf8')"
    skill = confined.skill(code, entry="main.mjs")
    await confined.runner.check_entry(skill)
    with pytest.raises(SkillError, match="EACCES"):
        await confined.ask(skill, arguments=str(confined.file("canary.txt").path))


@needs_node
async def test_a_node_skill_is_limited_by_the_memory_that_it_really_uses(tmp_path):
    code = """
    export async function run(ctx) {
      const buffer = Buffer.allocUnsafe(2 ** 30);
      if (!ctx.arguments) return "reserved";
      buffer.fill(1, 0, 400 * 2 ** 20);
      await new Promise((resolve) => setTimeout(resolve, 60_000));
      return String(buffer[0]);
    }
    """
    async with workshop(tmp_path, limits=RunLimits(memory_bytes=300 * 2**20)) as shop:
        skill = shop.skill(code, entry="main.mjs")
        assert (await shop.ask(skill)).text == "reserved"
        with pytest.raises(SkillError, match="ran out of memory"):
            await shop.ask(skill, arguments="fill")


async def test_a_skill_in_its_own_venv_has_its_libraries_and_the_whole_ctx(shop):
    venv.create(shop.home / "venv", symlinks=True)
    [packages] = (shop.home / "venv").glob("lib/*/site-packages")
    (packages / "only_here.py").write_text("NAME = 'private'")
    code = """
    import importlib.util
    from datetime import date
    import only_here
    from core.chat import File, Image, Reply, Text
    from core.sheets.charts import ChartSpec
    from core.sheets.writing import Sheet

    def run(ctx):
        table = ctx.tables.main
        sql = f"SELECT Region, Amount::DECIMAL(9, 1) AS Amount, Day FROM {table.sql} WHERE Day > ?"
        result = ctx.tables.query(sql, [date(2024, 1, 31)])
        regions, amounts, _ = zip(*result.rows)
        chart = ChartSpec("bar", "Sales", regions, {"Amount": amounts})
        sheet = Sheet.of("Late", result, table, chart=chart, highlights={(0, 1): "changed"})
        parts = [File(ctx.artifacts.write_workbook("late.xlsx", [sheet])),
                 Image(ctx.artifacts.write_chart("c.png", chart))]
        data = {"first": repr(result.rows[0]), "duckdb": bool(importlib.util.find_spec("duckdb")),
                "numeric": [column.name for column in table.columns if column.numeric],
                "streamed": len(list(ctx.tables.stream("FROM data"))), "tables": len(ctx.tables),
                "meaning": [ctx.meaning.reading, ctx.meaning.columns[1].role, ctx.meaning.lead[0].name]}
        return Reply([Text(only_here.NAME), *parts], data)
    """
    skill = replace(shop.skill(code), python=shop.home / "venv" / "bin" / "python")
    await shop.runner.check_entry(skill)
    reply = await shop.ask(skill, files=[shop.file()])

    assert reply.text == "private"
    assert reply.data.pop("first") == "('South', Decimal('20.2'), datetime.date(2024, 2, 6))"
    assert reply.data.pop("meaning") == ["plain", "amount", "Amount"]
    assert reply.data == {"duckdb": False, "numeric": ["Amount"], "streamed": 3, "tables": 1}
    assert rows_of(reply.attachments[0].path)[1][:3] == ("South", 20.2, datetime(2024, 2, 6))
    assert len(shop.events("query")) == 2


@pytest.fixture
def page(tmp_path):
    (tmp_path / "index.html").write_text("<p id=n></p><script>n.textContent = 6 * 7</script>")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.mark.skipif(not CHROMIUM or sys.platform != "linux", reason="it needs Chromium on Linux")
async def test_a_browser_skill_drives_chromium_under_confinement(confined, page):
    pytest.importorskip("playwright")
    code = """
    import os
    from playwright.sync_api import Error, sync_playwright

    def run(ctx):
        # Left open on purpose: the keeper has to end the browser.
        browser = sync_playwright().start().chromium.launch(
            executable_path=ctx.config["browser"],
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        )
        page = browser.new_page()
        page.goto(ctx.args[0])
        text = page.inner_text("#n")
        try:
            page.goto(ctx.args[1])
            local = page.inner_text("body")
        except Error as error:
            local = error.message
        processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
        return {"text": text, "local": local, "pids": [process["id"] for process in processes]}
    """
    canary = confined.file("canary.txt", "canary").path.as_uri()
    skill = confined.skill(code, capabilities=["browser"])
    reply = await confined.ask(skill, arguments=f"{page} {canary}", overrides={"browser": CHROMIUM})

    assert reply.text == "42"
    assert "ERR_ACCESS_DENIED" in reply.data["local"]
    assert reply.data["pids"] and not any(map(psutil.pid_exists, reply.data["pids"]))


@pytest.mark.parametrize(
    ("entry", "code"),
    [
        ("main:run", "def run(ctx): ctx.artifacts.write_workbook('a', [{'Note': 'x' * 40000}])"),
        pytest.param(
            "main.js",
            "exports.run = (ctx) => { ctx.artifacts.write_workbook('a', [{ Note: 'x'.repeat(40000) }]); };",
            marks=needs_node,
        ),
    ],
)
async def test_the_reply_warns_of_text_cut_from_a_workbook(shop, entry, code):
    reply = await shop.ask(shop.skill(code, entry=entry))
    assert "Cut 1 cell at Excel's limit" in reply.text
