"""Calls to Slack's Web API, with every failure as one kind of error."""

import ssl
from collections.abc import Mapping
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from yarl import URL

from adapters.kit import Pacer
from adapters.slack._config import SlackConfig
from core.chat import DeliveryError

Json = dict[str, Any]

NETWORK_ERRORS = (aiohttp.ClientError, TimeoutError, ssl.SSLError, ConnectionError)
TRANSFER_TIMEOUT = aiohttp.ClientTimeout(total=900, sock_connect=15, sock_read=60)
BAD_TOKEN = frozenset({"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"})

_TRANSIENT = frozenset(
    {"ratelimited", "rate_limited", "internal_error", "fatal_error", "service_unavailable", "request_timeout"}
)
_SLACK_DOMAINS = ("slack.com", "slack-gov.com")
_CALL_TIMEOUT = aiohttp.ClientTimeout(total=30, sock_connect=10)
_RATE_LIMIT_TRIES = 5


class SlackError(DeliveryError):
    def __init__(
        self,
        action: str,
        code: str,
        *,
        permanent: bool,
        retry_after: float | None = None,
        body: Json | None = None,
    ) -> None:
        super().__init__(f"Slack {action} failed: {code}", permanent=permanent, retry_after=retry_after)
        self.code = code
        self.body = body or {}


def unreachable(action: str, error: BaseException) -> SlackError:
    # Only the kind of error is kept: its text may quote a URL that grants access.
    return SlackError(action, f"no connection ({type(error).__name__})", permanent=False)


def refused(action: str, status: int, headers: Mapping[str, str]) -> SlackError:
    if status == 429:
        wait = headers.get("Retry-After", "")
        return SlackError(
            action, "ratelimited", permanent=False, retry_after=int(wait) if wait.isdigit() else 1
        )
    return SlackError(action, f"HTTP {status}", permanent=400 <= status < 500 and status != 408)


class Api:
    """Create it inside the event loop, and close it."""

    def __init__(self, config: SlackConfig) -> None:
        self.url = URL((config.api_url or AsyncWebClient.BASE_URL).rstrip("/") + "/")
        self.bot_token = config.bot_token
        self.proxy = _proxy_for(self.url)
        self.session = aiohttp.ClientSession(timeout=_CALL_TIMEOUT, cookie_jar=aiohttp.DummyCookieJar())
        # The SDK's own retry repeats a post whose connection dropped, and the post then appears twice.
        self.client = AsyncWebClient(base_url=str(self.url), session=self.session, retry_handlers=[])
        self.client.proxy = self.proxy
        self.scopes: frozenset[str] | None = None
        """What the bot token may do, once Slack has said."""
        self.token_fault = ""
        self._holds = Pacer(0)

    async def aclose(self) -> None:
        await self.session.close()

    def is_slack(self, url: URL) -> bool:
        """Whether this address may be sent the bot token."""
        if (url.scheme, url.host, url.port) == (self.url.scheme, self.url.host, self.url.port):
            return True
        host = "." + (url.host or "")
        return url.scheme == "https" and any(host.endswith("." + domain) for domain in _SLACK_DOMAINS)

    async def call(
        self, method: str, *, token: str | None = None, patience: float = 30, **arguments: Any
    ) -> Json:
        """Call a method, waiting out a rate limit of up to `patience` seconds."""
        limit = f"{method}:{arguments['channel']}" if method == "chat.postMessage" else method
        for _ in range(_RATE_LIMIT_TRIES):
            if self._holds.delay(limit) > patience:
                break
            await self._holds.wait(limit)
            try:
                return await self._call_once(method, token, arguments)
            except SlackError as error:
                if error.retry_after is None:
                    raise
                self._holds.hold(limit, error.retry_after)
        raise SlackError(method, "ratelimited", permanent=False, retry_after=self._holds.delay(limit))

    async def call_in_channel(self, method: str, channel: str, **arguments: Any) -> Json:
        """Call a method that needs the bot in the channel, and join a public one if it isn't."""
        try:
            return await self.call(method, channel=channel, **arguments)
        except SlackError as error:
            if error.code != "not_in_channel" or not await self.join(channel):
                raise
        return await self.call(method, channel=channel, **arguments)

    async def join(self, channel: str) -> bool:
        try:
            await self.call("conversations.join", channel=channel)
        except SlackError as error:
            if not error.permanent:
                raise
            return False
        return True

    async def post_to(self, action: str, url: str, **body: Any) -> None:
        """POST to an address that Slack handed out and that needs no token."""
        try:
            async with self.session.post(url, proxy=self.proxy, timeout=TRANSFER_TIMEOUT, **body) as response:
                await response.read()
        except NETWORK_ERRORS as error:
            raise unreachable(action, error) from None
        if response.status != 200:
            raise refused(action, response.status, response.headers)

    async def _call_once(self, method: str, token: str | None, arguments: Json) -> Json:
        given = {name: value for name, value in arguments.items() if value is not None}
        # Only methods that take blocks accept JSON. Nothing goes in the URL, which servers log.
        body: Json = {"json" if method.startswith(("chat.", "views.")) else "data": given}
        bearer = self.bot_token if token is None else token
        headers = {"Authorization": f"Bearer {bearer}"} if bearer else {}
        try:
            response = await self.client.api_call(method, headers=headers, **body)
        except SlackApiError as error:
            failure = _failure(method, error.response)
            if token is None and failure.code in BAD_TOKEN:
                self.token_fault = failure.code
            raise failure from None
        except NETWORK_ERRORS as error:
            raise unreachable(method, error) from None
        if token is None:
            self.token_fault = ""
            if (scopes := response.headers.get("x-oauth-scopes")) is not None:
                self.scopes = frozenset(scopes.replace(",", " ").split())
        return response.data if isinstance(response.data, dict) else {}


def _failure(method: str, response: object) -> SlackError:
    if not isinstance(response, AsyncSlackResponse):
        return SlackError(method, "unreadable answer", permanent=False)
    body = response.data if isinstance(response.data, dict) else {}
    code = body.get("error")
    if not code or response.status_code == 429 or response.status_code >= 500:
        return refused(method, response.status_code, response.headers)
    return SlackError(method, code, permanent=code not in _TRANSIENT, body=body)


def _proxy_for(url: URL) -> str | None:
    if url.host in ("localhost", "127.0.0.1", "::1") or proxy_bypass(url.host or ""):
        return None
    return getproxies().get(url.scheme)
