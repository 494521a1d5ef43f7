"""Reading JSON that a sender has shaped, where no field's presence or type can be taken for granted."""

from typing import Any


def field(payload: object, *path: str, kind: type = str) -> Any:
    """The value at that path, or an empty one of that kind."""
    for key in path:
        payload = payload.get(key) if isinstance(payload, dict) else None
    return payload if isinstance(payload, kind) else kind()
