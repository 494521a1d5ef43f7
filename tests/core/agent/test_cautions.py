"""What the model is told of a table and of its queries, and what reaches the person."""

import openpyxl
import pytest

from core.agent import replay_step
from core.chat import Reply, Table
from tests.standins.model import call, say
from tests.support.conversations.files import write_file
from tests.support.skills import input_file

pytestmark = pytest.mark.asyncio(loop_scope="module")

VAT = "Assumes × 1.19, which the file does not give."
WITH_VAT = call("query", sql="SELECT sum(Revenue) * 1.19 FROM data")


async def replayed(chat, step, **task):
    again = chat.task("", **task)
    return await replay_step(step, chat.runner, again.run, again.request, again.skills)


async def test_the_first_prompt_says_what_each_column_means(chat, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Team", "Currency", "Qty", "Unit price", "Amount"])
    for row, cells in enumerate([("Ops", "USD", 2, 5), ("Ops", "JPY", 3, 700), ("Law", "USD", 4, 9)], 2):
        book.active.append([*cells, f"=C{row}*D{row}"])
    book.save(tmp_path / "costs.xlsx")
    files = [
        input_file(tmp_path / "costs.xlsx"),
        *(input_file(write_file(tmp_path, n)) for n in ("headcount", "payments")),
    ]
    await chat.ask("Hi", say("Hello"), files=files)
    told = chat.model.requests[0].user
    assert '"Team" text (2 values: "Ops" "Law")' in told and 'E "=C2*D2"' in told
    for way in ("(average, never sum)", '(sum, never across "Currency")', "(a balance: take the latest"):
        assert way in told


async def test_it_counts_duplicates_and_gives_no_advice_that_only_a_person_can_follow(chat, tmp_path):
    (tmp_path / "a.csv").write_text("Item,Amount\nTea,5\nJam,7\nTea,5\nTotal,17\n")
    await chat.ask("Hi", say("Hello"), files=[input_file(tmp_path / "a.csv")])
    told = chat.model.requests[0].user
    assert "Duplicates: 1 " in told and "Left out 1 total row" in told and "totals=" not in told


async def test_a_caution_goes_to_the_model_and_then_with_the_figure_wherever_that_goes(chat):
    first = await chat.ask("With VAT?", WITH_VAT, say("With 19% it is 8,867.29."))
    assert f"Caution: {VAT}" in chat.model.requests[1].results[0]
    assert first.reply.data == {"unverified": [], "cautions": [VAT]} and f"⚠ {VAT}" in first.reply.text
    again = await chat.ask("In thousands?", say("8.87K"), history=[first.turn])
    assert again.reply.data["cautions"] == [VAT]
    assert VAT in Reply(await replayed(chat, first.steps[0])).text


async def test_a_mended_query_leaves_no_caution(chat):
    mended = call("query", sql="SELECT sum(Revenue) FROM data")
    result = await chat.ask("With VAT?", WITH_VAT, mended, say("Before VAT it is 7,451.50."))
    assert result.reply.data["cautions"] == [] and len(result.steps) == 1


async def test_a_wrong_sentence_goes_back_once(chat):
    query = call("query", sql="SELECT Region, sum(Revenue) FROM data GROUP BY 1")
    result = await chat.ask("Best?", query, say("South made 3,350.50."), say("North made 3,350.50."))
    assert "3,350.50 is the figure for North, not for South." in chat.model.requests[2].user
    assert result.reply.data == {"unverified": [], "cautions": []}


async def test_a_workbook_of_constants_is_not_from_the_file(chat):
    sheets = [{"name": "Total", "sql": "SELECT DISTINCT 9999 AS Revenue FROM data"}]
    result = await chat.ask("A file", call("write_workbook", name="t", sheets=sheets), *[say("Done.")] * 2)
    assert result.reply.data["unverified"] == ["9999"] and "9999 in t.xlsx" in result.reply.text
    assert "sales.csv" not in result.reply.text
    assert openpyxl.load_workbook(result.reply.attachments[0].path).sheetnames == ["Total"]


async def test_a_replay_has_readable_headings_and_percentages(chat):
    sql = """SELECT Region AS g, sum(Revenue) AS r, sum(Revenue) / sum(sum(Revenue)) OVER () AS s, count(*),
        avg(Units) AS mean_units FROM data GROUP BY 1 ORDER BY 2 DESC LIMIT 1"""
    assert await replayed(chat, {"tool": "query", "sql": sql}) == [
        Table(
            ["Region", "Revenue", "Revenue share", "Count", "Mean units"],
            [["North", "3,350.50", "45.0%", "2", "8.50"]],
        )
    ]


async def test_a_question_comes_first_totals_by_the_meaning_and_replays(chat, tmp_path):
    files = [input_file(write_file(tmp_path, "headcount"))]
    moves = call("question", question="why so many?"), call("question", question="total Headcount")
    result = await chat.ask("Staff?", *moves, say("There are 150."), files=files)
    first, *_, last = chat.model.requests
    assert first.tools[0] == "question" and "use query" in last.results[0]
    assert result.reply.data == {"unverified": [], "cautions": []}
    assert "Headcount: 150" in Reply(await replayed(chat, result.steps[0], files=files)).text


async def test_statistics_and_a_forecast_are_steps_that_replay(chat, tmp_path):
    files = [input_file(write_file(tmp_path, "sales"))]
    test = call("statistics", test="correlation", sql="SELECT Units, Revenue FROM data")
    result = await chat.ask("Related?", test, say("Yes, over 400 orders (p < 0.0001)."), files=files)
    [table] = await replayed(chat, result.steps[0], files=files)
    assert table.rows[0][:2] == ("Units and Revenue, Pearson", "400") and table.rows[0][-1] == "< 0.0001"
    forecast = {"tool": "statistics", "test": "forecast", "of": "Revenue next 2 months"}
    assert "Nov 2025" in Reply(await replayed(chat, forecast, files=files)).text
