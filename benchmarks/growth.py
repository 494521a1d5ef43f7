"""Awkward shapes, and how every command's CPU time grows with ten times the rows.

python -m benchmarks.growth [--quick] [wide] [differing] [sheets] [values] [commands]
"""

import argparse
import gc
import json
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from itertools import chain, islice
from pathlib import Path
from statistics import median

from benchmarks._data import HEADER, sales_file, sales_rows
from benchmarks.commands import Timing, revised_file, slashsheet
from tests.support.skills import run_skill
from tests.support.statements import statements
from tests.support.tables import write_csv, write_xlsx

MOST_GROWTH = 12
ON_A_CSV = (
    "analyze",
    "report",
    "columns",
    "ask top 5 customers by sales in 2024",
    "pivot Sales by Customer, month",
    "chart Sales by month",
    "filter Units > 30",
    "sort Sales descending",
    "sql select * from data where Units > 30",
    "clean",
    "split by Region",
    "convert xlsx",
    "forecast Sales",
)
ON_A_WORKBOOK = ("audit", "set H2 5", "edit delete rows where Units > 50")


def show(label: str, timing: Timing, remark: str = "") -> None:
    figures = f"{timing.seconds:>9.1f}{timing.cpu_seconds:>7.1f}{timing.megabytes:>7,.0f}"
    print(f"{label:<46}{figures}  {remark}", flush=True)


def pair(labels: list[str], runs: list[Callable[[], Timing]], most: int) -> None:
    """Three runs of each, taking turns."""
    rounds = [[run() for run in runs] for _ in range(3)]
    small, large = (sorted(own, key=lambda timing: timing.seconds)[1] for own in zip(*rounds, strict=True))
    ratios = (
        f"{large.seconds / small.seconds:.1f}x the wait, {large.cpu_seconds / small.cpu_seconds:.1f}x the CPU"
    )
    show(labels[0], small)
    show(labels[1], large, f"{ratios} (target {most}x the wait)")


def wide_file(columns: int, folder: str) -> Path:
    chance = random.Random(columns)
    header = ["Region", *(f"Reading {number}" for number in range(1, columns))]
    rows = ([row[2], *(chance.randrange(100_000) / 100 for _ in header[1:])] for row in sales_rows(100))
    return write_csv(Path(folder, f"wide-{columns}.csv"), [header, *rows])


def wide(scale: int, folder: str) -> None:
    files = {count: wide_file(count, folder) for count in (200 // scale, 2000 // scale)}
    runs = [lambda f=file: slashsheet("/pivot Reading 7 by Region", [f], folder) for file in files.values()]
    pair([f"/pivot, 100 rows of {count:,} columns" for count in files], runs, 5)


def repriced_file(rows: int, folder: str) -> Path:
    """Every row has another price, and so other sales and profit."""
    changed = (
        (*row[:8], f"{row[8] + 1:.2f}", f"{row[9] + row[7]:.2f}", row[10], f"{row[11] + row[7]:.2f}")
        for row in sales_rows(rows)
    )
    return write_csv(Path(folder, f"repriced-{rows}.csv"), chain([HEADER], changed))


def differing(scale: int, folder: str) -> None:
    for rows in (100_000 // scale, 1_000_000 // scale):
        timing = slashsheet("/compare", [sales_file(rows, "csv"), repriced_file(rows, folder)], folder)
        if json.loads(timing.output)["data"]["changed"] != rows:
            sys.exit(f"/compare is wrong: {timing.output}")
        show(f"/compare, {rows:,} rows that all differ", timing, "(target under 1,500 MB)")


def sheets_file(count: int, folder: str) -> Path:
    rows = sales_rows(20 * count)
    branches = {f"Branch {number + 1}": [HEADER, *islice(rows, 20)] for number in range(count)}
    return write_xlsx(Path(folder, f"branches-{count}.xlsx"), **branches)


def sheets(scale: int, folder: str) -> None:
    for count in (30 // scale, 300 // scale):
        timing = slashsheet("/merge", [sheets_file(count, folder)], folder, SLASHSHEET_RUN_MEMORY_MB="1024")
        reply = json.loads(timing.output)
        if reply["data"]["row_count"] != 20 * count:
            sys.exit(f"/merge is wrong: {timing.output}")
        size = f"{len(reply['text'].splitlines())} lines, {len(reply['text']):,} characters"
        show(f"/merge, {count} sheets, limited to 1 GB", timing, f"{size} (target 12 lines)")


def listing(count: int) -> str:
    return f"Order ID in ({', '.join(f'SO-{7 * number + 1:07}' for number in range(count))})"


def values(scale: int, folder: str) -> None:
    file, counts = sales_file(100_000 // scale, "csv"), (10, 1000)
    runs = [lambda n=count: slashsheet(f"/filter {listing(n)}", [file], folder) for count in counts]
    pair([f"/filter {100_000 // scale:,} rows by {count:,} values" for count in counts], runs, 2)


def jobs(rows: int, folder: str) -> Iterator[tuple[str, list[Path]]]:
    def file(name: str, *table: object) -> Path:
        return write_csv(Path(folder, f"{name}.csv"), table)

    sales, orders = sales_file(rows, "csv"), list(sales_rows(rows))
    yield from ((text, [sales]) for text in ON_A_CSV)
    yield from ((text, [sales_file(rows)]) for text in ON_A_WORKBOOK)
    revised = revised_file(rows, folder)
    yield "compare", [sales, revised]
    yield "merge remove duplicates", [sales, revised]
    carriers = file("carriers", ["Order ID", "Carrier"], *([row[0], row[2]] for row in orders))
    yield "merge on Order ID", [sales, carriers]
    invoices = ([row[0], row[5], row[1], row[1] + timedelta(days=30), row[9]] for row in orders)
    yield "aging", [file("invoices", ["Invoice", "Customer", "Date", "Due Date", "Amount Due"], *invoices)]
    lines = ([row[1], row[4], row[10], row[9]] for row in orders)
    yield "variance", [file("budget", ["Date", "Product", "Budget", "Actual"], *lines)]
    made = statements(1, rows, days=365, payees=1000)
    yield "reconcile", [file("bank", *made.bank), file("books", *made.books)]


def cpu_seconds(text: str, files: list[Path], folder: str) -> float:
    """Reading included. In this process, since the cost of starting would hide any growth."""
    name, _, arguments = text.partition(" ")
    gc.collect()
    start = time.process_time()
    reply = run_skill(name, arguments, *files, tmp_path=folder)
    if not reply.ok:
        sys.exit(f"/{text} failed: {reply.text}")
    return time.process_time() - start


def commands(scale: int, folder: str) -> None:
    sizes = 5000 // scale, 50_000 // scale
    print(f"\n{'CPU seconds, warm':<46}{sizes[0]:>9,}{sizes[1]:>9,}  rows (target {MOST_GROWTH}x)")
    both = [list(jobs(rows, tempfile.mkdtemp(dir=folder))) for rows in sizes]
    for (text, few), (_, many) in zip(*both, strict=True):
        small = median(cpu_seconds(text, few, folder) for _ in range(3))
        large = cpu_seconds(text, many, folder)
        print(f"{f'/{text}':<46}{small:>9.2f}{large:>9.2f}{large / small:>7.1f}x", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (wide, differing, sheets, values, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the sizes")
    parser.add_argument("parts", nargs="*", default=list(parts))
    chosen = parser.parse_args()
    print(f"{'Cold':<46}{'seconds':>9}{'CPU':>7}{'MB':>7}")
    for name in chosen.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](10 if chosen.quick else 1, folder)
    print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
