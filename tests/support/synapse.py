"""A real Synapse on loopback, which talks to no other server, and people who use it."""

import asyncio
import atexit
import functools
import json
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import quote

import aiohttp
import pytest

from tests.support.host import eventually

PYTHON = Path(sys.prefix) / "synapse/bin/python"
_MISSING = "Synapse is not installed: `make test-slow` installs it"
_SERVER = "example.org"
_START_SECONDS = 120
_UNLIMITED = {"per_second": 10_000, "burst_count": 10_000}
MAX_UPLOAD = 2**20


@dataclass(frozen=True)
class Synapse:
    url: str
    folder: Path

    async def person(self, name):
        account = Account(self, "", "")
        fields = {"username": f"{name}-{uuid.uuid4().hex[:6]}".lower(), "auth": {"type": "m.login.dummy"}}
        made = await account.call("POST", "register", {**fields, "password": uuid.uuid4().hex})
        account = Account(self, made["user_id"], made["access_token"])
        await account.call("PUT", f"profile/{account.id}/displayname", {"displayname": name})
        return account

    def break_uploads(self, broken):
        """A file where the folder of uploads belongs."""
        content = self.folder / "media/local_content"
        if broken:
            content.rename(content.with_name("aside"))
            content.touch()
        else:
            content.unlink()
            content.with_name("aside").rename(content)


def _config(folder, port):
    listener = {
        "port": port,
        "bind_addresses": ["127.0.0.1"],
        "type": "http",
        "resources": [{"names": ["client"]}],
    }
    return {
        "server_name": _SERVER,
        "listeners": [listener],
        "database": {"name": "sqlite3", "args": {"database": ":memory:"}},
        "media_store_path": str(folder / "media"),
        "signing_key": f"ed25519 test {'A' * 43}",
        "macaroon_secret_key": uuid.uuid4().hex,
        "report_stats": False,
        "trusted_key_servers": [],
        "federation_domain_whitelist": [],
        "send_federation": False,
        "presence": {"enabled": False},
        "enable_registration": True,
        "enable_registration_without_verification": True,
        "bcrypt_rounds": 4,
        "max_upload_size": MAX_UPLOAD,
        **dict.fromkeys(
            ("rc_message", "rc_registration", "rc_room_creation", "rc_joins_per_room"), _UNLIMITED
        ),
        "rc_joins": {"local": _UNLIMITED},
        "rc_invites": dict.fromkeys(("per_room", "per_user", "per_issuer"), _UNLIMITED),
    }


@functools.cache
def synapse():
    """One for each process of the test run, as it takes seconds to start."""
    if not PYTHON.exists():
        pytest.skip(_MISSING)
    folder = Path(tempfile.mkdtemp(prefix="synapse-"))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    (folder / "config.yaml").write_text(json.dumps(_config(folder, port)))
    with (folder / "log").open("w") as log:
        command = [PYTHON, "-m", "synapse.app.homeserver", "-c", "config.yaml"]
        process = subprocess.Popen(command, cwd=folder, env={}, stdout=log, stderr=log)
    atexit.register(lambda: (process.kill(), process.wait(), shutil.rmtree(folder)))
    deadline = time.monotonic() + _START_SECONDS
    while True:
        assert process.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return Synapse(f"http://127.0.0.1:{port}", folder)
        time.sleep(0.2)


class _Shown(HTMLParser):
    """A message's HTML as a client shows it."""

    def __init__(self, markup):
        super().__init__()
        self.text = ""
        self.feed(markup)
        self.close()

    def handle_starttag(self, tag, attrs):
        assert tag in ("b", "i", "br", "pre", "code", "table", "thead", "tbody", "tr", "th", "td"), tag
        self.text += "\n" if tag in ("br", "pre", "tr") else " " if tag in ("th", "td") else ""

    def handle_data(self, data):
        self.text += data


@dataclass
class Seen:
    """One sender's messages, with their edits applied."""

    contents: list
    files: list

    @property
    def text(self):
        return "\n".join(_Shown(each["formatted_body"]).text for each in self.contents if "format" in each)


@dataclass(frozen=True)
class Account:
    server: Synapse
    id: str
    token: str

    def env(self):
        return {"MATRIX_URL": self.server.url, "MATRIX_USER": self.id, "MATRIX_TOKEN": self.token}

    async def request(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        url = f"{self.server.url}/_matrix/{path}"
        async with aiohttp.request(method, url, headers=headers, **options) as response:
            body = await response.read()
        assert response.status == 200, body
        return body

    async def call(self, method, path, body=None):
        return json.loads(await self.request(method, f"client/v3/{path}", json=body))

    async def room(self, *invited, encrypted=False):
        state = [{"type": "m.room.encryption", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}] * encrypted
        fields = {"preset": "private_chat", "invite": [each.id for each in invited], "initial_state": state}
        return (await self.call("POST", "createRoom", fields))["room_id"]

    async def invite(self, room, other):
        await self.call("POST", f"rooms/{room}/invite", {"user_id": other.id})

    async def join(self, room):
        await self.call("POST", f"rooms/{room}/join", {})

    async def membership(self, room, other):
        return (await self.call("GET", f"rooms/{room}/state/m.room.member/{other.id}"))["membership"]

    async def send(self, room, content, kind="m.room.message", thread="", reply_to=""):
        relation = {"m.in_reply_to": {"event_id": reply_to or thread}} if reply_to or thread else {}
        if thread:
            relation |= {"rel_type": "m.thread", "event_id": thread, "is_falling_back": not reply_to}
        content = {**content, **({"m.relates_to": relation} if relation else {})}
        return (await self.call("PUT", f"rooms/{room}/send/{kind}/{uuid.uuid4().hex}", content))["event_id"]

    async def say(self, room, text, **place):
        return await self.send(room, {"msgtype": "m.text", "body": text}, **place)

    async def share(self, room, name, data, caption="", **place):
        url = json.loads(await self.request("POST", "media/v3/upload", data=data))["content_uri"]
        content = {"msgtype": "m.file", "body": caption or name, "filename": name, "url": url}
        return await self.send(room, {**content, "info": {"size": len(data)}}, **place)

    async def redact(self, room, event):
        await self.call("PUT", f"rooms/{room}/redact/{quote(event)}/{uuid.uuid4().hex}", {})

    async def seen(self, room, sender, thread=None):
        shown, files = {}, []
        for event in (await self.call("GET", f"rooms/{room}/messages?dir=f&limit=1000"))["chunk"]:
            content = event["content"]
            if event["sender"] != sender.id or event["type"] != "m.room.message" or not content:
                continue
            relation = content.get("m.relates_to", {})
            if relation.get("rel_type") == "m.replace":
                if relation["event_id"] in shown:
                    shown[relation["event_id"]] |= content["m.new_content"]
            elif thread in (None, relation.get("event_id")):
                shown[event["event_id"]] = {**content, "id": event["event_id"]}
        for content in (each for each in shown.values() if "url" in each):
            path = f"client/v1/media/download/{content['url'].removeprefix('mxc://')}"
            files.append((content["filename"], await self.request("GET", path)))
        return Seen(list(shown.values()), files)

    async def wait_for(self, room, sender, words, files=0, thread=None):
        seen = None

        async def answered():
            nonlocal seen
            await asyncio.sleep(0.2)
            seen = await self.seen(room, sender, thread)
            return words in seen.text and len(seen.files) >= files

        try:
            await eventually(answered, 90)
        except TimeoutError:
            pytest.fail(f"no “{words}” with {files} files in: {seen.text}")
        return seen
