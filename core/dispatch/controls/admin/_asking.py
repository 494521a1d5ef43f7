"""Passing on to the admins that someone who was refused asks for access."""

import asyncio
import logging
import time
from contextlib import suppress

from core.chat import Button, DeliveryError, Message, ReachesPeople, Reply, User, UserError
from core.dispatch._access import entry_of
from core.dispatch._retrying import retrying
from core.dispatch._table import Control
from core.dispatch._work import Work
from core.dispatch.controls.admin._privately import named

_log = logging.getLogger(__name__)

_SECONDS_BETWEEN_REQUESTS = 86400
_PATIENCE_SECONDS = 30


async def _ask(work: Work, _arguments: str) -> Reply:
    caller, state = work.caller, work.store.state
    key = f"chat/access-requests/{caller.key}"
    if time.time() - float(await state.get(key) or 0) < _SECONDS_BETWEEN_REQUESTS:
        return Reply.of("I have already passed your request on today.")
    user = caller.user
    with suppress(DeliveryError):
        user = await named(work, caller.chat.platform, user)
    request = _request(work, user)
    reached = await asyncio.gather(
        *(_tell(work, admin, request) for admin in work.services.access.reachable_admins())
    )
    if not any(reached):
        return Reply.of("I could not reach an admin.", work.services.access.advice(caller), ok=False)
    await state.put(key, str(time.time()))
    return Reply.of("I have asked the admins to let you in. Once they have, send your command again.")


def _request(work: Work, user: User) -> Reply:
    """People choose their own names, so the id is shown too."""
    chat, entry = work.caller.chat, work.caller.key
    outsider = work.adapter.capabilities.knows_members and not user.member
    return Reply.of(
        f"{' '.join(user.name.split())[:80] or 'Someone'} ({entry}) asks for access.",
        *([] if chat.private else [f"They asked in {entry_of(chat, chat.id)}."]),
        *(["⚠ They are from outside your organisation."] if outsider else []),
        Button("Allow", f"/allow {entry}"),
        Button("Deny", f"/deny {entry}"),
    )


async def _tell(work: Work, admin: str, request: Reply) -> bool:
    platform, _, user_id = admin.partition(":")
    adapter, receipts = work.services.adapters[platform], work.store.receipts(work.job.id, admin)

    async def send() -> bool:
        chat = await adapter.direct_chat(user_id) if isinstance(adapter, ReachesPeople) else None
        return bool(chat and await adapter.send(Message("", chat, User(user_id)), request, receipts, None))

    try:
        return await retrying(send, _PATIENCE_SECONDS)
    except (DeliveryError, UserError) as error:
        _log.warning("Could not pass a request for access on to %s: %s", admin, error)
        return False


ASKING = Control("access", "", _ask)
