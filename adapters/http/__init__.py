"""A token-authenticated API for programs. `openapi.yaml` describes it."""

from adapters.http._adapter import HttpAdapter
from adapters.http._config import HttpConfig

__all__ = ["HttpAdapter", "HttpConfig"]
