"""An admin in Chromium, looking into what a real `slashsheet serve` did, after a backup and a restore."""

import asyncio
import io
import math
import signal

import openpyxl
import pytest
import pytest_asyncio
from aiohttp import web
from aiohttp.test_utils import TestServer
from yarl import URL

from bot.viewer._access import root_of
from core.web._launch import QUIET_FLAGS
from tests.standins.site import CHROMIUM, needs_browser
from tests.standins.slack import SlackServer
from tests.support.host import eventually
from tests.support.serve import SLASHSHEET, environment, serving, slashsheet

pytestmark = [pytest.mark.slow, needs_browser, pytest.mark.asyncio(loop_scope="module")]

PIVOT = "/pivot Profit by Region"
MAY = {"may.csv": b"Region,Profit\nNorth,322429.90\nSouth,200\nWest,100\n"}
JUNE = {"june.csv": b"Region,Profit\nEast,900000\nNorth,322429.90\nSouth,250\nWest,100\n"}
DAYS = {"days.csv": b"Day,Status\n" + b"".join(b"Day %d,Open\n" % day for day in range(1, 32))}


def month_of_sheets():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for day in range(1, 32):
        sheet = book.create_sheet(f"Day {day}")
        for row in (["Item", "Rate"], [f"Item {day}", 0.123456], ["Other", 2]):
            sheet.append(row)
        sheet["B2"].number_format = "0.00"
    book.save(saved)
    return {"month.xlsx": saved.getvalue()}


async def do_a_days_work(home):
    async with SlackServer() as slack, serving(home, **slack.env(), SLASHSHEET_PACE_SENDS="0") as bot:
        slack.courier.ack_timeout = 30

        async def ask(user, text, files, **options):
            await slack.mention(slack.channel(), text, files, user=f"U0{user.upper()}", **options)
            await eventually(bot.is_idle, 90)

        await ask("wen", f"{PIVOT} header=99999", {"short.csv": b"Region,Profit\nA,1\nB,2\n"})
        slack.fail("download", status=403)
        await ask("xia", "/analyze", {"locked.csv": b"a,b\n1,2\n"})
        channel = slack.channel()
        for name in ("stock.csv", "current.csv"):
            await slack.share(channel, {name: f"Item,N\n{name},1\nB,2\n".encode()})
        await slack.mention(channel, "/sql select sum(N) from stock", user="U0YAN")
        await eventually(bot.is_idle, 90)
        await ask("ana", PIVOT, MAY)
        await ask("ben", "/sql select Day from data where Status = 'Open'", DAYS)
        await ask("cleo", PIVOT, JUNE)
        await ask("dev", "/set A3 Else", month_of_sheets())
        await ask("eli", "/convert csv", {"rates.tsv": b"Item\tRate\nTea\t0.123456\nNut\t2\n"})
        await ask("fay", "/analyze", {"huge.csv": b"a,b\n1,2\n"}, size=10**10)
        await ask(
            "gus", PIVOT, {"good.csv": b"Region,Profit\nA,1\nB,2\n", "bikes.csv": b"Model,Sold\nA,1\nB,2\n"}
        )
        slack.fail("files.getUploadURLExternal", "file_uploads_disabled", times=math.inf)
        await ask("hana", "/convert xlsx", {"refused.csv": b"Item,N\nA,1\nB,2\n"})
        slack.fail("chat.postMessage", "restricted_action", times=math.inf)
        await ask("ivo", "/sql select 1", {"unsent.csv": b"Item,N\nA,1\nB,2\n"})


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def link(tmp_path_factory):
    first, second = tmp_path_factory.mktemp("first"), tmp_path_factory.mktemp("second")
    await do_a_days_work(first / "home")
    for folder, command in ((first, "backup"), (second, "restore")):
        done = await asyncio.to_thread(slashsheet, folder, command, first / "backup.tar.gz")
        assert done.returncode == 0, done.stderr
    process = await asyncio.create_subprocess_exec(
        *SLASHSHEET, "web", cwd=second, env=environment(second / "home"), stdout=asyncio.subprocess.PIPE
    )
    yield URL((await process.stdout.readline()).decode().split()[-1])
    process.send_signal(signal.SIGINT)
    await process.wait()


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        flags = [
            *QUIET_FLAGS,
            "--host-resolver-rules=MAP wiki.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
        yield await playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest_asyncio.fixture(loop_scope="module")
async def page(browser, link):
    page = await browser.new_page(base_url=str(link.origin()))
    await page.goto(str(link))
    yield page
    await page.close()


async def people(page, query=""):
    await page.goto(f"/{query}")
    return await page.locator(".runs tbody td:nth-child(5)").all_inner_texts()


async def open_run(page, text):
    await page.goto(f"/?text={text}")
    await page.click(".request a")
    await page.wait_for_url("**/runs/**")
    return await page.inner_text("main")


async def test_the_link_opens_from_another_site(browser, link):
    async def wiki(_):
        return web.Response(text=f'<a href="{link}">Runs</a>', content_type="text/html")

    app = web.Application()
    app.router.add_get("/", wiki)
    async with TestServer(app) as site:
        page = await browser.new_page()
        await page.goto(f"http://wiki.test:{site.port}/")
        await page.click("a")
        await page.wait_for_url(f"{link.origin()}{root_of(link.query['token'])}/")
        assert await page.inner_text("h1") == "Runs"
        await page.close()


async def test_a_restored_home_lists_the_newest_first(page):
    assert await people(page) == [
        "Ivo",
        "Hana",
        "Gus",
        "Fay",
        "Eli",
        "Dev",
        "Cleo",
        "Ben",
        "Ana",
        "Yan",
        "Xia",
        "Wen",
    ]


async def test_a_failed_run_is_found_by_its_file_and_its_sender(page):
    for file, sender in (("huge.csv", "Fay"), ("short.csv", "Wen"), ("locked.csv", "Xia")):
        for text in (file, sender, f"slack:U0{sender.upper()}"):
            assert await people(page, f"?status=error&text={text}") == [sender]
        assert "0.00 s" not in await page.inner_text(".runs")
    assert "huge.csv not read" in await open_run(page, "huge")
    await open_run(page, "bikes.csv")
    assert await page.locator("section h2").all_inner_texts() == [
        "Agent main · good.csv\nok",
        "Agent main-2 · bikes.csv\nerror",
    ]


async def test_a_query_on_another_file_has_that_file_as_its_input(page):
    await open_run(page, "yan")
    facts = await page.inner_text(".facts")
    assert "stock.csv" in facts and "current.csv" not in facts


async def test_what_slack_refused_is_shown_as_undelivered(page):
    assert await people(page, "?status=undelivered") == ["Ivo", "Hana"]
    shown = await open_run(page, "refused.csv")
    assert "Not delivered: refused.xlsx" in shown and "Attached" not in shown
    assert "restricted_action" in await open_run(page, "unsent.csv")


@pytest.mark.parametrize(
    ("text", "skills", "mark"),
    [
        ("Status", {"sql"}, "Status"),
        ("322,429", {"pivot"}, "322,429.90"),
        ("322429.9", {"pivot"}, "322,429.90"),
    ],
)
async def test_search_finds_what_mentions_it_and_nothing_else(page, text, skills, mark):
    await page.goto("/search")
    await page.fill("[name=text]", text)
    await page.click("button")
    await page.wait_for_url("**text=**")
    assert {found.partition("/")[0] for found in await page.locator(".matches a").all_inner_texts()} == skills
    assert mark in await page.locator("mark").all_inner_texts()


async def test_previews_reach_every_sheet_and_every_digit(page):
    await open_run(page, "month.xlsx")
    await page.click(".artifact")
    await page.click(".tabs >> text=Day 31")
    await page.wait_for_url("**sheet=**")
    assert await page.locator(".tabs a").count() == 31 and "Item 31" in await page.inner_text(".grid")
    assert await page.get_attribute(".rounded", "title") == "0.123456"
    await open_run(page, "rates.tsv")
    await page.click(".artifact")
    assert "0.123456" in await page.inner_text(".grid")


async def test_two_runs_are_chosen_by_file_and_person_and_compared_by_label(page):
    await page.goto("/compare")
    for side, words in enumerate(("Ana · may.csv", "Cleo · june.csv")):
        choices = page.locator("select").nth(side)
        await choices.select_option(await choices.locator("option", has_text=words).get_attribute("value"))
    await page.click("button")
    await page.wait_for_url("**run=**")
    fields = await page.locator(".differences tbody th").all_inner_texts()
    assert sorted(field for field in fields if field.startswith("data.rows")) == [
        "data.rows[East]",
        "data.rows[South].Profit",
    ]
