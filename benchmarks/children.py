"""What a child process costs, how fast one is stopped, and whether many leave anything behind."""

import argparse
import asyncio
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks._data import sales_file
from core.runs import InputFile, Request, Run, Runner, RunPolicy, new_run_id
from core.skillpacks import load_skill

SQL = "SELECT count(*) FROM data"
SKILL = f"""
import subprocess, sys, time

def run(ctx):
    if ctx.arguments == "query":
        return str(ctx.tables.query({SQL!r}).rows)
    if ctx.arguments == "hang":
        subprocess.Popen(["sleep", "60"], start_new_session=True)
        ctx.progress("started")
        time.sleep(60)
    return {{"warm": "matplotlib.figure" in sys.modules}}
"""
FRESH_INTERPRETER = "import duckdb; duckdb.connect().execute('SELECT 1').fetchall()"


class Bench:
    def __init__(self, folder: Path, confine: bool) -> None:
        (folder / "skill.json").write_text(json.dumps({"name": "bench", "description": "-"}))
        (folder / "main.py").write_text(SKILL)
        self.skill = load_skill(folder, "path")
        self.home = folder.parent / "home"
        self.runner = Runner(self.home, policy=RunPolicy(confine=confine), warm=True)
        self.file = InputFile("sales.csv", sales_file(1000, "csv"), "0" * 64)

    async def ask(self, arguments="", progress=None):
        run = Run.open(self.home, "bench", new_run_id())
        request = Request("/bench", arguments, files=[self.file] if arguments == "query" else [])
        return await self.runner.run_code(run, self.skill, request, progress)

    async def warm_up(self):
        while not (await self.ask()).data["warm"]:
            await asyncio.sleep(0.2)
        await self.ask("query")

    async def seconds_to_cancel(self):
        started = asyncio.Event()
        task = asyncio.create_task(self.ask("hang", lambda _: started.set()))
        await started.wait()
        task.cancel()
        return await seconds(asyncio.wait([task]))


async def seconds(awaitable):
    start = time.perf_counter()
    await awaitable
    return time.perf_counter() - start


async def fresh_interpreter():
    await (await asyncio.create_subprocess_exec(sys.executable, "-c", FRESH_INTERPRETER)).wait()


def show(label, times):
    print(f"{label:<48}{statistics.median(times) * 1000:>10.0f}{max(times) * 1000:>10.0f}")


async def footprint():
    await asyncio.sleep(0.2)
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    descriptors = sum(process.num_fds() for process in family)
    megabytes = sum(process.memory_info().rss for process in family) / 2**20
    return f"{len(family)} processes, {descriptors} descriptors, {megabytes:.0f} MB"


async def measure(folder, jobs):
    few = max(5, jobs // 50)
    print(f"{'':<48}{'median ms':>10}{'worst ms':>10}")
    show(
        "A fresh interpreter with DuckDB, for comparison",
        [await seconds(fresh_interpreter()) for _ in range(5)],
    )
    for confine in (False, True):
        bench = Bench(folder, confine)
        await bench.warm_up()
        before = await footprint()
        label = "Confined" if confine else "Unconfined"
        show(
            f"{label} child, empty skill",
            [await seconds(bench.ask()) for _ in range(jobs if confine else few)],
        )
        show(f"{label} child, one query", [await seconds(bench.ask("query")) for _ in range(few)])
        if confine:
            show(
                "Cancelling, until its daemon is gone too",
                [await bench.seconds_to_cancel() for _ in range(few)],
            )
            print(f"\nBefore: {before}\nAfter {jobs + 2 * few:,} children: {await footprint()}")
        await bench.runner.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "bench")
        folder.mkdir()
        asyncio.run(measure(folder, 30 if parser.parse_args().quick else 2000))


if __name__ == "__main__":
    main()
