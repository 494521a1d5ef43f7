"""Keeps Telegram's command menus in step with the command table."""

import asyncio
import json
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from telegram import (
    BotCommand,
    BotCommandScope,
    BotCommandScopeChat,
    BotCommandScopeChatMember,
    BotCommandScopeDefault,
)
from telegram.error import BadRequest, ChatMigrated, Forbidden, TelegramError

from adapters.kit import shorten, storable
from adapters.telegram._client import Client, is_unsupported, retry_after, says
from adapters.telegram._words import menu_name
from core.chat import Command, Menu, Notes

RETRY_SECONDS = 5.0
_MAX_COMMANDS = 100
_MAX_DESCRIPTION = 256
# A request is refused somewhere near 7,800 bytes. The cap is not documented, so smaller ones follow.
_DESCRIPTION_BUDGETS = (3500, 2000, 1200)
_STATE_KEY = "telegram:menus"
_EVERYONE = ""
_log = logging.getLogger(__name__)


class Menus:
    """A scope is written "" for everyone, "CHAT" for one chat, or "CHAT/USER" for one member of it."""

    def __init__(self, client: Client, state: Notes) -> None:
        self._client = client
        self._state = state
        self._wanted: dict[str, list[BotCommand]] = {}
        self._shown: dict[str, list[tuple[str, str]]] = {}
        self._unreachable: set[str] = set()
        self._problems: dict[str, str] = {}
        self._lock = asyncio.Lock()
        self._retry_due = asyncio.Event()
        self._pause = 0.0

    @property
    def problem(self) -> str:
        return next(iter(self._problems.values()), "")

    async def publish(self, menus: Sequence[Menu]) -> None:
        """A failure is reported and tried again by `run`."""
        self._wanted = {_scope_of(menu): _entries(menu.commands) for menu in menus}
        await self._try_to_update()

    def chat_seen(self, chat_id: int) -> None:
        """Telegram refuses a menu for an admin who has never written to the bot, so it waits for that."""
        if waiting := {scope for scope in self._unreachable if scope.partition("/")[0] == str(chat_id)}:
            self._unreachable -= waiting
            self._retry_due.set()

    async def run(self) -> None:
        while True:
            await self._retry_due.wait()
            await asyncio.sleep(self._pause)
            self._retry_due.clear()
            await self._try_to_update()

    async def _try_to_update(self) -> None:
        async with self._lock:
            try:
                await self._update(self._wanted)
                self._pause = 0.0
            except Exception as error:
                if isinstance(error, TelegramError) and is_unsupported(error):
                    self._report(_EVERYONE, "this Bot API server takes no menu")
                    return
                self._report(_EVERYONE, f"the menu is out of date: {self._client.explain(error)}")
                self._shown.pop(_EVERYONE, None)
                self._pause = retry_after(error) or RETRY_SECONDS
                self._retry_due.set()

    async def _update(self, wanted: dict[str, list[BotCommand]]) -> None:
        # Telegram can't list a bot's scopes, so each is recorded before it is used.
        recorded = set(json.loads(await self._state.get(_STATE_KEY) or "{}").get("scopes", ()))
        if wanted.keys() - recorded:
            await self._record(recorded | set(wanted))
        for scope, entries in wanted.items():
            contents = [(entry.command, entry.description) for entry in entries]
            if self._shown.get(scope) != contents and await self._show(scope, entries):
                self._shown[scope] = contents
        if stale := recorded - wanted.keys():
            for scope in stale:
                await self._remove(scope)
            await self._record(set(wanted))

    async def _record(self, scopes: set[str]) -> None:
        await self._state.put(_STATE_KEY, json.dumps({"format": 1, "scopes": sorted(scopes)}))

    async def _show(self, scope: str, entries: list[BotCommand]) -> bool:
        for attempt in _ever_smaller(entries[:_MAX_COMMANDS]):
            try:
                await self._client.bot.set_my_commands(attempt, _api_scope(scope))
            except (BadRequest, Forbidden, ChatMigrated) as error:
                if says(error, "too_much"):
                    continue
                if scope == _EVERYONE:
                    raise
                self._unreachable.add(scope)
                return False
            self._problems.pop(scope, None)
            if len(attempt) < len(entries):
                self._report(scope, f"the menu has room for {len(attempt)} of {len(entries)} commands")
            return True
        self._report(scope, "Telegram refused even the shortest menu")
        return False

    async def _remove(self, scope: str) -> None:
        with suppress(BadRequest, Forbidden, ChatMigrated):  # The chat is gone, and its menu with it.
            await self._client.bot.delete_my_commands(_api_scope(scope))
        self._shown.pop(scope, None)
        self._problems.pop(scope, None)

    def _report(self, scope: str, problem: str) -> None:
        if self._problems.get(scope) != problem:
            _log.warning("Telegram: %s. Every command still works when typed.", problem)
        self._problems[scope] = problem


def _scope_of(menu: Menu) -> str:
    """A person's id is also the id of their private chat with the bot."""
    return "/".join(dict.fromkeys(filter(None, (menu.chat_id, menu.user_id))))


def _api_scope(scope: str) -> BotCommandScope:
    chat_id, _, user_id = scope.partition("/")
    if not chat_id:
        return BotCommandScopeDefault()
    chat = int(chat_id) if re.fullmatch(r"-?\d+", chat_id) else chat_id
    return BotCommandScopeChatMember(chat, int(user_id)) if user_id else BotCommandScopeChat(chat)


def _entries(commands: Sequence[Command]) -> list[BotCommand]:
    entries: dict[str, BotCommand] = {}
    for command in commands:
        name = menu_name(command.name)
        if not re.fullmatch(r"[a-z0-9_]{1,32}", name):
            _log.warning("Telegram's menu can't show /%s. It still works when typed.", command.name)
        elif not command.unavailable:
            description = " ".join(storable(command.description).split()) or command.name
            entries.setdefault(name, BotCommand(name, shorten(description, _MAX_DESCRIPTION)))
    return list(entries.values())


def _ever_smaller(entries: list[BotCommand]) -> Iterator[list[BotCommand]]:
    """Shorter descriptions first, then fewer commands."""
    for budget in _DESCRIPTION_BUDGETS:
        shortest = _within(entries, budget)
        yield shortest
    while shortest := shortest[: len(shortest) * 3 // 4]:
        yield shortest


def _within(entries: list[BotCommand], budget: int) -> list[BotCommand]:
    """Shorten only the longest descriptions, until all fit in `budget` bytes."""
    sizes = [_bytes(entry.description) for entry in entries]
    cap = max(sizes, default=0)
    while sum(min(size, cap) for size in sizes) > budget:
        cap -= 1
    return [BotCommand(entry.command, shorten(entry.description, cap, _bytes)) for entry in entries]


def _bytes(text: str) -> int:
    return len(text.encode())
