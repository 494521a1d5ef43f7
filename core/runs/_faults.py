"""Turning a child's outcome into a value, or into an error that is fit to show."""

import asyncio
import logging
from typing import Any

from core.errors import UserError
from core.runs._conversation import Outcome
from core.runs._folder import Run
from core.runs._jobs import Access
from core.runs._types import SkillError

log = logging.getLogger(__name__)

MIN_SECRET_CHARS = 8


async def value_of(outcome: Outcome, subject: str, run: Run | None, access: Access) -> Any:
    if outcome.refusal:
        raise UserError(redacted(outcome.refusal, access))
    if outcome.fault:
        raise await fault_of(outcome, subject, run, access)
    return outcome.value


async def fault_of(outcome: Outcome, subject: str, run: Run | None, access: Access) -> SkillError:
    message = redacted(f"{subject} {outcome.fault}.", access)
    if run is None:
        log.debug("%s\n%s%s", message, outcome.output, outcome.traceback)
        return SkillError(message)
    traceback = redacted(outcome.traceback, access)
    await asyncio.to_thread(run.events.emit, "error", message=message, traceback=traceback)
    return SkillError(f"{message} The details are in run {run.id}.")


def redacted(text: str, access: Access) -> str:
    """Error messages like to quote URLs and headers, keys and all."""
    for name, value in access.env.items():
        if len(value) >= MIN_SECRET_CHARS:
            text = text.replace(value, f"${name}")
    return text
