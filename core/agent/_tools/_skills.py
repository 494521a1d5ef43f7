"""Tools that read and run Skillpacks."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from uuid import uuid4

from core.agent._figures import Doubt, Evidence, evidence_in, numbers_in, printed_evidence
from core.agent._tools._data import QUERY
from core.agent._tools._tool import TEXT, Outcome, Tool, Workspace, array, attachment, schema
from core.agent._turns import clipped
from core.agent._types import Json
from core.chat import Button, File, Reply, Text
from core.errors import UserError
from core.runs import Request, Run
from core.skillpacks import Skillpack, canonical_name, parse_override, split_spans

OUTWARD = {"network", "browser"}
_MOST_LISTED = 40
_MOST_RESOURCE_BYTES = 2**20
_PAGE_MARGIN = 60


def result_text(reply: Reply, chars: int) -> tuple[str, Evidence]:
    """A code skill's reply as the model sees it, and what that much of it vouches for."""
    text = clipped(reply.text, chars)
    data = _fitting(dict(reply.data), chars - len(text))
    evidence = Evidence.of_text(text, ".") + evidence_in(data.values())
    return text + (f"\n{json.dumps(data, ensure_ascii=False)}" if data else ""), evidence


def _fitting(data: Json, room: int) -> Json:
    kept: dict[str, Any] = {}
    for key, value in data.items():
        if len(json.dumps({**kept, key: value}, ensure_ascii=False)) < room:
            kept[key] = value
    return kept


def _find(space: Workspace, name: str) -> Skillpack:
    for skill in space.skills:
        if canonical_name(skill.name) == canonical_name(name):
            if not skill.available:
                raise UserError(f"/{skill.name} can't run here: it {skill.unavailable_reason}.")
            return skill
    raise UserError(f"There is no skill {name!r} that you may use.")


def _runnable(space: Workspace, name: str) -> Skillpack:
    skill = _find(space, name)
    if OUTWARD.intersection(skill.capabilities):
        raise UserError(f"/{skill.name} reaches the network, so only a person may run it.")
    return skill


async def _run_skill(space: Workspace, arguments: Json) -> Outcome:
    skill = _runnable(space, arguments["name"])
    if not skill.entry:
        raise UserError(f"/{skill.name} has no code. Read it with read_skill and follow it.")
    request = _request_for(skill, arguments.get("arguments", ""), space.request)
    reply = await _run_apart(space, skill, request)
    if not reply.ok:
        raise UserError(reply.text)
    text, evidence = await asyncio.to_thread(result_text, reply, space.output_chars)
    # Skills echo their arguments, and /sql computes whatever it is given.
    typed = numbers_in(request.arguments)
    evidence = evidence.without(typed) + Evidence(bounds=typed)
    reads = [{"file": file.name} for file in request.files]
    doubts: Sequence[Doubt] = ()
    if skill.name == "sql":
        as_query = await _as_query(space, request.rest)
        evidence, doubts = as_query.evidence, as_query.doubts
    for part in reply.attachments:
        if isinstance(part, File) and part.role != "attachment":
            await space.adopt(part)
            space.written.update(typed)
    attached = "".join(f"\n{part.name} will be attached." for part in reply.attachments)
    shown = [part for part in reply.parts if part not in reply.attachments and not isinstance(part, Button)]
    return Outcome(text + attached, evidence, reads, shown, reply.attachments, doubts)


async def _as_query(space: Workspace, sql: str) -> Outcome:
    try:
        return await QUERY.run(space, {"sql": sql})
    except UserError:
        return Outcome("")


async def _run_apart(space: Workspace, skill: Skillpack, request: Request) -> Reply:
    """As an agent of its own in the run, so that its files replace no other's."""
    home, agent_id = space.run.dir.parents[2], f"step-{uuid4().hex[:8]}"
    run = await asyncio.to_thread(Run.open, home, space.run.skill_name, space.run.id, agent_id)
    await asyncio.to_thread(run.begin, request, skill)
    try:
        reply = await space.runner.run_code(run, skill, request, space.progress)
    except UserError as error:
        reply = Reply.of(str(error), ok=False)
    await asyncio.to_thread(run.finish, reply)
    return reply


def _request_for(skill: Skillpack, text: str, asked: Request) -> Request:
    """Take this chat's file names and the skill's key=value options out of its arguments."""
    known = {file.name.lower(): file for file in (*asked.other_files, *asked.files)}
    overrides: Json = {}
    named, kept, position = [], [], 0
    for word, start, end in split_spans(text):
        option = word.lstrip("-")
        if word.lower() in known:
            named.append(known[word.lower()])
        elif "=" in option and option.partition("=")[0] in skill.options:
            overrides.update([parse_override(option)])
        elif skill.raw_arguments:
            break
        else:
            continue
        kept.append(text[position:start])
        position = end
    files = [] if skill.files == "none" else named or list(asked.files)
    if skill.files in ("one", "many") and not files:
        raise UserError(f"/{skill.name} needs a file, and there is none.")
    files = files[:1] if skill.files == "one" else files
    return replace(
        asked,
        text=f"/{skill.name} {text}".strip(),
        arguments=text,
        rest=" ".join(piece.strip() for piece in [*kept, text[position:]] if piece.strip()),
        overrides=overrides,
        files=tuple(files),
        other_files=tuple(file for file in known.values() if file not in files),
    )


async def _read_skill(space: Workspace, arguments: Json) -> Outcome:
    skill = _find(space, arguments["name"])
    path, start = arguments.get("path", ""), max(0, arguments.get("offset", 0))
    whole = (
        await asyncio.to_thread(_resource, skill, path) if path else await asyncio.to_thread(_manual, skill)
    )
    end = start + max(_PAGE_MARGIN, space.output_chars - _PAGE_MARGIN)
    more = f"\n(Read on with offset={end}.)" if end < len(whole) else ""
    return Outcome(whole[start:end] + more, await asyncio.to_thread(Evidence.of_text, whole[start:end]))


def _manual(skill: Skillpack) -> str:
    found = (path.relative_to(skill.path) for path in sorted(skill.path.rglob("*")) if path.is_file())
    files = [str(path) for path in found if not _hidden(path)][:_MOST_LISTED]
    lines = [
        f"/{skill.name} {skill.argument_hint}: {skill.description}",
        f"Example: {skill.example}" * bool(skill.example),
        f"Options, as key=value: {', '.join(skill.options)}" * bool(skill.options),
        "It has code: call run_skill." * bool(skill.entry),
        f"Files: {', '.join(files)}",
        skill.instructions,
    ]
    return "\n".join(filter(None, lines))


def _hidden(relative: Path) -> bool:
    """A skill's settings may hold its keys."""
    private = ("config.yaml", "node_modules", "venv", "__pycache__", "__init__.py")
    return any(part.startswith(".") or part.lower() in private for part in relative.parts)


def _resource(skill: Skillpack, name: str) -> str:
    folder = skill.path.resolve()
    try:
        path = (folder / name).resolve()
        if _hidden(path.relative_to(folder)) or not path.is_file():
            raise FileNotFoundError(name)
        with path.open("rb") as file:
            content = file.read(_MOST_RESOURCE_BYTES)
    except (OSError, ValueError):
        raise UserError(f"/{skill.name} has no readable file {name!r}.") from None
    if b"\0" in content:
        raise UserError(f"{name} is not text.")
    return content.decode(errors="replace")


async def _run_script(space: Workspace, arguments: Json) -> Outcome:
    skill = _runnable(space, arguments["skill"])
    names = [file.name for file in space.request.files]
    # The runner turns an input's name into its path.
    args = [names[0] if arg == "$FILE" and names else arg for arg in arguments.get("args", [])]
    result = await space.runner.run_script(space.run, skill, arguments["script"], args, space.request)
    output = clipped(result.output, space.output_chars)
    if result.exit_code:
        raise UserError(f"The script ended with code {result.exit_code}.\n{output}")
    attached = "".join(f"\n{path.name} will be attached." for path in result.files)
    return Outcome(
        (output or "(Nothing was printed.)") + attached,
        printed_evidence(output, numbers_in(" ".join(arg for arg in args if arg not in names))),
        [{"file": file.name} for file in space.request.files if file.name in args],
        [Text(output, "code")] if output else (),
        [attachment(path) for path in result.files],
    )


RUN_SKILL = Tool(
    schema(
        "run_skill",
        "Run a skill that has code, with arguments as a user types them.",
        name=TEXT,
        arguments_=TEXT,
    ),
    _run_skill,
    "Running a skill…",
    "skills",
    runs_alone=True,
)
READ_SKILL = Tool(
    schema(
        "read_skill",
        "Read a skill's instructions, or a file in its folder.",
        name=TEXT,
        path_=TEXT,
        offset_={"type": "integer"},
    ),
    _read_skill,
    "Reading a skill…",
    "skills",
    replayable=False,
)
RUN_SCRIPT = Tool(
    schema(
        "run_script",
        "Run a script from a skill's folder. The argument $FILE becomes the current file's path.",
        skill=TEXT,
        script=TEXT,
        args_=array(TEXT),
    ),
    _run_script,
    "Running a script…",
    "scripts",
    runs_alone=True,
)
