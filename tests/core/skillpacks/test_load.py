import json

import pytest

from core.errors import UserError
from core.skillpacks import SkillpackValidationError, load_skill
from tests.support.skillpacks import code_skill, prompt_skill, write_files


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "demo"


def from_text(folder, text):
    return load_skill(write_files(folder, {"SKILL.md": text}))


def test_a_prompt_skill_has_defaults(folder):
    skill = load_skill(prompt_skill(folder, body="Line one\n\n---\nLine two"), "home")
    assert (skill.name, skill.description, skill.source, skill.entry) == ("demo", "A test", "home", "")
    assert skill.instructions == "Line one\n\n---\nLine two"
    assert (skill.argument_hint, skill.files, skill.allowed_tools, skill.warnings) == (
        "",
        "optional",
        None,
        (),
    )
    assert (skill.always, skill.user_invocable, skill.model_invocable) == (False, True, True)
    assert skill.available and not skill.replays


def test_a_skill_of_both_kinds_prefers_its_manifest(folder):
    prompt_skill(folder, "files: none\nargument_hint: from frontmatter")
    code_skill(folder, files="many", options=["top"], order=5, group="Ask", reads_tables=False)
    skill = load_skill(write_files(folder, {"config.yaml": "top: 3"}))
    assert (skill.entry, skill.instructions, skill.config) == ("main:run", "Do it.", {"top": 3})
    assert (skill.files, skill.argument_hint, skill.options) == ("many", "from frontmatter", ("top",))
    assert (skill.order, skill.group, skill.reads_tables) == (5, "Ask", False)


def test_steps_mark_a_saved_analysis(folder):
    assert load_skill(write_files(prompt_skill(folder, body=""), {"steps.yaml": "steps: []"})).replays


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ('argument_hint: "<file> [type]"', "<file> [type]"),
        ("argument_hint:", ""),
        ("argument-hint: [file] [type]", "[file] [type]"),
        ("argument-hint: [file]", "[file]"),
        ("argument-hint: [key: value]", "[key: value]"),
        ('argument-hint: "[file]"', "[file]"),
        ("argument-hint: <a> | <b>", "<a> | <b>"),
    ],
)
def test_hints(folder, line, hint):
    skill = load_skill(prompt_skill(folder, line))
    assert (skill.argument_hint, skill.warnings) == (hint, ())


@pytest.mark.parametrize("value", [5, ["file"], {"a": 1}, True, False, 0, []])
def test_a_hint_must_be_a_string(tmp_path, value):
    assert issubclass(SkillpackValidationError, UserError)
    for skill in (
        prompt_skill(tmp_path / "a", f"argument_hint: {json.dumps(value)}"),
        code_skill(tmp_path / "b", argument_hint=value),
    ):
        with pytest.raises(SkillpackValidationError, match=r"argument_hint.*must be a string"):
            load_skill(skill)


@pytest.mark.parametrize("description", ["Use when: the books close", "`gh` helper", "@team only"])
def test_frontmatter_that_yaml_rejects_loads_and_keeps_its_other_keys(folder, description):
    text = (
        f"---\ndescription: {description}\nmetadata:\n  nanobot:\n    requires:\n      env: [NOPE]\n---\nGo"
    )
    skill = from_text(folder, text)
    assert (skill.description, skill.missing) == (description, ("NOPE",))
    assert "not valid YAML" in skill.warnings[0]


def test_no_frontmatter(folder):
    skill = from_text(folder, "# Demo\n\nCloses the books.\nMore.")
    assert (skill.name, skill.description) == ("demo", "Closes the books.")
    assert "no frontmatter" in skill.warnings[0]


def test_an_odd_name_and_extra_keys_warn(folder):
    skill = from_text(folder, "---\nname: PDF Tools\nmodel: x\ndescripton: y\nfiles: [a.py]\n---\nGo")
    assert (skill.name, skill.files) == ("pdf-tools", "optional")
    warnings = " ".join(skill.warnings)
    assert "unlike its folder" in warnings
    assert "model, descripton (did you mean description?)" in warnings
    assert "`files` in SKILL.md must be none, optional, one or many" in warnings


def test_versions_and_names_stay_as_written(folder):
    skill = from_text(folder, "---\nname: 1099\nversion: 1.10 # new\n---\nGo")
    assert (skill.name, skill.version) == ("1099", "1.10")
    assert load_skill(prompt_skill(folder, "metadata:\n  version: '2.0'")).version == "2.0"


def test_invocation_flags(folder):
    skill = load_skill(
        prompt_skill(folder, 'user-invocable: "false"\ndisable-model-invocation: yes\nalways: true')
    )
    assert (skill.user_invocable, skill.model_invocable, skill.always) == (False, False, True)
    with pytest.raises(SkillpackValidationError, match="true or false"):
        load_skill(prompt_skill(folder, "user-invocable: maybe"))


@pytest.mark.parametrize(
    ("written", "tools"),
    [
        ("query, write_chart", ("query", "write_chart")),
        ("[Edit, AskUserQuestion]", ("edit_workbook", "ask_user")),
        ("Bash(python run.py:*) Read", ("query", "read_range", "read_skill", "run_script", "python")),
        ("[]", ()),
        ('"*"', None),
    ],
)
def test_allowed_tools(folder, written, tools):
    skill = load_skill(prompt_skill(folder, f"allowed-tools: {written}"))
    assert (skill.allowed_tools, skill.warnings) == (tools, ())


def test_unknown_tools_and_capabilities_warn(folder):
    skill = load_skill(prompt_skill(folder, "allowed-tools: WebFetch\ncapabilities: [network, gpu]"))
    assert (skill.allowed_tools, skill.capabilities) == ((), ("network",))
    assert "WebFetch" in skill.warnings[0] and "gpu" in skill.warnings[1]


@pytest.mark.parametrize("namespace", ["slashsheet", "nanobot", "openclaw"])
@pytest.mark.parametrize("as_string", [False, True])
def test_requirements(folder, namespace, as_string):
    metadata = json.dumps(
        {namespace: {"always": True, "requires": {"bins": ["sh", "nope"], "env": ["A", "B"]}}}
    )
    prompt_skill(folder, f"metadata: '{metadata}'" if as_string else f"metadata: {metadata}")
    skill = load_skill(folder, env={"A": "1", "B": "", "PATH": "/bin"})
    assert (skill.available, skill.missing, skill.required_env) == (False, ("nope", "B"), ("A", "B"))
    assert skill.unavailable_reason == "needs the program nope and the environment variable B"
    assert skill.always


def test_alternative_programs_and_systems(folder):
    prompt_skill(folder, "metadata: {openclaw: {os: [plan9], requires: {anyBins: [nope, sh]}}}")
    assert load_skill(folder).unavailable_reason == "needs the operating system plan9"


@pytest.mark.parametrize("entry", ["main.js", "main.mjs"])
def test_javascript_needs_node(folder, tmp_path, entry):
    write_files(code_skill(folder, entry=entry), {entry: ""})
    env = {"PATH": str(tmp_path)}
    assert load_skill(folder, env=env).unavailable_reason == "needs the program node"
    (tmp_path / "node").touch(0o755)
    assert load_skill(folder, env=env).available


def test_a_disabled_capability_names_its_setting(folder):
    code_skill(folder, capabilities=["browser"])
    assert load_skill(folder).available
    assert (
        "SLASHSHEET_BROWSER=true" in load_skill(folder, disabled_capabilities={"browser"}).unavailable_reason
    )


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"skill.json": '{\n"name": "x",}'}, "line 2"),
        ({"skill.json": "[]"}, "must hold an object"),
        ({"skill.json": '{"entry": "gone:run"}'}, "no gone.py"),
        ({"skill.json": '{"entry": "../x.js"}'}, "inside the skill's folder"),
        ({"skill.json": '{"entry": "../x:run"}'}, "must look like"),
        ({"skill.json": '{"files": "two"}'}, "none, optional, one or many"),
        ({"skill.json": '{"name": "!!!"}'}, "can't be a command"),
        ({"config.yaml": "a: 1\nb: [\n"}, "not valid YAML at line"),
        ({"config.yaml": "- a"}, "key: value"),
        ({"config.yaml": "a: !!python/name:os.getcwd"}, "not valid YAML"),
        ({"SKILL.md": "---\nname: x\nGo"}, "never ends"),
        ({"SKILL.md": b"\x00\x01"}, "not a text file"),
        ({"SKILL.md": "---\nmetadata: '{\"requires\": '\n---\nGo"}, "states requirements"),
    ],
)
def test_faults_name_their_cause(folder, files, message):
    with pytest.raises(SkillpackValidationError, match=message):
        load_skill(write_files(code_skill(folder), files))


def test_config_keeps_codes_dates_and_times(folder):
    config = "zip: 01501\nfrom: 2024-01-31\nat: 12:30\ncountry: NO\nloud: no\nrate: 0.5\n2024: {n: 0}"
    assert load_skill(write_files(code_skill(folder), {"config.yaml": config})).config == {
        "zip": "01501",
        "from": "2024-01-31",
        "at": "12:30",
        "country": "NO",
        "loud": False,
        "rate": 0.5,
        "2024": {"n": 0},
    }


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: ("\n" + text.replace("\n", "  \n")).encode(),
        lambda text: text.replace("  ", "\t").encode(),
    ],
)
def test_files_as_editors_save_them(folder, save):
    files = {
        "SKILL.md": "---\ndescription: Café €\nmetadata:\n  requires:\n    env: [NOPE]\n---\nGo\n",
        "skill.json": '{\n  "argument_hint": "é"\n}\n',
        "config.yaml": "a:\n  b: é\n",
    }
    skill = load_skill(write_files(folder, {name: save(text) for name, text in files.items()}))
    assert (skill.description, skill.instructions, skill.missing) == ("Café €", "Go", ("NOPE",))
    assert (skill.argument_hint, skill.config) == ("é", {"a": {"b": "é"}})


def test_colour_codes_pasted_from_a_terminal_are_dropped(folder):
    write_files(folder, {"SKILL.md": "---\nname: demo\n\x1b[32mdescription: Green\x1b[0m\n---\nGo"})
    skill = load_skill(code_skill(folder, argument_hint="\x1b[1mfile\x00"))
    assert (skill.description, skill.argument_hint) == ("Green", "file")
