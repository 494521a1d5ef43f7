"""What the benchmarks of a running server share: a warm server on stand-ins, and timing a request."""

import argparse
import asyncio
import math
import tempfile
import time
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks._data import sales_file
from tests.support.host import eventually
from tests.support.postgres import postgres
from tests.support.serve import SLASHSHEET, serving
from tests.support.stage import open_stage

PATIENCE_SECONDS = 240


def options(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="a smaller run")
    parser.add_argument("--postgres", action="store_true", help="on PostgreSQL, not SQLite")
    return parser.parse_args()


def percentile(values, share):
    return sorted(values)[math.ceil(len(values) * share) - 1]


def upload(rows):
    return {"sales.xlsx": sales_file(rows).read_bytes()}


def show_heading():
    print(f"{'':<52}{'n':>5}{'p50 ms':>9}{'p95 ms':>9}{'max ms':>9}  Target")


def show(label, seconds, target=None):
    """`target` is a share, such as 0.95, and the milliseconds that its percentile must stay under."""
    figures = "".join(f"{percentile(seconds, share) * 1000:>9,.0f}" for share in (0.5, 0.95, 1))
    verdict = ""
    if target:
        share, limit = target
        name = "max" if share == 1 else f"p{share * 100:.0f}"
        verdict = f"  {name} < {limit:,}: {'met' if percentile(seconds, share) * 1000 < limit else 'MISSED'}"
    print(f"{label:<52}{len(seconds):>5}{figures}{verdict}", flush=True)


@dataclass(frozen=True)
class Timing:
    ack: float
    reply: float
    """From the person's sending to the last attachment's arrival."""


async def on_slack(stage, text, files=None, *, user, containing="", attachments=0):
    started = time.perf_counter()
    request = await stage.slack.dm(f"!{text}", files, user=user)
    await stage.slack.wait_for_reply(request, containing, attachments, PATIENCE_SECONDS)
    return Timing(request.ack_seconds, time.perf_counter() - started)


async def slack_help(stage):
    started = time.perf_counter()
    request = await stage.slack.slash(stage.slack.channel(), "/sheet help")
    await stage.slack.wait_for_reply(request, "analyze", timeout=PATIENCE_SECONDS)
    return Timing(request.ack_seconds, time.perf_counter() - started)


async def on_telegram(stage, text, files=None, *, user, containing="", attachments=0):
    telegram, started = stage.telegram, time.monotonic()
    if files:
        asked = telegram.send_document(*next(iter(files.items())), f"/{text}", user=user)
    else:
        asked = telegram.send_text(f"/{text}", user=user)
    update = telegram.last_update["update_id"]

    def complete():
        replies = telegram.replies(asked)
        worded = any(containing in sent.text and not sent.text.startswith("Working on") for sent in replies)
        return worded and len(replies) > attachments and update in telegram.confirmed_at and replies

    replies = await telegram.until(complete, PATIENCE_SECONDS)
    return Timing(telegram.confirmed_at[update] - started, max(sent.at for sent in replies) - started)


def cpu_seconds(bot):
    """Of the server and every process below it."""
    return sum(sum(process.cpu_times()[:2]) for process in (psutil.Process(bot.pid), *bot.descendants()))


@asynccontextmanager
async def warm_server(on_postgres, program=SLASHSHEET):
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "home"
        url = stack.enter_context(postgres(durable=True)).new_database() if on_postgres else ""
        async with (
            open_stage(home) as stage,
            serving(home, program=program, **stage.env(), SLASHSHEET_DATABASE_URL=url) as bot,
        ):

            async def has_settled():
                before = cpu_seconds(bot)
                await asyncio.sleep(0.5)
                return cpu_seconds(bot) - before < 0.05

            await eventually(has_settled, 60)
            await on_slack(stage, "pivot Sales by Region", upload(1000), user="UWARM", attachments=1)
            await on_telegram(stage, "analyze", upload(1000), user=stage.new_user(), attachments=2)
            yield stage, bot
