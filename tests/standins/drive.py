"""File hosts on loopback: plain links, Google's export, and Drive's API for a service account."""

import asyncio
import json
import uuid

from aiohttp import web
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from google.auth import jwt

ACCOUNT = "reader@project.iam.example"
SIGN_IN = "<!doctype html><title>Sign in</title><table><tr><td>Email<td>1</table>"
_GOOGLE_SHEET = "application/vnd.google-apps.spreadsheet"
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def attachment(name, content):
    return web.Response(body=content, headers={"Content-Disposition": f'attachment; filename="{name}"'})


class Drive:
    """`answers` maps a path to a function of the request. `private` holds the service account's sheets."""

    def __init__(self):
        self.answers, self.private, self.requests = {}, {}, []
        self._token, self._public_key = uuid.uuid4().hex, b""

    async def __aenter__(self):
        app = web.Application()
        app.router.add_post("/token", self._grant)
        app.router.add_get("/drive/v3/files/{id}{export:(/export)?}", self._api)
        app.router.add_get("/{path:.*}", self._answer)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.port = self._runner.addresses[0][1]
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.host}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def add(self, answer):
        """A new link, whose path is a secret."""
        self.answers[path := f"/s/{uuid.uuid4().hex}/download.xlsx"] = answer
        return self.url + path

    def share(self, name, content):
        return self.add(lambda _: attachment(name, content))

    def change(self, link, name, content):
        self.answers[link.removeprefix(self.url)] = lambda _: attachment(name, content)

    def unshare(self, link):
        page = lambda _: web.Response(text=SIGN_IN, content_type="text/html")  # noqa: E731
        self.answers[link.removeprefix(self.url)] = page

    def key_file(self, path):
        key, pem = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM
        private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        self._public_key = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
        fields = {"client_email": ACCOUNT, "token_uri": f"{self.url}/token", "private_key": private.decode()}
        path.write_text(json.dumps({"type": "service_account", **fields}))
        return path

    async def _answer(self, request):
        self.requests.append(request.path_qs)
        answer = self.answers.get(request.path, lambda _: web.Response(status=404))(request)
        return await answer if asyncio.iscoroutine(answer) else answer

    async def _grant(self, request):
        self.requests.append(request.path)
        form = await request.post()
        claims = jwt.decode(form["assertion"], self._public_key, audience=f"{self.url}/token")
        assert form["grant_type"] == "urn:ietf:params:oauth:grant-type:jwt-bearer"
        assert (claims["iss"], claims["scope"]) == (ACCOUNT, "https://www.googleapis.com/auth/drive.readonly")
        return web.json_response({"access_token": self._token, "token_type": "Bearer", "expires_in": 3599})

    async def _api(self, request):
        if request.headers.get("Authorization") != f"Bearer {self._token}":
            return web.json_response({}, status=401)
        if request.match_info["id"] not in self.private:
            return web.json_response({}, status=404)
        name, content = self.private[request.match_info["id"]]
        if not request.match_info["export"]:
            return web.json_response({"name": name, "mimeType": _GOOGLE_SHEET})
        assert request.query["mimeType"] == _XLSX
        return web.Response(body=content, content_type=_XLSX)


async def to_loopback(_name):
    """A resolver under which no name leads off this machine."""
    return ["127.0.0.1"]
