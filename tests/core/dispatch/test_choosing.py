from dataclasses import replace

import pytest

from core.dispatch._names import safe_name

pytestmark = pytest.mark.asyncio(loop_scope="module")


def amounts(*values):
    return "Item,Amount\n" + "".join(f"item{index},{value}\n" for index, value in enumerate(values))


async def chosen(desk, text, *files, **fields):
    return (await desk.ask(text, *files, **fields)).data["files"]


async def test_attached_then_named_then_replied_to_then_current(desk):
    await desk.overhear(desk.file("named.csv"))
    replied = (desk.file("replied.csv"),)
    assert await chosen(desk, "/echo named.csv", desk.file("own.csv"), replied_files=replied) == ["own.csv"]
    assert await chosen(desk, "/echo NAMED.csv", replied_files=replied) == ["named.csv"]
    assert await chosen(desk, "/echo", replied_files=replied) == ["replied.csv"]
    await desk.overhear(desk.file("elsewhere.csv"), thread="another")
    assert await chosen(desk, "/echo") == ["replied.csv"]


async def test_the_latest_spreadsheet_is_picked_and_attributed(desk):
    await desk.overhear(
        desk.file("old.csv"), desk.file("new.csv", amounts(4, 5), by="2"), desk.file("cat.png")
    )
    assert (await desk.ask("/total")).text == "new.csv: 9\nUsing new.csv, shared by user2 just now."
    assert desk.platform.fetched == ["new.csv"]


async def test_a_file_shared_after_the_last_command_becomes_current(desk):
    await desk.ask("/echo", desk.file("first.csv"))
    await desk.overhear(desk.file("second.csv"))
    assert await chosen(desk, "/echo") == ["second.csv"]


async def test_a_queued_command_ignores_a_file_sent_after_it(desk):
    await desk.overhear(desk.file("before.csv"))
    message = desk.message("/echo")
    job = await desk.submit(message)
    await desk.submit(desk.message("/echo", desk.file("after.csv")))
    await desk.work(job)
    assert desk.replies(message)[0].data["files"] == ["before.csv"]


async def test_a_file_from_before_the_bot_started_is_found_but_not_a_strangers(desk):
    desk.platform.history[desk.chat.id] = [desk.file("strangers.csv", by="666"), desk.file("early.csv")]
    assert await chosen(desk, "/echo") == ["early.csv"]


async def test_many_means_the_latest_two_oldest_first(desk):
    for name in ("a.csv", "b.csv", "c.csv"):
        await desk.overhear(desk.file(name, name))
    assert await chosen(desk, "/echo-many") == ["b.csv", "c.csv"]
    assert await chosen(desk, "/echo-many c.csv a.csv") == ["c.csv", "a.csv"]
    by_stem = (await desk.ask("/echo-many C a on b")).data
    assert (by_stem["files"], by_stem["rest"]) == (["c.csv", "a.csv"], "on b")
    assert await chosen(desk, "/echo-many a.csv", desk.file("d.csv")) == ["a.csv", "d.csv"]


async def test_a_skill_for_one_file_runs_on_each_of_several(desk):
    files = desk.file("a.csv", amounts(1, 2)), desk.file("empty.csv", ""), desk.file("b.csv", amounts(3, 4))
    reply = await desk.ask("/total", *files)
    assert reply.text.startswith("a.csv: 3\n\nempty.csv") and reply.text.endswith("b.csv: 7")
    assert reply.data["tables"] == ["a.csv", "b.csv"]


async def test_with_no_file_it_asks_for_one(desk):
    assert await desk.host.lacks_file(desk.message("/total"))
    assert not await desk.host.lacks_file(desk.message("/echo"))
    assert not await desk.host.lacks_file(desk.message("/total", user="666"))
    reply = await desk.ask("/total sheet=2")
    assert "needs a spreadsheet" in reply.text
    assert [(button.upload, button.command) for button in reply.buttons] == [(True, "/total sheet=2")]


async def test_a_name_that_matches_nothing_lists_the_candidates(desk):
    await desk.overhear(desk.file("sales.csv"))
    assert (
        await desk.ask("/total sals.csv")
    ).text == "I can't find sals.csv in this chat. It has: sales.csv."


async def test_a_chats_files_stay_in_that_chat(desk):
    await desk.ask("/total", desk.file("payroll.csv"))
    desk.new_chat()
    assert "can't find payroll.csv" in (await desk.ask("/total payroll.csv")).text
    assert "payroll" not in (await desk.ask("/files")).text


@pytest.mark.parametrize(
    ("typed", "rest"),
    [
        ("Q3 sales.csv by Region", "by Region"),
        ('by Region "q3_sales.csv"', "by Region"),
        ("Q3*.csv  where  “a b”", "where  “a b”"),
        ("Source = other.csv", "Source = other.csv"),
        ("x where range=5 and sheet=2", "x where range=5 and sheet=2"),
    ],
)
async def test_file_names_leave_the_rest_of_the_text(desk, typed, rest):
    await desk.overhear(desk.file("Q3 sales.csv"))
    data = (await desk.ask(f"/echo {typed}")).data
    assert (data["files"], data["rest"]) == (["Q3 sales.csv"], rest)


async def test_raw_arguments_are_taken_only_from_the_start(desk):
    await desk.overhear(desk.file("a.csv"), desk.file("b.csv"))
    data = (await desk.ask("/echo-raw a.csv SELECT 'b.csv', header=1")).data
    assert (data["files"], data["rest"], data["args"][0]) == (["a.csv"], "SELECT 'b.csv', header=1", "a.csv")


@pytest.mark.parametrize("dashes", ["--", "—", "–"])
async def test_options_work_with_any_dash_and_only_for_declared_keys(desk, dashes):
    data = (await desk.ask(f"/echo {dashes}top=5 {dashes}dry-run secret=1")).data
    assert (data["config"], data["rest"]) == ({"top": 5, "dry_run": True}, "secret=1")


async def test_read_options_stick_to_the_file_once_they_work(desk):
    content = "Item;Amount\na;1,500\nb;2,250\n"
    named = "a.csv: 3750\nRead a.csv with decimal=point. To drop an option, give it as auto: decimal=auto."
    assert (await desk.ask("/total decimal=point", desk.file("a.csv", content))).text == named
    assert not (await desk.ask("/total decimal=banana")).ok
    assert (await desk.ask("/total a.csv")).text == named
    assert (await desk.ask("/total a.csv decimal=comma")).text.startswith("a.csv: 3.75")
    assert (await desk.ask("/total", desk.file("again.csv", content))).text.startswith("again.csv: 3.75")


async def test_an_oversized_file_is_refused_before_it_is_fetched(desk):
    reply = await desk.ask("/total", replace(desk.file("big.csv"), size=300 * 2**20))
    assert "300.0 MB, and the limit is 200 MB" in reply.text and not desk.platform.fetched


async def test_an_unreadable_file_does_not_stop_a_command_that_may_not_need_it(desk):
    await desk.overhear(desk.file("empty.csv", ""))
    reply = await desk.ask("/echo hi")
    assert reply.ok and reply.data["files"] == [] and "I left out the latest file" in reply.text


@pytest.mark.parametrize(
    ("name", "safe"),
    [("../../x.csv", "x.csv"), ("C:\\a\\b.csv", "b.csv"), ("..", "file"), ("a\nb\0.csv", "a b .csv")],
)
async def test_file_names_cannot_leave_their_folder(name, safe):
    assert safe_name(name) == safe


async def test_a_long_name_keeps_its_extension():
    assert safe_name("表" * 300 + ".xlsx") == "表" * 65 + ".xlsx"


async def test_a_file_that_holds_no_table_does_not_become_current(desk):
    await desk.ask("/total", desk.file("sales.csv"))
    assert not (await desk.ask("/total", desk.file("photo.png", b"\x89PNG\r\n"))).ok
    assert await chosen(desk, "/echo") == ["sales.csv"]
    await desk.ask("/total", desk.file("export"))
    assert await chosen(desk, "/echo") == ["export"]


async def test_a_lone_pattern_gives_a_skill_for_many_every_file_that_fits(desk):
    for name in ("s1.csv", "s2.csv", "t1.csv", "s3.csv", "s2.csv"):
        await desk.overhear(desk.file(name))
    assert await chosen(desk, "/echo-many s*.csv") == ["s1.csv", "s3.csv", "s2.csv"]
    assert await chosen(desk, "/echo-many s*.csv t*.csv") == ["s2.csv", "t1.csv"]
