"""How long a warm server takes to acknowledge and to answer, with the stand-ins' pacing off."""

import asyncio
import io
import time

import pandas
from matplotlib.figure import Figure

from benchmarks._data import sales_file
from benchmarks._serving import (
    on_slack,
    on_telegram,
    options,
    percentile,
    show,
    show_heading,
    slack_help,
    upload,
    warm_server,
)
from tests.support.host import eventually

FOLLOW_UPS = {
    "/sql": ("sql select Region, sum(Sales) from data where Units > {} group by 1", "Central", 0),
    "/pivot, with its workbook": ("pivot Sales by Region", "Central", 1),
}


def pandas_report():
    """The least that a script would do, in a warm process. It shows how fast the machine is just now."""
    started, table = time.perf_counter(), pandas.read_excel(sales_file(1000), engine="openpyxl")
    axes = Figure().add_subplot()
    table.groupby("Region")[["Sales", "Profit"]].sum().plot.bar(ax=axes)
    axes.figure.savefig(io.BytesIO())
    table.describe().to_excel(io.BytesIO())
    return time.perf_counter() - started


async def measure(count, large_rows, on_postgres):
    small, large = upload(1000), upload(large_rows)
    async with warm_server(on_postgres) as (stage, bot):
        await asyncio.to_thread(pandas_report)
        show_heading()
        people = {"Slack": (f"U{number}" for number in range(count)), "Telegram": iter(stage.new_user, None)}
        for platform, ask in (("Slack", on_slack), ("Telegram", on_telegram)):
            timings, peer = [], []
            for _ in range(count):
                # Each in a new chat, so that the file is fetched and read every time.
                timings.append(await ask(stage, "analyze", small, user=next(people[platform]), attachments=2))
                await eventually(bot.is_idle)
                # In turn, so that a slow spell of the machine falls on both.
                peer.append(await asyncio.to_thread(pandas_report))
            replies = [each.reply for each in timings]
            show(f"{platform}: acknowledgement", [each.ack for each in timings], (0.95, 100))
            show(f"{platform}: /analyze, 1,000 rows, with attachments", replies, (0.5, 1000))
            show("  Peer: pandas reads, describes, charts and writes it", peer)
            print(f"  /analyze takes {percentile(replies, 0.5) / percentile(peer, 0.5):.2f} times as long")
        show("Slack: /help", [(await slack_help(stage)).reply for _ in range(count)])
        user = stage.new_user()
        timings = [await on_telegram(stage, "help", user=user, containing="analyze") for _ in range(count)]
        show("Telegram: /help", [each.reply for each in timings])
        # Telegram holds a request that brings no file for a moment, in case a forwarded one follows.
        for platform, ask, person in (("Telegram", on_telegram, user), ("Slack", on_slack, "ULARGE")):
            timings = [await ask(stage, "echo x", user=person, containing="Echo") for _ in range(count)]
            show(f"{platform}: a skill that does nothing", [each.reply for each in timings])
        first = await on_slack(stage, "analyze", large, user="ULARGE", attachments=2)
        show(f"Slack: /analyze, {large_rows:,} rows", [first.reply])
        for label, (text, words, files) in FOLLOW_UPS.items():
            timings = [
                await on_slack(stage, text.format(number), user="ULARGE", containing=words, attachments=files)
                for number in range(count // 2)
            ]
            show(f"  then {label}", [each.reply for each in timings], (0.5, 300))


if __name__ == "__main__":
    chosen = options(__doc__)
    asyncio.run(measure(*((6, 20_000) if chosen.quick else (20, 200_000)), chosen.postgres))
