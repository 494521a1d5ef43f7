"""Which tools a model gets, and the one way to call them."""

from dataclasses import replace
from typing import Any

from core.agent._figures import NEUTRAL
from core.agent._markdown import defuse
from core.agent._tools import _data, _skills
from core.agent._tools._edit import EDIT_WORKBOOK
from core.agent._tools._python import PYTHON
from core.agent._tools._question import QUESTION
from core.agent._tools._statistics import STATISTICS
from core.agent._tools._tool import TEXT, Outcome, Tool, Workspace, array, schema
from core.agent._types import FORMAT, Json
from core.chat import Button
from core.errors import UserError

_MOST_CHOICES = 6
_CHOICE_CHARS = 60
_TYPES: dict[str, type | tuple[type, ...]] = {
    "string": str,
    "integer": int,
    "number": (int, float),
    "boolean": bool,
    "array": list,
    "object": dict,
    "null": type(None),
}


async def _ask_user(_: Workspace, arguments: Json) -> Outcome:
    if not arguments["question"].strip():
        raise UserError("The question is empty.")
    # A press is sent as the user's own message, so a choice must never be a command.
    labels = (defuse(" ".join(each.split()))[:_CHOICE_CHARS] for each in arguments.get("choices", ()))
    choices = dict.fromkeys(filter(None, (label.lstrip("/ ") for label in labels)))
    return Outcome(arguments["question"], delivered=[Button(each, each) for each in choices][:_MOST_CHOICES])


ASK_USER = Tool(
    schema(
        "ask_user",
        "End your turn with a question, when a wrong guess would matter.",
        question=TEXT,
        choices_=array(TEXT),
    ),
    _ask_user,
    "Thinking…",
    replayable=False,
)
TOOLS = {
    tool.schema.name: tool
    for tool in (
        *(QUESTION, _data.QUERY, STATISTICS, _data.READ_RANGE, _data.CHECK_FORMULA),
        *(_data.WRITE_WORKBOOK, _data.WRITE_CHART, EDIT_WORKBOOK),
        *(_skills.RUN_SKILL, _skills.READ_SKILL, _skills.RUN_SCRIPT),
        *(PYTHON, ASK_USER),
    )
}


def offered_tools(space: Workspace, allowed: tuple[str, ...] | None) -> dict[str, Tool]:
    has = {"": True, "file": bool(space.request.files), "skills": bool(space.skills)}
    has["scripts"] = any(skill.source != "builtin" for skill in space.skills)
    return {
        name: tool
        for name, tool in TOOLS.items()
        if has[tool.needs] and (allowed is None or (tool.allowed_as or name) in allowed)
    }


async def call_tool(tool: Tool, space: Workspace, arguments: Json) -> Outcome:
    """Raises `UserError` with what the caller should do differently."""
    arguments = _checked(arguments, tool.schema.parameters, "the arguments")
    written = space.written.difference(NEUTRAL)
    space.progress(tool.status)
    versions = {
        file.name: file.version for file in reversed([*space.request.files, *space.request.other_files])
    }
    outcome = await tool.run(space, arguments)
    reads = [{**read, "version": versions[read["file"]]} for read in outcome.reads]
    step = {"format": FORMAT, "tool": tool.schema.name, **arguments, "reads": reads}
    evidence = outcome.evidence.without(written)
    space.known.append(evidence)
    return replace(outcome, evidence=evidence, step=step if tool.replayable else None)


def _checked(value: Any, wanted: Json, name: str) -> Any:
    """The value as its schema has it, less the nulls that only mean "not given"."""
    kinds = wanted["type"] if isinstance(wanted["type"], list) else [wanted["type"]]
    if not any(isinstance(value, _TYPES[kind]) for kind in kinds):
        raise UserError(f"Expected {' or '.join(kinds)} for {name}.")
    if "enum" in wanted and value not in wanted["enum"]:
        raise UserError(f"{name} must be one of: {', '.join(wanted['enum'])}.")
    if isinstance(value, list):
        return [_checked(item, wanted["items"], f"each of {name}") for item in value]
    if not isinstance(value, dict):
        return value
    known = wanted["properties"]
    if unknown := [key for key, item in value.items() if key not in known and item is not None]:
        raise UserError(f"Unknown in {name}: {', '.join(unknown)}. Use only: {', '.join(known)}.")
    given = {
        key: item
        for key, item in value.items()
        if key in known and (item is not None or "null" in known[key]["type"])
    }
    if missing := [key for key in wanted["required"] if key not in given]:
        raise UserError(f"Missing from {name}: {', '.join(missing)}.")
    return {key: _checked(item, known[key], key) for key, item in given.items()}
