"""Commands that act on the bot's own state."""

from core.dispatch.controls import _conversation, _files, _help, _memory, _saved, _schedule, _why
from core.dispatch.controls._schedule import pausing_route
from core.dispatch.controls.admin import _person, _rules, _status, _usage
from core.dispatch.controls.admin._asking import ASKING

_MODULES = (_help, _files, _conversation, _why, _memory, _usage, _saved, _schedule, _status, _rules, _person)
CONTROLS = tuple(control for module in _MODULES for control in module.CONTROLS)

__all__ = ["ASKING", "CONTROLS", "pausing_route"]
