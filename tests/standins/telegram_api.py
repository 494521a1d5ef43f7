"""The side of the Telegram stand-in that the bot talks to."""

import asyncio
import contextlib
import itertools
import math
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field

import aiohttp
from aiohttp import web
from yarl import URL

from tests.standins import telegram_rules as rules
from tests.standins.telegram_rules import Refusal, Violation, require

TOKEN = "123456:stand-in_TOKEN-0123456789abcdefghijk"
BOT = {"id": 123456, "is_bot": True, "first_name": "Slashsheet", "username": "SheetBot"}
_PRIVATE_PACE = (10, 5)  # Calls, in so many seconds: one a second, with short bursts let through.
_GROUP_PACE = (20, 60)


@dataclass
class Sent:
    """A message of the bot's, as it stands after any edits."""

    id: int
    chat: int
    topic: int | None = None
    reply_to: int | None = None
    kind: str = "text"
    text: str = ""
    html: str = ""
    mentions: list = field(default_factory=list)
    previews: bool = False
    buttons: dict = field(default_factory=dict)
    file_name: str = ""
    data: bytes = b""
    at: float = 0.0  # time.monotonic() of the last change.


def chat_json(chat):
    if chat > 0:
        return {"id": chat, "type": "private"}
    return {"id": chat, "type": "supergroup", "title": "Finance"}


class BotApi:
    """Serves the Bot API on loopback. Leaving the context fails if the bot broke a rule."""

    def __init__(self, *, pace=False, local_dir=None):
        self.token = TOKEN
        self.pace = pace  # Answer 429 to a bot that sends too fast.
        self.local_dir = local_dir  # Act as a local Bot API server that keeps its files there.
        self.privacy_mode = False
        self.menu_bytes = 7800
        self.stalled = False  # While set, getUpdates never answers.
        self.calls = []  # (method, parameters)
        self.violations = []
        self.throttled = 0
        self.downloads = []
        self.pending = []  # Unconfirmed updates.
        self.confirmed_at = {}  # Update id to time.monotonic().
        self.menus = {}  # ("default",), ("chat", 7) and so on, to {command: description}.
        self.webhook = {}
        self.allowed_updates = ()
        self.migrated = {}
        self.known_chats = set()  # A bot can't write to a person who has not written to it.
        self.messages = defaultdict(list)  # Chat id to Sent.
        self._files = {}
        self._faults = defaultdict(list)
        self._send_times = defaultdict(list)
        self._message_ids = itertools.count(1)
        self._changed = asyncio.Event()
        self._poller = None
        self.webhook_error = {}

    async def __aenter__(self):
        app = web.Application(client_max_size=2 * rules.MAX_DOCUMENT)
        app.router.add_post("/bot{token}/{method}", self._handle)
        app.router.add_get("/file/bot{token}/documents/{file_id}", self._download)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self._pusher = asyncio.create_task(self._push_to_webhook())
        return self

    async def __aexit__(self, *error):
        self._pusher.cancel()
        await asyncio.gather(self._pusher, return_exceptions=True)
        await self._runner.cleanup()
        assert not self.violations

    def env(self):
        return {"TELEGRAM_BOT_TOKEN": self.token, "TELEGRAM_API_URL": self.url}

    def fail(self, method, status=500, description="Server Error", *, times=1, delivered=False, **parameters):
        """Refuse the next calls of a method, or of "download". With `delivered`, after carrying them out."""
        self._faults[method] += [(Refusal(description, status, **parameters), delivered)] * times

    def mend(self):
        self._faults.clear()

    def calls_of(self, method):
        return [params for name, params in self.calls if name == method]

    async def until(self, condition, timeout=60):
        """Wait for `condition()` to give something true, looking whenever anything happens."""
        async with asyncio.timeout(timeout):
            while not (value := condition()):
                await self._changed.wait()
        return value

    def _notify(self):
        self._changed.set()
        self._changed = asyncio.Event()

    async def _handle(self, request):
        method = request.match_info["method"]
        try:
            form = await request.post()
            params = {name: rules.decode_field(name, value) for name, value in form.items()}
            if request.match_info["token"] != self.token:
                raise Refusal("Unauthorized", 401)
            return web.json_response({"ok": True, "result": await self._call(method, params)})
        except Refusal as refusal:
            if isinstance(refusal, Violation):
                self.violations.append(f"{method}: {refusal}")
            return web.json_response(refusal.body, status=refusal.status)
        finally:
            self._notify()

    async def _call(self, method, params):
        handler = getattr(self, "_api_" + re.sub("[A-Z]", lambda m: "_" + m[0].lower(), method), None)
        if handler is None:
            raise Violation("Not Found", 404)
        self.calls.append((method, params))
        self._notify()
        rules.check_against_spec(method, params)
        fault, delivered = self._faults[method].pop(0) if self._faults[method] else (None, True)
        result = await handler(**params) if delivered else None
        if fault:
            raise fault.with_traceback(None)
        return result

    async def _api_get_me(self):
        return {**BOT, "can_join_groups": True, "can_read_all_group_messages": not self.privacy_mode}

    async def _api_get_updates(self, offset=0, limit=100, timeout=0, allowed_updates=None):
        require(allowed_updates is not None, "allowed_updates persists, so it must always be given")
        self.allowed_updates = allowed_updates
        if self.webhook:
            raise Refusal("Conflict: can't use getUpdates method while webhook is active", 409)
        self._confirm([update for update in self.pending if update["update_id"] < offset])
        self._poller = poller = object()
        self._notify()
        with contextlib.suppress(TimeoutError):
            await self.until(lambda: self.pending or self._poller is not poller, timeout)
        if self.stalled:
            await asyncio.Future()
        if self._poller is not poller:
            raise Refusal("Conflict: terminated by other getUpdates request", 409)
        return self.pending[:limit]

    def _confirm(self, updates):
        for update in updates:
            self.pending.remove(update)
            self.confirmed_at[update["update_id"]] = time.monotonic()

    async def _api_set_webhook(self, url, secret_token="", allowed_updates=None):
        require(URL(url).host == "127.0.0.1", "the stand-in only calls loopback")
        require(re.fullmatch(r"[A-Za-z0-9_-]{1,256}", secret_token), "secret token is missing or invalid")
        require(allowed_updates is not None, "allowed_updates persists, so it must always be given")
        self.allowed_updates = allowed_updates
        self.webhook = {"url": url, "secret": secret_token}
        return True

    async def _api_delete_webhook(self, drop_pending_updates=False):
        require(not drop_pending_updates, "dropping updates loses messages")
        self.webhook = {}
        return True

    async def _api_get_webhook_info(self):
        info = {"url": self.webhook.get("url", ""), "pending_update_count": len(self.pending)}
        return {**info, "has_custom_certificate": False, **self.webhook_error}

    async def _push_to_webhook(self):
        async with aiohttp.ClientSession() as session:
            while True:
                await self.until(lambda: self.webhook and self.pending, None)
                update = self.pending[0]
                headers = {"X-Telegram-Bot-Api-Secret-Token": self.webhook["secret"]}
                try:
                    async with session.post(self.webhook["url"], json=update, headers=headers) as response:
                        response.raise_for_status()
                    self._confirm([update])
                    self._notify()
                except aiohttp.ClientError as error:
                    self.webhook_error = {
                        "last_error_date": int(time.time()),
                        "last_error_message": str(error),
                    }
                    await asyncio.sleep(0.05)

    async def _api_get_file(self, file_id):
        require(file_id in self._files, "invalid file_id", Refusal)
        data, path = self._files[file_id], f"documents/{file_id}"
        if self.local_dir:
            path = self.local_dir / file_id
            path.write_bytes(data)
        else:
            require(len(data) <= rules.MAX_DOWNLOAD, "file is too big", Refusal)
        return {"file_id": file_id, "file_unique_id": "u", "file_size": len(data), "file_path": str(path)}

    async def _download(self, request):
        file_id = request.match_info["file_id"]
        if request.match_info["token"] != self.token:
            raise web.HTTPNotFound
        self.downloads.append(file_id)
        if self._faults["download"]:
            fault, _ = self._faults["download"].pop(0)
            return web.Response(status=fault.status, text=str(fault))
        return web.Response(body=self._files[file_id])

    def _admit(self, chat):
        if chat in self.migrated:
            upgraded = "Bad Request: group chat was upgraded to a supergroup chat"
            raise Refusal(upgraded, migrate_to_chat_id=self.migrated[chat])
        require(chat in self.known_chats, "chat not found", Refusal)
        if self.pace:
            calls, seconds = _PRIVATE_PACE if chat > 0 else _GROUP_PACE
            now = time.monotonic()
            times = self._send_times[chat] = [at for at in self._send_times[chat] if at > now - seconds]
            if len(times) >= calls:
                self.throttled += 1
                raise Refusal("Too Many Requests", 429, retry_after=math.ceil(times[0] + seconds - now))
            times.append(now)

    def _post(self, chat_id, message_thread_id=None, reply_parameters=None, **content):
        self._admit(chat_id)
        require(message_thread_id != 1, "message thread not found")
        reply_to = (reply_parameters or {}).get("message_id")
        sent = Sent(
            next(self._message_ids), chat_id, message_thread_id, reply_to, at=time.monotonic(), **content
        )
        self.messages[chat_id].append(sent)
        return self.as_json(sent)

    def as_json(self, sent):
        message = {"message_id": sent.id, "date": int(time.time()), "chat": chat_json(sent.chat), "from": BOT}
        if sent.topic:
            message |= {"message_thread_id": sent.topic, "is_topic_message": True}
        if sent.kind == "text":
            return {**message, "text": sent.text}
        file = self._keep_file(sent.data, f"sent{sent.id}")
        if sent.kind == "photo":
            return {**message, "photo": [{**file, "width": 800, "height": 600}]}
        return {**message, "document": {**file, "file_name": sent.file_name}}

    def _keep_file(self, data, file_id):
        self._files[file_id] = data
        return {"file_id": file_id, "file_unique_id": f"unique-{file_id}", "file_size": len(data)}

    def _text(self, text, parse_mode, link_preview_options, reply_markup):
        shown, mentions = rules.read_text(text, parse_mode, 4096)
        previews = not (link_preview_options or {}).get("is_disabled")
        buttons = rules.read_buttons(reply_markup)
        return {"text": shown, "html": text, "mentions": mentions, "previews": previews, "buttons": buttons}

    async def _api_send_message(
        self, text, parse_mode="", link_preview_options=None, reply_markup=None, **place
    ):
        return self._post(**place, **self._text(text, parse_mode, link_preview_options, reply_markup))

    async def _api_edit_message_text(
        self, chat_id, message_id, text, parse_mode="", link_preview_options=None, reply_markup=None
    ):
        content = self._text(text, parse_mode, link_preview_options, reply_markup)
        self._admit(chat_id)
        sent = next((sent for sent in self.messages[chat_id] if sent.id == message_id), None)
        require(sent, "message to edit not found", Refusal)
        require((sent.html, sent.buttons) != (text, content["buttons"]), "message is not modified", Refusal)
        vars(sent).update(content, at=time.monotonic())
        return self.as_json(sent)

    async def _api_delete_message(self, chat_id, message_id):
        sent = next((sent for sent in self.messages[chat_id] if sent.id == message_id), None)
        require(sent, "message to delete not found", Refusal)
        self.messages[chat_id].remove(sent)
        return True

    def _post_file(self, kind, upload, caption="", parse_mode="", **place):
        name, data = upload
        require(name != "application.octet-stream", "the file has no name")
        require(data, "file must be non-empty")
        text, mentions = rules.read_text(caption, parse_mode, 1024) if caption else ("", [])
        return self._post(**place, kind=kind, text=text, mentions=mentions, file_name=name, data=data)

    async def _api_send_photo(self, photo, **rest):
        rules.check_photo(photo[1])
        return self._post_file("photo", photo, **rest)

    async def _api_send_document(self, document, **rest):
        if len(document[1]) > rules.MAX_DOCUMENT and not self.local_dir:
            raise Refusal("Request Entity Too Large", 413)
        return self._post_file("document", document, **rest)

    async def _api_answer_callback_query(self, callback_query_id, text=""):
        require(len(text) <= 200, "MESSAGE_TOO_LONG")
        return True

    def _scope(self, scope):
        scope = scope or {"type": "default"}
        require("chat_id" not in scope or scope["chat_id"] in self.known_chats, "chat not found", Refusal)
        return tuple(scope[name] for name in ("type", "chat_id", "user_id") if name in scope)

    async def _api_set_my_commands(self, commands, scope=None):
        rules.check_commands(commands, self.menu_bytes)
        self.menus[self._scope(scope)] = {entry["command"]: entry["description"] for entry in commands}
        return True

    async def _api_delete_my_commands(self, scope=None):
        self.menus.pop(self._scope(scope), None)
        return True
