"""Plain words with no model: where they go, and what a conversation keeps of them."""

import pytest

from core.sheets.language.phrases import chatter_reply, command_for

SALES = "Date,Region,Rep,Revenue\n2024-05-01,North,Ann,100\n2025-01-10,North,Bo,20\n2025-02-11,South,Bo,3\n"


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("add a margin column", ("edit", "add column margin")),
        ("please delete column B", ("edit", "delete column B")),
        ("can you remove duplicates by Email", ("clean", "remove duplicates by Email")),
        ("reconcile these", ("reconcile", "")),
        ("forecast revenue", ("forecast", "revenue")),
        ("удали дубликаты", ("clean", "remove duplicates")),
        ("forecast vs actual", None),
        ("audit fees by month", None),
        ("revenue from the audit", None),
    ],
)
def test_work_for_another_command(text, command):
    assert command_for(text) == command


@pytest.mark.parametrize("text", ["thanks, see you tomorrow", "ok great", "👍", "Danke dir!", "谢谢"])
async def test_chatter_gets_no_lecture(desk, text):
    reply = await desk.ask(text)
    assert reply.ok and len(reply.text) < 30


def test_thanks_with_a_question_is_a_question():
    assert not chatter_reply("thanks, now by region")


async def test_a_follow_up_keeps_the_day_and_is_saved_as_the_whole_question(desk):
    await desk.ask("revenue by region this year today=2025-03-01", desk.file("sales.csv", SALES))
    follow_up = await desk.ask("now by rep")
    assert follow_up.data["rows"] == [["Bo", 23]]
    assert all(button.command.endswith(" today=2025-03-01") for button in follow_up.buttons)
    assert (await desk.ask("/save reps")).ok
    replayed = await desk.ask("/reps today=2024-12-01", desk.file("next.csv", SALES))
    assert replayed.data["rows"] == [["Ann", 100]]


async def test_buttons_and_help_keep_to_their_file(desk):
    [button, *_] = (await desk.ask("total revenue", desk.file("sales 1.csv", SALES))).buttons
    assert (await desk.ask("/help")).text.startswith(
        "Ask me about sales 1.csv in plain words, such as:\nRevenue by "
    )
    await desk.overhear(desk.file("other.csv"))
    assert not (await desk.ask("only 2025")).ok
    assert sum(row[1] for row in (await desk.ask(button.command)).data["rows"]) == 123


async def test_an_unknown_command_goes_by_its_meaning(desk):
    assert "Did you mean /sort or /pivot?" in (await desk.ask("/top")).text
    assert (await desk.ask("/top 1 region", desk.file("sales.csv", SALES))).data["rows"] == [["North", 120]]
