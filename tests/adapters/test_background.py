import asyncio
from contextlib import suppress

from adapters.kit import Background


async def test_a_task_that_swallows_its_cancellation_is_still_ended():
    async def stubborn():
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(600)
        try:
            await asyncio.sleep(600)
        finally:
            ended.append(True)

    ended, background = [], Background()
    background.start(stubborn())
    await asyncio.sleep(0)
    await background.cancel()
    assert ended
