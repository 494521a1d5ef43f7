"""Makes a repeated send skip what was already delivered."""

import uuid
from collections.abc import Awaitable, Callable

from core.chat import Notes


async def once(receipts: Notes, key: str, action: Callable[[], Awaitable[str]]) -> str:
    """Run `action` and record its result, such as a message id; if one is recorded, return that instead."""
    recorded = await receipts.get(key)
    if recorded is not None:
        return recorded
    result = await action()
    await receipts.put(key, result)
    return result


async def stable_id(receipts: Notes, key: str) -> str:
    """A random id that is the same at every try, for a platform that drops repeats by one."""

    async def draw() -> str:
        return uuid.uuid4().hex

    return await once(receipts, f"{key}:id", draw)
