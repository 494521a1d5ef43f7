"""The terminal as a platform, for `slashsheet run` and `slashsheet chat`."""

from adapters.terminal._adapter import TerminalAdapter, printable
from adapters.terminal._paths import paths_among

__all__ = ["TerminalAdapter", "paths_among", "printable"]
