"""What the adapter keeps with a message in order to answer it."""

import json
from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class Route:
    response_url: str = ""
    thread: str = ""
    """Where to answer, when that differs from the conversation's own thread."""
    partial: bool = False
    """This copy of the message may be missing its files."""
    own_root: bool = False
    """The thread's root is the bot's, so nobody's file is on it."""
    outside: bool = False
    """The bot can't post in this chat."""
    flat: bool = False
    """This chat has no threads."""

    def encode(self) -> str:
        return json.dumps({"format": 1, **{name: value for name, value in asdict(self).items() if value}})

    @classmethod
    def decode(cls, text: str) -> "Route":
        fields = json.loads(text or "{}")
        return cls(**{name: fields[name] for name in cls.__dataclass_fields__ if name in fields})
