"""The adapter's settings."""

from dataclasses import dataclass, field
from pathlib import Path

from core.chat import Chat, UserError

PLATFORM = "http"
PREFIX = "/api/v1"
MEGABYTE = 2**20


@dataclass(frozen=True)
class HttpConfig:
    token: str = field(repr=False)
    upload_dir: Path
    """Holds a folder for each chat. Gateways and workers must share it."""
    max_upload_bytes: int = 200 * MEGABYTE

    def __post_init__(self) -> None:
        if self.token.split() != [self.token]:
            raise UserError("SLASHSHEET_API_TOKEN must not be blank or hold spaces.")


def chat_named(name: str) -> Chat:
    return Chat(PLATFORM, name, private=True)
