import asyncio

import pytest

from adapters.slack import _groups
from core.chat import User, UserError
from tests.support.drivers.slack import running

RULES = {"S0FIN", "C0BOOKS", "U0ANA"}


async def test_members_are_listed_once_a_while_and_the_last_list_outlasts_an_outage(slack, host, monkeypatch):
    slack.groups["S0FIN"] = {"U0ANA"}
    async with running(slack, host) as adapter:
        found = await asyncio.gather(*(adapter.groups_of(User(each), RULES) for each in ("U0ANA", "U0BO")))
        assert found == [["S0FIN"], []] and len(slack.called("usergroups.users.list")) == 1
        monkeypatch.setattr(_groups, "FRESH_SECONDS", 0)
        slack.groups["S0FIN"] = {"U0BO"}
        assert not await adapter.groups_of(User("U0ANA"), RULES)
    slack.scopes.remove("usergroups:read")
    async with running(slack, host) as adapter:
        assert await adapter.groups_of(User("U0BO"), RULES) == ["S0FIN"]
        with pytest.raises(UserError, match="Add the scope usergroups:read"):
            await adapter.check_group("S0FIN")
        scopes = next(check for check in await adapter.checks() if check.name == "Slack scopes")
        assert scopes.ok and "usergroups:read" in scopes.detail
