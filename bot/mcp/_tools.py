"""A skill as a tool, and its replies as the tool's result."""

import base64
import mimetypes
from collections.abc import Sequence
from typing import Any

from mcp import types
from pydantic import BaseModel, ConfigDict

from core.chat import Image, Reply
from core.skillpacks import Skillpack

_LARGEST_SHOWN_IMAGE = 2**20
_READ_OPTIONS = "If a file is misread, add sheet=Name, range=A1:F99, header=3, decimal=comma or dates=dmy."


class Call(BaseModel):
    model_config = ConfigDict(extra="forbid")

    files: list[str] = []
    arguments: str = ""


class Search(BaseModel):
    model_config = ConfigDict(extra="forbid")

    containing: str = ""


LIST_FILES = types.Tool(
    name="list_files",
    description="List the spreadsheets that the other tools can use, newest first.",
    input_schema={
        "type": "object",
        "properties": {"containing": {"type": "string", "description": "Only paths with this in them."}},
        "additionalProperties": False,
    },
    annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
)


def needs_files(skill: Skillpack) -> bool:
    return skill.files in ("one", "many")


def tool_of(skill: Skillpack) -> types.Tool:
    example = skill.example.removeprefix(f"/{skill.name}").strip()
    words = [
        f"As typed after the command: {skill.argument_hint}." if skill.argument_hint else "Usually empty.",
        f"For example: {example}." if example else "",
        f"Options, as name=value: {', '.join(skill.options)}." if skill.options else "",
        _READ_OPTIONS if needs_files(skill) else "",
    ]
    properties: dict[str, Any] = {
        "arguments": {"type": "string", "description": " ".join(filter(None, words))}
    }
    if skill.files != "none":
        about = "Paths from list_files, or of files that a tool saved. No input file is ever changed."
        properties["files"] = {"type": "array", "items": {"type": "string"}, "description": about}
    required = ["files"] if needs_files(skill) else []
    return types.Tool(
        name=skill.name,
        description=skill.description or f"Run {skill.name}.",
        input_schema={
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": False,
        },
        annotations=types.ToolAnnotations(
            destructive_hint=bool(skill.capabilities), open_world_hint=bool(skill.capabilities)
        ),
    )


def result_of(replies: Sequence[Reply], ok: bool) -> types.CallToolResult:
    attachments = [part for reply in replies for part in reply.attachments]
    text = "\n".join([*(reply.text for reply in replies), *(f"Saved {part.path}" for part in attachments)])
    content: list[types.ContentBlock] = [types.TextContent(text=text)]
    for part in attachments:
        kind = mimetypes.guess_type(part.name)[0]
        if isinstance(part, Image) and kind and part.path.stat().st_size <= _LARGEST_SHOWN_IMAGE:
            content.append(
                types.ImageContent(data=base64.b64encode(part.path.read_bytes()).decode(), mime_type=kind)
            )
        else:
            content.append(types.ResourceLink(name=part.name, uri=part.path.as_uri(), mime_type=kind))
    structured = {
        "text": text,
        "attachments": [str(part.path) for part in attachments],
        "data": {key: value for reply in replies for key, value in reply.data.items()},
    }
    return types.CallToolResult(content=content, structured_content=structured, is_error=not ok)
