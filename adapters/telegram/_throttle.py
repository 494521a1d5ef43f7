"""Telegram's rate limits: a message a second in a chat, 20 a minute in a group, 30 a second in all."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar
from weakref import WeakValueDictionary

from telegram.error import RetryAfter

from adapters.kit import Pacer, Quota
from adapters.telegram._client import retry_after
from adapters.telegram._place import Place

_T = TypeVar("_T")
# A status line, its final text, a chart and a workbook go out together.
_BURST = 5
_CHAT_SECONDS = 1.0
_OVERALL_SECONDS = 1 / 25
_GROUP_CALLS, _GROUP_SECONDS = 20, 61.0
# Progress gets a third of a chat's turns and never a group's last ten, which leaves the rest for answers.
_PROGRESS_SHARE = 1 / 3
_KEPT_FOR_ANSWERS = 10
_PATIENCE_SECONDS = 10
_PATIENT_TRIES = 3
_STATUS_PATIENCE_SECONDS = 0.25


class Throttle:
    def __init__(self, pace: bool) -> None:
        """Without `pace` nothing is spaced out, and a 429 is still obeyed."""
        chat, group, overall = (_CHAT_SECONDS, _GROUP_SECONDS, _OVERALL_SECONDS) if pace else (0, 0, 0)
        self._turns = Pacer(chat, _BURST)
        self._progress = Pacer(chat / _PROGRESS_SHARE)
        self._groups = Quota(_GROUP_CALLS, group)
        self._overall = Pacer(overall, _BURST)
        self._lines: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def call(self, place: Place, request: Callable[[], Awaitable[_T]], *, patient: bool = True) -> _T:
        """Make a request in its turn. A short 429 is waited out; a long one is left to the core."""
        key = str(place.chat_id)
        tries_left = _PATIENT_TRIES if patient else 0
        while True:
            await self._take_turn(key, place.is_group)
            await self._overall.wait("")
            try:
                return await request()
            except RetryAfter as error:
                seconds = retry_after(error) or 0
                self._turns.hold(key, seconds)
                if not tries_left or seconds > _PATIENCE_SECONDS:
                    raise
                tries_left -= 1

    async def _take_turn(self, key: str, is_group: bool) -> None:
        """Nothing is booked ahead, so a send that is stopped while it waits costs the others nothing."""
        async with self._lines.setdefault(key, asyncio.Lock()):
            while delay := max(self._turns.delay(key), self._groups.delay(key)):
                await asyncio.sleep(delay)
            self._turns.reserve(key)
            if is_group:
                self._groups.take(key)

    def allows_status(self, place: Place) -> bool:
        """Whether a first progress line can go without a wait, and without taking a turn from an answer."""
        key = str(place.chat_id)
        is_busy = self._turns.delay(key) or self._overall.delay("") > _STATUS_PATIENCE_SECONDS
        return not is_busy and self._groups.spare(key) > _KEPT_FOR_ANSWERS

    def allows_progress(self, place: Place) -> bool:
        """Whether to show a progress line now. It is not worth a wait."""
        key = str(place.chat_id)
        if self._progress.delay(key) or self._overall.delay("") or not self.allows_status(place):
            return False
        self._progress.reserve(key)
        return True
