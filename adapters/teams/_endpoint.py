"""The address that Teams posts to. Nothing passes without Microsoft's signature and our tenant's id."""

import asyncio
import logging
import warnings

import jwt
from aiohttp import web

from adapters.kit import field
from adapters.teams._config import TeamsConfig
from adapters.teams._microsoft import Json

with warnings.catch_warnings(action="ignore"):  # Importing it warns of previews that we don't use.
    from microsoft_teams.apps.auth import TokenValidator

_log = logging.getLogger(__name__)


class Verifier:
    def __init__(self, config: TeamsConfig) -> None:
        self._tenant = config.tenant_id
        self._validator = TokenValidator.for_service(config.client_id, cloud=config.cloud)

    async def activity_of(self, request: web.Request) -> Json:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme != "Bearer":
            raise web.HTTPUnauthorized
        try:
            activity: Json = await request.json()
        except (ValueError, LookupError, RecursionError):
            raise web.HTTPBadRequest from None
        # Our token goes to this address, and the SDK skips comparing an empty one with the signed one.
        if not (service_url := field(activity, "serviceUrl")):
            raise web.HTTPUnauthorized
        try:
            # It fetches Microsoft's keys with a call that blocks.
            await asyncio.to_thread(asyncio.run, self._validator.validate_token(token, service_url))
        except jwt.PyJWKClientConnectionError:
            _log.warning("Could not fetch Microsoft's signing keys, so a request from Teams was put off")
            raise web.HTTPServiceUnavailable from None
        except jwt.PyJWTError:
            raise web.HTTPUnauthorized from None
        # On the same bot's other channels, such as Web Chat, a sender can claim any tenant and any name.
        tenant = field(activity, "channelData", "tenant", "id") or field(activity, "conversation", "tenantId")
        if activity.get("channelId") != "msteams" or tenant.lower() != self._tenant:
            _log.warning("Refused a request that is not from Teams in the tenant TEAMS_TENANT_ID")
            raise web.HTTPForbidden
        return activity
