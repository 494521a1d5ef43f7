"""The HTTP adapter, and a client that holds every response to the OpenAPI file."""

import re
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import jsonschema
import yaml
from aiohttp import web
from aiohttp.test_utils import TestServer

import adapters.http
from adapters.http._adapter import HttpAdapter
from adapters.http._config import HttpConfig

TOKEN = "api-token-0123456789abcdef"
MESSAGES = "/api/v1/chats/finance/messages"
OPENAPI = yaml.safe_load(Path(adapters.http.__file__).with_name("openapi.yaml").read_bytes())


def _closed(schema):
    """So that a field which the file does not describe is a fault."""
    return {**schema, "additionalProperties": False} if "required" in schema else schema


def _check(method, path, status, body):
    [route] = [route for route in OPENAPI["paths"] if re.fullmatch(re.sub(r"{\w+}", "[^/]+", route), path)]
    described = OPENAPI["paths"][route][method.lower()]["responses"][str(status)]
    if "$ref" in described:
        described = OPENAPI["components"]["responses"][described["$ref"].rpartition("/")[2]]
    if "*/*" not in described["content"]:
        schemas = {name: _closed(schema) for name, schema in OPENAPI["components"]["schemas"].items()}
        schema = {**described["content"]["application/json"]["schema"], "components": {"schemas": schemas}}
        jsonschema.Draft202012Validator(schema).validate(body)


class ApiClient:
    def __init__(self, url):
        self.url = url

    async def call(self, method, path, token=TOKEN, headers=(), **options):
        """The status, and the body as JSON or bytes."""
        headers = {**({"Authorization": f"Bearer {token}"} if token else {}), **dict(headers)}
        async with aiohttp.request(method, self.url + path, headers=headers, **options) as response:
            is_json = response.content_type == "application/json"
            body = await (response.json() if is_json else response.read())
        self.headers = response.headers
        _check(method, path, response.status, body)
        return response.status, body

    async def get(self, path, **params):
        status, body = await self.call("GET", path, params=params)
        assert status == 200, body
        return body

    async def post(self, files=None, *, path=MESSAGES, wait=0, **fields):
        form = aiohttp.FormData(fields, default_to_multipart=True)
        for name, data in (files or {}).items():
            form.add_field("file", data, filename=name)
        return await self.call("POST", path, data=form, params={"wait": wait})


@asynccontextmanager
async def drive(host, tmp_path):
    config = HttpConfig(TOKEN, tmp_path / "chats", max_upload_bytes=2 * 2**20)
    adapter, app = HttpAdapter(config), web.Application()
    adapter.add_routes(app)
    await adapter.start(host)
    async with TestServer(app) as server:
        try:
            yield Driver(adapter, config, ApiClient(f"http://127.0.0.1:{server.port}"))
        finally:
            await adapter.close()


class Driver:
    secrets = (TOKEN,)

    def __init__(self, adapter, config, client):
        self.adapter, self.config, self.client = adapter, config, client
        self._said = []

    async def say(self, text, files=None):
        self._said.append({"id": f"m{len(self._said)}", "text": text, "files": files})
        await self.redeliver()

    async def redeliver(self):
        await self.client.post(**self._said[-1])

    async def seen(self, message):
        lines, files = [], []
        for listed in reversed((await self.client.get(MESSAGES))["messages"]):
            lines += [*(reply["text"] for reply in listed["replies"]), listed["progress"]]
            for attachment in (each for reply in listed["replies"] for each in reply["attachments"]):
                files.append((attachment["name"], await self.client.get(attachment["url"])))
        return "\n".join(filter(None, lines)), files

    def break_uploads(self, broken):
        """A file where the folder of attachments belongs."""
        for folder in self.config.upload_dir.glob("*/api/*"):
            if broken:
                (folder / "replies").touch()
            else:
                (folder / "replies").unlink()
