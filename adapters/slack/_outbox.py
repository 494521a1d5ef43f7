"""Decides where an answer goes, and takes it there."""

import logging
from dataclasses import replace
from typing import Any

from adapters.kit import Pacer
from adapters.slack._api import Api, SlackError
from adapters.slack._config import SlackConfig
from adapters.slack._posts import Poster
from adapters.slack._render import EDIT_LIMIT, POST_LIMIT, Page, paginate, status_page, with_request
from adapters.slack._route import Route
from adapters.slack._shares import Shares
from adapters.slack._uploads import Uploader
from adapters.slack.slash._registry import Registry
from adapters.slack.slash._spelling import with_typing_advice
from core.chat import DeliveryError, Message, Notes, Posted, Reply, Text

_log = logging.getLogger(__name__)

_UNINVITED = ("channel_not_found", "not_in_channel")
_NO_THREADS = "restricted_action_non_threadable_channel"
_SUSPENDED = "ekm_access_denied"
"""The organisation has revoked its encryption key, which it can restore."""
_UNPOSTED = "ephemeral"
"""The id of a message that can't be edited: only the requester saw it, or it was skipped."""
_SHUT_OUT = "I can't post in the conversation where you asked, so only you see this."
_NOT_INVITED = (
    "I can't post in the conversation where you asked, so only you see this. In a channel, /invite me first."
)
_REFUSED = "Slack won't let me post in the conversation where you asked ({code}), so only you see this."
_NEVER_POSTED = "Only you see this, because the file was never posted in the conversation."
_FILES_FOLLOW = "The files are in your direct messages with me."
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
        self.shares = Shares(api, config.pace)

    async def show_status(self, to: Message, text: str, receipts: Notes, status: Posted | None) -> Posted:
        page = status_page(text)
        if status is not None:
            await self._show_progress(to, page, status)
            return status
        route = Route.decode(to.route)
        if not route.outside and not to.is_secret:
            # Not an error: without a status, the answer to a slash command would be taken for an aside.
            skipped = Posted(_UNPOSTED, to.thread, to.route)
            if self._poster.is_busy(to.chat.id):
                return skipped
            try:
                return await self._post_first(to, page, receipts, "status", patience=0)
            except SlackError as error:
                if error.retry_after is not None:
                    return skipped
                if not error.permanent:
                    raise
                if error.code == _NO_THREADS and not route.flat:
                    return await self.show_status(_rerouted(to, flat=True), text, receipts, None)
                # The answer tries the chat again, and so learns why it can't be posted.
        await self._respond(route, [page], receipts, "status")
        return Posted(_UNPOSTED, to.thread, to.route)

    async def withdraw_status(self, to: Message, status: Posted) -> None:
        """A thread's root stays, since the answer goes under it."""
        if status.id not in (_UNPOSTED, status.thread):
            await self._api.call("chat.delete", channel=to.chat.id, ts=status.id, patience=0)

    async def send(self, to: Message, reply: Reply, receipts: Notes, status: Posted | None) -> Posted:
        if status is not None:
            to = replace(to, thread=status.thread or to.thread, route=status.route or to.route)
        route = Route.decode(to.route)
        in_thread = bool(route.thread or to.thread) and not (to.opens_thread or route.flat)
        reply = with_typing_advice(reply, self._registry.spellings, in_thread=in_thread)
        if to.is_secret:
            posted = await self._send_to_requester(to, reply, receipts, _NEVER_POSTED)
            await self._retire(to, status)
            return posted
        # Help, lists and refusals come with no status, and concern only whoever typed the slash command.
        aside = status is None and to.opens_thread and not to.thread and not reply.attachments
        aside = aside and not reply.announce and not route.outside
        if aside and await self._respond(route, paginate(reply, POST_LIMIT), receipts, "aside"):
            return Posted(_UNPOSTED, route=to.route)
        why = _SHUT_OUT
        if not route.outside:
            try:
                return await self._send_in_chat(to, reply, receipts, status)
            except SlackError as error:
                if not error.permanent:
                    raise
                why = _NOT_INVITED if error.code in _UNINVITED else _REFUSED.format(code=error.code)
        posted = await self._send_to_requester(to, reply, receipts, why)
        await self._retire(to, status)
        return replace(posted, route=_rerouted(to, outside=True).route)

    async def _show_progress(self, to: Message, page: Page, status: Posted) -> None:
        """Progress is dropped rather than waited for: the answer replaces it anyway."""
        if status.id == _UNPOSTED or to.is_secret or self._progress.delay("") > 0:
            return
        self._progress.reserve("")
        try:
            await self._poster.edit(to.chat.id, status.id, self._in_place_of(status, page, to), patience=0)
        except SlackError as error:
            _log.info("%s", error)

    async def _retire(self, to: Message, status: Posted | None) -> None:
        """A progress line that everyone sees must not go on for ever, when the answer went elsewhere."""
        if status is None or status.id == _UNPOSTED:
            return
        bare = replace(to, text=to.text.partition(" ")[0])
        page = self._in_place_of(status, status_page("I answered privately."), bare)
        try:
            await self._poster.edit(to.chat.id, status.id, page)
        except SlackError as error:
            _log.info("%s", error)

    async def _send_in_chat(
        self, to: Message, reply: Reply, receipts: Notes, status: Posted | None
    ) -> Posted:
        try:
            return await self._send_parts(to, reply, receipts, status)
        except SlackError as error:
            if error.code != _NO_THREADS:
                raise
        flat = _rerouted(to, flat=True)
        return replace(await self._send_parts(flat, reply, receipts, status), route=flat.route)

    async def _send_parts(self, to: Message, reply: Reply, receipts: Notes, status: Posted | None) -> Posted:
        first, *rest = paginate(reply, EDIT_LIMIT if status else POST_LIMIT)
        if status is None or status.id == _UNPOSTED:
            posted = await self._post_first(to, first, receipts, "page:0")
        else:
            posted = await self._replace(to, first, receipts, status)
        route, channel = Route.decode(to.route), to.chat.id
        thread = "" if route.flat else route.thread or posted.thread
        for number, page in enumerate(rest, 1):
            await self._poster.post(channel, thread, page, receipts, f"page:{number}")
        thread = "" if route.flat else thread or posted.id
        uploader = Uploader(self._api, self.shares, channel, thread, receipts, self._config.share_seconds)
        faults = await uploader.send(reply.attachments)
        if faults:
            lines = Reply.of(*(f"I couldn't attach {name}: {cause}" for name, cause in faults))
            for number, page in enumerate(paginate(lines, POST_LIMIT)):
                await self._poster.post(channel, thread, page, receipts, f"faults:{number}")
        return replace(posted, undelivered=tuple(name for name, _ in faults))

    async def _post_first(
        self, to: Message, page: Page, receipts: Notes, key: str, patience: float = 30
    ) -> Posted:
        route = Route.decode(to.route)
        page = self._with_request(page, to) if to.opens_thread and not to.thread else page
        thread = "" if route.flat else route.thread or to.thread
        ts = await self._poster.post(to.chat.id, thread, page, receipts, key, patience=patience)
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

    async def _send_to_requester(self, to: Message, reply: Reply, receipts: Notes, why: str) -> Posted:
        """Files, and what the response URL won't take, go by direct message."""
        note = Text(f"{why} {_FILES_FOLLOW}" if reply.attachments else why, "note")
        pages = paginate(Reply([*reply.parts, note]), POST_LIMIT)
        responded = await self._respond(Route.decode(to.route), pages, receipts, "outside")
        posted = Posted(_UNPOSTED, to.thread, to.route)
        if responded and not reply.attachments:
            return posted
        # Buttons would act on this chat's files, not on the ones that they were made for.
        parts = [Text(why, "note"), *(part for part in reply.parts if part not in reply.buttons)]
        try:
            channel = (await self._api.call("conversations.open", users=to.user.id))["channel"]["id"]
            direct = Message(to.id, replace(to.chat, id=channel, private=True), to.user)
            sent = await self._send_in_chat(direct, Reply(parts), _Within(receipts, "direct"), None)
        except SlackError as error:
            if error.code == _SUSPENDED:
                raise DeliveryError(str(error)) from None
            raise
        return replace(posted, undelivered=sent.undelivered)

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


def _rerouted(to: Message, **changes: Any) -> Message:
    return replace(to, route=replace(Route.decode(to.route), **changes).encode())
