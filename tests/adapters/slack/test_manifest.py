"""The printed manifest, and pushing it to an app."""

import json

import jsonschema
import pytest

from adapters.kit.testing import COMMANDS, FakeNotes
from adapters.slack._config import SlackConfig
from adapters.slack.slash import build_manifest, sync_manifest
from core.chat import Command, Menu, UserError
from tests.standins.slack_api import APP_ID, CONFIG_TOKEN, REFRESH_TOKEN, SCOPES
from tests.standins.slack_rules import manifest_errors
from tests.support.drivers.slack import config_for, running
from tests.support.host import eventually

TOKENS = {"config_token": CONFIG_TOKEN, "config_refresh_token": REFRESH_TOKEN}
MANY = [Command(f"skill{n}", "A skill") for n in range(40)]


def build(table=COMMANDS, **settings):
    manifest = build_manifest(table, SlackConfig("", **settings))
    assert manifest_errors(manifest.content) == []
    return manifest


def slashes(content):
    return [entry["command"] for entry in content["features"]["slash_commands"]]


@pytest.mark.parametrize("settings", [{}, {"signing_secret": "s", "public_url": "https://bot.example.com/"}])
def test_it_is_valid_against_slacks_schema(shared, settings):
    odd = [Command("long", "word " * 900, "hint " * 900), Command("bare", "")]
    schema = json.loads((shared / "specs" / "slack-manifest.schema.json").read_text())
    jsonschema.validate(build([*odd, *COMMANDS], **settings).content, schema)


def test_skills_are_native_with_the_teams_own_first():
    manifest = build()
    assert slashes(manifest.content) == ["/sheet", "/month-end", "/analyze", "/sql"]
    assert set(manifest.content["oauth_config"]["scopes"]["bot"]) == set(SCOPES)
    assert manifest.content["settings"]["socket_mode_enabled"] and manifest.notes == ()


def test_what_is_left_out_is_named_with_the_way_to_reach_it():
    odd = [Command(name, "x", builtin=False) for name in ("status", "sheet", "x" * 32, "売上")]
    manifest = build([*MANY, *odd, *COMMANDS])
    assert len(slashes(manifest.content)) == 25 and "/month-end" in slashes(manifest.content)
    for name in ("status", "sheet", "x" * 32, "売上", "skill39"):
        assert any(f"Type /sheet {name} instead" in note for note in manifest.notes)


def test_settings_choose_the_commands_their_prefix_and_help():
    commands = [*COMMANDS, Command("status", "x")]
    manifest = build(
        commands, commands=("Status", "/month_end", "stop", "typo"), prefix="fin-", help_command=True
    )
    assert slashes(manifest.content) == ["/sheet", "/help", "/fin-status", "/fin-month-end", "/fin-stop"]
    assert "typo" in manifest.notes[0]


def test_a_public_url_turns_socket_mode_off():
    content = build(signing_secret="s", public_url="https://bot.example.com/").content
    settings = content["settings"]
    urls = {entry["url"] for entry in content["features"]["slash_commands"]}
    urls |= {settings[key]["request_url"] for key in ("event_subscriptions", "interactivity")}
    assert urls == {"https://bot.example.com/slack/events"} and not settings["socket_mode_enabled"]
    assert "SLASHSHEET_PUBLIC_URL" in build(signing_secret="s").notes[0]


async def test_sync_keeps_the_rest_of_the_app_and_drops_removed_skills(slack):
    slack.manifest = {
        "display_information": {"name": "Finance bot"},
        "features": {"slash_commands": [{"command": "/lunch", "description": "Theirs"}]},
        "oauth_config": {"scopes": {"bot": ["pins:read"]}, "redirect_urls": ["https://example.com/back"]},
    }
    config, state = config_for(slack, **TOKENS), FakeNotes()
    first = await sync_manifest(COMMANDS, config, state)
    assert "reinstall" in first.notes[-1]
    await sync_manifest(COMMANDS[:2], config, state)
    assert slashes(slack.manifest) == ["/sheet", "/help", "/analyze", "/sql", "/lunch"]
    assert slack.manifest["display_information"] == {"name": "Finance bot"}
    assert slack.manifest["oauth_config"]["redirect_urls"] == ["https://example.com/back"]
    assert set(slack.manifest["oauth_config"]["scopes"]["bot"]) == {"pins:read", *SCOPES}
    assert "up to date" in (await sync_manifest(COMMANDS[:2], config, state)).notes[-1]
    assert len(slack.called("apps.manifest.update")) == 2


async def test_names_that_slack_turns_down_are_left_out_and_their_slots_reused(slack):
    slack.reserved |= {"help", "skill3"}
    synced = await sync_manifest(MANY, config_for(slack, **TOKENS), FakeNotes())
    assert len(slashes(slack.manifest)) == 25 and not {"/help", "/skill3"} & set(slashes(slack.manifest))
    assert "/sheet help" in " ".join(synced.notes) and "/sheet skill3 " in " ".join(synced.notes)


async def test_other_validation_errors_are_shown(slack):
    slack.manifest = {
        "display_information": {"name": "x"},
        "features": {"slash_commands": [{"command": "/topic", "description": "Theirs"}]},
    }
    with pytest.raises(UserError, match=r"unchanged: invalid name \(at /features/slash_commands/4/command"):
        await sync_manifest(COMMANDS, config_for(slack, **TOKENS), FakeNotes())


async def test_a_rotated_token_survives_a_failure_straight_afterwards(slack):
    config, state = config_for(slack, app_id=APP_ID, **TOKENS), FakeNotes()
    slack.fail("apps.manifest.export", status=500)
    with pytest.raises(UserError, match="Try again"):
        await sync_manifest(COMMANDS, config, state)
    await sync_manifest(COMMANDS, config, state)
    assert len(slack.called("tooling.tokens.rotate")) == 1
    slack.tokens["config"].clear()
    await sync_manifest(COMMANDS[:1], config, state)
    assert slashes(slack.manifest) == ["/sheet", "/help", "/analyze"]


async def test_a_new_pair_in_the_settings_wins_over_the_saved_one(slack):
    state = FakeNotes()
    await sync_manifest(COMMANDS, config_for(slack, **TOKENS), state)
    slack.refresh_token = "xoxe-1-fresh"
    await sync_manifest(COMMANDS, config_for(slack, config_refresh_token="xoxe-1-fresh"), state)
    assert slack.called("tooling.tokens.rotate")[-1].arguments == {"refresh_token": "xoxe-1-fresh"}


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({}, "SLACK_CONFIG_TOKEN"),
        ({"config_token": "xoxe.xoxp-old"}, "lasts 12 hours"),
        ({"config_refresh_token": "xoxe-spent"}, "refresh token"),
        ({"config_token": CONFIG_TOKEN, "bot_token": ""}, "Set SLACK_APP_ID"),
        ({"config_token": CONFIG_TOKEN, "app_id": "A0TYPO"}, "Check SLACK_APP_ID"),
        ({"config_token": CONFIG_TOKEN, "app_token": "", "signing_secret": "s"}, "SLASHSHEET_PUBLIC_URL"),
    ],
)
async def test_sync_says_what_to_set(slack, settings, advice):
    with pytest.raises(UserError, match=advice):
        await sync_manifest(COMMANDS, config_for(slack, **settings), FakeNotes())


async def test_a_running_bot_syncs_only_when_the_commands_change(slack, host):
    async with running(slack, host, **TOKENS) as adapter:
        await adapter.publish_commands([Menu(COMMANDS)])
        await eventually(lambda: adapter.spell("help") == "/help")
    async with running(slack, host, **TOKENS) as adapter:
        await adapter.publish_commands([Menu(COMMANDS)])
        await slack.dm("hello")
        await adapter.publish_commands([Menu((*COMMANDS, Command("aging", "Age the debtors")))])
        await eventually(lambda: adapter.spell("aging") == "/aging")
    assert "/aging" in slashes(slack.manifest) and len(slack.called("apps.manifest.export")) == 2


async def test_a_failed_sync_shows_in_health_without_taking_the_bot_down(slack, host):
    async with running(slack, host, config_token="xoxe.xoxp-old") as adapter:
        await adapter.publish_commands([Menu(COMMANDS)])
        await eventually(lambda: "out of date" in adapter.health().detail)
        assert adapter.health().connected


def test_analyze_and_the_common_commands_outlast_any_number_of_team_skills():
    theirs = [Command(f"team{n}", "x", builtin=False) for n in range(40)]
    off = Command("webtable", "x", unavailable="needs a browser")
    manifest = build([off, *MANY, *theirs, *COMMANDS])
    names = slashes(manifest.content)
    assert len(names) == 25 and {"/analyze", "/skill0", "/skill11", "/team0", "/team10"} <= set(names)
    assert "Left out /webtable: it needs a browser." in manifest.notes
    assert "/webtable" not in slashes(build([off, *COMMANDS]).content)
    chosen = (*(skill.name for skill in theirs), "analyze")
    assert "/analyze" in slashes(build([*theirs, *COMMANDS], commands=chosen).content)
