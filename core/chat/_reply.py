"""What the bot says. Every string in a reply is literal text, which each adapter escapes."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

from core.chat._layout import aligned_lines


@dataclass(frozen=True)
class Text:
    """One or more lines. Consecutive parts are joined by a single line break."""

    text: str
    style: Literal["plain", "bold", "note", "code"] = "plain"


@dataclass(frozen=True)
class Table:
    """A few rows of cells that are already formatted for reading."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", tuple(map(str, self.columns)))
        object.__setattr__(self, "rows", tuple(tuple(map(str, row)) for row in self.rows))

    def lines(self, width: int | None = None) -> list[str]:
        """The table in a fixed-width font. Labels, never figures, are shortened to fit `width`."""
        return aligned_lines(self.columns, self.rows, width)


@dataclass(frozen=True)
class Image:
    path: Path
    alt: str = ""

    @property
    def name(self) -> str:
        return self.path.name


@dataclass(frozen=True)
class File:
    path: Path
    role: Literal["attachment", "current", "version"] = "attachment"
    """`current` makes it the conversation's file; `version` makes it that file's next version."""
    note: str = ""
    """For a version, what changed."""
    read_options: Mapping[str, str] = field(default_factory=dict, hash=False)
    """For a version, the `sheet`, `range` and `header` that now find what the old ones found."""

    @property
    def name(self) -> str:
        return self.path.name


@dataclass(frozen=True)
class Button:
    """Pressing it sends `command` as the person who pressed."""

    label: str
    command: str
    upload: bool = False
    """Ask for a file first and attach it. Platforms with no such dialog leave the button out."""


_FLAGS = ("ok", "ask_agent", "announce")

Part = Text | Table | Image | File | Button
_PART_TYPES: dict[str, type[Part]] = {
    "text": Text,
    "table": Table,
    "image": Image,
    "file": File,
    "button": Button,
}


@dataclass(frozen=True)
class Reply:
    parts: Sequence[Part] = ()
    data: Mapping[str, Any] = field(default_factory=dict)
    """The result for programs, as JSON values."""
    ok: bool = True
    ask_agent: bool = False
    """Let the agent go on from this result, where a model is set."""
    announce: bool = False
    """It concerns the whole chat, so no platform shows it to the caller alone."""
    remember: Mapping[str, Any] = field(default_factory=dict)
    """JSON values for the chat's preferences, under keys such as `topic:name`. None drops a key."""
    defer: bool = False
    """Where a model is set, the agent answers in its place."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "parts", tuple(self.parts))

    @classmethod
    def of(cls, *parts: Part | str, ok: bool = True) -> Self:
        return cls([Text(part) if isinstance(part, str) else part for part in parts], ok=ok)

    @property
    def text(self) -> str:
        lines: list[str] = []
        for part in self.parts:
            if isinstance(part, Text):
                lines.append(part.text)
            elif isinstance(part, Table):
                lines.extend(part.lines())
        return "\n".join(lines)

    @property
    def attachments(self) -> tuple[Image | File, ...]:
        return tuple(part for part in self.parts if isinstance(part, Image | File))

    @property
    def buttons(self) -> tuple[Button, ...]:
        return tuple(part for part in self.parts if isinstance(part, Button))

    def to_json(self) -> dict[str, Any]:
        parts = [_part_to_json(part) for part in self.parts]
        flags = {flag: getattr(self, flag) for flag in _FLAGS}
        remember = {"remember": dict(self.remember)} if self.remember else {}
        defer = {"defer": True} if self.defer else {}
        return {"parts": parts, "data": dict(self.data), **flags, **remember, **defer}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        parts = [_part_from_json(part) for part in data.get("parts", ())]
        rest = {key: data[key] for key in (*_FLAGS, "remember", "defer") if key in data}
        return cls(parts, data.get("data", {}), **rest)


def _part_to_json(part: Part) -> dict[str, Any]:
    fields = {key: value for key, value in asdict(part).items() if value or key != "read_options"}
    if "path" in fields:
        fields["path"] = str(fields["path"])
    return {"type": type(part).__name__.lower(), **fields}


def _part_from_json(data: Mapping[str, Any]) -> Part:
    fields = dict(data)
    if "path" in fields:
        fields["path"] = Path(fields["path"])
    return _PART_TYPES[fields.pop("type")](**fields)
