"""A question in plain words beside /sql for the same result, on a table that is already read."""

import asyncio
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks._data import sales_file
from benchmarks._serving import on_slack, options, upload, warm_server
from core.errors import UserError
from core.sheets.meaning import meaning_of
from core.sheets.questions import Subject, understand
from tests.support.tables import tables_of

# Each with its query, and words that both replies have.
QUESTIONS = {
    "total sales": ("SELECT sum(Sales) AS Sales FROM data", "Sales"),
    "sales by region": ("SELECT Region, sum(Sales) FROM data GROUP BY 1 ORDER BY 2 DESC", "Central"),
    "top 5 customers in the north in 2024": (
        "SELECT Customer, sum(Sales) FROM data WHERE Region = 'North' AND year(Date) = 2024 "
        "GROUP BY 1 ORDER BY 2 DESC LIMIT 5",
        "Customer",
    ),
}


async def beside_sql(count, rows):
    async with warm_server(False) as (stage, _):
        user = "UASKING"
        await on_slack(stage, "analyze", upload(rows), user=user, attachments=2)
        print(f"{rows:,} rows, median of {count}, in ms")
        for question, (sql, words) in QUESTIONS.items():
            seconds = {"ask": [], "sql": []}
            for _ in range(count):
                for command, text in (("ask", question), ("sql", sql)):
                    timing = await on_slack(stage, f"{command} {text}", user=user, containing=words)
                    seconds[command].append(timing.reply)
                    await asyncio.sleep(0.2)  # An attachment may follow.
            asked, queried = map(median, seconds.values())
            print(f"{question:<40}{asked * 1000:6.0f}  /sql{queried * 1000:6.0f}  {asked / queried:.2f}×")


def parsing():
    with tempfile.TemporaryDirectory() as folder:
        meaning = meaning_of(tables_of(Path(folder), sales_file(1000)))
        for words in (10, 10, 100, 2000):
            started = time.perf_counter()
            try:
                verdict = understand(Subject(meaning), "sales" + " north" * (words - 1)) and "read"
            except UserError:
                verdict = "refused"
            print(f"{words:>5} words: {verdict} in {(time.perf_counter() - started) * 1000:.0f} ms")


if __name__ == "__main__":
    asyncio.run(beside_sql(*((3, 20_000) if options(__doc__).quick else (9, 200_000))))
    parsing()
