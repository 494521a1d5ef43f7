"""Decides where an answer goes, and takes it there."""

import logging
from dataclasses import replace

from adapters._pacing import Pacer
from adapters.slack._api import Api, SlackError
from adapters.slack._config import SlackConfig
from adapters.slack._posts import Poster
from adapters.slack._registry import Registry
from adapters.slack._render import EDIT_LIMIT, POST_LIMIT, Page, paginate, status_page, with_request
from adapters.slack._route import Route
from adapters.slack._spelling import with_typing_advice
from adapters.slack._uploads import Uploader
from core.chat import Message, Notes, Posted, Reply, Text

_log = logging.getLogger(__name__)

_SHUT_OUT = frozenset(
    {
        *("channel_not_found", "not_in_channel", "is_archived", "restricted_action", "no_permission"),
        *(
            "restricted_action_read_only_channel",
            "restricted_action_thread_locked",
            "cannot_reply_to_message",
        ),
    }
)
_PRIVATELY = "ephemeral"
"""The id of a message that only the requester saw, and that can't be edited."""
_RESPONSES = 3
"""A response URL takes five messages; a job needs some for its status and its second answer."""
_PROGRESS_INTERVAL = 2.0
_PROGRESS_BURST = 6
"""Progress uses at most 30 of the workspace's 50 edits a minute, and answers get the rest."""


class Outbox:
    def __init__(self, api: Api, config: SlackConfig, registry: Registry) -> None:
        self._registry = registry
        self._api = api
        self._config = config
        self._poster = Poster(api, config.pace)
        self._progress = Pacer(_PROGRESS_INTERVAL if config.pace else 0, _PROGRESS_BURST)

    async def show_status(self, to: Message, text: str, receipts: Notes, status: Posted | None) -> Posted:
        page = status_page(text)
        if status is not None:
            await self._show_progress(to, page, status)
            return status
        route = Route.decode(to.route)
        if not route.outside:
            try:
                return await self._post_first(to, page, receipts, "status")
            except SlackError as error:
                if error.code not in _SHUT_OUT:
                    raise
        await self._respond(route, [page], receipts, "status")
        return _outside(to)

    async def send(self, to: Message, reply: Reply, receipts: Notes, status: Posted | None) -> Posted:
        if status is not None:
            to = replace(to, thread=status.thread or to.thread, route=status.route or to.route)
        route = Route.decode(to.route)
        in_thread = bool(route.thread or to.thread) and not to.opens_thread
        reply = with_typing_advice(reply, self._registry.spellings, in_thread=in_thread)
        if route.outside:
            return await self._send_from_outside(to, reply, receipts)
        # Help, lists and refusals come with no status, and concern only whoever typed the slash command.
        aside = status is None and to.opens_thread and not to.thread and not reply.attachments
        aside = aside and not reply.announce
        if aside and await self._respond(route, paginate(reply, POST_LIMIT), receipts, "aside"):
            return Posted(_PRIVATELY, route=to.route)
        try:
            return await self._send_in_chat(to, reply, receipts, status)
        except SlackError as error:
            if error.code not in _SHUT_OUT:
                raise
        return await self._send_from_outside(to, reply, receipts)

    async def _show_progress(self, to: Message, page: Page, status: Posted) -> None:
        """Progress is dropped rather than waited for: the answer replaces it anyway."""
        if status.id == _PRIVATELY or self._progress.delay("") > 0:
            return
        self._progress.reserve("")
        try:
            await self._poster.edit(to.chat.id, status.id, self._in_place_of(status, page, to), patience=0)
        except SlackError as error:
            _log.info("%s", error)

    async def _send_in_chat(
        self, to: Message, reply: Reply, receipts: Notes, status: Posted | None
    ) -> Posted:
        first, *rest = paginate(reply, EDIT_LIMIT if status else POST_LIMIT)
        if status is None or status.id == _PRIVATELY:
            posted = await self._post_first(to, first, receipts, "page:0")
        else:
            posted = await self._replace(to, first, receipts, status)
        channel, thread = to.chat.id, Route.decode(to.route).thread or posted.thread
        for number, page in enumerate(rest, 1):
            await self._poster.post(channel, thread, page, receipts, f"page:{number}")
        uploader = Uploader(self._api, channel, thread or posted.id, receipts, self._config.share_seconds)
        if faults := await uploader.send(reply.attachments):
            for number, page in enumerate(paginate(Reply.of(*faults), POST_LIMIT)):
                await self._poster.post(channel, uploader.thread, page, receipts, f"faults:{number}")
        return posted

    async def _post_first(self, to: Message, page: Page, receipts: Notes, key: str) -> Posted:
        is_root = to.opens_thread and not to.thread
        thread = Route.decode(to.route).thread or to.thread
        ts = await self._poster.post(
            to.chat.id, thread, self._with_request(page, to) if is_root else page, receipts, key
        )
        starts_thread = to.opens_thread or not to.chat.private
        return Posted(ts, to.thread or (ts if starts_thread else ""), to.route)

    async def _replace(self, to: Message, page: Page, receipts: Notes, status: Posted) -> Posted:
        """An edit can be repeated, so it needs no receipt."""
        try:
            await self._poster.edit(to.chat.id, status.id, self._in_place_of(status, page, to))
        except SlackError as error:
            if not error.permanent:
                raise
            anew = replace(to, thread="") if status.id == status.thread else to
            return await self._post_first(anew, page, receipts, "page:0")
        return status

    def _in_place_of(self, status: Posted, page: Page, to: Message) -> Page:
        return self._with_request(page, to) if to.opens_thread and status.id == status.thread else page

    def _with_request(self, page: Page, to: Message) -> Page:
        """Spelled so that a colleague can copy it."""
        name, *arguments = to.text.split() or [""]
        typed = self._registry.spell(name) if name.startswith("/") else name
        return with_request(page, to.user.id, " ".join([typed, *arguments]))

    async def _send_from_outside(self, to: Message, reply: Reply, receipts: Notes) -> Posted:
        """Answer the requester alone. Files, and what the response URL won't take, go by direct message."""
        where = " The files are in your direct messages with me." if reply.attachments else ""
        why = (
            f"I can't post in this conversation, so only you see this.{where} In a channel, /invite me first."
        )
        explained = Reply([*reply.parts, Text(why, "note")])
        responded = await self._respond(
            Route.decode(to.route), paginate(explained, POST_LIMIT), receipts, "outside"
        )
        if reply.attachments or not responded:
            channel = (await self._api.call("conversations.open", users=to.user.id))["channel"]["id"]
            direct = Message(to.id, replace(to.chat, id=channel, private=True), to.user)
            why = "I can't post in the conversation where you asked, so here is the answer."
            # Buttons would act on this chat's files, not on the ones that they were made for.
            parts = [part for part in reply.parts if part not in reply.buttons]
            await self._send_in_chat(
                direct, Reply([Text(why, "note"), *parts]), _Within(receipts, "direct"), None
            )
        return _outside(to)

    async def _respond(self, route: Route, pages: list[Page], receipts: Notes, key: str) -> bool:
        """False if there is no response URL, or it has lapsed, or the answer is too long for it."""
        if not route.response_url or len(pages) > _RESPONSES:
            return False
        try:
            for number, page in enumerate(pages):
                await self._poster.respond(route.response_url, page, receipts, f"{key}:response:{number}")
        except SlackError as error:
            if error.retry_after is not None:
                raise
            _log.info("%s", error)
            return False
        return True


class _Within:
    """Receipts under a prefix."""

    def __init__(self, receipts: Notes, prefix: str) -> None:
        self._receipts = receipts
        self._prefix = prefix

    async def get(self, key: str) -> str | None:
        return await self._receipts.get(f"{self._prefix}:{key}")

    async def put(self, key: str, value: str) -> None:
        await self._receipts.put(f"{self._prefix}:{key}", value)


def _outside(to: Message) -> Posted:
    return Posted(_PRIVATELY, to.thread, replace(Route.decode(to.route), outside=True).encode())
