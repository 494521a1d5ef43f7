"""Translators between each platform and `core.chat`."""
