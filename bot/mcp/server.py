"""`slashsheet mcp`. A client is one conversation, with an ordinary person's rights."""

import asyncio
from collections.abc import Mapping, Sequence
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from adapters.terminal import TerminalAdapter
from bot._local import LocalBot, local_bot
from bot._settings import Settings
from bot.mcp._folders import Folders
from bot.mcp._tools import LIST_FILES, Call, Search, needs_files, result_of, tool_of
from core.chat import Reply, UserError
from core.skillpacks import Skillpack

_FILES_LISTED = 200
_INSTRUCTIONS = (
    "These tools read spreadsheets as people really keep them, and compute every figure from the file. "
    "Start with list_files, then analyze. Pass on the warnings that a result carries."
)


async def serve_mcp(settings: Settings, roots: Sequence[Path], out: Path) -> None:
    replies: list[Reply] = []
    adapter = TerminalAdapter(out, replies.append, platform="mcp")
    folders = Folders([*dict.fromkeys(path.resolve() for path in (*roots, out))], settings.home.resolve())
    async with (
        stdio_server() as (reading, writing),
        local_bot(settings, adapter, {}, warm=True, admin=False) as bot,
    ):
        session = _Session(bot, adapter, folders, replies)
        server = Server[Any](
            "slashsheet",
            version=version("slashsheet"),
            instructions=_INSTRUCTIONS,
            on_list_tools=session.list_tools,
            on_call_tool=session.call_tool,
        )
        await server.run(reading, writing, server.create_initialization_options())
        await session.finish()


class _Session:
    def __init__(
        self, bot: LocalBot, adapter: TerminalAdapter, folders: Folders, replies: list[Reply]
    ) -> None:
        self._bot, self._adapter, self._folders, self._replies = bot, adapter, folders, replies
        self._turn = asyncio.Lock()

    async def list_tools(self, _context: object, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[LIST_FILES, *map(tool_of, (await self._skills()).values())])

    async def call_tool(self, _context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        # The SDK cancels again at every await, which would keep a stopped run from tidying up.
        call = asyncio.create_task(self._call(params.name, params.arguments or {}))
        try:
            return await asyncio.shield(call)
        except ValidationError as error:
            faults = (f"{fault['loc'][0]}: {fault['msg']}." for fault in error.errors())
            return result_of([Reply.of(*faults)], ok=False)
        except UserError as error:
            return result_of([Reply.of(str(error))], ok=False)
        finally:
            call.cancel()

    async def finish(self) -> None:
        """Wait for a call that was cancelled to end."""
        await self._turn.acquire()

    async def _skills(self) -> dict[str, Skillpack]:
        """A client is a model, so a skill that only people may start is left out."""
        return {skill.name: skill for skill in await self._bot.skills() if skill.model_invocable}

    async def _call(self, name: str, arguments: Mapping[str, Any]) -> types.CallToolResult:
        if name == LIST_FILES.name:
            return await asyncio.to_thread(self._list_files, Search.model_validate(arguments).containing)
        if (skill := (await self._skills()).get(name)) is None:
            raise UserError(f"There is no tool called {name}.")
        call = Call.model_validate(arguments)
        # Or it would answer from the file of an earlier call.
        if needs_files(skill) and not call.files:
            raise UserError(f"{name} needs a file: give its path in files. list_files shows those there are.")
        files = [self._folders.file(typed) for typed in call.files]
        async with self._turn:
            self._replies.clear()
            finished = await self._bot.answer(
                self._adapter.message(f"/{name} {call.arguments}".strip(), files)
            )
            return result_of(self._replies, ok=bool(finished and finished.ok and finished.delivered))

    def _list_files(self, containing: str) -> types.CallToolResult:
        found = [each for each in self._folders.listing() if containing.casefold() in str(each[0]).casefold()]
        found.sort(key=lambda each: each[1].st_mtime, reverse=True)
        files = [
            {
                "path": str(path),
                "bytes": stat.st_size,
                "changed": f"{datetime.fromtimestamp(stat.st_mtime):%F %R}",
            }
            for path, stat in found[:_FILES_LISTED]
        ]
        lines = ["{path} ({bytes:,} bytes, {changed})".format_map(file) for file in files]
        if len(found) > len(files):
            lines.append(f"And {len(found) - len(files):,} older ones. Give `containing` to narrow the list.")
        return result_of(
            [Reply(Reply.of(*lines or ["No spreadsheets found."]).parts, {"files": files})], ok=True
        )
