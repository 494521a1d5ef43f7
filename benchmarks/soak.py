"""Whether memory, processes, threads and descriptors stay flat over many jobs, and what idling costs."""

import asyncio
import time

import psutil

from benchmarks._serving import cpu_seconds, on_slack, on_telegram, options, upload, warm_server
from tests.support.host import eventually

ROUNDS = 5
IDLE_TARGET_PERCENT = 5
# Of every twenty jobs, thirteen start a child: command, whether it brings a file, words, attachments.
MIX = (
    ("analyze", True, "1,000", 2),
    *[("sql select count(*) from data", False, "1,000", 0)] * 2,
    *[("echo x", False, "Echo", 0)] * 8,
    *[("echo x a", False, "Echo", 1)] * 2,
    *[("help", False, "analyze", 0)] * 3,
    *[("files", False, "sales.xlsx", 0)] * 2,
    *[("nothing", False, "Unknown", 0)] * 2,
)


async def converse(stage, number):
    ask, user = (on_slack, f"U{number}") if number % 2 else (on_telegram, stage.new_user())
    for text, with_file, words, attachments in MIX:
        file = upload(1000) if with_file else None
        await ask(stage, text, file, user=user, containing=words, attachments=attachments)


async def show_footprint(bot, jobs):
    await eventually(bot.is_idle)
    await asyncio.sleep(0.5)
    server = psutil.Process(bot.pid)
    family = [server, *bot.descendants()]
    figures = (
        jobs,
        server.memory_info().rss / 2**20,
        sum(process.memory_info().rss for process in family[1:]) / 2**20,
        len(family),
        server.num_threads(),
        sum(process.num_fds() for process in family),
    )
    print("".join(f"{figure:>13,.0f}" for figure in figures), flush=True)


async def measure(jobs, idle_seconds, on_postgres):
    talks, at_once = jobs // ROUNDS // len(MIX), asyncio.Semaphore(5)

    async def take_turn(stage, number):
        async with at_once:
            await converse(stage, number)

    async with warm_server(on_postgres) as (stage, bot):
        titles = ("Jobs", "Server MB", "Forker MB", "Processes", "Threads", "Descriptors")
        print("".join(f"{title:>13}" for title in titles))
        await show_footprint(bot, 0)
        started = time.perf_counter()
        for done in range(0, ROUNDS * talks, talks):
            await asyncio.gather(*(take_turn(stage, done + number) for number in range(talks)))
            await show_footprint(bot, (done + talks) * len(MIX))
        print(f"{jobs / (time.perf_counter() - started):.0f} jobs a second.")
        before = cpu_seconds(bot)
        await asyncio.sleep(idle_seconds)
        percent = (cpu_seconds(bot) - before) / idle_seconds * 100
        verdict = "met" if percent < IDLE_TARGET_PERCENT else "MISSED"
        print(f"Idle: {percent:.1f}% of one core (under {IDLE_TARGET_PERCENT}%: {verdict}).")


if __name__ == "__main__":
    chosen = options(__doc__)
    asyncio.run(measure(*((200, 5) if chosen.quick else (2000, 15)), chosen.postgres))
