"""What a caller hands to the runner, and what it gets back."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, Self

from core.errors import UserError
from core.sheets import ReadLimits, ReadOptions

FORMAT = 1
"""The version of every JSON record in a run's folder."""


class SkillError(UserError):
    """A child crashed, broke a limit or returned something unusable, as opposed to refusing its input."""

    def __init__(self, message: str, traceback: str = "") -> None:
        super().__init__(message)
        self.traceback = traceback
        """For the run's record, not for the user."""


@dataclass(frozen=True)
class InputFile:
    name: str
    path: Path
    """Read-only. The stored file has no extension; a team's skill gets a link that has the file's name."""
    sha256: str
    options: ReadOptions = field(default_factory=ReadOptions)
    version: int = 1
    private: bool = False
    """It was never posted, so its tables are kept where other people's runs can't read them."""

    def __fspath__(self) -> str:
        return str(self.path)

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "path": str(self.path.absolute())}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        options = ReadOptions(**data["options"])
        return cls(
            data["name"],
            Path(data["path"]),
            data["sha256"],
            options,
            data["version"],
            data.get("private", False),
        )


@dataclass(frozen=True)
class RunLimits:
    memory_bytes: int = 4 * 2**30
    seconds: float = 300
    read: ReadLimits = field(default_factory=ReadLimits)


@dataclass(frozen=True)
class RunPolicy:
    confine: bool = True
    granted_env: Mapping[str, str] = field(default_factory=dict)
    """A skill gets those of these variables that it declares."""
    allow_unconfined_scripts: bool = False
    operator: Mapping[str, Any] = field(default_factory=dict)
    """Settings that chat can't change, offered as `ctx.operator`."""
    secret_paths: Sequence[Path] = ()
    """Kept from children, as the home folder and the settings files are. They need not exist yet."""


@dataclass(frozen=True)
class Request:
    text: str
    arguments: str = ""
    """The text after the command, as typed."""
    rest: str = ""
    """The arguments less file names and key=value options."""
    overrides: Mapping[str, Any] = field(default_factory=dict)
    files: Sequence[InputFile] = ()
    """The chosen files, the current one first."""
    other_files: Sequence[InputFile] = ()
    """The rest of the chat's recent files."""
    chat_key: str = ""
    user: str = ""
    preferences: Mapping[str, Any] = field(default_factory=dict)
    attachment_limit: int | None = None
    has_model: bool = False
    today: str = ""
    """What `today=` gave, as an ISO date."""
    previous: str = ""
    """For /ask, the command that the conversation's last question was read as."""

    @property
    def day(self) -> date:
        """The day from which “last month” and “overdue” are counted."""
        return date.fromisoformat(self.today) if self.today else date.today()

    def to_json(self) -> dict[str, Any]:
        return {
            **vars(self),
            "overrides": dict(self.overrides),
            "preferences": dict(self.preferences),
            "files": [file.to_json() for file in self.files],
            "other_files": [file.to_json() for file in self.other_files],
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        values = {key: value for key, value in data.items() if key in cls.__dataclass_fields__}
        for key in ("files", "other_files"):
            values[key] = tuple(map(InputFile.from_json, data.get(key, ())))
        return cls(**values)


@dataclass(frozen=True)
class Origin:
    """What a run's record says of its request, beyond what a skill is told."""

    user_id: str = ""
    file_names: Sequence[str] = ()
    """The files that were meant, even if they could not be fetched."""
    file_ids: Sequence[int] = ()
    """The chat's files that the run tells of. Erasing any of them erases the run."""
    started: float | None = None


@dataclass(frozen=True)
class ScriptResult:
    exit_code: int
    output: str
    """Standard output and error, with the middle left out when they are long."""
    files: Sequence[Path] = ()
    """The files that the script made or changed."""
