"""Many Slack conversations at one instant, and `/help` all the while, as large files are being analysed."""

import asyncio
import time

from benchmarks._serving import (
    PATIENCE_SECONDS,
    on_telegram,
    options,
    show,
    show_heading,
    slack_help,
    upload,
    warm_server,
)

LARGE_AT_ONCE = 3
ANALYSES_EVERY = 5
SECONDS_BETWEEN_HELPS = 0.2
MOST_HELPS_WAITING = 10


async def keep_analysing(stage, file, done):
    while not done.is_set():
        await on_telegram(stage, "analyze", file, user=stage.new_user(), attachments=2)


async def keep_asking_for_help(stage, done):
    """On a timetable, so that one slow answer does not spare the server the next question."""
    asked = []
    while not done.done():
        if sum(not task.done() for task in asked) < MOST_HELPS_WAITING:
            asked.append(asyncio.create_task(slack_help(stage)))
        await asyncio.sleep(SECONDS_BETWEEN_HELPS)
    return [timing.reply for timing in await asyncio.gather(*asked)]


async def burst(stage, acknowledged, count):
    """One in five analyses a 1,000-row file, and the rest run a small skill."""
    slack, small = stage.slack, upload(1000)
    requests = await asyncio.gather(
        *(
            slack.slash(slack.channel(), f"/sheet echo {number}")
            if number % ANALYSES_EVERY
            else slack.dm("!analyze", small, user=f"U{number}")
            for number in range(count)
        )
    )
    acknowledged.set()
    for number, request in enumerate(requests):
        words, files = ("Echo", 0) if number % ANALYSES_EVERY else ("1,000", 2)
        await slack.wait_for_reply(request, words, files, PATIENCE_SECONDS)
    return [request.ack_seconds for request in requests]


async def measure(count, large_rows, on_postgres):
    large, done, acknowledged = upload(large_rows), asyncio.Event(), asyncio.Event()
    async with warm_server(on_postgres) as (stage, _):
        # A late acknowledgement is to be timed, not sent again.
        stage.slack.courier.ack_timeout = 50
        analyses = [asyncio.create_task(keep_analysing(stage, large, done)) for _ in range(LARGE_AT_ONCE)]
        helps = await keep_asking_for_help(stage, asyncio.create_task(asyncio.sleep(count / 20)))
        started = time.perf_counter()
        answering = asyncio.create_task(burst(stage, acknowledged, count))
        during = await keep_asking_for_help(stage, asyncio.create_task(acknowledged.wait()))
        watched = asyncio.create_task(asyncio.wait([answering], timeout=count / 10))
        after = await keep_asking_for_help(stage, watched)
        done.set()
        await answering
        seconds = time.perf_counter() - started
        await asyncio.gather(*analyses)
    print(f"{LARGE_AT_ONCE} files of {large_rows:,} rows are being analysed while /help is timed.")
    show_heading()
    show("/help before the burst", helps, (0.95, 200))
    show(f"Acknowledging {count} conversations at once", answering.result(), (1, 3000))
    show("/help while they are being acknowledged", during)
    show("/help while they are being answered", after, (0.95, 200))
    print(f"All {count} were answered in {seconds:.1f} s.")


if __name__ == "__main__":
    chosen = options(__doc__)
    asyncio.run(measure(*((50, 20_000) if chosen.quick else (200, 200_000)), chosen.postgres))
