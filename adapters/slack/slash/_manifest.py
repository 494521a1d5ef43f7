"""The Slack app's manifest."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

from adapters.kit import shorten
from adapters.slack._api import Json
from adapters.slack._config import EVENTS_PATH, SlackConfig
from adapters.slack.slash._commands import UMBRELLA, Plan, plan_commands
from core.chat import Command, UserError

SHORTCUT_ID = "slashsheet_analyze"
SCOPES = {
    "app_mentions:read": "hear mentions",
    "channels:history": "see files and follow-ups in public channels",
    "channels:join": "join a public channel where a command is typed",
    "chat:write": "answer",
    "commands": "receive slash commands",
    "files:read": "download spreadsheets",
    "files:write": "send charts and workbooks",
    "groups:history": "see files and follow-ups in private channels",
    "im:history": "hear direct messages",
    "im:write": "deliver files by direct message",
    "mpim:history": "see files and follow-ups in group messages",
    "usergroups:read": "tell who is in a user group that an access rule names",
    "users:read": "say who shared a file, and tell members from external users",
}
_EVENTS = (
    *("app_mention", "message.channels", "message.groups", "message.im", "message.mpim"),
    *("file_shared", "file_unshared", "file_deleted"),
)
_DESCRIPTION_LIMIT = 2000
_HINT_LIMIT = 1000
_NEW_APP = {
    "display_information": {
        "name": "Slashsheet",
        "description": "Share a spreadsheet and type /analyze",
        "background_color": "#1f5f46",
    }
}


@dataclass(frozen=True)
class Manifest:
    content: Json
    notes: tuple[str, ...]
    """What an admin should know, such as the commands that were left out."""


def build_manifest(commands: Sequence[Command], config: SlackConfig) -> Manifest:
    """The manifest of a new app."""
    plan = plan_commands(commands, config, with_help=config.help_command)
    if config.over_http and not config.public_url:
        note = (
            "This manifest uses Socket Mode. For signed HTTP, set SLASHSHEET_PUBLIC_URL and print it again."
        )
        return Manifest(merged(_NEW_APP, plan, url=""), (*plan.notes, note))
    return Manifest(merged(_NEW_APP, plan, request_url(config, _NEW_APP)), plan.notes)


def request_url(config: SlackConfig, current: Json) -> str:
    """Where Slack sends requests; empty for Socket Mode."""
    if config.app_token:
        return ""
    if config.public_url:
        if not config.public_url.startswith(("https://", "http://")):
            raise UserError(
                "SLASHSHEET_PUBLIC_URL must be the bot's address, such as https://bot.example.com."
            )
        return config.public_url.rstrip("/").removesuffix(EVENTS_PATH) + EVENTS_PATH
    settings = current.get("settings", {})
    if settings.get("socket_mode_enabled"):
        return ""
    return str(settings.get("event_subscriptions", {}).get("request_url", ""))


def merged(current: Json, plan: Plan, url: str, kept: Sequence[Json] = ()) -> Json:
    """`current` with everything that the bot needs, and with the plan's and the `kept` slash commands."""
    manifest = copy.deepcopy(current)
    features = manifest.setdefault("features", {})
    features.setdefault("bot_user", {"display_name": "Slashsheet", "always_online": True})
    features.setdefault("app_home", {}).update(
        messages_tab_enabled=True, messages_tab_read_only_enabled=False
    )
    umbrella = Command(UMBRELLA, "Run any Slashsheet command", "help | NAME [arguments]")
    ours = [
        _slash_command(name, command, url) for name, command in {UMBRELLA: umbrella, **plan.native}.items()
    ]
    features["slash_commands"] = [*ours, *kept]
    shortcuts = features.setdefault("shortcuts", [])
    if all(shortcut.get("callback_id") != SHORTCUT_ID for shortcut in shortcuts):
        description = "Findings, a chart and a workbook for this message's file"
        shortcuts.append(
            {
                "name": "Analyze spreadsheet",
                "type": "message",
                "callback_id": SHORTCUT_ID,
                "description": description,
            }
        )
    _extend(manifest.setdefault("oauth_config", {}).setdefault("scopes", {}), "bot", tuple(SCOPES))
    _connect(manifest.setdefault("settings", {}), url)
    return manifest


def _connect(settings: Json, url: str) -> None:
    events = settings.setdefault("event_subscriptions", {})
    _extend(events, "bot_events", _EVENTS)
    interactivity = settings.setdefault("interactivity", {})
    interactivity["is_enabled"] = True
    settings["socket_mode_enabled"] = not url
    if url:
        events["request_url"] = interactivity["request_url"] = url


def _extend(section: Json, key: str, values: Sequence[str]) -> None:
    section[key] = list(dict.fromkeys([*section.get(key, ()), *values]))


def _slash_command(name: str, command: Command, url: str) -> Json:
    entry = {
        "command": f"/{name}",
        "description": shorten(
            " ".join(command.description.split()) or f"Run {command.name}", _DESCRIPTION_LIMIT
        ),
        "usage_hint": shorten(" ".join(command.argument_hint.split()), _HINT_LIMIT),
        "url": url,
        # Mentions then arrive with ids, which `/sheet allow @name` needs.
        "should_escape": True,
    }
    return {key: value for key, value in entry.items() if value}
