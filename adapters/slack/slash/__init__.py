"""The app's slash commands: which there are, how they are spelled, and registering them."""

from adapters.slack.slash._manifest import build_manifest
from adapters.slack.slash._sync import sync_manifest

__all__ = ["build_manifest", "sync_manifest"]
