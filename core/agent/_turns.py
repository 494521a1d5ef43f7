"""A command's turn in the history. Apart from the rest, which a command with no model need not import."""

from core.agent._types import FORMAT, Json
from core.chat import Reply

TURN_CHARS = 2_500


def turn_of(text: str, reply: Reply) -> Json:
    """A command that code answered, as a turn for `AgentTask.history`."""
    return {"format": FORMAT, "user": clipped(text, TURN_CHARS), "computed": clipped(reply.text, TURN_CHARS)}


def clipped(text: str, chars: int) -> str:
    note = "\n(Cut short.)"
    return text if len(text) <= chars else text[: max(0, chars - len(note))] + note
