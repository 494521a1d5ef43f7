"""What a simple question costs: model calls, the first request's size, and our own time.

    python -m benchmarks.agent [--quick]

The model is a scripted server that answers at once, so the time is all ours. The peer is the floor: the same
two requests through the bare SDK, with no tools run and nothing checked. "First" is a chat's first question
about a 1,000-row workbook that a command has already read; "With reading" includes that too.
"""

import argparse
import asyncio
import statistics
import tempfile
import time
from pathlib import Path

import openai

from benchmarks._data import sales_file
from core.agent import Agent
from tests.standins.model import KEY, call, say
from tests.support.agent import bench
from tests.support.skills import input_file

HEADINGS = ("API", "Calls", "Request, chars", "First, ms", "Next, ms", "With reading, ms", "Bare SDK, ms")
ROWS = 1_000
QUESTION = "How many orders are there, and how many units?"
SQL = 'SELECT count(*), sum("Units") FROM data'


def answer_from(seen):
    orders, units = seen.results[0].splitlines()[1].strip("[]").split(", ")
    return say(f"There are {int(orders):,} orders, for {int(units):,} units.")


async def timed_answer(chat, agent, key):
    chat.model.script(call("query", sql=SQL), answer_from)
    task = chat.task(QUESTION, chat=key)
    start = time.perf_counter()
    result = await agent.answer(task, lambda _: None, lambda *_: None)
    seconds = time.perf_counter() - start
    if not result.reply.ok or result.reply.data["unverified"]:
        raise SystemExit(f"The answer failed: {result.reply.text}")
    return seconds


async def timed_floor(chat, client, bodies):
    chat.model.script(say("."), say("."))
    create = client.chat.completions.create if chat.api == "chat" else client.responses.create
    start = time.perf_counter()
    for body in bodies:
        await create(**body)
    return time.perf_counter() - start


async def measure(chat, runs):
    agent = Agent(chat.config(), chat.runner, chat.loader)
    await timed_answer(chat, agent, "warm::up")
    unread, new, again = [], [], []
    for number in range(runs):
        # A file is read, and its tables described, once in each chat.
        unread.append(await timed_answer(chat, agent, f"{chat.api}::unread-{number}"))
        key = f"{chat.api}::{number}"
        await chat.runner.read(key, chat.files[0])
        new.append(await timed_answer(chat, agent, key))
        again.append(await timed_answer(chat, agent, key))
    await agent.close()
    requests = chat.model.requests
    async with openai.AsyncOpenAI(base_url=chat.model.url, api_key=KEY) as client:
        floor = [await timed_floor(chat, client, [seen.body for seen in requests]) for _ in range(runs)]
    times = (f"{statistics.median(each) * 1000:.0f}" for each in (new, again, unread, floor))
    return (chat.api, len(requests), f"{len(requests[0].text):,}", *times)


async def main(runs):
    rows = [HEADINGS]
    with tempfile.TemporaryDirectory() as home:
        async with bench(Path(home), input_file(sales_file(ROWS, "xlsx")), warm=True) as chat:
            for chat.api in ("chat", "responses"):
                rows.append(await measure(chat, runs))
    rows.append(("target", 2, "< 12,000", "< 300", "< 300", "", ""))
    for row in rows:
        print("".join(f"{cell!s:<{len(head) + 7}}" for cell, head in zip(row, rows[0], strict=True)).rstrip())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    asyncio.run(main(3 if parser.parse_args().quick else 15))
