"""What `slashsheet doctor` says about Teams."""

import jwt

from adapters.teams._config import MESSAGES_PATH, TeamsConfig
from adapters.teams._microsoft import Microsoft
from core.chat import Check, DeliveryError

_READS = {"Files.Read.All", "Sites.Read.All"}
_WRITES = {"Files.ReadWrite.All", "Sites.ReadWrite.All"}


async def run_checks(config: TeamsConfig) -> list[Check]:
    microsoft = Microsoft(config)
    try:
        await microsoft.bot_token()
        claims = jwt.decode(await microsoft.graph_token(), options={"verify_signature": False})
    except DeliveryError as error:
        fix = (
            "Copy the ids from the app registration, and make a new client secret if this one has expired."
            if microsoft.fault
            else "Check the network and HTTPS_PROXY."
        )
        return [Check("Teams sign-in", False, str(error), fix)]
    finally:
        await microsoft.http.aclose()
    signed_in = Check("Teams sign-in", True, f"tenant {config.tenant_id}")
    return [signed_in, _endpoint(config), _files(set(claims.get("roles", ())))]


def _endpoint(config: TeamsConfig) -> Check:
    name, address = "Teams endpoint", config.public_url.rstrip("/") + MESSAGES_PATH
    if not config.public_url.startswith("https://"):
        fix = f"Put an HTTPS proxy before {MESSAGES_PATH}, and set SLASHSHEET_PUBLIC_URL to its address."
        return Check(name, True, "the bot's public address is not known", fix)
    return Check(name, True, f"the Azure Bot's messaging endpoint must be {address}")


def _files(roles: set[str]) -> Check:
    name = "Teams files"
    fix = "For more, grant the app registration the application permission Files.ReadWrite.All."
    if roles & _WRITES:
        return Check(name, True, "read in every conversation, and saved in channels")
    if roles & _READS:
        return Check(name, True, "read in every conversation, and handed over in people's own chats", fix)
    return Check(name, True, "only in people's own chats with the bot", fix)
