"""A token-authenticated API for programs. `openapi.yaml` describes it."""

from adapters.kit import Declaration, Environment, Setting
from core.chat import Adapter

__all__ = ["DECLARATION"]


def _create(environment: Environment) -> Adapter:
    from adapters.http._adapter import HttpAdapter
    from adapters.http._config import HttpConfig

    token = environment["SLASHSHEET_API_TOKEN"]
    return HttpAdapter(HttpConfig(token, environment.home / "chats", environment.max_file_bytes))


DECLARATION = Declaration(
    "http",
    "HTTP",
    _create,
    settings=(Setting("SLASHSHEET_API_TOKEN", "Switches the HTTP API on", secret=True, required=True),),
)
