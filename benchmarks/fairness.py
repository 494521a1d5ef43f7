"""How long another person's /pivot takes under three loads, beside its time on the same server when idle.

The stand-ins enforce the platforms' rate limits, and the bot paces its sends, as in real use.
"""

import asyncio
import itertools
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks._serving import PATIENCE_SECONDS, on_telegram, options
from tests.support.loads import PIVOT, SALES, crowded_group, failing_uploads, slow_questions
from tests.support.office import open_office
from tests.support.postgres import postgres

MOST_TIMES_IDLE = 3
# So that the one who is timed does not run into a rate limit of their own making.
SECONDS_BETWEEN = 3
_people = (f"U0TIMED{number}" for number in itertools.count())


async def on_slack(office, channel):
    started = time.perf_counter()
    request = await office.slack.mention(channel, PIVOT, SALES, user=next(_people))
    await office.slack.wait_for_reply(request, "North", 1, PATIENCE_SECONDS)
    return time.perf_counter() - started


async def in_private(office):
    user = office.stage.new_user()
    return (
        await on_telegram(office.stage, PIVOT[1:], SALES, user=user, containing="North", attachments=1)
    ).reply


async def times(ask, count):
    seconds = []
    for _ in range(count):
        await asyncio.sleep(SECONDS_BETWEEN)
        seconds.append(await ask())
    return seconds


async def compare(label, ask, load, count):
    idle = statistics.median(await times(ask, count))
    async with load:
        at_once = await ask()
        loaded = await times(ask, count)
    ratio = statistics.median(loaded) / idle
    figures = "".join(
        f"{each * 1000:>10,.0f}" for each in (idle, statistics.median(loaded), max(loaded), at_once)
    )
    print(f"{label:<48}{figures}{ratio:>8.2f}  {'met' if ratio <= MOST_TIMES_IDLE else 'MISSED'}", flush=True)
    return ratio <= MOST_TIMES_IDLE


async def measure(count, on_postgres):
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "home"
        url = stack.enter_context(postgres(durable=True)).new_database() if on_postgres else ""
        async with open_office(home, pace=True, SLASHSHEET_DATABASE_URL=url) as office:
            channel = office.slack.channel()
            await on_slack(office, channel)
            await in_private(office)
            titles = "".join(f"{title:>10}" for title in ("Idle p50", "p50", "max", "At once"))
            print(f"{'Milliseconds':<48}{titles}{'Ratio':>8}  At most {MOST_TIMES_IDLE}")
            cases = (
                (
                    "One person's 20 slow /asks, in the same channel",
                    lambda: on_slack(office, channel),
                    slow_questions(office, channel),
                ),
                (
                    "Eight failing uploads on Slack",
                    lambda: on_slack(office, office.slack.channel()),
                    failing_uploads(office),
                ),
                ("25 people in one Telegram group", lambda: in_private(office), crowded_group(office, -100)),
            )
            met = [await compare(label, ask, load, count) for label, ask, load in cases]
    print("“At once” is one more request, sent the moment that the load has arrived.")
    return all(met)


if __name__ == "__main__":
    chosen = options(__doc__)
    sys.exit(not asyncio.run(measure(3 if chosen.quick else 9, chosen.postgres)))
