"""Pushes the commands into an existing app's manifest."""

import hashlib
import json
import re
from collections.abc import Sequence
from contextlib import aclosing, suppress
from dataclasses import asdict

from adapters.slack._api import BAD_TOKEN, Api, Json, SlackError
from adapters.slack._config import SlackConfig
from adapters.slack.slash._commands import HELP, SLOTS, UMBRELLA, Plan, plan_commands, slash_name
from adapters.slack.slash._config_token import HOW_TO_GET_ONE, current_token
from adapters.slack.slash._manifest import Manifest, merged, request_url
from core.chat import Command, Notes, UserError

_KEY = "slack:synced"
_COMMAND_POINTER = re.compile(r"/features/slash_commands/(\d+)(?:/command)?")
_UPDATE_PATIENCE = 75
"""Slack takes about one update a minute."""


async def sync_manifest(commands: Sequence[Command], config: SlackConfig, state: Notes) -> Manifest:
    """Register the commands and what they need, and leave the rest of the app's manifest as it is."""
    if not config.can_sync:
        raise UserError(f"There is no Slack configuration token; a bot token can't do this. {HOW_TO_GET_ONE}")
    async with aclosing(Api(config)) as api:
        try:
            return await push(api, commands, config, state)
        except SlackError as error:
            advice = "Check SLACK_APP_ID, and that the token's owner manages that app."
            raise UserError(f"{error}. {advice if error.permanent else 'Try again in a minute.'}") from None


async def push(api: Api, commands: Sequence[Command], config: SlackConfig, state: Notes) -> Manifest:
    app_id = await _app_id(api, config)
    token, current = await _export(api, app_id, config, state)
    url = request_url(config, current)
    if config.over_http and not url:
        raise UserError("Slack needs the bot's address for signed HTTP. Set SLASHSHEET_PUBLIC_URL.")
    kept = _others_commands(current, commands, config, await registered_names(state) or ())
    refused: set[str] = set()
    while True:
        plan = plan_commands(commands, config, with_help=True, slots=SLOTS - len(kept), refused=refused)
        manifest = merged(current, plan, url, kept)
        if manifest == current:
            outcome = "The app was already up to date."
            break
        try:
            outcome = await _update(api, token, app_id, manifest)
            break
        except SlackError as error:
            refused |= _refused_names(error, manifest, plan)
    synced = {"format": 1, "fingerprint": _fingerprint(commands, config), "names": list(plan.native)}
    await state.put(_KEY, json.dumps(synced))
    notes = [*plan.notes, *(f"Kept {entry['command']}, which is not a command here." for entry in kept)]
    if HELP in refused:
        notes.append(f"Left out /{HELP}: Slack reserves the name. Type /{UMBRELLA} {HELP} instead.")
    return Manifest(manifest, (*notes, outcome))


async def is_synced(commands: Sequence[Command], config: SlackConfig, state: Notes) -> bool:
    return (await _last_sync(state)).get("fingerprint") == _fingerprint(commands, config)


async def registered_names(state: Notes) -> list[str] | None:
    """The slash commands of the last sync, if there was one."""
    return (await _last_sync(state)).get("names")


async def _last_sync(state: Notes) -> Json:
    return dict(json.loads(await state.get(_KEY) or "{}"))


def _fingerprint(commands: Sequence[Command], config: SlackConfig) -> str:
    plan = plan_commands(commands, config, with_help=True)
    facts = [config.app_id, config.over_http, config.public_url, asdict(plan)]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


async def _app_id(api: Api, config: SlackConfig) -> str:
    if config.app_id:
        return config.app_id
    if config.bot_token:
        with suppress(SlackError, KeyError):
            bot_id = (await api.call("auth.test"))["bot_id"]
            return str((await api.call("bots.info", bot=bot_id))["bot"]["app_id"])
    raise UserError("Set SLACK_APP_ID to the App ID on the app's Basic Information page.")


async def _export(api: Api, app_id: str, config: SlackConfig, state: Notes) -> tuple[str, Json]:
    for renew in (False, True):
        token = await current_token(api, config, state, renew=renew)
        try:
            return token, (await api.call("apps.manifest.export", token=token, app_id=app_id))["manifest"]
        except SlackError as error:
            if error.code not in BAD_TOKEN | {"not_allowed_token_type"}:
                raise
            fault = error.code
    raise UserError(f"Slack refused the configuration token ({fault}); one lasts 12 hours. {HOW_TO_GET_ONE}")


def _others_commands(
    current: Json, commands: Sequence[Command], config: SlackConfig, synced: Sequence[str]
) -> list[Json]:
    """Slash commands that someone added by hand."""
    names = [command.name for command in commands]
    ours = {UMBRELLA, HELP, *synced, *names, *(slash_name(name, config) for name in names)}
    entries = current.get("features", {}).get("slash_commands", ())
    return [entry for entry in entries if entry["command"].lstrip("/") not in ours]


async def _update(api: Api, token: str, app_id: str, manifest: Json) -> str:
    arguments: Json = {"token": token, "app_id": app_id, "manifest": json.dumps(manifest)}
    await api.call("apps.manifest.validate", **arguments)
    answer = await api.call("apps.manifest.update", patience=_UPDATE_PATIENCE, **arguments)
    done = f"Registered {len(manifest['features']['slash_commands'])} slash commands."
    if answer.get("permissions_updated"):
        return f"{done} The scopes changed: reinstall the app from its Install App page."
    return done


def _refused_names(error: SlackError, manifest: Json, plan: Plan) -> set[str]:
    """The commands to drop before trying again. Any other fault ends the sync."""
    if error.code != "invalid_manifest":
        raise error
    faults = error.body.get("errors") or []
    names = {str(i): entry["command"][1:] for i, entry in enumerate(manifest["features"]["slash_commands"])}
    pointers = (_COMMAND_POINTER.fullmatch(fault.get("pointer", "")) for fault in faults)
    blamed = {names.get(pointer[1]) for pointer in pointers if pointer}
    # Where Slack blames no command, the disputed /help is the first suspect.
    if dropped := {name for name in plan.native if name in blamed} or {HELP} & set(plan.native):
        return dropped
    details = "; ".join(f"{fault.get('message', '')} (at {fault.get('pointer', '')})" for fault in faults)
    raise UserError(f"Slack refused the manifest, so the app is unchanged: {details or error.code}") from None
