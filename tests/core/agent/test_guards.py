"""Limits, and the faults of a model's server."""

import asyncio
import json
import socket

import pytest

from core.agent import Agent
from tests.standins.model import KEY, Hang, Raw, call, context_full, error, html_page, say, together
from tests.support.agent import TOTAL

pytestmark = pytest.mark.asyncio(loop_scope="module")


def reading(number):
    return call("read_skill", name="ask", offset=number)


async def test_the_step_limit_delivers_the_last_result(either):
    result = await either.ask("Go", call("query", sql=TOTAL), reading(1), reading(2), config={"max_steps": 3})
    assert "limit of 3 steps" in result.reply.text and "7,451.50" in result.reply.text
    assert "Answer now" in either.model.requests[-1].results[-1]
    assert not result.reply.ok and [step["sql"] for step in result.steps] == [TOTAL]


async def test_a_repeated_call_ends_the_run(either):
    result = await either.ask("Go", *[reading(1)] * 3, files=[])
    assert "repeating" in result.reply.text and len(either.model.requests) == 3


async def test_failures_in_a_row_end_the_run_and_a_success_resets_the_count(either):
    bad = [call("nope", n=n) for n in range(3)]
    result = await either.ask("Go", bad[0], reading(1), *bad[1:], files=[], config={"max_failures": 2})
    assert "2 failed steps" in result.reply.text and "no tool 'nope'" in result.reply.text
    assert len(either.model.requests) == 4


@pytest.mark.parametrize(
    ("limit", "words", "calls"),
    [
        ({"config": {"max_run_tokens": 200}}, "200 tokens", 2),
        ({"token_budget": 100}, "for today", 1),
        ({"token_budget": 0}, "for today", 0),
    ],
)
async def test_token_limits(either, limit, words, calls):
    result = await either.ask("Go", reading(1), reading(2), files=[], **limit)
    assert words in result.reply.text and len(either.model.requests) == calls


async def test_tokens_are_estimated_where_the_server_counts_none(either):
    result = await either.ask("Hi", say("Hello", tokens=None), files=[])
    assert result.input_tokens > 200 and result.output_tokens > 0


async def test_the_time_limit(either):
    result = await either.ask("Go", Hang(), files=[], config={"max_seconds": 0.2})
    assert "time limit" in result.reply.text


async def test_tool_output_is_capped(chat):
    sql = "SELECT repeat(Region, 30), n FROM data, range(5000) t(n)"
    await chat.ask("Go", call("query", sql=sql), say("Many."), config={"tool_output_chars": 1000})
    [shown] = chat.model.requests[1].results
    assert len(shown) < 1300 and "20000 rows, of which the first" in shown


async def test_a_draft_is_delivered_marked_if_its_second_chance_fails(chat):
    result = await chat.ask("Go", say("It is 9,999."), error(400), files=[])
    assert "9,999 [unverified]" in result.reply.text and "refused the request" in result.reply.text


async def test_cancelling_ends_the_model_call(either):
    hang = Hang()
    asking = asyncio.create_task(either.ask("Go", reading(1), hang, files=[]))
    await hang.reached.wait()
    asking.cancel()
    with pytest.raises(asyncio.CancelledError):
        await asking
    await asyncio.wait_for(hang.dropped.wait(), 30)
    assert either.usage == [(100, 20)]


@pytest.mark.parametrize(
    "fault", [error(429), error(503), html_page(), Raw("{}"), error(200), say(None), say("")]
)
async def test_a_passing_fault_is_retried(either, fault):
    result = await either.ask("Hi", fault, say("Hello"), files=[])
    assert result.reply.ok and result.reply.text == "Hello"


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (error(429), "rate limit"),
        (error(500), "server failed"),
        (error(404), "SLASHSHEET_MODEL"),
        (error(400, f"Start with --enable-auto-tool-choice, {KEY}"), "--enable-auto-tool-choice"),
        (html_page(), "a web page"),
        (context_full(), "/new"),
    ],
)
async def test_a_lasting_fault_gets_a_clear_reply(either, fault, words):
    result = await either.ask("Hi", fault, fault, files=[], config={"retries": 1})
    assert not result.reply.ok and words in result.reply.text and KEY not in result.reply.text


async def test_a_timeout_gets_a_clear_reply(either):
    result = await either.ask("Hi", Hang(), files=[], config={"request_seconds": 0.1, "retries": 0})
    assert "didn't answer" in result.reply.text


async def test_a_wrong_key_and_a_dead_server_are_named(chat):
    result = await chat.ask("Hi", files=[], config={"api_key": "sk-wrong-key-123"})
    assert "OPENAI_API_KEY" in result.reply.text and "sk-wrong" not in result.reply.text
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        config = {
            "base_url": f"http://127.0.0.1:{ours.getsockname()[1]}/v1",
            "retries": 0,
            "request_seconds": 5,
        }
        result = await chat.ask("Hi", files=[], config=config)
    assert "couldn't reach" in result.reply.text


async def test_a_full_context_sheds_history_and_then_long_results(either):
    history = [{"format": 1, "user": "Earlier", "answer": "Yes"}]
    moves = [call("read_skill", name="report"), context_full(), context_full(), say("Done")]
    result = await either.ask("Go", *moves, files=[], history=history)
    _, whole, without_history, squeezed = either.model.requests
    assert "Earlier" in whole.text and "Earlier" not in without_history.text
    assert len(squeezed.results[0]) < len(whole.results[0]) and result.reply.text == "Done"


async def test_bad_arguments_go_back_to_the_model(either):
    bad = together(
        call("query", '{"sql": "SEL'), call("query", query="x"), call("query", sql=5), call("query", "[]")
    )
    result = await either.ask("Go", bad, say("Sorry"))
    assert either.model.requests[1].results == [
        "Error: The arguments were not a valid JSON object.",
        "Error: Unknown in the arguments: query. Use only: sql.",
        "Error: Expected string for sql.",
        "Error: The arguments were not a valid JSON object.",
    ]
    assert result.reply.ok


async def test_the_quirks_of_compatible_servers_are_borne(chat):
    no_id = {"function": {"name": "query", "arguments": {"sql": TOTAL}}}
    parts = [{"type": "text", "text": "<think>Perhaps 5?</think>It is 7,451.50."}]
    messages = [{"content": None, "tool_calls": [no_id]}, {"content": parts, "tool_calls": None}]
    result = await chat.ask("Go", *(Raw(json.dumps({"choices": [{"message": each}]})) for each in messages))
    assert result.reply.parts[0].text == "It is 7,451.50." and result.reply.data["unverified"] == []


async def test_broken_unicode_and_a_runaway_answer_can_be_delivered(chat):
    result = await chat.ask("Go", say("Hi \ud800 " + "again " * 9000), files=[])
    assert len(result.reply.text.encode()) < 21_000 and "cut off" in result.reply.text


async def test_an_answer_that_was_cut_off_says_so(either):
    result = await either.ask("Go", say("The largest is", cut_off=True), files=[])
    assert "cut off" in result.reply.text


async def test_the_doctors_check(either):
    agent = Agent(either.config(), either.runner, either.loader)
    either.model.script(call("query", sql="SELECT 1"), say("Done."), error(404))
    good, bad = await agent.check(), await agent.check()
    await agent.close()
    assert good.ok and "calls tools" in good.detail
    first, second, _ = either.model.requests
    assert "<tables>" in first.user and "<skills>" in first.system and "edit_workbook" in first.tools
    assert first.said("assistant") and second.results
    assert not bad.ok and "SLASHSHEET_MODEL" in bad.detail
