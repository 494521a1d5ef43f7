"""Waiting for what a server does."""

from adapters.kit.testing import eventually

__all__ = ["eventually"]
