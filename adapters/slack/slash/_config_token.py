"""The configuration token, which lasts 12 hours and is renewed with a single-use refresh token."""

import hashlib
import json
import time

from adapters.slack._api import Api, Json, SlackError
from adapters.slack._config import SlackConfig
from core.chat import Notes, UserError

HOW_TO_GET_ONE = (
    "Generate a configuration token at https://api.slack.com/apps (Your App Configuration Tokens), "
    "and set SLACK_CONFIG_TOKEN and SLACK_CONFIG_REFRESH_TOKEN."
)
_KEY = "slack:config-token"
_RENEW_EARLY_SECONDS = 3600


async def current_token(api: Api, config: SlackConfig, state: Notes, *, renew: bool = False) -> str:
    """A usable token. A rotated pair is saved before it is used, since the old refresh token is dead."""
    if not config.config_refresh_token:
        return config.config_token
    saved = await _saved_pair(config, state)
    if saved and not renew and saved["expires"] - time.time() > _RENEW_EARLY_SECONDS:
        return str(saved["token"])
    refresh_token = saved.get("refresh_token", config.config_refresh_token)
    try:
        answer = await api.call("tooling.tokens.rotate", token="", refresh_token=refresh_token)
    except SlackError as error:
        if not error.permanent:
            raise
        raise UserError(
            f"Slack refused the configuration refresh token ({error.code}). {HOW_TO_GET_ONE}"
        ) from None
    pair = {
        "token": answer["token"],
        "refresh_token": answer["refresh_token"],
        "expires": answer.get("exp", 0),
    }
    await state.put(_KEY, json.dumps({"format": 1, "origin": _origin(config), **pair}))
    return str(answer["token"])


async def _saved_pair(config: SlackConfig, state: Notes) -> Json:
    saved: Json = json.loads(await state.get(_KEY) or "{}")
    return saved if saved.get("origin") == _origin(config) else {}


def _origin(config: SlackConfig) -> str:
    """Tells when an admin has put a new pair in the settings, which then wins over the saved one."""
    return hashlib.sha256(config.config_refresh_token.encode()).hexdigest()
