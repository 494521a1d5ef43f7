"""All of /analyze, as a cold process, beside pandas and polars reading and describing the same file.

python -m benchmarks.reading [--quick]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks._data import sales_file

SAMPLE_SECONDS = 0.05
PEERS = {
    "xlsx": {
        "pandas": "import pandas; pandas.read_excel(path).describe()",
        "pandas + calamine": "import pandas; pandas.read_excel(path, engine='calamine').describe()",
        "polars": "import polars; polars.read_excel(path).describe()",
    },
    "csv": {
        "pandas": "import pandas; pandas.read_csv(path).describe()",
        "polars": "import polars; polars.read_csv(path).describe()",
    },
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def tree_bytes(pid: int) -> int:
    """Memory of a process and its descendants. Where the system can tell, shared pages count once."""
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                memory = process.memory_full_info()
                total += getattr(memory, "pss", memory.rss)
    return total


def run_once(command: list[str], watch_memory: bool) -> tuple[Cost, bytes]:
    """Runs in a new folder, which is also the home, so no cache is left from an earlier run."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        env = os.environ | {"SLASHSHEET_HOME": f"{folder}/home"}
        started, peak = time.perf_counter(), 0
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=subprocess.STDOUT)
        while watch_memory and process.poll() is None:
            peak = max(peak, tree_bytes(process.pid))
            time.sleep(SAMPLE_SECONDS)
        failed = process.wait()
        seconds = time.perf_counter() - started
        output.seek(0)
        if failed:
            raise SystemExit(f"{command[0]} failed:\n{output.read().decode()}")
        return Cost(seconds, peak / 2**20), output.read()


def measure(command: list[str], repeats: int) -> tuple[Cost, bytes]:
    """The best time of the repeats. Memory has a run of its own, since watching it takes time."""
    watched, output = run_once(command, watch_memory=True)
    times = [run_once(command, watch_memory=False)[0].seconds for _ in range(repeats)]
    return Cost(min(times, default=watched.seconds), watched.megabytes), output


def analyze(rows: int, suffix: str, repeats: int) -> Cost:
    program = str(Path(sys.executable).with_name("slashsheet"))
    command = [program, "run", "/analyze", "--file", str(sales_file(rows, suffix)), "--json"]
    cost, output = measure(command, repeats)
    reply = json.loads(output[output.index(b"{") :])
    if reply["data"]["tables"][0]["rows"] != rows:
        raise SystemExit(f"/analyze didn't read all {rows:,} rows")
    return cost


def show(file: str, program: str, cost: Cost, remark: str = "") -> None:
    print(f"{file:<16} {program:<20} {cost.seconds:>8.2f} {cost.megabytes:>8.0f}  {remark}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the rows, one run each")
    rows, repeats = (20_000, 0) if parser.parse_args().quick else (200_000, 3)
    print(f"{'File':<16} {'Program':<20} {'Seconds':>8} {'Peak MB':>8}")
    ours = {}
    for suffix, peers in PEERS.items():
        file = f"{rows:,} {suffix}"
        ours[suffix] = analyze(rows, suffix, repeats)
        show(file, "slashsheet /analyze", ours[suffix])
        for name, code in peers.items():
            command = [sys.executable, "-c", f"path = {str(sales_file(rows, suffix))!r}; {code}"]
            slow = (suffix, name) == ("xlsx", "pandas")
            cost, _ = measure(command, min(repeats, 1) if slow else repeats)
            show(file, name, cost, f"/analyze takes {ours[suffix].seconds / cost.seconds:.2f} of this")
    large = analyze(rows * 10, "csv", min(repeats, 1))
    growth = large.seconds / ours["csv"].seconds
    show(
        f"{rows * 10:,} csv",
        "slashsheet /analyze",
        large,
        f"{growth:.1f} times as long for 10 times the rows",
    )


if __name__ == "__main__":
    main()
