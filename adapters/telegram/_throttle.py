"""Telegram's rate limits: a message a second in a chat, 20 a minute in a group, 30 a second in all."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from telegram.error import RetryAfter

from adapters._pacing import Pacer
from adapters.telegram._client import retry_after
from adapters.telegram._place import Place

_T = TypeVar("_T")
# A status line, its final text, a chart and a workbook go out together.
_BURST = 5
_PRIVATE_SECONDS = 1.0
_GROUP_SECONDS = 4.0
_OVERALL_SECONDS = 1 / 25
# Progress may use only this share of a chat's turns, which leaves the burst for the answer.
_PROGRESS_SHARE = 1 / 3
_PATIENCE_SECONDS = 10
_PATIENT_TRIES = 3


class Throttle:
    def __init__(self, pace: bool) -> None:
        """Without `pace` nothing is spaced out, and a 429 is still obeyed."""
        private, group, overall = (_PRIVATE_SECONDS, _GROUP_SECONDS, _OVERALL_SECONDS) if pace else (0, 0, 0)
        self._turns = {False: Pacer(private, _BURST), True: Pacer(group, _BURST)}
        self._progress = {False: Pacer(private / _PROGRESS_SHARE), True: Pacer(group / _PROGRESS_SHARE)}
        self._overall = Pacer(overall, _BURST)

    async def call(self, place: Place, request: Callable[[], Awaitable[_T]], *, patient: bool = True) -> _T:
        """Make a request in its turn. A short 429 is waited out; a long one is left to the core."""
        turns, key = self._turns[place.is_group], str(place.chat_id)
        tries_left = _PATIENT_TRIES if patient else 0
        while True:
            await turns.wait(key)
            await self._overall.wait("")
            try:
                return await request()
            except RetryAfter as error:
                seconds = retry_after(error) or 0
                turns.hold(key, seconds)
                if not tries_left or seconds > _PATIENCE_SECONDS:
                    raise
                tries_left -= 1

    def allows_progress(self, place: Place) -> bool:
        """Whether to show a progress line now. It is not worth a wait."""
        progress, key = self._progress[place.is_group], str(place.chat_id)
        if progress.delay(key) or self._turns[place.is_group].delay(key) or self._overall.delay(""):
            return False
        progress.reserve(key)
        return True
