import asyncio

from core.chat import DeliveryError
from core.dispatch import _retrying
from core.dispatch._retrying import RetryTurns, retrying
from tests.support.host import eventually


async def test_calls_that_keep_failing_take_turns_and_all_follow_the_first_that_gets_through(monkeypatch):
    monkeypatch.setattr(_retrying, "_FIRST_WAIT_SECONDS", 0.001)
    monkeypatch.setattr(_retrying, "_SECONDS_BETWEEN_TURNS", 3600)
    turns, tries, mended = RetryTurns(), [], asyncio.Event()

    async def call():
        tries.append(None)
        if len(tries) > 8 * 3:
            return await mended.wait()
        raise DeliveryError("down")

    sends = asyncio.gather(*(retrying(call, 60, turns) for _ in range(8)))
    await eventually(lambda: len(tries) > 8 * 3)
    await asyncio.sleep(0.05)
    assert len(tries) == 8 * 3 + 1
    mended.set()
    assert await asyncio.wait_for(sends, 30) == [True] * 8
