"""Turning a child's outcome into a value, or into an error that is fit to show."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from core.errors import UserError
from core.runs._types import SkillError
from core.runs.records._folder import Run
from core.runs.runner._conversation import Outcome
from core.runs.runner._jobs import Access

MIN_SECRET_CHARS = 8


def value_of(outcome: Outcome, subject: str, access: Access) -> Any:
    if outcome.refusal:
        raise UserError(redacted(outcome.refusal, access))
    if outcome.fault:
        message = f"{subject} {outcome.fault}."
        if access.withheld:
            message += f" It declares {', '.join(access.withheld)}, which SLASHSHEET_SKILL_ENV doesn't grant."
        raise SkillError(redacted(message, access), redacted(outcome.traceback, access))
    return outcome.value


@asynccontextmanager
async def recording_faults(run: Run) -> AsyncIterator[None]:
    """Put a fault's traceback in the run's events, and the run's id in its message."""
    try:
        yield
    except SkillError as error:
        await asyncio.to_thread(run.events.emit, "error", message=str(error), traceback=error.traceback)
        raise SkillError(f"{error} The details are in run {run.id}.", error.traceback) from error


def redacted(text: str, access: Access) -> str:
    """Error messages like to quote URLs and headers, keys and all."""
    for name, value in access.env.items():
        if len(value) >= MIN_SECRET_CHARS:
            text = text.replace(value, f"${name}")
    return text
