"""/clean against pandas, and how /compare grows with the number of rows.

python -m benchmarks.commands [--quick]
"""

import argparse
import csv
import json
import os
import random
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks._data import HEADER, sales_file, sales_rows

PANDAS = "import sys, pandas; pandas.read_excel(sys.argv[1]).to_excel(sys.argv[2], index=False)"
SPEED_UP_WANTED = 5
ONE_ROW_IN = 20
SAMPLE_SECONDS = 0.03


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    output: str
    megabytes: float
    """The most that all its processes held at once."""


def timed(command: Sequence[object], folder: str, **settings: str) -> Timing:
    """A whole process, from a cold start and with an empty home folder.

    CPU time is sampled, as the system's own count misses the children of the fork server.
    """
    env = {**os.environ, **settings, "SLASHSHEET_HOME": tempfile.mkdtemp(dir=folder)}
    used: dict[int, float] = {}
    peak = 0
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = psutil.Popen(list(map(str, command)), env=env, stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                members = [process, *process.children(recursive=True)]
                used |= {member.pid: sum(member.cpu_times()[:2]) for member in members}
                peak = max(peak, sum(member.memory_info().rss for member in members))
            time.sleep(SAMPLE_SECONDS)
        seconds = time.perf_counter() - start
        output.seek(0)
        if process.returncode:
            sys.exit(f"{command} failed: {output.read()}")
        return Timing(seconds, sum(used.values()), output.read(), peak / 2**20)


def slashsheet(text: str, files: Sequence[Path], folder: str, **settings: str) -> Timing:
    attached = [part for path in files for part in ("--file", path)]
    command = [sys.executable, "-m", "bot", "run", text, "--json", "--out", folder, *attached]
    return timed(command, folder, **settings)


def clean(rows: int, folder: str) -> None:
    source = sales_file(rows)
    ours = slashsheet("/clean", [source], folder)
    if json.loads(ours.output)["data"]["rows"] != rows:
        sys.exit("/clean lost rows")
    peer = timed([sys.executable, "-c", PANDAS, source, Path(folder) / "pandas.xlsx"], folder)
    print(f"{f'{rows:,} x {len(HEADER)} xlsx':<34}{'seconds':>9}{'CPU':>9}")
    for name, timing in (("/clean", ours), ("pandas read_excel + to_excel", peer)):
        print(f"{name:<34}{timing.seconds:>9.2f}{timing.cpu_seconds:>9.2f}")
    ratios = f"{peer.seconds / ours.seconds:>8.1f}x{peer.cpu_seconds / ours.cpu_seconds:>8.1f}x"
    print(f"{f'speed-up (target {SPEED_UP_WANTED}x at 200,000)':<34}{ratios}\n")


def revised_file(rows: int, folder: str) -> Path:
    """The same rows shuffled, with one in twenty changed and one in twenty under a new id."""
    revised = [list(row) for row in sales_rows(rows)]
    for row in revised[::ONE_ROW_IN]:
        row[HEADER.index("Sales")] = 1
    for row in revised[1::ONE_ROW_IN]:
        row[0] = f"{row[0]}-B"
    random.Random(rows).shuffle(revised)
    path = Path(folder) / f"revised-{rows}.csv"
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows([HEADER, *revised])
    return path


def compare(sizes: Sequence[int], folder: str) -> None:
    """Growth is linear if each further row costs about the same at every size."""
    print(f"{'/compare, rows a side':<34}{'seconds':>9}{'CPU':>9}  CPU µs for each further row")
    previous = None
    for rows in sizes:
        timing = slashsheet("/compare", [sales_file(rows, "csv"), revised_file(rows, folder)], folder)
        data = json.loads(timing.output)["data"]
        if {data["changed"], data["only_left"], data["only_right"]} != {rows // ONE_ROW_IN}:
            sys.exit(f"/compare is wrong: {data}")
        further = f"{(timing.cpu_seconds - previous[1]) / (rows - previous[0]) * 1e6:.0f}" if previous else ""
        print(f"{rows:<34,}{timing.seconds:>9.2f}{timing.cpu_seconds:>9.2f}  {further}")
        previous = rows, timing.cpu_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="smaller files")
    quick = parser.parse_args().quick
    with tempfile.TemporaryDirectory() as folder:
        clean(20_000 if quick else 200_000, folder)
        compare((10_000, 20_000, 40_000) if quick else (50_000, 100_000, 200_000, 400_000), folder)


if __name__ == "__main__":
    main()
