import json

import pytest
import pytest_asyncio

from tests.support.desk import open_desk

ECHO = """
def run(ctx):
    files = [file.name for file in ctx.files]
    return dict(text="echo", files=files, rest=ctx.rest, args=list(ctx.args), config=dict(ctx.config))
"""
TOTAL = """
def run(ctx):
    table = ctx.tables.main
    (total,), = ctx.tables.query(f"SELECT sum({table.columns[-1].sql}) FROM data").rows
    return {"text": f"{table.file}: {total}", "tables": [table.file]}
"""
APPEND = """
from core.chat import File, Reply

def run(ctx):
    file = ctx.files[0]
    path = ctx.artifacts.write_text(file.name, file.path.read_text() + f"new,{ctx.rest}\\n")
    return Reply.of("Added.", File(path, "version", f"added {ctx.rest}"))
"""
MAKE = """
from core.chat import File, Reply

def run(ctx):
    path = ctx.artifacts.write_text("made.csv", "Item,Amount\\n" + "x,5\\n" * 400)
    return Reply.of("Made.", File(path, "current"))
"""
KEEP = """
from core.chat import Reply, Text

def run(ctx):
    key, value, *_ = [*ctx.args, None]
    return Reply([Text("Kept.")], {"before": dict(ctx.preferences)}, remember={key: value})
"""
WAIT = """
import time

def run(ctx):
    ctx.progress("Waiting")
    time.sleep(120)
"""
CODE_SKILLS = {
    "echo": (ECHO, {"options": ["top", "dry_run"], "argument_hint": "[words]"}),
    "echo-many": (ECHO, {"files": "many", "reads_tables": False}),
    "echo-raw": (ECHO, {"raw_arguments": True}),
    "total": (
        TOTAL,
        {"files": "one", "description": "Add up the last column. Slowly.", "example": "/total a.csv"},
    ),
    "append": (APPEND, {"files": "one"}),
    "make": (MAKE, {"files": "none"}),
    "keep": (KEEP, {"files": "none"}),
    "wait": (WAIT, {"files": "none"}),
    "boom": ("def run(ctx): raise RuntimeError('no')", {"files": "none"}),
}
PROMPT_SKILLS = {
    "review": "argument_hint: '[file] [focus]'\n---\nReview $0 for $1, keeping $A$1 and $5.00.",
    "plain": "---\nBe brief.",
    "gh-sync": "metadata: {slashsheet: {requires: {bins: [no-such-program]}}}\n---\nSync.",
    "hidden": "user-invocable: false\n---\nFor the model only.",
    "broken": "argument_hint: {a: 1}\n---\nNever loads.",
    "help": "---\nAn impostor.",
}


@pytest.fixture(scope="session")
def team_skills(tmp_path_factory):
    root = tmp_path_factory.mktemp("skills")
    for name, (code, manifest) in CODE_SKILLS.items():
        (root / name).mkdir()
        (root / name / "main.py").write_text(code)
        fields = {"name": name, "version": "1.0.0", "entry": "main:run", "description": name, **manifest}
        (root / name / "skill.json").write_text(json.dumps(fields))
    for name, rest in PROMPT_SKILLS.items():
        (root / name).mkdir()
        (root / name / "SKILL.md").write_text(f"---\nname: {name}\ndescription: About {name}\n{rest}\n")
    return root


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def module_desk(tmp_path_factory, team_skills):
    async with open_desk(tmp_path_factory.mktemp("home"), SLASHSHEET_SKILL_PATHS=team_skills) as desk:
        yield desk


@pytest.fixture
def desk(module_desk):
    """One bot for the module, in a new chat for each test."""
    module_desk.new_chat()
    module_desk.platform.fetched.clear()
    return module_desk
