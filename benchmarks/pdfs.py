"""/analyze on a statement's PDF, beside pdfplumber reading its words and /analyze on the same as a CSV.

python -m benchmarks.pdfs [--quick]
"""

import argparse
import csv
import io
import json
import sys
import tempfile
from pathlib import Path
from statistics import median

import pdfplumber

from benchmarks.reading import OURS, analyze, run_once
from tests.support.pdfs import entries, statement

ENTRIES_A_PAGE = 31
WORDS = """
import sys, pdfplumber
with pdfplumber.open(sys.argv[1]) as pdf:
    for page in pdf.pages:
        page.extract_words()
        page.close()
"""


def page_count(content: bytes) -> int:
    with pdfplumber.open(io.BytesIO(content)) as pdf:
        return len(pdf.pages)


def files_of(pages: int, folder: Path) -> tuple[Path, Path, int]:
    """A statement of exactly so many pages, the same entries as a CSV, and how many there are."""
    count = pages * ENTRIES_A_PAGE
    while (found := page_count(content := statement(listed := entries(count)))) != pages:
        count += (pages - found) * ENTRIES_A_PAGE // 2
    pdf, table, balance = folder / f"{pages}.pdf", folder / f"{pages}.csv", 50_000
    pdf.write_bytes(content)
    with table.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        writer.writerow(["Date", "Description", "Paid out", "Paid in", "Balance"])
        for entry in listed:
            balance += entry.amount
            sides = (-entry.amount, "") if entry.amount < 0 else ("", entry.amount)
            writer.writerow([f"{entry.day:%d/%m/%Y}", " ".join(entry.lines), *sides, balance])
    return pdf, table, count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="2 and 20 pages, one run each")
    sizes, rounds = ((2, 20), 1) if parser.parse_args().quick else ((10, 100), 3)
    print(f"{'Pages':>5} {'Rows':>6} {'PDF s':>7} {'Words s':>8} {'CSV s':>7}  PDF / (words + CSV)")
    ours = []
    with tempfile.TemporaryDirectory() as folder:
        for pages in sizes:
            pdf, table, count = files_of(pages, Path(folder))
            commands = analyze(pdf)[OURS], [sys.executable, "-c", WORDS, str(pdf)], analyze(table)[OURS]
            # The programs take turns, so that a slow spell of the machine falls on all of them.
            runs = [[run_once(command, watch_memory=False) for command in commands] for _ in range(rounds)]
            output = runs[0][0][1]
            result = json.loads(output[output.index(b"{") :])
            if result["data"]["tables"][0]["rows"] != count or "Checked: the running" not in result["text"]:
                raise SystemExit(f"/analyze didn't read and prove all {count:,} rows")
            whole, words, plain = (
                median(cost.seconds for cost, _ in each) for each in zip(*runs, strict=True)
            )
            share = whole / (words + plain)
            print(f"{pages:>5} {count:>6,} {whole:>7.2f} {words:>8.2f} {plain:>7.2f}  {share:.2f}")
            ours.append(whole)
    print(f"Ten times the pages take {ours[1] / ours[0]:.1f} times as long.")


if __name__ == "__main__":
    main()
