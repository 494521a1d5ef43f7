"""Three model APIs behind one small interface."""

from core.agent._models._client import Model
from core.agent._models._transcript import (
    Answered,
    Call,
    Completion,
    ContextFullError,
    Entry,
    ModelError,
    Said,
    ToolSchema,
)

__all__ = [
    "Answered",
    "Call",
    "Completion",
    "ContextFullError",
    "Entry",
    "Model",
    "ModelError",
    "Said",
    "ToolSchema",
]
