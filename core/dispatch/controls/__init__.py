"""Commands that act on the bot's own state."""

from core.dispatch.controls import _admin, _conversation, _files, _help, _memory, _saved, _schedule, _why
from core.dispatch.controls._schedule import pausing_route

_MODULES = (_help, _files, _conversation, _why, _memory, _saved, _schedule, _admin)
CONTROLS = tuple(control for module in _MODULES for control in module.CONTROLS)

__all__ = ["CONTROLS", "pausing_route"]
