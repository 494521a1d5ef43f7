"""Who is admitted, and who is an admin."""

from collections.abc import Mapping
from dataclasses import dataclass

from core.chat import Adapter, Button, Chat, KnowsGroups, Part, ReachesPeople, Reply, User
from core.dispatch._config import DispatchConfig
from core.store import Store

ASK_FOR_ACCESS = "/request-access"
"""The only words of a stranger's that are kept."""


@dataclass(frozen=True)
class Caller:
    chat: Chat
    user: User
    admitted: bool
    admin: bool
    entries: frozenset[str]
    """The list entries that would speak for this person here."""
    denied: bool = False
    """An admin has shut them out, as against never having let them in."""

    @property
    def key(self) -> str:
        return entry_of(self.chat, self.user.id)

    @property
    def name(self) -> str:
        return self.user.name or self.user.id


def entry_of(chat: Chat, identifier: str) -> str:
    return f"{chat.platform}:{identifier}"


class Access:
    def __init__(self, config: DispatchConfig, store: Store, adapters: Mapping[str, Adapter]) -> None:
        self._config = config
        self._store = store
        self._adapters = adapters

    async def caller(self, chat: Chat, user: User) -> Caller:
        adapter = self._adapters[chat.platform]
        capabilities = adapter.capabilities
        own, here = entry_of(chat, user.id), entry_of(chat, chat.id)
        outsider = capabilities.knows_members and not user.member
        # Any rule may name a group.
        stored = await self._store.access.rules(None if isinstance(adapter, KnowsGroups) else (own, here))
        groups = await self._groups_of(adapter, user, stored)
        entries = frozenset({own} if outsider else {own, here}) | groups
        if entries & self._config.admins:
            return Caller(chat, user, admitted=True, admin=True, entries=entries)
        rules = {entry: stored[entry] for entry in (own, here, *groups) if entry in stored}
        listed = any(entry in self._config.allow or rules.get(entry) for entry in entries)
        narrowed = any(entry.startswith(f"{chat.platform}:") for entry in self._config.allow)
        welcome = listed or capabilities.trusted or (user.member and not narrowed)
        denied = not all(rules.values())
        return Caller(chat, user, welcome and not denied, admin=False, entries=entries, denied=denied)

    async def _groups_of(self, adapter: Adapter, user: User, rules: Mapping[str, bool]) -> set[str]:
        config, prefix = self._config, f"{adapter.platform}:"
        if not isinstance(adapter, KnowsGroups):
            return set()
        restricted = (entry for entries in config.restrictions.values() for entry in entries)
        named = {*rules, *config.allow, *config.admins, *restricted}
        ids = {entry.removeprefix(prefix) for entry in named if entry.startswith(prefix)}
        return {prefix + group for group in await adapter.groups_of(user, ids)}

    def admin_ids(self, platform: str) -> list[str]:
        prefix = f"{platform}:"
        return sorted(entry.removeprefix(prefix) for entry in self._config.admins if entry.startswith(prefix))

    def reachable_admins(self) -> list[str]:
        """Those on a platform where the bot can write first."""
        platforms = [name for name, adapter in self._adapters.items() if isinstance(adapter, ReachesPeople)]
        return sorted(entry for entry in self._config.admins if entry.partition(":")[0] in platforms)

    def may_ask(self, caller: Caller) -> bool:
        return not (caller.admitted or caller.denied) and bool(self.reachable_admins())

    def advice(self, caller: Caller) -> str:
        admins = self.admin_ids(caller.chat.platform)
        contact = self._config.admin_contact or (f"an admin (id {', '.join(admins)})" if admins else "")
        if not contact:
            return f"Ask whoever runs this bot to add {caller.key} to SLASHSHEET_ALLOW."
        return f"Ask {contact} to send me: {self._adapters[caller.chat.platform].spell('allow')} {caller.key}"

    def refusal(self, caller: Caller) -> Reply:
        parts: list[Part | str] = [f"You are not allowed to use this bot yet. Your id is {caller.key}."]
        parts.append(self.advice(caller))
        if not caller.chat.private:
            parts.append(f"This chat's id is {entry_of(caller.chat, caller.chat.id)}.")
        if self.may_ask(caller):
            parts.append(Button("Ask for access", ASK_FOR_ACCESS))
        return Reply.of(*parts, ok=False)
