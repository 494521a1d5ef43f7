"""Learns when an upload has appeared in its conversation."""

import asyncio
import time
from collections import deque
from collections.abc import Collection
from contextlib import suppress

from adapters.kit import Quota
from adapters.slack._api import Api, SlackError

_FIRST_PAUSE, _LONGEST_PAUSE = 0.2, 8.0
_REMEMBERED = 1000
_LOOKS_A_MINUTE = 30
"""Of the workspace's 100 calls of `files.info`, so that slow uploads leave the rest to other requests."""


class Shares:
    """`file_shared` says so first. It may reach another process, or none, so Slack is asked as well."""

    def __init__(self, api: Api, pace: bool) -> None:
        self._api = api
        self._looks = Quota(_LOOKS_A_MINUTE, 60 if pace else 0)
        self._announced: deque[str] = deque(maxlen=_REMEMBERED)
        self._news = asyncio.Event()

    def announce(self, file_id: str) -> None:
        self._announced.append(file_id)
        self._news.set()
        self._news = asyncio.Event()

    async def wait(self, ids: Collection[str], deadline: float) -> set[str]:
        """Those of these completed uploads that appear first; none if none has by the deadline."""
        pause = _FIRST_PAUSE
        while True:
            left = deadline - time.monotonic()
            with suppress(TimeoutError):
                async with asyncio.timeout(min(pause, left)):
                    while not (heard := set(ids).intersection(self._announced)):
                        await self._news.wait()
                    return heard
            is_last = pause >= left
            may_look = is_last or pause == _FIRST_PAUSE or self._take_looks(len(ids))
            shown = await self.look(ids) if may_look else set()
            if shown or is_last:
                return shown
            pause = min(pause * 2, _LONGEST_PAUSE)

    async def look(self, ids: Collection[str], *, completed: bool = True) -> set[str]:
        seen = await asyncio.gather(*(self._is_shared(file_id, completed) for file_id in ids))
        return {file_id for file_id, shared in zip(ids, seen, strict=True) if shared}

    def _take_looks(self, count: int) -> bool:
        if self._looks.spare("") < count:
            return False
        for _ in range(count):
            self._looks.take("")
        return True

    async def _is_shared(self, file_id: str, completed: bool) -> bool:
        """Where Slack won't tell, a completed upload is taken at its word."""
        try:
            file = (await self._api.call("files.info", file=file_id)).get("file") or {}
        except SlackError as error:
            if not error.permanent:
                raise
            return completed and error.code not in ("file_not_found", "file_deleted")
        places = [file[key] for key in ("channels", "groups", "ims") if key in file]
        if "shares" not in file and not places:
            return completed
        return any((*places, *(file.get("shares") or {}).values()))
