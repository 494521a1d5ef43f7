"""What the commands that tell of other people and other chats share."""

import asyncio
from contextlib import suppress

from core.chat import Chat, DeliveryError, Message, User, UserError
from core.dispatch._work import Work

_LOOKUP_SECONDS = 10


def require_own_chat(work: Work) -> None:
    if not work.message.chat.private:
        raise UserError("That tells of other people and other chats, so send it in your own chat with me.")


async def names_of(work: Work) -> dict[str, str]:
    """By entry. Slack's messages lack the names that colleagues know, which are looked up."""
    users = {key: User(**user) for key, user in (await work.store.people.latest_senders()).items()}
    with suppress(TimeoutError, DeliveryError):
        async with asyncio.timeout(_LOOKUP_SECONDS):
            for key, user in users.items():
                users[key] = await named(work, key.partition(":")[0], user)
    return {key: user.name for key, user in users.items() if user.name}


async def named(work: Work, platform: str, user: User) -> User:
    if not (adapter := work.services.adapters.get(platform)):
        return user
    return (await adapter.resolve(Message("", Chat(platform, "", private=True), user))).user
