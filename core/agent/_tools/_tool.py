"""What a tool is, what it works on and what it gives back."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from core._hashes import sha256_of
from core.agent._figures import Doubt, Evidence, is_given, rates_in
from core.agent._models import ToolSchema
from core.agent._types import Json, Step
from core.chat import File, Image, Part, Table, Text
from core.errors import UserError
from core.runs import InputFile, Request, Run, Runner
from core.sheets.language import listed
from core.skillpacks import Skillpack

_LISTS_TABLES = re.compile(r"^\s*show\b|information_schema", re.IGNORECASE)
_NO_SUCH_TABLE = "There is no table"


@dataclass
class Workspace:
    runner: Runner
    run: Run
    request: Request
    skills: Sequence[Skillpack]
    progress: Callable[[str], None]
    output_chars: int
    written: set[float] = field(default_factory=set)
    """Numbers that the model put into the file. Reading them back proves nothing."""
    known: list[Evidence] = field(default_factory=list)
    """What people have said and tools have found so far. Any other rate or amount is an assumption."""

    def doubts_in(self, result: Json, assumptions: Iterable[tuple[str, float]] = ()) -> list[Doubt]:
        """Of what a child found in its queries, and of these `assumptions` from elsewhere in the call."""
        every = [*result.get("assumptions", ()), *((*each, None) for each in assumptions)]
        assumed = [each for each in every if not is_given(each[0], each[1], self.known)]
        doubts = list(map(Doubt.from_json, result.get("cautions", ())))
        if assumed:
            terms = listed(
                list(dict.fromkeys(f"{symbol} {value:,.12g}" for symbol, value, _ in assumed)), most=6
            )
            is_everywhere = any(values is None for *_, values in assumed)
            doubt = Doubt(
                f"Assumes {terms}, which the file does not give.",
                "Nobody gave that: ask for it, or leave it out.",
                None if is_everywhere else [value for *_, values in assumed for value in values or ()],
                # The answer may name its rate, as this line goes with it.
                [rate for symbol, value, _ in assumed if symbol in "×÷" for rate in rates_in(value)[:3]],
            )
            doubts.append(doubt)
        return doubts

    async def in_child(self, function: str, payload: Json) -> Any:
        """The chat's other files are read only for a call that turns to them, as reading can take seconds."""
        payload = {**payload, "chars": self.output_chars}
        call = partial(self.runner.call, self.run, f"core.agent._child:{function}", payload)
        request = self.request
        named = [file for file in request.other_files if file.name.lower() == payload.get("file", "").lower()]
        if not _LISTS_TABLES.search(payload.get("sql", "")):
            try:
                return await call(replace(request, files=(*request.files, *named), other_files=()))
            except UserError as error:
                if not (request.other_files and str(error).startswith(_NO_SUCH_TABLE)):
                    raise
        return await call(request)

    async def adopt(self, file: File) -> None:
        """Later tools work on a file that became the current one, or its next version."""
        sha256 = await asyncio.to_thread(sha256_of, file.path)
        files = list(self.request.files)
        if file.role == "version" and files:
            files[0] = replace(
                files[0],
                options=replace(files[0].options, **file.read_options),
                name=file.name,
                path=file.path,
                sha256=sha256,
                version=files[0].version + 1,
            )
        else:
            files.insert(0, InputFile(file.name, file.path, sha256))
        self.request = replace(self.request, files=tuple(files))


@dataclass(frozen=True)
class Outcome:
    text: str
    """What the model is told."""
    evidence: Evidence = field(default_factory=Evidence)
    reads: Sequence[Json] = ()
    """The files, tables and ranges that it read."""
    shown: Sequence[Part] = ()
    """The result as people see it when no model puts it into words."""
    delivered: Sequence[Part] = ()
    """What goes out with the answer in any case."""
    doubts: Sequence[Doubt] = ()
    typed: Mapping[str, Sequence[Text | Table]] = field(default_factory=dict)
    """What the model itself wrote into an attachment, by its place."""
    step: Step | None = None
    failed: bool = False


@dataclass(frozen=True)
class Tool:
    schema: ToolSchema
    run: Callable[[Workspace, Json], Awaitable[Outcome]]
    status: str
    needs: Literal["", "file", "skills", "scripts"] = ""
    allowed_as: str = ""
    """Its name in a skill's `allowed-tools`, if that is another tool's."""
    replayable: bool = True
    makes_file: bool = False
    runs_alone: bool = False
    """It may change files that other calls read or list."""


def schema(name: str, description: str, /, **properties: Json) -> ToolSchema:
    return ToolSchema(name, description, record(**properties))


def record(**properties: Json) -> Json:
    """An object's JSON schema. A name that ends in an underscore is optional."""
    required = [name for name in properties if not name.endswith("_")]
    named = {name.rstrip("_"): each for name, each in properties.items()}
    return {"type": "object", "properties": named, "required": required}


def array(items: Json) -> Json:
    return {"type": "array", "items": items}


def choice(*values: str) -> Json:
    return {"type": "string", "enum": list(values)}


TEXT: Json = {"type": "string"}


def attachment(path: Path) -> Image | File:
    return Image(path) if path.suffix.lower() in (".png", ".jpg", ".jpeg") else File(path)
