"""The HTTP API, and the adapter that docs/adapters.md shows, in the real `slashsheet serve`."""

import re
import tomllib
from pathlib import Path

import pytest
import pytest_asyncio

from tests.support.drivers.http import TOKEN, ApiClient
from tests.support.host import eventually
from tests.support.serve import serving

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]

PAGE = Path(__file__).resolve().parents[2] / "docs/adapters.md"
SALES = b"Region,Sales\nEast,1200\nWest,355\n"


def install_example(site):
    """Lay the page's code out as pip would."""
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL))
    [(group, entries)] = tomllib.loads(blocks["toml"])["project"]["entry-points"].items()
    [(name, target)] = entries.items()
    (site / "folder_adapter.py").write_text(blocks["python"])
    info = site / "folder_adapter-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: folder-adapter\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[{group}]\n{name} = {target}\n")


@pytest.fixture(scope="module")
def drop(tmp_path_factory):
    return tmp_path_factory.mktemp("drop")


@pytest_asyncio.fixture(scope="module", loop_scope="module", autouse=True)
async def api(tmp_path_factory, drop):
    install_example(site := tmp_path_factory.mktemp("site"))
    settings = {"SLASHSHEET_API_TOKEN": TOKEN, "SLASHSHEET_ADMINS": "http:ana", "DROP_FOLDER": str(drop)}
    async with serving(tmp_path_factory.mktemp("home"), PYTHONPATH=str(site), **settings) as bot:
        yield ApiClient(bot.url)


async def test_a_posted_file_is_analysed_once_and_can_be_asked_about(api):
    for _ in range(2):
        _, message = await api.post({"sales.csv": SALES}, id="first", text="/analyze", wait=60)
    [reply] = message["replies"]
    assert (message["status"], reply["data"]["tables"][0]["rows"]) == ("ok", 2)
    assert (await api.get(reply["attachments"][-1]["url"])).startswith(b"PK")
    _, follow_up = await api.post(text="/sql select sum(Sales) from data", wait=60)
    assert follow_up["replies"][0]["data"]["rows"] == [[1555]]


async def test_a_failed_run_ends_as_an_error(api):
    _, message = await api.post({"nothing.csv": b""}, path="/api/v1/chats/bad/messages", wait=60)
    assert message["status"] == "error"
    assert "empty" in message["replies"][0]["text"]


async def test_purge_erases_the_chats_earlier_messages(api):
    path = "/api/v1/chats/doomed/messages"
    _, earlier = await api.post({"sales.csv": SALES}, path=path, text="/sql from data", wait=60)
    _, purge = await api.post(path=path, text="/purge confirm", user="ana", wait=60)
    assert purge["status"] == "ok"
    assert (await api.call("GET", earlier["url"]))[0] == 404


async def test_the_documented_adapter_is_loaded_and_answers(drop):
    (drop / "sales.csv").write_bytes(SALES)
    (drop / "sales.csv").rename(drop / "in/sales.csv")
    [reply] = await eventually(lambda: [p for p in drop.glob("out/*/reply.txt") if p.stat().st_size], 60)
    assert "1,555" in reply.read_text(encoding="utf-8")
    assert list(reply.parent.glob("*.xlsx"))
