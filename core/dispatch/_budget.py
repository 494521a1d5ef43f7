"""How many model tokens are left today, for one person and for the whole company."""

import time

from core.dispatch._work import Work

COMPANY_LIMIT = (
    "Everyone together has used the model tokens for today. "
    "Commands such as /analyze and /sql still work, and the count starts again at midnight UTC."
)
_DAY = 86400


def start_of_day() -> float:
    """In UTC, so that every worker agrees."""
    return time.time() // _DAY * _DAY


async def tokens_left(work: Work) -> int | None:
    own = await _left(work, work.services.config.daily_tokens, person=work.caller.key)
    return min((left for left in (own, await company_tokens_left(work)) if left is not None), default=None)


async def company_tokens_left(work: Work) -> int | None:
    return await _left(work, work.services.config.company_daily_tokens)


async def _left(work: Work, limit: int, **owner: str) -> int | None:
    return max(0, limit - (await work.store.usage.since(start_of_day(), **owner)).total) if limit else None
