"""Slack, by Socket Mode or signed HTTP, and the app manifest that registers the commands."""

from adapters.slack._adapter import SlackAdapter
from adapters.slack._config import SlackConfig
from adapters.slack.slash._manifest import Manifest, build_manifest
from adapters.slack.slash._sync import sync_manifest

__all__ = ["Manifest", "SlackAdapter", "SlackConfig", "build_manifest", "sync_manifest"]
