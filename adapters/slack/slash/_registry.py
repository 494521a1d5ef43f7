"""Follows the command table: knows which slash commands exist, and registers changes."""

import asyncio
import logging
from collections.abc import Sequence

from adapters.slack._api import Api, SlackError
from adapters.slack._config import SlackConfig
from adapters.slack.slash._commands import UMBRELLA, canonical, plan_commands, slash_name
from adapters.slack.slash._sync import is_synced, push, registered_names
from core.chat import Command, Host, UserError

_log = logging.getLogger(__name__)

_LEASE_SECONDS = 120
_RETRY_SECONDS = 60


class Registry:
    def __init__(self, config: SlackConfig) -> None:
        self._config = config
        self._commands: Sequence[Command] = ()
        self._native: frozenset[str] = frozenset()
        self._changed = asyncio.Event()
        self.fault = ""

    def spell(self, command: str) -> str:
        name = command.lstrip("/")
        native = slash_name(name, self._config)
        return f"/{native}" if canonical(native) in self._native else f"/{UMBRELLA} {name}"

    @property
    def spellings(self) -> dict[str, str]:
        return {f"/{command.name}": self.spell(command.name) for command in self._commands}

    async def adopt(self, commands: Sequence[Command], host: Host) -> None:
        """Without a sync to go by, assume that the app has the manifest as printed when the bot started."""
        is_first, self._commands = not self._commands, commands
        names = await registered_names(host.state) if self._config.can_sync else None
        if names is None and is_first:
            names = list(plan_commands(commands, self._config, with_help=self._config.help_command).native)
        if names is not None:
            self._native = frozenset(map(canonical, names))

    async def publish(self, commands: Sequence[Command], host: Host) -> None:
        await self.adopt(commands, host)
        self._changed.set()

    async def keep_synced(self, api: Api, host: Host) -> None:
        """Runs in the background, because Slack may make an update wait for a minute."""
        while True:
            await self._changed.wait()
            self._changed.clear()
            if not await self._sync(api, host):
                asyncio.get_running_loop().call_later(_RETRY_SECONDS, self._changed.set)

    async def _sync(self, api: Api, host: Host) -> bool:
        """False if it is worth trying again."""
        try:
            if not await is_synced(self._commands, self._config, host.state):
                # Two processes must not spend the same refresh token.
                if not await host.lease("slack:sync", _LEASE_SECONDS):
                    return False
                for note in (await push(api, self._commands, self._config, host.state)).notes:
                    _log.info("Slack: %s", note)
            await self.adopt(self._commands, host)
        except (SlackError, UserError) as error:
            self.fault = f"slash commands are out of date: {error}"
            _log.warning("Slack's %s", self.fault)
            return isinstance(error, UserError) or error.permanent
        self.fault = ""
        return True
