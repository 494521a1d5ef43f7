"""What `slashsheet doctor` says about Slack."""

from contextlib import aclosing

from adapters.slack._api import Api, SlackError
from adapters.slack._config import EVENTS_PATH, SlackConfig
from adapters.slack._groups import GROUPS_SCOPE
from adapters.slack._workspace import Workspace
from adapters.slack.slash._manifest import SCOPES
from core.chat import Check

_GUESTS_NAMED = 5
_MEMBER_PAGES = 10
_NETWORK_FIX = "Check the network, HTTPS_PROXY and SLACK_API_URL."
_BOT_TOKEN_FIX = "Set SLACK_BOT_TOKEN to the Bot User OAuth Token (xoxb-…) on the app's Install App page."
_APP_TOKEN_FIX = (
    "Set SLACK_APP_TOKEN to an app-level token (xapp-…) with connections:write, from the app's Basic "
    "Information page, and turn on Socket Mode."
)


async def run_checks(config: SlackConfig) -> list[Check]:
    async with aclosing(Api(config)) as api:
        checks = [await _bot_token(api)]
        if checks[0].ok:
            checks += [_scopes(api.scopes), await _guest_check(api)]
        checks.append(await _connection(api, config))
    if config.config_token and not config.config_refresh_token:
        detail = "it lasts 12 hours; set SLACK_CONFIG_REFRESH_TOKEN to have it renewed"
        checks.append(Check("Slack configuration token", True, detail))
    return checks


async def _bot_token(api: Api) -> Check:
    name = "Slack bot token"
    try:
        me = await Workspace(api).identity()
    except SlackError as error:
        return Check(name, False, str(error), _BOT_TOKEN_FIX if error.permanent else _NETWORK_FIX)
    if not me.bot_id:
        return Check(name, False, "this token is not a bot's", _BOT_TOKEN_FIX)
    return Check(name, True, f"workspace {me.team_name or me.team_id}")


async def _guest_check(api: Api) -> Check:
    name, rule = "Slack guests", "count as members, so they are admitted unless SLASHSHEET_ALLOW names who is"
    try:
        guests = await _guests(api)
    except SlackError:
        return Check(name, True, f"any guests {rule}")
    if not guests:
        return Check(name, True, f"none now; they would {rule}")
    named = ", ".join(guests[:_GUESTS_NAMED]) + (", …" if len(guests) > _GUESTS_NAMED else "")
    fix = "To keep one out, type `/sheet deny @name`."
    return Check(name, True, f"guests {rule}. The workspace has {len(guests):,}: {named}", fix)


async def _guests(api: Api) -> list[str]:
    guests, cursor = [], None
    for _ in range(_MEMBER_PAGES):
        page = await api.call("users.list", limit=1000, cursor=cursor, patience=0)
        for user in page.get("members") or ():
            if (user.get("is_restricted") or user.get("is_ultra_restricted")) and not user.get("deleted"):
                guests.append(f"{user.get('real_name') or user.get('name')} slack:{user['id']}")
        if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
            return guests
    raise SlackError("users.list", "too many to list", permanent=True)


def _scopes(granted: frozenset[str] | None) -> Check:
    name = "Slack scopes"
    if granted is None:
        return Check(name, True, "the server did not list them")
    if missing := [f"{scope} (to {use})" for scope, use in SCOPES.items() if scope not in granted]:
        fix = "Add them under OAuth & Permissions, or run `slashsheet slack sync`; then reinstall the app."
        return Check(name, granted >= SCOPES.keys() - {GROUPS_SCOPE}, "missing " + ", ".join(missing), fix)
    return Check(name, True, f"all {len(SCOPES)} granted")


async def _connection(api: Api, config: SlackConfig) -> Check:
    name = "Slack connection"
    if config.app_token:
        try:
            await api.call("apps.connections.open", token=config.app_token)
        except SlackError as error:
            return Check(name, False, str(error), _APP_TOKEN_FIX if error.permanent else _NETWORK_FIX)
        return Check(name, True, "Socket Mode")
    if config.signing_secret:
        return Check(name, True, f"signed HTTP at {EVENTS_PATH}")
    fix = f"{_APP_TOKEN_FIX} For HTTP, set SLACK_SIGNING_SECRET instead."
    return Check(name, False, "Slack has no way to reach the bot", fix)
