"""What an adapter tells the program about itself. Every command loads these, so they import no SDK."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.chat import Adapter


@dataclass(frozen=True)
class Setting:
    variable: str
    description: str
    default: str | bool | int | tuple[str, ...] = ""
    """Its type is the setting's."""
    secret: bool = False
    """It is typed unseen, hidden in logs and replies, and never given to a skill."""
    required: bool = False
    """The adapter starts once all of these are set. With only some of them, nothing starts."""


@dataclass(frozen=True)
class Question:
    """One that `slashsheet init` asks. Skipping the first skips the platform."""

    variable: str
    prompt: str
    redirect: Callable[[str], str | None] = lambda _answer: None
    """Another variable to store this answer in, where one question takes two kinds."""


@dataclass(frozen=True)
class Environment:
    """What an adapter is made from. `environment["VARIABLE"]` is a declared setting, checked and typed."""

    values: Mapping[str, Any]
    variables: Mapping[str, str]
    """Everything that was set, as text."""
    home: Path
    max_file_bytes: int
    pace: bool
    """Whether to space out sends."""
    public_url: str

    def __getitem__(self, variable: str) -> Any:
        return self.values[variable]


@dataclass(frozen=True)
class Declaration:
    platform: str
    title: str
    create: Callable[[Environment], Adapter | None]
    """Import the SDK in here. It is called only if the required settings are set."""
    settings: Sequence[Setting] = ()
    extra: str = ""
    """The extra of this program that installs the SDK."""
    introduction: str = ""
    """What `init` says before its questions: where the answers come from."""
    questions: Sequence[Question] = ()
    user_id: str = r"\S+"
    """A pattern for a person's id."""
    chat_id: str = r"\S+"
    id_hint: str = ""
    """Where people find their own id. With one, `init` asks for the first admin's."""
    secret_shapes: Sequence[str] = ()
    """Patterns for tokens that are in no setting, such as rotated ones."""
