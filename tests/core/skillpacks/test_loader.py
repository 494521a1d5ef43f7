import shutil
from xml.etree import ElementTree

from core.skillpacks import Root, SkillLoader, default_roots
from tests.support.skillpacks import code_skill, prompt_skill, write_files

NEEDS_KEY = "metadata: {slashsheet: {requires: {env: [KEY]}}}"


def names(skills):
    return [skill.name for skill in skills]


def test_the_first_root_wins(tmp_path):
    prompt_skill(tmp_path / "team" / "deep" / "er" / "audit")
    prompt_skill(tmp_path / "home" / "skills" / "audit")
    loader = SkillLoader(default_roots(tmp_path / "home", [tmp_path / "team"]))
    assert loader.get("audit").source == "path"
    assert [(skill.name, skill.source) for skill in loader.shadowed] == [
        ("audit", "home"),
        ("audit", "builtin"),
    ]


def test_built_in_skills_load_without_warnings(tmp_path):
    loader = SkillLoader(default_roots(tmp_path))
    assert not loader.problems
    assert {skill.name: skill.warnings for skill in loader.list_skills() if skill.warnings} == {}


def test_names_match_as_platforms_spell_them(tmp_path):
    prompt_skill(tmp_path / "month-end")
    loader = SkillLoader([Root(tmp_path)])
    assert loader.get("/Month_End").name == "month-end"
    assert loader.get("month") is None


def test_one_broken_skill_never_stops_the_rest(tmp_path):
    prompt_skill(tmp_path / "good")
    write_files(tmp_path / "bad", {"skill.json": "{"})
    write_files(tmp_path / "deep", {"skill.json": "[" * 100_000})
    (tmp_path / "odd" / "SKILL.md").mkdir(parents=True)
    (tmp_path / "circle").symlink_to(tmp_path)
    (tmp_path / "knot").symlink_to(tmp_path / "knot")
    loader = SkillLoader([Root(tmp_path), Root(tmp_path / "typo")])
    assert names(loader.list_skills()) == ["good"]
    assert [problem.path.name for problem in loader.problems] == ["bad", "deep", "odd", "typo"]


def test_a_skills_resources_and_dependencies_are_not_searched(tmp_path):
    prompt_skill(tmp_path / ".claude" / "skills" / "outer")
    prompt_skill(tmp_path / ".claude" / "skills" / "outer" / "resources" / "template")
    prompt_skill(tmp_path / "node_modules" / "stranger")
    assert names(SkillLoader([Root(tmp_path)]).list_skills()) == ["outer"]


def test_progressive_loading(tmp_path):
    prompt_skill(tmp_path / "style", "always: true\nlicense: MIT", "Be brief.")
    prompt_skill(tmp_path / "locked", f"always: true\n{NEEDS_KEY}")
    loader = SkillLoader([Root(tmp_path)], env={})
    assert names(loader.list_skills()) == ["locked", "style"]
    assert [(s.always, s.available) for s in loader.list_skills()] == [(True, False), (True, True)]
    assert loader.get("style").instructions == "Be brief."
    assert loader.get("nope") is None


def test_the_summary_is_escaped_xml_without_bodies(tmp_path):
    code_skill(tmp_path / "a", description="P&L </skills> \x01<b>")
    prompt_skill(tmp_path / "b", NEEDS_KEY, "Secret body")
    prompt_skill(tmp_path / "c", "disable-model-invocation: true")
    summary = SkillLoader([Root(tmp_path)], env={}).summary()
    first, second = ElementTree.fromstring(summary)
    assert (first.get("available"), first.findtext("description")) == ("true", "P&L </skills> <b>")
    assert (second.get("available"), second.findtext("requires")) == ("false", "KEY")
    assert second.findtext("location") == str(tmp_path / "b" / "SKILL.md")
    assert "Secret body" not in summary


def test_refresh_follows_the_disk_and_the_machine(tmp_path):
    env = {}
    loader = SkillLoader([Root(tmp_path / "skills", "home")], env=env)
    assert not loader.refresh()
    folder = prompt_skill(tmp_path / "skills" / "a", body="One")
    assert loader.refresh() and loader.get("a").instructions == "One"
    (folder / "__pycache__").mkdir()
    assert not loader.refresh()
    prompt_skill(folder, NEEDS_KEY, "Two")
    assert loader.refresh() and loader.get("a").instructions == "Two" and not loader.get("a").available
    env["KEY"] = "1"
    assert loader.refresh() and loader.get("a").available
    shutil.rmtree(folder)
    assert loader.refresh() and loader.get("a") is None
