import asyncio
import io
import os
import pty
import select
import stat
import subprocess

import pytest

from bot._checkup import describe, run_checks
from bot._dotenv import update_dotenv
from bot._settings import VARIABLES, settings_from
from bot._setup import set_up
from bot._sources import read_variables
from core.errors import UserError
from tests.standins.model import KEY, MODEL, ModelServer, call, say
from tests.standins.slack import SlackServer
from tests.standins.slack_api import APP_TOKEN, BOT_TOKEN, SIGNING_SECRET
from tests.standins.telegram import TelegramServer
from tests.support.serve import SLASHSHEET, environment, slashsheet


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", environment(tmp_path / "home"))
    monkeypatch.setattr("bot._setup.configure_logging", lambda *_, **__: None)
    return tmp_path


@pytest.fixture
def init(folder, monkeypatch):
    def answer(*lines):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        return asyncio.to_thread(set_up)

    return answer


def saved():
    return read_variables(VARIABLES, print)


async def report(home, *groups, **variables):
    checks = await run_checks(settings_from({"SLASHSHEET_HOME": str(home), **variables}), groups)
    return "\n".join(map(describe, checks))


async def test_init_checks_the_answers_and_keeps_the_rest_of_the_file(folder, init, capsys):
    async with SlackServer() as slack, TelegramServer() as telegram, ModelServer() as model:
        model.script(call("query", sql="SELECT 1"), say("Done."))
        earlier = f"# Ours\nSLACK_API_URL={slack.url}/api/\n\nTELEGRAM_API_URL='{telegram.url}'\n"
        (folder / ".env").write_text(f"{earlier}SLASHSHEET_ADMINS=telegram:1")
        assert await init(BOT_TOKEN, APP_TOKEN, "U024", telegram.token, "7", MODEL, KEY, model.url)
    assert (folder / ".env").read_text().startswith(earlier)
    assert stat.S_IMODE((folder / ".env").stat().st_mode) == 0o600
    expected = {**slack.env(), **telegram.env(), **model.env()}
    assert saved().items() >= {**expected, "SLASHSHEET_ADMINS": "telegram:1,slack:U024,telegram:7"}.items()
    shown = capsys.readouterr().out
    assert "@SheetBot" in shown and "Socket Mode" in shown and "calls tools" in shown
    assert not any(secret in shown for secret in (BOT_TOKEN, APP_TOKEN, telegram.token, KEY))


async def test_init_keeps_a_token_that_is_skipped_or_replaced_by_a_bad_one(folder, init):
    async with TelegramServer() as telegram:
        update_dotenv(folder / ".env", telegram.env())
        assert await init()
        assert not await init("", "99999:not-the-token")
    assert saved()["TELEGRAM_BOT_TOKEN"] == telegram.token


async def test_init_takes_a_signing_secret_and_refuses_a_name_for_an_id(folder, init):
    async with SlackServer() as slack:
        update_dotenv(folder / ".env", {"SLACK_API_URL": slack.env()["SLACK_API_URL"]})
        assert await init(BOT_TOKEN, SIGNING_SECRET)
        assert saved()["SLACK_SIGNING_SECRET"] == SIGNING_SECRET
        with pytest.raises(UserError, match="not a Slack user's id"):
            await init("", "", "@maria")


@pytest.mark.parametrize("value", ["a b#c", "it's", 'a"b', "back\\slash\\", "${HOME}", "é"])
def test_any_value_survives_being_saved(folder, value):
    (folder / ".env").write_bytes("slashsheet_model=old\r\nSLASHSHEET_PORT=1\r\n".encode("utf-16"))
    update_dotenv(folder / ".env", {"SLASHSHEET_MODEL": value})
    assert (saved()["SLASHSHEET_MODEL"], saved()["SLASHSHEET_PORT"]) == (value, "1")


def test_on_a_terminal_a_token_is_not_echoed(tmp_path):
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    env = environment(tmp_path / "home")
    process = subprocess.Popen(
        [*SLASHSHEET, "init"], cwd=tmp_path, env=env, start_new_session=True, **streams
    )
    screen = b""
    try:
        for prompt, answer in ((b"Install App page): ", b"xoxb-typed-in\n"), (b"HTTP: ", b"")):
            while prompt not in screen:
                assert select.select([ours], [], [], 60)[0], screen
                screen += os.read(ours, 4096)
            os.write(ours, answer)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
    assert b"typed-in" not in screen


def test_doctor_passes_with_nothing_set_and_fails_on_a_bad_setting(tmp_path):
    bare = slashsheet(tmp_path, "doctor")
    assert bare.returncode == 0, bare.stdout + bare.stderr
    for name in ("Settings", "Database", "Platforms", "Model", "Fonts", "Confinement", "Skills"):
        assert f"{name}: " in bare.stdout
    bad = slashsheet(tmp_path, "doctor", SLASHSHEET_PORT="eighty")
    assert bad.returncode == 1 and "FAULT Settings: SLASHSHEET_PORT" in bad.stdout


async def test_doctor_says_how_to_mend_scopes_privacy_mode_and_the_allow_list(tmp_path):
    async with SlackServer() as slack, TelegramServer() as telegram:
        slack.scopes.remove("files:write")
        telegram.privacy_mode = True
        shown = await report(tmp_path, "Platforms", "Database", **slack.env(), **telegram.env())
    assert "FAULT Slack scopes: missing files:write" in shown
    assert "FAULT Telegram privacy mode" in shown and "/setprivacy" in shown
    assert "FAULT Telegram allow list" in shown and "SLASHSHEET_ADMINS=telegram:ID" in shown


@pytest.mark.parametrize(
    ("group", "variables", "expected"),
    [
        ("Model", {"SLASHSHEET_MODEL": "m"}, "FAULT Model: SLASHSHEET_MODEL is m, but there is no key"),
        ("Platforms", {"SLACK_APP_TOKEN": APP_TOKEN}, "FAULT Slack: SLACK_BOT_TOKEN is not set"),
        ("Platforms", {"TELEGRAM_BOT_TOKEN": "a b"}, "FAULT Platforms: TELEGRAM_BOT_TOKEN is not"),
        ("Database", {"TELEGRAM_BOT_TOKEN": "1:a", "SLASHSHEET_ALLOW": "telegram:ana"}, "ana matches nobody"),
        ("Database", {"SLASHSHEET_DATABASE_URL": "mysql://h/d"}, "FAULT Database"),
        (
            "Skills",
            {"SLASHSHEET_RESTRICT": "sqll=admin"},
            "note  Restrictions: SLASHSHEET_RESTRICT names sqll",
        ),
        ("Confinement", {"SLASHSHEET_CONFINE": "0"}, "note  Confinement: Switched off"),
    ],
)
async def test_doctor_names_what_is_amiss(tmp_path, group, variables, expected):
    assert expected in await report(tmp_path, group, **variables)


async def test_doctor_finds_a_damaged_database_and_a_broken_skill(tmp_path):
    (tmp_path / "slashsheet.db").write_bytes(b"not a database" * 100)
    (tmp_path / "skills" / "broken").mkdir(parents=True)
    (tmp_path / "skills" / "broken" / "skill.json").write_text("{")
    shown = await report(tmp_path, "Database", "Skills")
    assert "FAULT Database" in shown and "slashsheet restore" in shown
    assert "FAULT Skills" in shown and "broken" in shown
