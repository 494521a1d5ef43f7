"""Whole answers: the real SDK and real children, with a scripted model."""

import json
from dataclasses import replace

import openpyxl
import pytest

from core.agent import explain_steps, replay_step, turn_of
from core.chat import Button, Reply, Table, Text, UserError
from tests.standins.model import call, say, together
from tests.support.agent import BY_REGION, SALES, TOTAL
from tests.support.skills import input_file

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_a_right_figure_passes_in_two_calls(either):
    result = await either.ask("Total?", call("query", sql=TOTAL), say("Revenue was **7,451.50**."))
    first, second = either.model.requests
    assert first.api == either.api
    assert result.reply.parts == (Text("Revenue was 7,451.50."), Text("From sales.csv.", "note"))
    assert result.reply.data == {"unverified": [], "cautions": []}
    assert "7451.5" in second.results[0]
    assert len(first.text) < 12_000
    assert '"Revenue" decimal' in first.user and "Widget 12" in first.user and "Widget" not in first.system
    assert "<name>report</name>" in first.system and "SKILL.md" not in first.system
    assert (result.input_tokens, result.output_tokens, either.usage) == (200, 40, [(100, 20)] * 2)
    assert "Running a query…" in either.statuses


async def test_an_invented_figure_gets_one_chance_and_is_then_marked(either):
    result = await either.ask(
        "Total?",
        say("It is 9,999."),
        call("query", sql="SELECT 9999 FROM data"),
        say("It is 9,999 in 4 rows."),
    )
    assert "9,999" in either.model.requests[1].user
    assert result.reply.text.startswith("It is 9,999 [unverified] in 4 rows.")
    assert result.reply.data["unverified"] == ["9,999"]
    assert result.steps == []


async def test_a_figure_computed_on_the_second_chance_passes(chat):
    result = await chat.ask("Total?", say("It is 9,999."), call("query", sql=TOTAL), say("It is 7,451.5."))
    assert result.reply.data["unverified"] == [] and "9,999" not in result.reply.text


async def test_what_people_said_is_evidence_and_a_sample_row_is_not(chat):
    answer = say("The target is 8,000 at 19%; the total is 800.25.")
    result = await chat.ask("Is 8k the target?", answer, answer, definitions=["VAT is 19%"])
    assert "VAT is 19%" in chat.model.requests[0].system
    assert result.reply.data["unverified"] == ["800.25"]


async def test_steps_leave_out_dead_ends_and_replay_on_another_file(either, tmp_path):
    sheets = [{"name": "Regions", "sql": BY_REGION, "chart": "bar"}]
    result = await either.ask(
        "Report",
        together(
            call("query", sql="SELECT DISTINCT Region FROM data"), call("query", sql="SELECT nope FROM data")
        ),
        together(
            call("query", sql=BY_REGION),
            call("write_workbook", name="../Regions.xlsx", sheets=sheets),
            call("write_chart", sql=BY_REGION, kind="bar", title="By region"),
        ),
        say("| Region | Revenue |\n|-|-|\n| North | 3,350.50 |\n| West | 3,300.75 |"),
    )
    assert [step["tool"] for step in result.steps] == ["query", "write_workbook", "write_chart"]
    assert [part.name for part in result.reply.attachments] == ["Regions.xlsx", "By-region.png"]
    assert "3350" not in either.model.requests[2].results[-2]
    why = Reply(explain_steps(result.steps)).text
    assert BY_REGION in why and "Read sales.csv (version 1), table sales, A1:E5" in why

    (tmp_path / "june.csv").write_text(SALES.replace("2150.00", "9000.00"))
    june = either.task("", files=[input_file(tmp_path / "june.csv")])
    [table], [workbook] = [
        await replay_step(each, either.runner, june.run, june.request) for each in result.steps[:2]
    ]
    assert table == Table(
        ["Region", "Revenue"], [["North", "10,200.50"], ["West", "3,300.75"], ["South", "800.25"]]
    )
    assert ("North", 10200.5) in openpyxl.load_workbook(workbook.path)["Regions"].values


async def test_a_step_that_no_longer_fits_says_why(chat):
    task = chat.task("")
    with pytest.raises(UserError, match="Profit"):
        await replay_step(
            {"tool": "query", "sql": "SELECT Profit FROM data"}, chat.runner, task.run, task.request
        )
    with pytest.raises(UserError, match="can't replay"):
        await replay_step({"tool": "ask_user"}, chat.runner, task.run, task.request)


async def test_a_follow_up_has_the_history_its_queries_and_its_figures(either):
    first = await either.ask("Total?", call("query", sql=TOTAL), say("It is 7,451.50."))
    second = await either.ask("In thousands?", say("7.45K"), history=[first.turn])
    [seen] = either.model.requests
    assert seen.said("assistant") == ["It is 7,451.50."] and TOTAL in seen.user
    assert second.reply.data["unverified"] == []
    assert [step["sql"] for step in second.steps] == [TOTAL]


async def test_an_unverified_figure_does_not_become_evidence_through_history(chat):
    first = await chat.ask("Total?", say("9,999"), say("9,999"))
    second = await chat.ask("Again?", say("9,999"), say("9,999"), history=[first.turn])
    assert second.reply.data["unverified"] == ["9,999"]


async def test_history_is_trimmed_from_the_oldest(chat):
    turns = [turn_of(f"/pivot {name}", Reply.of(f"{name} made 5,150. " + "x" * 400)) for name in "abcdef"]
    result = await chat.ask("And?", say("f made 5,150."), history=turns, config={"history_chars": 1000})
    assert chat.model.requests[0].said("user")[:-1] == ["/pivot e", "/pivot f"]
    assert result.reply.data["unverified"] == []


async def test_a_question_ends_the_turn_and_its_answer_carries_on_under_the_skill(either):
    choices = ["Gross", "Net", "/purge"]
    asked = await either.ask(
        "Fix it", call("ask_user", question="Rows over 500?", choices=choices), skill="edit"
    )
    assert asked.reply.text == "Rows over 500?" and asked.reply.ok
    assert asked.reply.buttons == (Button("Gross", "Gross"), Button("Net", "Net"), Button("purge", "purge"))
    await either.ask("Net", say("Done."), history=[asked.turn])
    [seen] = either.model.requests
    assert "Rows over 500?" in seen.said("assistant")[0]
    assert either.loader.get("edit").instructions in seen.system
    assert {"query", "python", "read_range", "write_workbook", "edit_workbook", "ask_user"} <= {*seen.tools}


async def test_a_skill_with_no_file_works(either):
    result = await either.ask(
        "Greet Kim", say("Hello Kim"), skill="formula", instructions="Say hello.", files=[]
    )
    [seen] = either.model.requests
    assert result.reply.text == "Hello Kim"
    assert seen.system.endswith("Say hello.") and seen.user == "Greet Kim" and "query" not in seen.tools


async def test_the_agent_goes_on_from_a_code_reply(chat):
    computed = Reply([Text("Revenue totals $7.45K.")], {"share": 0.4496})
    result = await chat.ask("Meaning?", say("Of 7,450, North has 45%."), code_reply=computed)
    assert "Revenue totals" in chat.model.requests[0].user
    assert result.reply.data["unverified"] == []


async def test_another_file_of_the_chat_is_read_only_when_a_query_turns_to_it(chat, tmp_path):
    (tmp_path / "targets.csv").write_text("Region,Target\nNorth,4100\nWest,10\n")
    others = [replace(input_file(tmp_path / "targets.csv"), version=3)]

    def read_so_far():
        return bool(list(chat.home.glob(f"chats/*/cache/{others[0].sha256}*")))

    def then_join(seen):
        assert "targets.csv" in seen.user and not read_so_far()
        return call("query", sql="SELECT max(Target) FROM data JOIN targets USING (Region)")

    result = await chat.ask("Target?", call("query", sql=TOTAL), then_join, say("4,100"), others=others)
    assert result.reply.data["unverified"] == [] and read_so_far()
    assert "targets.csv (version 3)" in Reply(explain_steps(result.steps)).text


async def test_samples_can_be_withheld(chat):
    await chat.ask("Hi", say("Hello"), config={"send_samples": False})
    sent = chat.model.requests[0].text
    assert "Revenue" in sent and not any(cell in sent for cell in ("Widget", "1200.5", "2024-01-15"))


async def test_the_first_request_has_a_fixed_size_whatever_the_file(chat, tmp_path):
    book = openpyxl.Workbook()
    for number in range(12):
        sheet = book.create_sheet(f"Sheet number {number}", number)
        sheet.append([f"A very long column heading {n}" for n in range(60)])
        sheet.append(["text " * 50, *range(59)])
        sheet.append(["more " * 50, *range(59)])
    book.save(tmp_path / "wide.xlsx")
    await chat.ask("Hi", say("Hello"), files=[input_file(tmp_path / "wide.xlsx")])
    [seen] = chat.model.requests
    assert len(seen.user) < 2900 and len(json.dumps(seen.body)) < 14_000
    assert "more (DESCRIBE data)" in seen.user and "6 more tables" in seen.user


async def test_an_unreadable_file_is_named_and_costs_no_tokens(chat, tmp_path):
    (tmp_path / "broken.xlsx").write_bytes(b"PK\x03\x04 not a workbook")
    result = await chat.ask("", skill="report", files=[input_file(tmp_path / "broken.xlsx")])
    assert not result.reply.ok and "broken.xlsx" in result.reply.text and not chat.model.requests
