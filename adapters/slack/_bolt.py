"""The Bolt app that both transports feed."""

import logging
import re
from collections.abc import Awaitable, Callable

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult

from adapters.slack._api import Api, Json
from adapters.slack._config import SlackConfig
from adapters.slack._interactions import DIALOG_ID, Interactions
from adapters.slack._render import RUN_ACTION, UPLOAD_ACTION
from adapters.slack.slash._manifest import SHORTCUT_ID

Handler = Callable[[Json], Awaitable[None]]

_ANY = re.compile(".*")


def sdk_logger() -> logging.Logger:
    """Below the error level the SDKs log whole payloads, and advice about set-ups that are not ours."""
    logger = logging.getLogger("adapters.slack.sdk")
    logger.setLevel(logging.ERROR)
    return logger


def build_app(api: Api, config: SlackConfig, on_event: Handler, interactions: Interactions) -> AsyncApp:
    async def authorize() -> AuthorizeResult:
        return AuthorizeResult(enterprise_id=None, team_id=None, bot_token=config.bot_token)

    app = AsyncApp(
        name="slashsheet",
        logger=sdk_logger(),
        client=api.client,
        authorize=authorize,
        signing_secret=config.signing_secret,
        # Acknowledge after the listener has stored the message; if it raises, Slack sends it again.
        process_before_response=True,
        ignoring_self_events_enabled=False,
        attaching_conversation_kwargs_enabled=False,
    )
    app.event(re.compile("^(message|app_mention|file_(shared|unshared|deleted))$"))(_then_ack(on_event))
    app.command(_ANY)(_then_ack(interactions.slash_command))
    app.block_action(re.compile(f"^({RUN_ACTION}|{UPLOAD_ACTION})"))(_then_ack(interactions.button))
    app.message_shortcut(SHORTCUT_ID)(_then_ack(interactions.shortcut))
    app.view_submission(DIALOG_ID)(_then_ack(interactions.dialog))
    # Bolt leaves unmatched requests unacknowledged, and Slack turns off an app that fails too many.
    for listen in (app.event, app.action, app.shortcut, app.view):
        listen(_ANY)(_then_ack(_ignore))
    return app


def _then_ack(handler: Handler) -> Callable[..., Awaitable[None]]:
    async def listener(body: Json, ack: AsyncAck) -> None:
        await handler(body)
        await ack()

    return listener


async def _ignore(body: Json) -> None:
    pass
