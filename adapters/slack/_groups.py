"""Who is in each user group that an access rule names."""

import asyncio
import logging
import re
import time
from collections.abc import Collection

from adapters.slack._api import Api, SlackError
from core.chat import Notes, UserError

_log = logging.getLogger(__name__)

GROUPS_SCOPE = "usergroups:read"
FRESH_SECONDS = 60
_GROUP = re.compile(r"S[A-Z0-9]+")
# A message must be acknowledged in 3 s.
_LOOKUP_SECONDS = 1.0


class Groups:
    """While Slack does not answer, its last answer holds, in every process and across restarts."""

    def __init__(self, api: Api, state: Notes) -> None:
        self._api, self._state = api, state
        self._lookups: dict[str, tuple[float, asyncio.Task[frozenset[str]]]] = {}

    async def of(self, user_id: str, among: Collection[str]) -> list[str]:
        groups = list(filter(_GROUP.fullmatch, among))
        members = await asyncio.gather(*map(self._members, groups))
        return [group for group, people in zip(groups, members, strict=True) if user_id in people]

    async def check(self, identifier: str) -> None:
        if not _GROUP.fullmatch(identifier):
            return
        try:
            await self._ask(identifier)
        except SlackError as error:
            advice = (
                f" Add the scope {GROUPS_SCOPE}, and reinstall the app."
                if error.code == "missing_scope"
                else ""
            )
            raise UserError(
                f"I can't see who is in {identifier} ({error.code}), so I did nothing.{advice}"
            ) from None
        self._lookups.pop(identifier, None)

    async def _members(self, group: str) -> frozenset[str]:
        """Messages that come together share one call."""
        asked_at, lookup = self._lookups.get(group, (0.0, None))
        failed = lookup and lookup.done() and (lookup.cancelled() or lookup.exception())
        if lookup is None or failed or time.monotonic() - asked_at >= FRESH_SECONDS:
            lookup = asyncio.create_task(self._look_up(group))
            self._lookups[group] = time.monotonic(), lookup
        return await asyncio.shield(lookup)

    async def _look_up(self, group: str) -> frozenset[str]:
        try:
            return await asyncio.wait_for(self._ask(group), _LOOKUP_SECONDS)
        except (SlackError, TimeoutError) as error:
            _log.warning("Could not list the user group %s: %s", group, str(error) or "no answer in time")
            if isinstance(error, SlackError) and error.code == "no_such_subteam":
                return frozenset()
            if (known := await self._state.get(_key(group))) is None:
                self._lookups.pop(group, None)
            return frozenset((known or "").split())

    async def _ask(self, group: str) -> frozenset[str]:
        users = (await self._api.call("usergroups.users.list", usergroup=group, patience=0))["users"]
        await self._state.put(_key(group), " ".join(users))
        return frozenset(users)


def _key(group: str) -> str:
    return f"slack:group:{group}"
