"""Keeping one busy chat from taking the processor from the others."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

# One person's share of the workers, and a colleague beside them.
_UNHINDERED = 3
# Each step of niceness divides a process's weight by this.
_WEIGHT_STEP = 1.25


class Crowding:
    def __init__(self) -> None:
        self._running = Counter[str]()

    @contextmanager
    def joined(self, chat: str) -> Iterator[int]:
        """How much nicer a new child of this chat is to be, so that a crowd of them weighs as one."""
        self._running[chat] += 1
        count = self._running[chat]
        try:
            yield round(math.log(count, _WEIGHT_STEP)) if count > _UNHINDERED else 0
        finally:
            self._running -= Counter([chat])
