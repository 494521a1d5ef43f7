"""Who the bot is, and who the people around it are."""

import asyncio
from dataclasses import dataclass, replace

from adapters.slack._api import Api, Json, SlackError
from core.chat import Chat, User

PLATFORM = "slack"
_LOOKUP_SECONDS = 1.5


@dataclass(frozen=True)
class Identity:
    user_id: str
    bot_id: str
    team_id: str
    team_name: str
    enterprise_id: str

    def chat(self, channel: str) -> Chat:
        return Chat(PLATFORM, channel, self.team_id, private=channel.startswith("D"))

    def is_home(self, team: str | None) -> bool:
        return bool(team) and team in (self.team_id, self.enterprise_id)

    def includes(self, user: Json) -> bool | None:
        """Whether someone from `users.info` is of this workspace or of its organisation."""
        organisation = (user.get("enterprise_user") or user).get("enterprise_id")
        teams = [team for team in (user.get("team_id"), organisation) if team]
        return any(map(self.is_home, teams)) if teams else None


@dataclass(frozen=True)
class _Profile:
    name: str = ""
    member: bool | None = None
    """None where Slack did not say."""
    zone: str = ""


class Workspace:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._profiles: dict[str, _Profile] = {}
        self._members: dict[str, bool] = {}
        self._identity: Identity | None = None

    async def identity(self) -> Identity:
        if self._identity is None:
            answer = await self._api.call("auth.test")
            fields = ("user_id", "bot_id", "team_id", "team", "enterprise_id")
            self._identity = Identity(*(answer.get(name) or "" for name in fields))
        return self._identity

    async def sender(
        self, user_id: str, team: str | None, *, name: str = "", shared: bool = False, likely_team: str = ""
    ) -> User:
        """The author of a payload. Slack is asked if a shared channel's payload names no team, or if on
        Enterprise Grid it names another: a person has one team in payloads, whichever workspace they act in.

        If it won't say, what was last known of them decides, and failing that `likely_team`.
        """
        me = await self.identity()
        known = me.is_home(team) if team else None
        if not known and (bool(me.enterprise_id) if team else shared):
            known = (await self._profile(user_id)).member
        if known is not None:
            self._members[user_id] = known
        member = self._members.get(user_id, not team and (not shared or me.is_home(likely_team)))
        return User(user_id, self._profiles.get(user_id, _Profile()).name or name, member)

    async def named(self, user: User) -> User:
        """The same person, with the name that colleagues know."""
        profile = await self._profile(user.id)
        return replace(user, name=profile.name or user.name, zone=profile.zone)

    async def sharer(self, user: User) -> User:
        """As `named`. A message with a file often names no team, so membership is checked here too."""
        known = (await self._profile(user.id)).member
        return replace(await self.named(user), member=user.member if known is None else known)

    async def _profile(self, user_id: str) -> _Profile:
        if user_id not in self._profiles:
            try:
                async with asyncio.timeout(_LOOKUP_SECONDS):
                    user = (await self._api.call("users.info", user=user_id, patience=0)).get("user") or {}
            except TimeoutError:
                return _Profile()
            except SlackError as error:
                if not error.permanent:
                    return _Profile()
                user = {}
            profile = user.get("profile") or {}
            name = profile.get("display_name") or user.get("real_name") or user.get("name") or ""
            self._profiles[user_id] = _Profile(
                name, (await self.identity()).includes(user), user.get("tz") or ""
            )
        return self._profiles[user_id]
