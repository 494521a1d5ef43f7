"""What each step of a job leaves for those after it. It is stored, so every field has a default."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

from core.chat import Posted, Reply


@dataclass(frozen=True)
class Input:
    """A stored file, as one job reads it."""

    id: int
    name: str
    sha256: str
    version: int
    options: Mapping[str, str]
    private: bool = False


@dataclass(frozen=True)
class Unusable:
    """One of several files, which failed while the others went on."""

    name: str
    reason: str


@dataclass(frozen=True)
class Result:
    """Any step can end the job's work with a reply that says why."""

    reply: Reply | None = None
    error: str = ""
    """A traceback, for the run's record."""
    stopped: bool = False

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "reply": self.reply and self.reply.to_json()}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        stored = {each.name: data[each.name] for each in fields(cls) if data.get(each.name) is not None}
        return cls(
            **{key: _READERS[key](value) if key in _READERS else value for key, value in stored.items()}
        )


@dataclass(frozen=True)
class Shown(Result):
    posted: Posted | None = None
    """The progress line."""
    started: float | None = None
    behind_others: bool = False
    """Earlier answers of its conversation will be posted below it."""


@dataclass(frozen=True)
class Fetched(Result):
    author: str = ""
    meant: Sequence[str] = ()
    """The chosen files' names, even if none could be fetched."""
    files: Sequence[Input] = ()
    unusable: Sequence[Unusable] = ()
    others: Sequence[Input] = ()
    """More of the chat's files, which the command may turn to."""
    spare: Sequence[Sequence[int]] = ()
    """Ever wider choices of other files, to fetch only if a query names a table that is not at hand."""
    confidential: bool = False
    rest: str = ""
    today: str = ""
    overrides: Mapping[str, Any] = field(default_factory=dict)
    saved_options: Mapping[str, str] = field(default_factory=dict)
    provenance: str = ""
    provenance_of_edit: str = ""
    notices: Sequence[str] = ()
    unchanged: bool = False


@dataclass(frozen=True)
class Answered(Result):
    read: Sequence[Input] = ()
    """The files that a skill or the agent got its figures from."""
    tells_of: Sequence[int] = ()
    """The files that a control command's reply tells of."""
    confidential: bool = False


@dataclass(frozen=True)
class Sent(Result):
    posted: Posted | None = None
    ok: bool = False
    run_dir: str = ""
    whole: bool = True
    withheld: bool = False
    """A schedule had nothing to say."""


@dataclass(frozen=True)
class Results:
    """A step that has not run, or had nothing to do, has an empty result."""

    queued: Shown
    status: Shown
    fetch: Fetched
    code: Answered
    deliver: Sent
    agent: Answered
    deliver_agent: Sent

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        kinds: dict[str, Any] = {each.name: each.type for each in fields(cls)}
        return cls(**{step: kind.from_json(data.get(step) or {}) for step, kind in kinds.items()})

    @property
    def first(self) -> Result:
        """The step that gave the answer, or the failure, that comes before the agent's turn."""
        return next((each for each in (self.status, self.fetch) if each.reply), self.code)

    @property
    def file_ids(self) -> set[int]:
        inputs = (*self.fetch.files, *self.fetch.others, *self.code.read)
        return {*(file.id for file in inputs), *self.code.tells_of}


def _inputs(stored: Sequence[Mapping[str, Any]]) -> list[Input]:
    return [Input(**each) for each in stored]


_READERS: dict[str, Callable[[Any], Any]] = {
    "reply": Reply.from_json,
    "posted": lambda stored: Posted(**stored),
    "files": _inputs,
    "others": _inputs,
    "read": _inputs,
    "unusable": lambda stored: [Unusable(**each) for each in stored],
}
