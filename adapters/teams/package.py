"""The app package that an admin uploads to Teams. Making it needs no SDK."""

import io
import json
import re
import time
import zipfile
from collections.abc import Sequence
from typing import Any

from adapters.kit import shorten
from core.chat import Command, UserError

_SCHEMA = "1.29"
_COMMANDS_IN_A_LIST = 12
_GREEN = "#1F5F46"
_ALWAYS = ("analyze", "help")
_READS_MESSAGES = ("ChannelMessage.Read.Group", "ChatMessage.Read.Chat")


def checked_guid(variable: str, value: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", value.lower()):
        raise UserError(
            f"Set {variable} to its id on the app registration's Overview page, "
            "which looks like 00000000-0000-0000-0000-000000000000."
        )
    return value.lower()


def listed_commands(commands: Sequence[Command]) -> list[Command]:
    """As many skills as a menu holds, common ones first, and always `/help`."""
    usable = [
        each for each in commands if not each.unavailable and (each.name in _ALWAYS or not each.control)
    ]
    kept = sorted(usable, key=lambda each: each.name not in _ALWAYS)[:_COMMANDS_IN_A_LIST]
    return [each for each in usable if each in kept]


def build_package(commands: Sequence[Command], client_id: str, public_url: str) -> bytes:
    if not re.match(r"https://[^/\s]", public_url):
        raise UserError("Set SLASHSHEET_PUBLIC_URL to the bot's address, such as https://bot.example.com.")
    manifest = _manifest(listed_commands(commands), checked_guid("TEAMS_CLIENT_ID", client_id), public_url)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("manifest.json", json.dumps(manifest, indent=2))
        package.writestr("color.png", _icon(192, _GREEN))
        package.writestr("outline.png", _icon(32, "#FFFFFF00"))
    return content.getvalue()


def _manifest(commands: Sequence[Command], client_id: str, url: str) -> dict[str, Any]:
    def command_list(trigger: str, scopes: Sequence[str], prefix: str) -> dict[str, Any]:
        entries = [
            {"title": prefix + each.name, "description": shorten(" ".join(each.description.split()), 128)}
            for each in commands
        ]
        return {"triggers": [trigger], "scopes": scopes, "commands": entries}

    scopes = ["personal", "team", "groupChat"]
    days, seconds = divmod(int(time.time()), 86400)
    return {
        "$schema": f"https://developer.microsoft.com/json-schemas/teams/v{_SCHEMA}/MicrosoftTeams.schema.json",
        "manifestVersion": _SCHEMA,
        # Teams takes a package as an update only if its version is higher.
        "version": f"1.{days}.{seconds}",
        "id": client_id,
        "developer": {"name": "Slashsheet", "websiteUrl": url, "privacyUrl": url, "termsOfUseUrl": url},
        "name": {"short": "Slashsheet"},
        "description": {
            "short": "Share a spreadsheet and send /analyze",
            "full": "Reads Excel and CSV files, and answers with findings, a chart and a workbook.",
        },
        "icons": {"color": "color.png", "outline": "outline.png"},
        "accentColor": _GREEN,
        "supportsChannelFeatures": "tier1",
        "bots": [
            {
                "botId": client_id,
                "scopes": scopes,
                "supportsFiles": True,
                "supportsTargetedMessages": True,
                # A menu types its title into the message, and the picker of slash commands adds the slash.
                "commandLists": [command_list("mention", scopes, "/"), command_list("slash", scopes[1:], "")],
            }
        ],
        "webApplicationInfo": {"id": client_id, "resource": f"api://botid-{client_id}"},
        "authorization": {
            "permissions": {
                "resourceSpecific": [{"name": name, "type": "Application"} for name in _READS_MESSAGES]
            }
        },
    }


def _icon(side: int, background: str) -> bytes:
    """A slash across a sheet."""
    from PIL import Image, ImageDraw

    large = Image.new("RGBA", (384, 384), background)
    draw = ImageDraw.Draw(large)
    draw.rounded_rectangle((84, 84, 300, 300), 28, outline="white", width=20)
    draw.line((152, 256, 232, 128), "white", 24)
    content = io.BytesIO()
    large.resize((side, side), Image.Resampling.LANCZOS).save(content, "PNG")
    return content.getvalue()
