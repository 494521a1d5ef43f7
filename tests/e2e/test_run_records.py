"""A run's record says who asked about which file, and what became of the answer, on the real `serve`."""

import asyncio
import json
import math

import pytest
import pytest_asyncio

from tests.support.host import eventually
from tests.support.office import ANA, open_office
from tests.support.serve import slashsheet

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]

PIVOT = "/pivot Profit by Region"
SALES = b"Region,Profit\nEast,100\nWest,250\n"
BIKES = b"Station,Rides\nPier,4\nPark,5\n"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def module_office(tmp_path_factory):
    async with open_office(tmp_path_factory.mktemp("records") / "home") as opened:
        yield opened


@pytest.fixture
def office(module_office):
    yield module_office
    module_office.slack.faults.clear()


async def runs_command(office, *arguments):
    home = office.bot.home
    return (await asyncio.to_thread(slashsheet, home.parent, "runs", *arguments)).stdout


@pytest.mark.parametrize("fault", ["header", "size", "download"])
async def test_a_run_that_fails_early_names_its_file_and_its_sender(office, fault):
    if fault == "download":
        office.slack.fail("download", status=403, delay=0.05)
    name, size = f"{fault}-fault.csv", {"size": 10**10} if fault == "size" else {}
    await office.mention(office.slack.channel(), f"{PIVOT} header=99999", {name: SALES}, **size)
    ((request, result),) = await office.last_run("pivot")
    assert (request["file_names"], request["user"], request["user_id"]) == ([name], "Ana", f"slack:{ANA}")
    assert result["status"] == "error" and request["started"] < result["finished"]


async def test_each_of_several_files_has_its_own_result(office):
    files = {"sales.csv": SALES, "bikes.csv": BIKES, "empty.csv": b""}
    answer = await office.mention(office.slack.channel(), f"{PIVOT} header=1", files)
    assert "350" in answer.text and "bikes.csv" in answer.text
    records = [
        (request["file_names"], result["status"]) for request, result in await office.last_run("pivot")
    ]
    assert records == [(["sales.csv"], "ok"), (["bikes.csv"], "error"), (["empty.csv"], "error")]


@pytest.mark.parametrize("method", ["chat.postMessage", "files.getUploadURLExternal"])
async def test_what_slack_refuses_is_recorded_as_undelivered(office, method):
    office.slack.fail(method, "restricted_action", times=math.inf)
    await office.slack.mention(office.slack.channel(), PIVOT, {"sales.csv": SALES})
    await eventually(office.bot.is_idle, 60)
    ((_, result),) = await office.last_run("pivot")
    assert result["status"] == "undelivered" and result["undelivered"]["cause"]
    assert [name.endswith(".xlsx") for name in result["undelivered"]["attachments"]] == [True]
    assert "slashsheet_undelivered_total{" in (await office.bot.get("/metrics"))[1]


@pytest.mark.parametrize("current", ["sales.csv", "sales.xlsx"])
async def test_a_query_on_another_file_has_that_file_as_its_input_and_can_be_replayed(office, current):
    channel = office.slack.channel()
    await office.slack.share(channel, {"bikes.csv": BIKES})
    await office.slack.share(channel, {current: SALES})
    answer = await office.slash(channel, "/sql select sum(Rides) * 111 from bikes")
    assert "999" in answer.text and current not in answer.text
    ((request, _),) = await office.last_run("sql")
    assert [file["name"] for file in request["files"]] == request["file_names"] == ["bikes.csv"]
    assert "bikes.csv, version 1" in (await office.slash(channel, "/sheet why")).text
    assert "999" in await runs_command(office, "replay", request["run_id"])
    assert "350" in (await office.mention(channel, PIVOT, thread=answer.thread)).text


async def test_deep_brackets_get_a_plain_refusal(office):
    condition = "(" * 900 + "Profit > 1" + ")" * 900
    answer = await office.mention(office.slack.channel(), f"/filter {condition}", {"sales.csv": SALES})
    assert "brackets" in answer.text and "Error" not in answer.text


async def test_a_full_disk_in_a_child_is_called_that(office):
    folder = office.bot.home / "skills" / "fill"
    folder.mkdir()
    (folder / "main.py").write_text(
        "import errno, os\ndef run(ctx):\n    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))\n"
    )
    (folder / "skill.json").write_text(
        json.dumps({"name": "fill", "entry": "main:run", "description": "x", "files": "none"})
    )

    async def answered():
        text = (await office.slash(office.slack.channel(), "/sheet fill")).text
        return "Unknown command" not in text and text

    text = await eventually(answered)
    assert "disk is full" in text and "OSError" not in text
