"""Finds the files that people shared."""

import asyncio
import logging
import re
from collections.abc import Sequence
from dataclasses import replace

from yarl import URL

from adapters.slack._api import Api, Json, SlackError
from adapters.slack._markup import pasted_cells, plain_text, without_mention
from adapters.slack._route import Route
from adapters.slack._workspace import Identity, Workspace
from core.chat import Chat, FileRef, Message, User, sheets_in_text

_log = logging.getLogger(__name__)

_HISTORY_MESSAGES = 200
_RECENT_FILES = 30
_RECENT_THREADS = 3
_REMEMBERED_THREADS = 500
_LOOKUP_PATIENCE = 2
"""History may be limited to a call a minute, which no request should wait for."""
_SHEET_KIND = re.compile(r"gsheet|spreadsheet|excel")
_GONE = ("file_deleted", "file_not_found")


def files_on(message: Json, me: Identity, *, own: bool = False) -> tuple[FileRef, ...]:
    """The files on a message or one that it forwards, less deleted ones and, unless `own`, the bot's."""
    author = message.get("user") or message.get("bot_id") or ""
    if author in (me.user_id, me.bot_id) and not own:
        return ()
    shared_at = float(message["ts"]) if message.get("ts") else None
    holders = (message, *(message.get("attachments") or ()))
    files = {
        file["id"]: file
        for holder in reversed(holders)
        for file in holder.get("files") or ()
        if file.get("id") and file.get("mode") != "tombstone"
    }.values()
    teams = [file.get("user_team") for file in files if file.get("user") == author]
    team = next(filter(None, (message.get("user_team"), message.get("team"), *teams)), me.team_id)
    sharer = User(author, member=me.is_home(team))
    return tuple(replace(file_ref(file), shared_by=sharer, shared_at=shared_at) for file in files)


def sheets_on(message: Json, me: Identity, *, requests: bool = False) -> tuple[FileRef, ...]:
    """Its files, or else its links or pasted cells. Those of `requests` are the core's to find."""
    if files := files_on(message, me):
        return files
    markup, mentioned = without_mention(message.get("text") or "", me.user_id)
    is_request = mentioned or markup.lstrip().startswith(("!", "/"))
    if (is_request and not requests) or message.get("bot_id") or not message.get("user"):
        return ()
    author = User(
        message["user"], member=me.is_home(message.get("user_team") or message.get("team") or me.team_id)
    )
    said = Message(message["ts"], me.chat(""), author, f"{plain_text(markup)}\n{pasted_cells(message)}")
    return tuple(replace(file, shared_at=float(message["ts"])) for file in sheets_in_text(said))


def file_ref(file: Json) -> FileRef:
    """A stub, as Slack Connect sends, gets its id for a name until `Library.complete` looks it up."""
    url = file.get("url_private_download") or file.get("url_private")
    # The `t` parameter, where Slack adds one, is a token.
    locator = str(URL(url).without_query_params("t")) if url else ""
    name = file.get("name") or file.get("title") or file["id"]
    kind = f"{file.get('filetype')} {file.get('mimetype')}"
    is_named_so = any(FileRef("", each).may_hold_tables for each in (name, f"a.{file.get('filetype')}"))
    if not (file.get("is_external") and (is_named_so or _SHEET_KIND.search(kind))):
        return FileRef(file["id"], name, file.get("size"), "" if file.get("is_external") else locator)
    if link := file.get("external_url") or locator:
        return FileRef(file["id"], name, locator=link, origin="link")
    return FileRef(file["id"], name, unavailable=linked_advice(name))


def linked_advice(name: str) -> str:
    return (
        f"Slack holds only a link to {name}, or hides it, so I can't download it. "
        "Export it as .xlsx or .csv and share that file here."
    )


class Library:
    """Look-ups that are too slow to make before acknowledging. One that fails leaves things as they were."""

    def __init__(self, api: Api, workspace: Workspace) -> None:
        self._api = api
        self._workspace = workspace
        self._threads: dict[str, list[FileRef]] = {}

    async def resolve(self, message: Message) -> Message:
        route = Route.decode(message.route)
        files, replied = message.files, message.replied_files
        if route.partial and not files:
            files = await self._files_of(message.chat, message.id, message.thread)
        in_thread = message.thread not in ("", message.id) and not message.opens_thread
        if (
            message.addressed
            and message.id
            and in_thread
            and not route.own_root
            and not files
            and not replied
        ):
            replied = await self._files_of(message.chat, message.thread, message.thread)
            message = replace(message, replies_to_root=True)
        user = await self._workspace.named(message.user)
        return replace(
            message, user=user, files=await self.complete(files), replied_files=await self.complete(replied)
        )

    async def recent_files(self, chat: Chat) -> Sequence[FileRef]:
        messages = await self._messages("conversations.history", chat, limit=_HISTORY_MESSAGES)
        me = await self._workspace.identity()
        # History holds only the roots of threads, and people share files inside them too.
        roots = [message for message in messages if set(message.get("reply_users", ())) - {me.user_id}]
        roots.sort(key=lambda root: float(root.get("latest_reply") or 0), reverse=True)
        found = [file for message in messages for file in sheets_on(message, me)]
        for files in await asyncio.gather(*(self._in_thread(chat, root) for root in roots[:_RECENT_THREADS])):
            found += files
        newest: dict[str, FileRef] = {}
        for file in sorted(found, key=lambda file: file.shared_at or 0, reverse=True):
            newest.setdefault(file.id, file)
        return await self.complete(list(newest.values())[:_RECENT_FILES])

    async def still_shared(self, chat: Chat, file: FileRef) -> bool:
        try:
            found = (await self._api.call("files.info", file=file.id, patience=0)).get("file") or {}
        except SlackError as error:
            if error.code not in _GONE:
                raise
            return False
        if found.get("mode") == "tombstone":
            return False
        places = {place for kind in (found.get("shares") or {}).values() for place in kind}
        never_posted = file.private or not (places or found.get("is_public"))
        return never_posted or chat.id in places or await self._is_on_its_message(chat, file)

    async def _is_on_its_message(self, chat: Chat, file: FileRef) -> bool:
        """Slack's list of shares may lag or be cut short, so being left out of it is no proof."""
        if file.shared_at is None:
            return True
        ts = f"{file.shared_at:.6f}"
        window = {"ts": ts, "oldest": ts, "latest": ts, "inclusive": "1"}
        try:
            answer = await self._api.call("conversations.replies", channel=chat.id, patience=0, **window)
        except SlackError as error:
            if error.code != "thread_not_found":
                raise
            return False
        me = await self._workspace.identity()
        return any(held.id == file.id for said in answer["messages"] for held in files_on(said, me, own=True))

    async def complete(self, files: Sequence[FileRef]) -> tuple[FileRef, ...]:
        """The same files, with stubs filled in and with their sharers' names."""
        sharers = {file.shared_by for file in files if file.shared_by}
        named = dict(zip(sharers, await asyncio.gather(*map(self._workspace.sharer, sharers)), strict=True))
        filled = await asyncio.gather(*map(self._filled, files))
        return tuple(
            replace(file, shared_by=named[file.shared_by]) if file.shared_by else file for file in filled
        )

    async def _in_thread(self, chat: Chat, root: Json) -> list[FileRef]:
        """A thread is read again only once it has grown, since such calls are rationed."""
        key = f"{chat.id}:{root['ts']}:{root.get('latest_reply')}"
        if key not in self._threads:
            replies = await self._messages("conversations.replies", chat, ts=root["ts"])
            if not replies:
                return []
            if len(self._threads) >= _REMEMBERED_THREADS:
                self._threads.clear()
            me = await self._workspace.identity()
            self._threads[key] = [file for reply in replies for file in sheets_on(reply, me)]
        return self._threads[key]

    async def _filled(self, file: FileRef) -> FileRef:
        if file.name != file.id:
            return file
        try:
            full = file_ref((await self._api.call("files.info", file=file.id))["file"])
        except SlackError as error:
            _log.warning("%s", error)
            return file
        return replace(full, shared_by=file.shared_by, shared_at=file.shared_at, private=file.private)

    async def _files_of(self, chat: Chat, ts: str, thread: str) -> tuple[FileRef, ...]:
        # A thread's root always comes first, so a reply is the second of two.
        window = {"limit": 1} if ts == thread else {"oldest": ts, "latest": ts, "inclusive": "1", "limit": 2}
        if thread:
            messages = await self._messages("conversations.replies", chat, ts=thread, **window)
        else:
            messages = await self._messages("conversations.history", chat, **window)
        found = next((message for message in messages if message.get("ts") == ts), {})
        return files_on(found, await self._workspace.identity())

    async def _messages(self, method: str, chat: Chat, **arguments: object) -> list[Json]:
        try:
            answer = await self._api.call_in_channel(method, chat.id, patience=_LOOKUP_PATIENCE, **arguments)
        except SlackError as error:
            _log.info("%s", error)
            return []
        return list(answer.get("messages") or ())
