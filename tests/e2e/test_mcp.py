"""`slashsheet mcp`, with the SDK's own client."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import jsonschema
import openpyxl
import psutil
import pytest

from tests.support.host import eventually
from tests.support.serve import environment, is_gone
from tests.support.stage import Stage

pytestmark = pytest.mark.slow

SALES = "Region,Amount\nEast,100\nWest,250\nNorth,400\nTotal,750\n"
SUM = "select sum(Amount) from data"


@pytest.fixture
def books(tmp_path):
    (tmp_path / "books/2026").mkdir(parents=True)
    (tmp_path / "books/2026/Q4 sales.csv").write_text(SALES)
    return tmp_path / "books"


@asynccontextmanager
async def connected(books, mode="auto", **settings):
    from mcp import Client, StdioServerParameters  # It is slow to import, and `make test` collects this file.

    Stage(books / "home", None, None)
    env, arguments = environment(books / "home", **settings), ["-m", "bot", "mcp", str(books)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=env, cwd=books.parent)
    async with Client(server, mode=mode) as client:
        yield client


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_client_finds_a_file_analyses_it_and_goes_on_with_a_result(books, mode):
    async with connected(books, mode) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert {"list_files", "analyze", "pivot", "sql", "echo"} <= set(tools)
        assert not {"allow", "purge", "webtable", "formula"} & set(tools)
        for tool in tools.values():
            jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        (listed,) = (await client.call_tool("list_files")).structured_content["data"]["files"]

        analysis, total = await asyncio.gather(
            client.call_tool("analyze", {"files": [listed["path"]]}),
            client.call_tool("sql", {"files": ["2026/Q4 sales.csv"], "arguments": SUM}),
        )
        assert [part.type for part in analysis.content] == ["text", "image", "resource_link"]
        assert not analysis.is_error and "750" in analysis.content[0].text
        assert openpyxl.load_workbook(analysis.structured_content["attachments"][-1]).sheetnames
        assert total.structured_content["data"]["rows"] == [[750]]

        converted = await client.call_tool("convert", {"files": [listed["path"]], "arguments": "xlsx"})
        (saved,) = converted.structured_content["attachments"]
        again = await client.call_tool("sql", {"files": [saved], "arguments": SUM})
        assert again.structured_content["data"]["rows"] == [[750]] and Path(saved).is_relative_to(books)
        Path(listed["path"]).write_text(SALES.replace("400", "1400").replace("750", "1750"))
        changed = await client.call_tool("sql", {"files": [listed["path"]], "arguments": SUM})
        assert changed.structured_content["data"]["rows"] == [[1750]]


async def test_nothing_outside_the_folders_is_read_and_restrictions_hold(books):
    secret = "Name,Amount\nQuillfeather,1\n"
    outside = books.with_name("outside.csv")
    async with connected(books, SLASHSHEET_RESTRICT="clean=admin") as client:
        for path in (outside, books / ".hidden.csv", books / "keys.pem", books / "home/stored.csv"):
            path.write_text(secret)
        (books / "link.csv").symlink_to(outside)
        typed = [
            str(outside),
            "../outside.csv",
            "link.csv",
            ".hidden.csv",
            "keys.pem",
            "home/stored.csv",
            "a\0.csv",
        ]
        calls = [("sql", {"files": [path], "arguments": "from data"}) for path in typed]
        calls += [
            ("sql", {"files": ["2026/Q4 sales.csv"], "arguments": f"from read_csv('{outside}')"}),
            ("sql", {"arguments": "from data"}),
            ("sql", {"files": "2026/Q4 sales.csv"}),
            ("clean", {"files": ["2026/Q4 sales.csv"]}),
            ("purge", {"arguments": "confirm"}),
        ]
        results = [await client.call_tool(*call) for call in calls]
        assert [result.is_error for result in results] == [True] * len(calls)
        results.append(
            await client.call_tool("compare", {"files": ["2026/Q4 sales.csv"], "arguments": str(outside)})
        )
        assert "Quillfeather" not in json.dumps([result.structured_content for result in results])
        assert len((await client.call_tool("list_files")).structured_content["data"]["files"]) == 1


async def test_a_cancelled_call_ends_its_run_and_the_next_is_served(books):
    def held():
        return [
            each
            for each in psutil.Process().children(True)
            if not is_gone(each) and each.cmdline()[-1:] == ["tag"]
        ]

    async with connected(books) as client:
        call = asyncio.create_task(client.call_tool("hold", {"arguments": "tag"}))
        (child,) = await eventually(held, 60)
        call.cancel()
        await eventually(lambda: is_gone(child))
        assert (await client.call_tool("echo", {"arguments": "next"})).content[0].text == "Echo next."
