"""Tokens, and calls to the connector and to Graph, with every failure as one kind of error."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import httpx
from microsoft_teams.api import ApiClient
from microsoft_teams.common import Client, ClientOptions

from adapters.kit import field
from adapters.teams._config import TeamsConfig
from core.chat import DeliveryError

Json = dict[str, Any]

_CALL_SECONDS = 30
_RENEW_EARLY_SECONDS = 300
_FRESH_SECONDS = 60
# 412 is two changes to one conversation at once.
_PASSING = (401, 408, 412, 429)


class TeamsError(DeliveryError):
    def __init__(self, response: httpx.Response) -> None:
        self.status, wait = response.status_code, response.headers.get("Retry-After", "")
        try:
            code = field(response.json(), "error", "code")
        except (ValueError, httpx.ResponseNotRead):
            code = ""
        super().__init__(
            f"Microsoft answered {self.status} {code[:60]}".strip(),
            permanent=300 <= self.status < 500 and self.status not in _PASSING,
            retry_after=int(wait) if wait.isdigit() else None,
        )


class _Token(NamedTuple):
    value: str
    issued: float
    seconds: float


class Microsoft:
    def __init__(self, config: TeamsConfig) -> None:
        self.config = config
        self._client = Client(ClientOptions(timeout=_CALL_SECONDS, token=self.bot_token))
        self.http = self._client.http
        """With no token of its own."""
        self.fault = ""
        self._tokens: dict[str, _Token] = {}
        self._renewing = asyncio.Lock()
        self._connectors: dict[str, ApiClient] = {}

    def connector(self, service_url: str) -> ApiClient:
        if service_url not in self._connectors:
            self._connectors[service_url] = ApiClient(service_url, self._client, cloud=self.config.cloud)
        return self._connectors[service_url]

    @contextmanager
    def errors(self) -> Iterator[None]:
        """They are unchained, as an address may grant access."""
        try:
            yield
        except httpx.HTTPStatusError as error:
            if error.response.status_code in (401, 403):
                # A permission that was granted since is only in a new token.
                since = time.time() - _FRESH_SECONDS
                self._tokens = {scope: token for scope, token in self._tokens.items() if token.issued > since}
            raise TeamsError(error.response) from None
        except httpx.HTTPError as error:
            raise DeliveryError(f"no connection to Microsoft ({type(error).__name__})") from None

    async def graph(self, path: str, method: str = "GET", **request: Any) -> Json:
        with self.errors():
            url, headers = self.config.graph_url + path, await self.graph_headers()
            response = await self.http.request(method, url, headers=headers, **request)
            answer: Json = response.raise_for_status().json()
        return answer

    async def graph_headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {await self.graph_token()}"}

    async def bot_token(self) -> str:
        return await self._token(self.config.cloud.bot_scope)

    async def graph_token(self) -> str:
        return await self._token(self.config.cloud.graph_scope)

    async def _token(self, scope: str) -> str:
        """The SDK's own way blocks the event loop, and has no time limit."""
        config = self.config
        async with self._renewing:
            if (token := self._tokens.get(scope)) and time.time() < token.issued + token.seconds:
                return token.value
            login = {"client_id": config.client_id, "client_secret": config.client_secret}
            with self.errors():
                response = await self.http.post(
                    f"{config.cloud.login_endpoint}/{config.tenant_id}/oauth2/v2.0/token",
                    data={"grant_type": "client_credentials", "scope": scope, **login},
                )
                if response.status_code in (400, 401):
                    # Answers wait for a new secret, as they would for the end of an outage.
                    self.fault = f"Microsoft refused the TEAMS_ settings ({_cause(response)})"
                    raise DeliveryError(self.fault)
                granted = response.raise_for_status().json()
            seconds = granted["expires_in"] - _RENEW_EARLY_SECONDS
            self._tokens[scope] = _Token(granted["access_token"], time.time(), seconds)
            self.fault = ""
            return str(granted["access_token"])


def _cause(response: httpx.Response) -> str:
    try:
        return str(field(response.json(), "error_description").partition(". ")[0][:160])
    except ValueError:
        return f"status {response.status_code}"
