"""The operator's choices about who may do what, and how much."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class DispatchConfig:
    allow: frozenset[str] = frozenset()
    """`platform:id` entries, each of a user or a chat."""
    admins: frozenset[str] = frozenset()
    admin_contact: str = ""
    """Whom a stranger should ask; by default the admins' ids."""
    restrictions: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """For a command's canonical name, the entries that may use it besides admins."""
    rate_limit: int = 20
    """Messages a minute from one person. As with the other limits, 0 means none."""
    queue_limit: int = 1000
    daily_tokens: int = 1_000_000
    company_daily_tokens: int = 0
    max_file_bytes: int = 200 * 2**20
    link_hosts: tuple[str, ...] = ()
    google_key_file: Path | None = None
    google_api_url: str = ""
