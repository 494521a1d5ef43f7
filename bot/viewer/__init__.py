"""The run viewer: read-only pages over the run folders, on loopback and behind a token."""

from bot.viewer._server import serve

__all__ = ["serve"]
