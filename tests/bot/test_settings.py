import os
from pathlib import Path

import pytest

from bot._loader import make_loader
from bot._runner import make_runner
from bot._secrets import redactor
from bot._settings import VARIABLES, load_settings, settings_from
from bot._wiring import open_store
from core.errors import UserError


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)


def test_the_environment_wins_over_dotenv_which_wins_over_yaml(monkeypatch):
    Path("slashsheet.yaml").write_text("port: 1\nworkers: 1\nhost: yaml\nmodel: yaml\n")
    Path(".env").write_text("SLASHSHEET_PORT=2\nSLASHSHEET_WORKERS=2\n")
    monkeypatch.setenv("SLASHSHEET_PORT", "0")
    monkeypatch.setenv("SLASHSHEET_MODEL", "")
    settings = load_settings()
    assert (settings.port, settings.workers, settings.host, settings.model) == (0, 2, "yaml", "")
    assert settings.home == Path.home() / ".slashsheet"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_dotenv_as_editors_save_it(encoding):
    text = (
        '# é\r\nexport SLASHSHEET_ALLOW = "Telegram:7; telegram:-100 slack:U1"\r\nSLASHSHEET_MODEL=“a$b”\r\n'
    )
    Path(".env").write_bytes(text.encode(encoding))
    settings = load_settings()
    assert (settings.allow, settings.model) == (("telegram:7", "telegram:-100", "slack:U1"), "a$b")


def test_yaml_takes_lists_nesting_and_either_spelling():
    Path("slashsheet.yaml").write_text(
        "admins: [slack:U024, telegram:007]\nSLASHSHEET_CONFINE: no\nslack:\n  prefix: fin-\n  app-id: 012\n"
        "restrict:\n  sql: admin\n  payroll: [slack:C1]\nskill_paths:\n  - a\n  - b\n"
    )
    settings = load_settings()
    assert (settings.admins, settings.confine) == (("slack:U024", "telegram:007"), False)
    assert (settings.declared["SLASHSHEET_SLACK_PREFIX"], settings.declared["SLACK_APP_ID"]) == (
        "fin-",
        "012",
    )
    assert settings.restrict == {"sql": (), "payroll": ("slack:C1",)}
    assert settings.skill_paths == (Path.cwd() / "a", Path.cwd() / "b")


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        (".env", "A=1\n\nSLASHSHEET_PORT 80\n", "line 3"),
        (".env", "SLASHSHEET_PORT=eighty", "SLASHSHEET_PORT"),
        (".env", "SLASHSHEET_ALLOW=7", "SLASHSHEET_ALLOW: “7” is not a platform and an id"),
        (".env", "SLASHSHEET_RESTRICT=sql", "write it as sql=admin"),
        ("slashsheet.yaml", "alow: telegram:7", "Did you mean SLASHSHEET_ALLOW"),
        ("slashsheet.yaml", "port: 1\n\thost: x", "line 2"),
        ("slashsheet.yaml", "- port", "must hold settings"),
    ],
)
def test_a_fault_names_its_place(file, text, cause):
    Path(file).write_text(text, "utf-8")
    with pytest.raises(UserError, match=cause):
        load_settings()


def test_a_list_may_start_with_an_ipv6_address():
    assert settings_from({"SLASHSHEET_BROWSER_HOSTS": "[::1]:80,wiki"}).browser_hosts == ("[::1]:80", "wiki")


def test_a_home_that_cannot_be_made_names_the_setting():
    Path("file").touch()
    with pytest.raises(UserError, match="SLASHSHEET_HOME"):
        open_store(settings_from({"SLASHSHEET_HOME": "file/home"}))


@pytest.mark.parametrize(
    ("name", "value", "meant"),
    [
        ("SLASHSHEET_ALOW", "slack:U1", "SLASHSHEET_ALLOW"),
        ("SLASHSHEET_ADMIN", "slack:U1", "SLASHSHEET_ADMINS"),
        ("SLASHEET_ALLOW", "slack:U1", "SLASHSHEET_ALLOW"),
        ("slashsheet_allow", "slack:U1", "SLASHSHEET_ALLOW"),
        ("SLASHSHEET_WHITELIST", "slack:U1,slack:U2", "SLASHSHEET_ALLOW"),
        ("SLACK_ALLOW", "slack:U1", "SLASHSHEET_ALLOW"),
        ("ALLOW", "telegram:7", "SLASHSHEET_ALLOW"),
        ("SLASHSHEET_RETENSION_DAYS", "7", "SLASHSHEET_RETENTION_DAYS"),
    ],
)
def test_a_misspelt_variable_is_a_fault(monkeypatch, name, value, meant):
    monkeypatch.setenv(name, value)
    with pytest.raises(UserError, match=f"{name} is not a setting. Did you mean {meant}"):
        load_settings()


def test_other_programs_variables_are_no_fault(monkeypatch, capsys):
    from_kubernetes = {"SLASHSHEET_SERVICE_HOST": "10.0.0.1", "SLASHSHEET_PORT_8080_TCP_PORT": "8080"}
    for_a_skill = {"SLASHSHEET_SKILL_ENV": "SLASHSHEET_MODE", "SLASHSHEET_MODE": "dry"}
    for name, value in {**from_kubernetes, **for_a_skill, "PROXY_HOST": "http://proxy", "HOST": "a"}.items():
        monkeypatch.setenv(name, value)
    load_settings()
    assert "SLASHSHEET_SERVICE_HOST is not a setting" in capsys.readouterr().err


def test_an_id_is_whatever_its_platform_makes_it():
    ids = ("http:ana@corp.example", "matrix:@ana:example.org", "matrix:!room:example.org", "teams:29:1a_B-c")
    ids += ("matrix:!-5upuy_LV", "matrix:!--x")
    assert settings_from({"SLASHSHEET_ADMINS": ", ".join(ids)}).admins == ids
    assert settings_from({"SLASHSHEET_RESTRICT": f"sql={ids[1]}"}).restrict == {"sql": ids[1:2]}


def test_skill_roots_and_requirements_come_from_dotenv_too(tmp_path):
    for root, text in (("a", "first"), ("b", "second")):
        (tmp_path / root / "x").mkdir(parents=True)
        needs = "metadata: {slashsheet: {requires: {env: [CRM_KEY]}}}"
        (tmp_path / root / "x" / "SKILL.md").write_text(f"---\nname: x\n{needs}\n---\n{text}")
    Path(".env").write_text(f"SLASHSHEET_HOME=home\nSKILLBOX_SKILL_PATHS=a{os.pathsep}b\nCRM_KEY=1\n")
    skill = make_loader(load_settings()).get("x")
    assert (skill.instructions, skill.available) == ("first", True)


def test_the_bots_own_secrets_cannot_be_granted_to_a_skill(tmp_path):
    variables = {"SLASHSHEET_SKILL_ENV": "CRM_KEY,OPENAI_API_KEY", "CRM_KEY": "1", "OPENAI_API_KEY": "2"}
    assert make_runner(settings_from(variables))._policy.granted_env == {"CRM_KEY": "1"}


def test_secrets_are_hidden_in_every_form():
    settings = settings_from(
        {
            "TELEGRAM_BOT_TOKEN": "12345:abcdefgh",
            "SLASHSHEET_DATABASE_URL": "postgresql://u:pass%40word1@db/x",
        }
    )
    text = "/bot12345:abcdefgh /bot12345%3Aabcdefgh pass@word1 xoxe.xoxp-1-rotated-token robot1"
    assert redactor(settings)(text) == "/bot[secret] /bot[secret] [secret] [secret] robot1"
    assert "abcdefgh" not in repr(settings)
