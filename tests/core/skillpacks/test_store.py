import shutil
import stat
import subprocess
import zipfile

import pytest

from core.errors import UserError
from core.skillpacks import Root, SkillLoader, SkillStore, load_skill, scaffold
from tests.support.skillpacks import code_skill, prompt_skill, write_files


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def store(home):
    return SkillStore(home)


@pytest.fixture
def source(tmp_path):
    return write_files(code_skill(tmp_path / "source" / "demo"), {"resources/a.txt": "a"})


def loaded(home, name="demo"):
    return SkillLoader([Root(home / "skills", "home")]).get(name)


def git(folder, *arguments):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def zip_of(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return str(path)


def test_a_folder_a_zip_and_a_repository_give_one_hash(tmp_path, source):
    archive = shutil.make_archive(tmp_path / "demo-main", "zip", source.parent)
    for command in (["init"], ["add", "."], ["commit", "-m", "one"], ["tag", "v1"]):
        git(source, *command)
    write_files(source, {"__pycache__/main.pyc": "x"})
    pin = SkillStore(tmp_path / "0").install(str(source)).hash
    code_skill(source, version="2.0.0")
    git(source, "commit", "-am", "two")
    for number, origin in enumerate([archive, f"file://{source}#v1"], 1):
        assert SkillStore(tmp_path / str(number)).install(origin, pin=pin).label == "demo@1.0.0"
        skill = loaded(tmp_path / str(number))
        assert (skill.warnings, (skill.path / "resources" / "a.txt").read_text()) == ((), "a")
    assert SkillStore(tmp_path / "3").install(f"file://{source}").label == "demo@2.0.0"


def test_versions_side_by_side(home, store, source):
    for version in ("1.0.0", "2.0.0", "3.0.0"):
        store.install(str(code_skill(source, version=version)))
    loader = SkillLoader([Root(home / "skills", "home")])
    assert (loader.get("demo").version, list(loader.shadowed)) == ("3.0.0", [])
    store.activate("demo@1.0.0")
    assert loader.refresh() and loader.get("demo").version == "1.0.0"
    with pytest.raises(UserError, match=r"Installed: demo@1\.0\.0, demo@2"):
        store.activate("demo@9")
    with pytest.raises(UserError, match="which version"):
        store.activate("demo")
    store.uninstall("demo@1.0.0")
    assert loaded(home).version == "3.0.0"
    assert len(store.uninstall("demo")) == 2
    assert (loaded(home), store.installed()) == (None, [])


@pytest.mark.parametrize("label", ["", "..", "*", "demo@..", "@1.0.0"])
def test_uninstall_removes_only_what_is_named(home, store, source, label):
    store.install(str(source))
    with pytest.raises(UserError):
        store.uninstall(label)
    assert loaded(home)


def test_a_version_is_not_replaced_by_accident(home, store, source):
    assert store.install(str(source)) == store.install(str(source))
    code_skill(source, description="changed")
    with pytest.raises(UserError, match="--force"):
        store.install(str(source))
    store.install(str(source), force=True)
    assert loaded(home).description == "changed"


def test_skills_without_a_version_are_told_apart_by_content(tmp_path, store):
    for body in ("One", "Two"):
        store.install(str(prompt_skill(tmp_path / "demo", body=body)))
    assert [item.active for item in store.installed("demo")] == [False, True]


def test_tampering_is_found_and_installing_again_mends_it(store, source):
    item = store.install(str(source))
    write_files(item.path, {"__pycache__/main.pyc": "x"})
    assert store.verify(item) == []
    write_files(item.path, {"main.py": "changed", "extra.py": ""})
    (item.path / "resources" / "a.txt").unlink()
    assert store.verify(item) == ["extra.py was added", "main.py was changed", "resources/a.txt was removed"]
    with pytest.raises(UserError, match="damaged"):
        store.activate("demo@1.0.0")
    assert store.verify(store.install(str(source))) == []


def test_a_refused_install_changes_nothing(home, store, source):
    store.install(str(source))
    before = sorted(home.rglob("*"))
    code_skill(source, version="2.0.0")
    with pytest.raises(UserError, match="not the pinned"):
        store.install(str(source), pin="0" * 64)
    with pytest.raises(UserError, match="can't be a version"):
        store.install(str(code_skill(source, version="../../up")))
    with pytest.raises(UserError, match=r"no gone\.py"):
        store.install(str(code_skill(source, entry="gone:run")))
    with pytest.raises(UserError, match="git failed"):
        store.install(f"file://{source}")
    with pytest.raises(UserError, match="not a zip"):
        store.install(str(source / "main.py"))
    assert sorted(home.rglob("*")) == before


@pytest.mark.parametrize("name", ["../out.txt", "a/../../out.txt", "..\\out.txt", "{tmp}/out.txt", "link"])
def test_a_zip_may_not_escape(tmp_path, store, name):
    member = zipfile.ZipInfo(name.format(tmp=tmp_path))
    member.external_attr = (stat.S_IFLNK if name == "link" else stat.S_IFREG) << 16
    with pytest.raises(UserError, match="escape"):
        store.install(zip_of(tmp_path / "demo.zip", {"SKILL.md": "Go", member: "x"}))
    assert (store.installed(), list(tmp_path.rglob("out.txt"))) == ([], [])


def test_links_are_copied_from_inside_and_refused_from_outside(tmp_path, store, source):
    (source / "b.txt").symlink_to("resources/a.txt")
    assert not (store.install(str(source)).path / "b.txt").is_symlink()
    (source / "c.txt").symlink_to(write_files(tmp_path, {"private.txt": "x"}) / "private.txt")
    with pytest.raises(UserError, match="escapes"):
        store.install(str(source), force=True)


def test_a_hand_made_folder_is_never_replaced(home, store, source):
    prompt_skill(home / "skills" / "demo")
    with pytest.raises(UserError, match="Move it away"):
        store.install(str(source))


def test_one_of_several_skills_is_chosen(store, source):
    prompt_skill(source.parent / "other")
    with pytest.raises(UserError, match="--skill: demo, other"):
        store.install(str(source.parent))
    assert store.install(str(source.parent), pick="other").name == "other"


@pytest.mark.slow
def test_requirements_get_a_venv_of_their_own(home, store, source):
    info = "tinyrate-1.0.dist-info"
    wheel = {
        "tinyrate.py": "RATE = 7",
        f"{info}/METADATA": "Metadata-Version: 2.1\nName: tinyrate\nVersion: 1.0\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    zip_of(source / "tinyrate-1.0-py3-none-any.whl", wheel)
    write_files(source, {"requirements.txt": "--no-index\n./tinyrate-1.0-py3-none-any.whl\n"})
    assert "not installed" in load_skill(source).warnings[0]
    assert store.verify(store.install(str(source))) == []

    write_files(code_skill(source, version="2.0.0"), {"requirements.txt": "--no-index\n./gone.whl\n"})
    with pytest.raises(UserError, match=r"requirements\.txt could not be installed"):
        store.install(str(source))
    skill = loaded(home)
    assert (skill.version, skill.warnings) == ("1.0.0", ())
    assert subprocess.check_output([skill.python, "-c", "import tinyrate; print(tinyrate.RATE)"]) == b"7\n"


@pytest.mark.parametrize("code", [False, True])
def test_scaffolds_load_cleanly_and_never_overwrite(tmp_path, code):
    skill = load_skill(scaffold(tmp_path, "month-end", code=code))
    assert (skill.name, bool(skill.entry), skill.warnings) == ("month-end", code, ())
    for name in ("month-end", "../up", "Month End"):
        with pytest.raises(UserError):
            scaffold(tmp_path, name, code=code)
