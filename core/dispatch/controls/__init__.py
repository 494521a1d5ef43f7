"""Commands that act on the bot's own state."""

from core.dispatch.controls import _admin, _conversation, _help, _memory, _why

CONTROLS = (*_help.CONTROLS, *_conversation.CONTROLS, *_why.CONTROLS, *_memory.CONTROLS, *_admin.CONTROLS)

__all__ = ["CONTROLS"]
