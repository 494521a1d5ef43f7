"""Running made-up skills in real children, and watching their processes."""

import asyncio
from contextlib import asynccontextmanager

import psutil

from core.runs import Request, Run, Runner, find_run, new_run_id
from tests.support.skills import input_file, write_skill

SALES = "Region,Amount,Day\nNorth,10.10,2024-01-05\nSouth,20.20,2024-02-06\nNorth,0.30,2024-03-07\n"


class Workshop:
    def __init__(self, runner, home, folder):
        self.runner, self.home, self.folder = runner, home, folder
        self.progress = []
        self.run = None

    def skill(self, code, **manifest):
        return write_skill(self.folder, code, **manifest)

    def file(self, name="sales.csv", content=SALES, **options):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return input_file(path, **options)

    def new_run(self):
        self.run = Run.open(self.home, "demo", new_run_id())
        return self.run

    async def ask(self, skill, **fields):
        """The reply of a skill, or of the code for one."""
        skill = self.skill(skill) if isinstance(skill, str) else skill
        request = Request("/demo", **{"chat_key": str(self.folder), **fields})
        self.new_run().begin(request, skill)
        return await self.runner.run_code(self.run, skill, request, self.progress.append)

    async def start(self, skill):
        """Start a skill that reports process ids as its progress; give its task and those processes."""
        self.progress.clear()
        task = asyncio.create_task(self.ask(skill))
        await until(lambda: self.progress or (task.done() and task.result()))
        return task, [psutil.Process(int(pid)) for pid in self.progress[0].split()]

    @property
    def record(self):
        return find_run(self.home, self.run.id).agent()

    def events(self, kind):
        return [event["data"] for event in self.record.events() if event["type"] == kind]


@asynccontextmanager
async def workshop(folder, *, home=None, **settings):
    """A workshop with a runner of its own."""
    runner = Runner(home or folder / "home", **settings)
    try:
        yield Workshop(runner, home or folder / "home", folder)
    finally:
        await runner.close()


async def until(condition, seconds=60):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.02)


def gone(processes):
    """A zombie counts as gone: whether init reaps an orphan is the machine's business."""

    def alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(alive, processes))
