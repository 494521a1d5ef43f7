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
from statistics import median

import psutil

from benchmarks._data import sales_file

OURS = "slashsheet /analyze"
PROGRAM = Path(sys.executable).with_name("slashsheet")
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


def measure(commands: dict[str, list[str]], rounds: int, rows: int) -> dict[str, Cost]:
    """Median times. The programs take turns, so that a slow spell of the machine falls on all of them.

    Memory has a run of its own, since watching it takes time.
    """
    watched = {name: run_once(command, watch_memory=True) for name, command in commands.items()}
    output = watched[OURS][1]
    if json.loads(output[output.index(b"{") :])["data"]["tables"][0]["rows"] != rows:
        raise SystemExit(f"/analyze didn't read all {rows:,} rows")
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            times[name].append(run_once(command, watch_memory=False)[0].seconds)
    return {
        name: Cost(median(times[name] or [cost.seconds]), cost.megabytes)
        for name, (cost, _) in watched.items()
    }


def analyze(path: Path, program: Path = PROGRAM, name: str = OURS) -> dict[str, list[str]]:
    return {name: [str(program), "run", "/analyze", "--file", str(path), "--json"]}


def show(file: str, program: str, cost: Cost, remark: str = "") -> None:
    print(f"{file:<16} {program:<20} {cost.seconds:>8.2f} {cost.megabytes:>8.0f}  {remark}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the rows, one run each")
    rows, rounds = (20_000, 0) if parser.parse_args().quick else (200_000, 3)
    print(f"{'File':<16} {'Program':<20} {'Seconds':>8} {'Peak MB':>8}")
    ours = {}
    for suffix, peers in PEERS.items():
        path = sales_file(rows, suffix)
        others = {
            name: [sys.executable, "-c", f"path = {str(path)!r}; {code}"] for name, code in peers.items()
        }
        costs = measure(analyze(path) | others, rounds, rows)
        ours[suffix] = costs[OURS]
        for name, cost in costs.items():
            share = f"/analyze takes {ours[suffix].seconds / cost.seconds:.3f} of this"
            show(f"{rows:,} {suffix}", name, cost, "" if name == OURS else share)
    large = measure(analyze(sales_file(rows * 10, "csv")), rounds, rows * 10)[OURS]
    growth = f"{large.seconds / ours['csv'].seconds:.1f} times as long for 10 times the rows"
    show(f"{rows * 10:,} csv", OURS, large, growth)


if __name__ == "__main__":
    main()
