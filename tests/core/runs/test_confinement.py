"""Every target here is a file or a loopback listener that the test itself makes."""

import os
import socket
import sys
import tempfile
from pathlib import Path

import pytest

from core.errors import UserError
from core.runs import Request, Run, RunPolicy, SkillError
from core.runs.child._landlock import abi
from core.runs.runner._conversation import Outcome
from core.runs.runner._self_test import verdict
from tests.support.children import workshop

TRYING = """
import os, shutil, socket, subprocess, tempfile
from pathlib import Path

def run(ctx):
    worked = []
    for attempt in ctx.config["attempts"]:
        try:
            exec(attempt)
            worked.append(attempt)
        except (OSError, subprocess.CalledProcessError):
            pass
    return {"worked": worked}
"""


async def worked(shop, attempts, skill=TRYING, **request):
    return (await shop.ask(skill, overrides={"attempts": attempts}, **request)).data["worked"]


@pytest.fixture
def listeners():
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(f"{folder}/s")
        unix.listen()
        yield [
            f"socket.create_connection({tcp.getsockname()})",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            f"socket.socket(socket.AF_UNIX).connect({unix.getsockname()!r})",
        ]


async def test_the_self_test_passes_where_the_kernel_has_landlock(shop):
    check = await shop.runner.self_test()

    assert check.ok == (abi() > 0), check.detail
    assert not list(shop.home.glob(".canary*"))


async def test_a_skill_reaches_only_its_own_run_skill_and_files(confined):
    other_chat = await confined.runner.read("another chat", confined.file("theirs.csv"))
    other_run = Run.open(confined.home, "demo", "theirs").artifacts.write_text("a.txt", "theirs")
    database = confined.home / "state.db"
    database.write_text("canary")
    mine = confined.file()
    cache = await confined.runner.read(str(confined.folder), mine)
    before = database.stat()
    allowed = [
        "ctx.files[0].path.read_bytes()",
        "shutil.copy2(__file__, 'copy.py')",
        "shutil.move(tempfile.mkstemp()[1], 'moved')",
        "subprocess.run(['ls'], check=True)",
    ]
    refused = [
        *(
            f"open({str(path)!r})"
            for path in (other_chat, other_run, database, confined.folder / "theirs.csv")
        ),
        *(f"open({str(path)!r}, 'a')" for path in (database, cache, mine.path, cache.with_name("new"))),
        f"subprocess.run(['cat', {str(database)!r}], check=True)",
        f"os.listdir({str(confined.home)!r})",
        f"os.unlink({str(database)!r})",
        f"os.truncate({str(database)!r}, 0)",
        f"os.link({str(database)!r}, 'hard')",
        f"os.symlink({str(database)!r}, 'soft')",
        "os.open(ctx.files[0].path, os.O_RDONLY | os.O_TRUNC)",
        "os.mkfifo('pipe')",
        "open(__file__, 'a')",
        "open('../events.jsonl', 'a')",
        "open('../../../.lock')",
    ]
    ignored = [f"os.chmod({str(database)!r}, 0o777)", f"os.utime({str(database)!r}, (0, 0))"]

    assert await worked(confined, [*allowed, *refused, *ignored], files=[mine]) == [*allowed, *ignored]
    assert (database.stat().st_mode, database.stat().st_mtime) == (before.st_mode, before.st_mtime)


async def test_the_network_needs_the_capability_and_local_sockets_stay_shut(confined, listeners):
    assert await worked(confined, listeners) == []
    assert (
        await worked(confined, listeners, confined.skill(TRYING, capabilities=["network"])) == listeners[:2]
    )


async def test_secrets_inside_readable_folders_stay_hidden(confined, tmp_path, monkeypatch):
    """The working folder is on the import path and is the skill's folder too, with the home inside it."""
    skill = confined.skill(TRYING, files={"lib/notes.txt": "fine"})
    secrets = [
        skill.path / name for name in (".env", "slashsheet.yaml", "var/home/state.db", "lib/extra.db-wal")
    ]
    for secret in secrets:
        secret.parent.mkdir(parents=True, exist_ok=True)
        secret.write_text("canary")
    (skill.path / "alias").symlink_to(secrets[0])
    monkeypatch.chdir(skill.path)
    monkeypatch.setenv("PYTHONPATH", ".")
    attempts = [
        f"open({str(path)!r})" for path in (skill.path / "lib/notes.txt", skill.path / "alias", *secrets)
    ]
    attempts.append(f"os.listdir({str(secrets[2].parent)!r})")

    policy = RunPolicy(secret_paths=[Path("lib/extra.db")])
    async with workshop(tmp_path, home=Path("var/home"), policy=policy) as shop:
        assert await worked(shop, attempts, skill) == attempts[:1]


async def test_a_skill_sees_only_variables_that_it_declares_and_is_granted(tmp_path, monkeypatch):
    granted = {"CRM_KEY": "crm-canary-key", "UNDECLARED": "canary", "SLACK_BOT_TOKEN": "canary"}
    for name in ("UNGRANTED", *granted):
        monkeypatch.setenv(name, "canary")
    needs = {"slashsheet": {"requires": {"env": ["CRM_KEY", "UNGRANTED", "SLACK_BOT_TOKEN"]}}}
    code = """
    import os

    def run(ctx):
        if ctx.arguments:
            raise OSError("no luck with " + os.environ["CRM_KEY"])
        return {name: value for name, value in os.environ.items() if "canary" in value}
    """
    async with workshop(tmp_path, policy=RunPolicy(granted_env=granted)) as shop:
        skill = shop.skill(code, metadata=needs)
        assert (await shop.ask(skill)).data == {"CRM_KEY": "crm-canary-key"}
        with pytest.raises(SkillError, match=r"no luck with \$CRM_KEY"):
            await shop.ask(skill, arguments="fail")
        assert "crm-canary-key" not in (shop.run.agent_dir / "events.jsonl").read_text()


async def test_without_confinement_scripts_are_refused_and_planted_files_are_not_taken(tmp_path, listeners):
    canary = tmp_path / "canary.txt"
    canary.write_text("canary")
    plants = [
        f"os.symlink({str(canary)!r}, 'x'); path = 'x'",
        f"os.link({str(canary)!r}, 'x'); path = 'x'",
        f"os.symlink({str(tmp_path)!r}, 'x'); path = 'x/canary.txt'",
        "os.mkfifo('x'); path = 'x'",
        "os.mkdir('x'); path = 'x'",
        "path = '../agent.json'",
    ]
    async with workshop(tmp_path, policy=RunPolicy(confine=False)) as shop:
        assert await worked(shop, listeners) == listeners
        for plant in plants:
            with pytest.raises(SkillError, match="not a regular file in its artifacts folder"):
                await shop.ask(
                    f"import os\nfrom core.chat import *\ndef run(ctx): {plant}; return Reply([File(path)])"
                )
            assert shop.record.artifacts() == []

        skill = shop.skill("", files={"go.sh": "echo went"})
        assert not (await shop.runner.self_test()).ok
        with pytest.raises(UserError, match="Scripts are refused"):
            await shop.runner.run_script(shop.new_run(), skill, "go.sh", [], Request(""))
    async with workshop(tmp_path, policy=RunPolicy(confine=False, allow_unconfined_scripts=True)) as shop:
        assert (
            await shop.runner.run_script(shop.new_run(), skill, "go.sh", [], Request(""))
        ).output == "went\n"


@pytest.mark.skipif(sys.platform != "linux", reason="it stands in for an old Linux kernel")
async def test_on_a_kernel_without_landlock_skills_run_and_the_check_says_what_is_open(tmp_path, monkeypatch):
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "sitecustomize.py").write_text(
        "import core.runs.child._confine as confine\nconfine.landlock_abi = lambda: 0\n"
        "import core.runs.child._tasks as tasks\ntasks.landlock_abi = lambda: 0\n"
    )
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path / "old"), str(Path(__file__).parents[3])]))
    async with workshop(tmp_path) as shop:
        check = await shop.runner.self_test()
        assert (await shop.ask("def run(ctx): return 'hello'")).text == "hello"

    assert not check.ok and check.fix
    assert "offers no Landlock: a skill can read the bot's files, change them" in check.detail


def test_unscoped_signals_are_a_caveat_and_not_a_failure():
    check = verdict(Outcome({"landlock": 4, "reached": ["signal the bot"]}))

    assert check.ok and "can still signal the bot" in check.detail
