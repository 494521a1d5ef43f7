import asyncio
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from core.runs import RunLimits, SkillError
from core.runs._prestart import _font_cache
from tests.support.children import gone, until, workshop

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a keeper adopt orphans")

# It leaves a daemon outside its process group, as a browser does, and both ignore polite requests.
STUBBORN = """
import os, signal, subprocess, time

def run(ctx):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    daemon = subprocess.check_output("sleep 120 >/dev/null & echo $!", shell=True, start_new_session=True)
    ctx.progress(f"{os.getpid()} {int(daemon)} {os.getppid()}")
    time.sleep(120)
"""
BOT = """
import asyncio, sys
from pathlib import Path
from core.runs import Request, Run, Runner, prestart
prestart()
from core.skillpacks import load_skill
home, skill = map(Path, sys.argv[1:])
tell = lambda text: print(text, flush=True)
asyncio.run(Runner(home).run_code(Run.open(home, "demo", "r"), load_skill(skill, "path"), Request(""), tell))
"""
HELLO = "def run(ctx): return 'hello'"


@linux_only
async def test_cancelling_ends_the_child_and_all_its_descendants(shop):
    task, (child, daemon, keeper) = await shop.start(STUBBORN)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task

    assert not child.is_running() and not daemon.is_running()
    await until(lambda: not keeper.is_running())


@linux_only
async def test_what_a_finished_skill_left_behind_is_cleared(shop):
    code = """
    import subprocess, tempfile, threading, time

    def run(ctx):
        threading.Thread(target=time.sleep, args=[120]).start()
        daemon = subprocess.Popen(["sleep", "120"], start_new_session=True)
        return {"pid": daemon.pid, "temp": tempfile.mkdtemp()}
    """
    left = (await shop.ask(code)).data

    assert not psutil.pid_exists(left["pid"])
    assert not Path(left["temp"]).parent.exists()


@linux_only
async def test_nothing_outlives_a_bot_that_is_killed(shop):
    command = [sys.executable, "-c", BOT, shop.folder / "home", shop.skill(STUBBORN).path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as bot:
        try:
            assert bot.stdout.readline()
            family = psutil.Process(bot.pid).children(recursive=True)
        finally:
            bot.kill()

    assert len(family) == 4  # The fork server, the keeper, the child and its daemon.
    await until(lambda: gone(family), seconds=10)


async def test_kill_all_stops_running_children_and_leaves_the_runner_usable(shop):
    task, processes = await shop.start(STUBBORN)
    shop.runner.kill_all()
    with pytest.raises(SkillError, match="was stopped"):
        await task

    assert gone(processes[:1])
    assert (await shop.ask(HELLO)).text == "hello"


async def test_a_child_ends_with_its_keeper(shop):
    code = (
        "import os, time\ndef run(ctx):\n    ctx.progress(f'{os.getpid()} {os.getppid()}'); time.sleep(120)"
    )
    task, (child, keeper) = await shop.start(code)
    keeper.kill()
    with pytest.raises(SkillError):
        await task

    await until(lambda: gone([child]))


async def test_the_fork_server_is_restarted_and_running_children_carry_on(tmp_path):
    code = """
    import os, time

    def run(ctx):
        ctx.progress(os.getppid())
        while ctx.shared.read_text("go") is None:
            time.sleep(0.02)
        return "survived"
    """
    async with workshop(tmp_path) as shop:
        task, [keeper] = await shop.start(code)
        waiting, server = shop.run, keeper.parent()
        server.kill()

        assert (await shop.ask(HELLO)).text == "hello"
        assert not server.is_running()
        (waiting.dir / "shared" / "go").write_text("")
        assert (await task).text == "survived"


async def test_limits_on_time_and_memory(tmp_path):
    async with workshop(tmp_path, limits=RunLimits(memory_bytes=600 * 2**20)) as shop:
        with pytest.raises(SkillError, match=r"ran out of memory \(the limit is 600 MB\)"):
            await shop.ask("def run(ctx): return str(len(bytearray(2**30)))")
        assert (await shop.ask(HELLO)).text == "hello"
    async with workshop(tmp_path, limits=RunLimits(seconds=0.3)) as shop:
        with pytest.raises(SkillError, match=r"time limit of 0\.3 seconds"):
            await shop.ask("import time\ndef run(ctx): time.sleep(120)")


async def test_no_descriptor_or_process_leaks_whenever_a_job_is_cancelled(shop):
    task, (_, _, keeper) = await shop.start(STUBBORN)
    server, me = keeper.parent(), psutil.Process()
    task.cancel()
    await asyncio.wait([task])
    hello = shop.skill(HELLO)
    await shop.ask(hello)
    await asyncio.sleep(0.01)
    before = me.num_fds(), server.num_fds()

    for delay in range(0, 60, 3):
        task = asyncio.create_task(shop.ask(hello))
        await asyncio.sleep(delay / 1000)
        task.cancel()
        await asyncio.wait([task])

    await until(lambda: not server.children() and me.num_fds() <= before[0] and server.num_fds() <= before[1])


async def test_a_warm_server_has_the_slow_libraries_and_one_thread(tmp_path):
    code = """
    import os, sys

    def run(ctx):
        threads = len(os.listdir("/proc/self/task")) if sys.platform == "linux" else 1
        return {"loaded": sorted(sys.modules), "threads": threads}
    """
    async with workshop(tmp_path, warm=True) as shop, asyncio.timeout(120):
        await shop.runner.start()
        skill = shop.skill(code)
        while "openpyxl" not in (seen := (await shop.ask(skill)).data)["loaded"]:
            await asyncio.sleep(0.5)

    assert {"duckdb", "xlsxwriter", "PIL.Image"} <= set(seen["loaded"])
    assert not {"openai", "sqlalchemy", "bot"} & set(seen["loaded"])
    assert seen["threads"] == 1


def test_prestart_imports_next_to_nothing():
    code = "import sys; from core.runs import prestart; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()

    assert not {"asyncio", "core.sheets", "core.chat", "duckdb"} & set(loaded)


def test_the_font_list_lasts_even_without_a_writable_home(tmp_path, monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("HOME", "/dev/null")
    assert _font_cache() == _font_cache()
    assert list(tmp_path.iterdir()) == [Path(_font_cache())]
