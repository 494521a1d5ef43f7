"""Links, pasted cells, zips and alerts, in this process."""

import itertools
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
import pytest_asyncio

import core.web
from core.chat import FileRef, User
from tests.standins.drive import ACCOUNT, Drive, attachment, to_loopback
from tests.support.desk import open_desk
from tests.support.office import holders_of
from tests.support.zips import zipped

pytestmark = pytest.mark.asyncio(loop_scope="module")

_days = itertools.count()


def amounts(*values):
    return ("Item,Amount\n" + "".join(f"i{n},{value}\n" for n, value in enumerate(values))).encode()


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def drive():
    async with Drive() as opened:
        yield opened


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def module_desk(tmp_path_factory, team_skills, drive):
    settings = {
        "SLASHSHEET_SKILL_PATHS": team_skills,
        "SLASHSHEET_LINK_HOSTS": f"{drive.host},docs.google.com:{drive.port}",
        "SLASHSHEET_GOOGLE_KEY_FILE": drive.key_file(tmp_path_factory.mktemp("key") / "key.json"),
        "SLASHSHEET_GOOGLE_API_URL": drive.url,
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(core.web, "Links", partial(core.web.Links, resolve=to_loopback))
        async with open_desk(tmp_path_factory.mktemp("home"), **settings) as desk:
            yield desk


async def fired(desk):
    (schedule,) = await desk.store.schedules.of_chat(desk.chat.key)
    before = len(desk.platform.sent)
    await desk.host.fire(schedule, datetime(2027, 1, 4, 9, tzinfo=UTC) + timedelta(next(_days)))
    await desk.work(*await desk.store.jobs.unfinished(desk.chat.key))
    return "\n".join(reply.text for _, reply in desk.platform.sent[before:])


async def test_a_link_is_fetched_when_named_and_a_follow_up_uses_the_copy(desk, drive):
    link = drive.share("Budget.csv", amounts(1, 2))
    first = (await desk.ask(f"/total {link}")).text
    assert "Budget.csv: 3" in first and "fetched from its link just now" in first
    drive.change(link, "Budget.csv", amounts(5))
    assert "Budget.csv: 3" in (await desk.ask("/total")).text
    assert "Budget.csv: 5" in (await desk.ask("/total Budget.csv")).text
    assert not holders_of(desk.store.home / "outputs", link.split("/")[-2])
    await desk.ask("/files remove Budget.csv")
    assert not list((desk.store.blobs.chat_dir(desk.chat.key) / "files").iterdir())


@pytest.mark.slow
async def test_an_edit_to_a_links_copy_is_not_fetched_over(desk, drive):
    await desk.ask(f"/append {drive.share('a.csv', amounts(1))} 10")
    assert "a.csv: 11" in (await desk.ask("/total a.csv")).text


async def test_a_link_that_fails_is_not_answered_from_an_older_file(desk, drive):
    await desk.ask("/total", desk.file("old.csv"))
    drive.unshare(link := drive.share("a.csv", b""))
    assert "not shared" in (await desk.ask(f"/total {link}")).text
    again = (await desk.ask("/total")).text
    assert "not shared" in again and "name it: /total old.csv" in again


@pytest.mark.slow
async def test_a_link_that_is_a_value_stays_in_the_command(desk, drive):
    reply = await desk.ask(f"/echo where Page = {drive.url}/a.csv", desk.file("a.csv"))
    assert reply.data["rest"].endswith("/a.csv")
    assert (await desk.ask(f"/echo where Page = {drive.url}/b.csv")).data["files"] == ["a.csv"]


@pytest.mark.slow
async def test_a_listed_hosts_link_needs_no_extension_and_is_one_file_with_slacks_twin(desk, drive):
    drive.answers["/export"] = lambda _: attachment("a.csv", amounts(1))
    twin = FileRef("F1", "Budget", locator=f"{drive.url}/export", origin="link")
    for attached in ((), (twin,)):
        reply = await desk.ask(f"/echo by Item {drive.url}/export?id=3", *attached)
        assert (reply.data["files"], reply.data["rest"]) == (["a.csv"], "by Item")


@pytest.mark.slow
async def test_a_scheduled_query_fetches_the_links_that_it_joins(desk, drive):
    await desk.ask(f"/total {(link := drive.share('rates.csv', amounts(1)))}")
    await desk.overhear(desk.file("sales.csv"))
    await desk.ask("/schedule daily 9:00 /sql select max(rates.Amount) as rate from data, rates")
    drive.change(link, "rates.csv", amounts(77))
    said = await fired(desk)
    assert "rate: 77" in said and "Also using rates.csv, fetched" in said


@pytest.mark.slow
async def test_a_link_in_a_slash_command_is_its_senders(desk, drive):
    desk.new_chat(private=False)
    await desk.ask(f"/total {drive.share('pay.csv', amounts(9))}", opens_thread=True)
    assert "can't find pay.csv" in (await desk.ask("/total pay.csv", user="2")).text


@pytest.mark.slow
async def test_an_admin_approves_a_private_sheet_for_one_chat(desk, drive):
    link = f"http://docs.google.com:{drive.port}/spreadsheets/d/PrivateId/edit"
    drive.private["PrivateId"] = "Pay", amounts(7)
    assert "for admins" in (await desk.ask(f"/allow {link}")).text
    assert ACCOUNT in (await desk.ask(f"/allow {link}", user="9")).text
    assert "Pay.xlsx: 7" in (await desk.ask(f"/total {link}")).text
    approved, _ = desk.chat, desk.new_chat()
    assert "have an admin" in (await desk.ask(f"/total {link}")).text
    desk.chat = approved
    await desk.ask(f"/deny {link}", user="9")
    assert "have an admin" in (await desk.ask(f"/total {link}")).text
    assert not holders_of(desk.store.home / "outputs", "PrivateId")


@pytest.mark.slow
async def test_pasted_cells_are_a_file_whether_asked_about_or_overheard(desk):
    assert "pasted.csv: 9" in (await desk.ask("/total\n| Item | Cost |\n|--|--|\n| a | 4 |\n| b | 5 |")).text
    await desk.submit(desk.message("new:\nItem\tCost\na\t1\nb\t1", addressed=False, thread="t"))
    assert "pasted.csv: 2" in (await desk.ask("/total", thread="t")).text
    two = await desk.ask("/echo-many key=1\nA\tB\na\t1\n\nA\tB\na\t2")
    assert (two.data["files"], two.data["rest"]) == (["pasted.csv", "pasted-2.csv"], "key=1")
    await desk.overhear(desk.file("sales.csv"))
    assert (await desk.ask("/echo sales.csv\nA\tB\na\t1")).data["files"] == ["sales.csv", "pasted.csv"]
    assert "a\t1" in (await desk.ask("/echo-raw A\tB\na\t1")).data["rest"]


@pytest.mark.slow
async def test_a_zips_files_are_the_chats_and_go_with_it(desk):
    members = {"jan.csv": amounts(1), "feb.csv": amounts(2), "mar.csv": amounts(3), "a.png": b""}
    await desk.overhear(desk.file("q1.zip", zipped(members)))
    assert "feb.csv: 2" in (await desk.ask("/total feb.csv")).text
    each = (await desk.ask("/total q1.zip")).text
    assert all(part in each for part in ("jan.csv: 1", "mar.csv: 3", "Left out of q1.zip"))
    assert (await desk.ask("/echo")).text.count("mar.csv in q1.zip") == 1
    assert (await desk.ask("/echo-many")).data["files"] == ["feb.csv", "jan.csv", "mar.csv"]
    await desk.ask("/files remove q1.zip")
    assert not await desk.store.files.of_chat(desk.chat.key)


@pytest.mark.slow
async def test_a_linked_zip_says_when_it_was_fetched(desk, drive):
    link = drive.share("q1.zip", zipped({"jan.csv": amounts(1)}))
    assert "From q1.zip, fetched from its link" in (await desk.ask(f"/total {link}")).text
    assert "jan.csv in q1.zip" in (await desk.ask("/total")).text


@pytest.mark.slow
async def test_a_scheduled_link_is_fetched_each_time_and_its_failure_is_told_once(desk, drive):
    link, berliner = drive.share("Sales.csv", amounts(1)), User("1", "Ana", zone="Europe/Berlin")
    made = (await desk.ask(f"/schedule daily 9:00 /total {link}", user=berliner)).text
    assert "09:00 Europe/Berlin" in made and "/total (a link)" in made and drive.host not in made
    drive.change(link, "Sales.csv", amounts(2))
    assert "Sales.csv: 2" in await fired(desk)
    drive.unshare(link)
    assert "not shared" in await fired(desk)
    desk.platform.statuses.clear()
    assert await fired(desk) == "" and not desk.platform.statuses
    drive.change(link, "Sales.csv", amounts(3))
    recovered = await fired(desk)
    assert "works again" in recovered and "Sales.csv: 3" in recovered
    assert len(await desk.store.files.of_chat(desk.chat.key)) == 1


async def test_an_alert_is_silent_until_there_are_rows_and_names_the_new_ones(desk, drive):
    def stock(**items):
        rows = "".join(f"{item},{count},10\n" for item, count in items.items())
        drive.change(link, "Stock.csv", f"Item,On hand,Reorder point\n{rows}".encode())

    link = drive.share("Stock.csv", b"")
    stock(Nut=50, Bolt=40)
    assert (await desk.ask(f"/schedule weekdays 9:00 /filter On hand < Reorder point {link} if any")).ok
    assert await fired(desk) == "" and desk.finished[-1].delivered
    stock(Nut=4, Bolt=40)
    assert "New since the last run: 1 row" in await fired(desk)
    stock(Bolt=2, Nut=3)
    news = (await fired(desk)).partition("2 of 2 rows")[0]
    assert "1 row" in news and "Bolt" in news and "Nut" not in news
    assert "No row is new" in await fired(desk)


async def test_what_cannot_work_is_not_scheduled(desk, drive):
    assert (
        "needs a command whose answer is rows" in (await desk.ask("/schedule daily 9:00 /make if any")).text
    )
    assert "no file at that link" in (await desk.ask(f"/schedule daily 9:00 /total {drive.url}/a.csv")).text
    assert not await desk.store.schedules.of_chat(desk.chat.key)
