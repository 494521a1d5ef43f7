"""`ctx`: everything that a skill's `run` is given."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.runs._lines import Link, decode, encode
from core.runs._types import InputFile, Request
from core.runs.context._artifacts import Artifacts
from core.runs.context._ranges import ranges_read
from core.sheets import CachedFile, Tables

if TYPE_CHECKING:
    from core.sheets.meaning import Meaning


class Events:
    def __init__(self, link: Link) -> None:
        self._link = link

    def emit(self, name: str, /, **fields: Any) -> None:
        """Record that something happened, in events.jsonl."""
        self._link.tell("events.emit", name=name, fields=fields)


class Memory:
    def __init__(self, link: Link) -> None:
        self._link = link

    def append(self, kind: str, /, **fields: Any) -> None:
        """Record something learnt, in memory.jsonl."""
        self._link.tell("memory.append", kind=kind, fields=fields)


class Shared:
    """Small files that every agent of the run can read and write. Each write is atomic."""

    def __init__(self, link: Link) -> None:
        self._link = link

    def read_text(self, name: str) -> str | None:
        text: str | None = self._link.ask("shared.read", name=name)
        return text

    def write_text(self, name: str, text: str) -> None:
        self._link.ask("shared.write", name=name, text=text)

    def read_json(self, name: str, default: Any = None) -> Any:
        text = self.read_text(name)
        return default if text is None else decode(text)

    def write_json(self, name: str, value: Any) -> None:
        self.write_text(name, encode(value).decode())

    def update(self, name: str, change: Callable[[Any], Any], default: Any = None) -> Any:
        """Replace a JSON value by `change(value)`, which is called again if another agent got in first."""
        while True:
            before = self.read_text(name)
            value = change(decode(encode(default) if before is None else before))
            if self._link.ask("shared.swap", name=name, before=before, text=encode(value).decode()):
                return value


class Context:
    def __init__(self, values: Mapping[str, Any], link: Link) -> None:
        request = Request.from_json(values["request"])
        self._link = link
        self.run_id: str = values["run_id"]
        self.agent_id: str = values["agent_id"]
        self.arguments: str = request.arguments
        self.args: list[str] = values["args"]
        self.rest: str = request.rest
        self.config: dict[str, Any] = values["config"]
        self.files: Sequence[InputFile] = request.files
        self.preferences: Mapping[str, Any] = request.preferences
        self.attachment_limit: int | None = request.attachment_limit
        self.has_model: bool = request.has_model
        self.previous: str = request.previous
        self.today: date = request.day
        self.operator: Mapping[str, Any] = values["operator"]
        self.resources = Path(values["resources"])
        self.artifacts = Artifacts(Path(values["artifacts"]), lambda: self.tables)
        self.events = Events(link)
        self.memory = Memory(link)
        self.shared = Shared(link)

    @cached_property
    def tables(self) -> Tables:
        """The tables of the request's files. Raises UserError if a chosen file can't be read."""
        files = [CachedFile(file["name"], Path(file["path"])) for file in self._link.ask("tables.open")]
        return Tables(files, on_query=self._record_query, preferences=self.preferences)

    @cached_property
    def meaning(self) -> "Meaning":
        """What the main table means, with the chat's corrections."""
        from core.sheets.meaning import meaning_of  # a skill in its own venv can't load it

        return meaning_of(self.tables)

    def progress(self, text: str) -> None:
        """Update the status that the user sees."""
        self._link.tell("progress", text=str(text))

    def _record_query(self, sql: str) -> None:
        mark = {"groundwork": True} if self.tables.in_groundwork else {}
        self.events.emit("query", sql=sql, ranges=ranges_read(sql, list(self.tables)), **mark)
