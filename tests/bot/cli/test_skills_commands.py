import json
import os
import re
import shlex

import pytest
from typer.testing import CliRunner

from bot.cli._skills import app
from core.errors import UserError
from tests.support.serve import ROOT, environment, slashsheet
from tests.support.skillpacks import code_skill, prompt_skill, write_files


@pytest.fixture
def own(tmp_path, monkeypatch):
    """The skills folder of a fresh home."""
    monkeypatch.chdir(tmp_path)
    for name in os.environ.keys() - environment(tmp_path).keys():
        monkeypatch.delenv(name)
    monkeypatch.setenv("SLASHSHEET_HOME", str(tmp_path / "home"))
    return tmp_path / "home" / "skills"


def skills(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.slow
def test_the_commands_in_the_docs_work(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / "docs" / "skills.md").read_text(), re.DOTALL)
    steps = re.split(r"(?m)^\$ slashsheet ", "".join(blocks))[1:]
    assert steps
    for command, *expected in map(str.splitlines, steps):
        done = slashsheet(tmp_path, *shlex.split(command))
        assert done.returncode == 0, done.stdout + done.stderr
        assert all(line in done.stdout for line in expected), done.stdout
    assert (tmp_path / "largest.xlsx").is_file()


def test_list_shows_sources_shadows_and_what_is_missing(own):
    prompt_skill(own / "audit", "metadata: {nanobot: {requires: {bins: [no-such-program]}}}")
    write_files(own / "broken", {"skill.json": "{"})
    listed = skills("list", "--json")
    assert next(skill for skill in json.loads(listed.stdout) if skill["name"] == "audit") == {
        "name": "audit",
        "description": "A test",
        "argument_hint": "",
        "version": "0.0.0",
        "source": "home",
        "path": str(own / "audit"),
        "available": False,
        "missing": ["no-such-program"],
    }
    assert "broken" in listed.stderr
    text = skills("list").stdout
    assert "unavailable: needs the program no-such-program" in text
    assert re.search(r"/audit \(builtin, .*\) is shadowed by", text)


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        ([], "||\n"),
        (['a "b c"'], 'a|b c|a "b c"\n'),
        (["a", "b c"], 'a|b c|a "b c"\n'),
        (["--x", "-1"], "--x|-1|--x -1\n"),
    ],
)
def test_render_prints_only_the_instructions(own, arguments, printed):
    prompt_skill(own / "demo", body="$0|$1|$ARGUMENTS")
    assert skills("render", "demo", *arguments).stdout == printed


def test_an_unknown_or_broken_name_is_explained(own):
    prompt_skill(own / "demo", "argument_hint: [a]")
    with pytest.raises(UserError, match="must be a string"):
        skills("validate", "demo")
    with pytest.raises(UserError, match="Did you mean audit"):
        skills("show", "audti")


@pytest.mark.parametrize(
    ("source", "fault"), [("import no_such_module", "no_such_module"), ("run = 5", "run")]
)
def test_validate_imports_the_entry(own, source, fault):
    code_skill(own / "demo", source)
    result = skills("validate", "demo")
    assert (result.exit_code, result.stdout[:5]) == (1, "FAULT")
    assert fault in result.stdout


def test_validate_warns_of_a_name_that_is_taken_and_a_variable_that_is_not_granted(own):
    prompt_skill(own / "why", "metadata: {slashsheet: {requires: {env: [FX_KEY]}}}")
    printed = skills("validate", "why").stdout
    assert "/why is one of the bot's own commands" in printed
    assert "gets FX_KEY only if SLASHSHEET_SKILL_ENV names it" in printed


def test_the_life_of_an_installed_skill(own, tmp_path):
    skills("new", "demo", "--dir", tmp_path)
    pin = re.search(r"sha256:\w+", skills("install", "demo").stdout)[0]
    skills("install", prompt_skill(tmp_path / "demo", "version: 2.0.0"))
    with pytest.raises(UserError, match="not the pinned"):
        skills("install", "demo", "--hash", pin)
    skills("activate", "demo@0.1.0")
    assert "installed: 0.1.0 (active), 2.0.0" in skills("show", "demo").stdout
    assert skills("doctor").exit_code == 0
    (own / "demo" / "SKILL.md").write_text("Something else")
    result = skills("doctor")
    assert result.exit_code == 1 and "SKILL.md was changed" in result.stdout
    assert "demo@2.0.0 is active" in skills("uninstall", "demo@0.1.0").stdout
