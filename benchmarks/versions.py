"""This checkout beside another version's installed program, taking turns.

python -m benchmarks.versions path/to/other/.venv/bin/slashsheet [--warm-only]
"""

import argparse
import asyncio
from pathlib import Path
from statistics import median

from benchmarks._data import sales_file
from benchmarks._serving import on_slack, on_telegram, upload, warm_server
from benchmarks.latency import FOLLOW_UPS
from benchmarks.reading import OURS, PROGRAM, analyze, measure
from tests.support.host import eventually

COLD_FILES = ((1_000, "xlsx"), (200_000, "csv"), (200_000, "xlsx"))
COLD_TURNS, WARM_TURNS = 7, 100
LARGE_ROWS = 200_000


def show(label, ours, theirs):
    print(f"{label:<52}{ours * 1000:>9,.0f}{theirs * 1000:>9,.0f}{ours / theirs:>8.2f}", flush=True)


def cold(other):
    for rows, suffix in COLD_FILES:
        path = sales_file(rows, suffix)
        costs = measure(analyze(path) | analyze(path, other, "other"), COLD_TURNS, rows)
        show(f"Cold /analyze, {rows:,} rows of {suffix}", costs[OURS].seconds, costs["other"].seconds)


async def in_turns(label, servers, ask):
    times = {bot: [] for _, bot in servers}
    for turn in range(WARM_TURNS):
        # Going first or second may matter, so each does both.
        for stage, bot in servers[:: 1 if turn % 2 else -1]:
            times[bot].append((await ask(stage, turn)).reply)
            await eventually(bot.is_idle)
    show(label, *map(median, times.values()))


async def warm(other):
    small = upload(1000)
    async with warm_server(False, [PROGRAM]) as ours, warm_server(False, [other]) as theirs:
        servers = [ours, theirs]
        await in_turns(
            "Warm /analyze, 1,000 rows",
            servers,
            lambda stage, _: on_telegram(stage, "analyze", small, user=stage.new_user(), attachments=2),
        )
        for stage, _ in servers:
            await on_slack(stage, "pivot Sales by Region", upload(LARGE_ROWS), user="ULARGE", attachments=1)
        for label, (text, words, files) in FOLLOW_UPS.items():

            def ask(stage, turn, text=text, words=words, files=files):
                return on_slack(
                    stage, text.format(turn % 20), user="ULARGE", containing=words, attachments=files
                )

            await in_turns(f"On {LARGE_ROWS:,} rows, a second {label}", servers, ask)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the other version's slashsheet program")
    parser.add_argument("--warm-only", action="store_true")
    chosen = parser.parse_args()
    print(f"{'Median ms':<52}{'This':>9}{'Other':>9}{'Ratio':>8}")
    asyncio.run(warm(chosen.other.absolute()))
    if not chosen.warm_only:
        cold(chosen.other.absolute())
