"""Running a saved command's steps on a new file."""

import asyncio
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from difflib import get_close_matches
from typing import Any

from core import agent
from core.chat import File, Image, Part, Reply, Text, UserError
from core.dispatch.saved._layouts import goes_by_position, layout_faults, unchecked_columns
from core.dispatch.saved._recipe import (
    COMMAND,
    MAIN_TABLE,
    Recipe,
    Step,
    kind_of,
    numbers_in,
    queries_of,
    texts_in,
)
from core.runs import OUTLINE, InputFile, Request, Run, Runner
from core.sheets import ReadOptions
from core.skillpacks import Skillpack
from core.store import sha256_of

Json = Mapping[str, Any]

_WARNINGS_SHOWN = 4
_YEAR = re.compile(r"(?:19|20)\d\d")
_TIME_UNITS = frozenset({"day", "week", "month", "quarter", "year"})


@dataclass(frozen=True)
class Stage:
    """Where a recipe is replayed."""

    runner: Runner
    run: Run
    skills: Sequence[Skillpack]
    """Those that the caller may use."""
    progress: Callable[[str], None]


async def replay_recipe(name: str, recipe: Recipe, request: Request, stage: Stage) -> Reply:
    request = _with_its_files(name, recipe, request)
    tables = await outline_for(
        recipe.steps, bool(recipe.needs or recipe.layouts), stage.runner, stage.run, request
    )
    named = {MAIN_TABLE if index == 0 else table["name"]: table for index, table in enumerate(tables)}
    faults = [fault for table, needed in recipe.needs.items() for fault in _misfits(table, needed, named)]
    if faults := faults or list(layout_faults(recipe, named)):
        advice = "Mend the file, or get the answer again on this one and save it under the same name."
        raise UserError(
            "\n".join([f"/{name} stopped: {request.files[0].name} does not fit its steps.", *faults, advice])
        )
    unchecked = [Text(f"⚠ {warning}")] if (warning := unchecked_columns(recipe, named)) else []
    if recipe.steps[0]["tool"] == COMMAND:
        reply = await _run_command(recipe.steps[0], request, stage)
        return replace(reply, parts=[*unchecked, *reply.parts])
    parts: list[Part] = []
    for step in recipe.steps:
        made = await agent.replay_step(step, stage.runner, stage.run, request, stage.skills, stage.progress)
        parts += made
        request = await _after(made, request)
    cautions = dict.fromkeys(p for p in parts if isinstance(p, Text) and p.text.startswith(agent.CAUTION))
    parts = [part for part in parts if not (isinstance(part, Text) and part in cautions)]
    text = [part for part in parts if not isinstance(part, File | Image)]
    title = Text(" · ".join([f"/{name}", *(file.name for file in request.files[:1])]), "bold")
    return Reply(
        [title, *unchecked, *text, *cautions, *_notes(recipe, named), *(p for p in parts if p not in text)],
        {"cautions": [each.text.removeprefix(agent.CAUTION) for each in cautions]},
    )


async def outline_for(
    steps: Sequence[Step], reads_tables: bool, runner: Runner, run: Run, request: Request
) -> list[Json]:
    """Cells can be set in a workbook that has no table, so for such steps that is no fault."""
    if not (reads_tables or (request.files and goes_by_position(steps))):
        return []
    try:
        return list(await runner.call(run, OUTLINE, None, request))
    except UserError:
        if reads_tables:
            raise
        return []


def _with_its_files(name: str, recipe: Recipe, request: Request) -> Request:
    """No other file is in reach, so a step can't read last month's by mistake."""
    others = {file.name: file for file in (*request.other_files, *request.files[1:])}
    if missing := [other for other in recipe.also_reads if other not in others]:
        raise UserError(
            f"/{name} also reads {', '.join(missing)}, which this chat does not have. Share it again."
        )
    files = [_read_as_saved(file, recipe) for file in request.files]
    if recipe.also_reads:
        files = [*files[:1], *(others[other] for other in recipe.also_reads)]
    return replace(request, files=tuple(files), other_files=())


def _read_as_saved(file: InputFile, recipe: Recipe) -> InputFile:
    own = {key: value for key, value in asdict(file.options).items() if value}
    return replace(file, options=ReadOptions(**{**recipe.read_options, **own}))


def _misfits(table: str, needed: Mapping[str, str], tables: Mapping[str, Json]) -> list[str]:
    if table not in tables:
        return [f"• The table {table} is missing."]
    found = {name.lower(): (name, kind_of(kind)) for name, kind in tables[table]["columns"].items()}
    unused = [name for name, _ in found.values() if name not in needed]
    faults = []
    for column, kind in needed.items():
        if column.lower() not in found:
            hint = "".join(f" Is it now “{near}”?" for near in get_close_matches(column, unused, 1))
            faults.append(f"• The column “{column}” is missing.{hint}")
        elif (now := found[column.lower()][1]) != kind:
            faults.append(f"• The column “{column}” changed type: it was {kind} and is now {now}.")
    return faults


async def _run_command(step: Step, request: Request, stage: Stage) -> Reply:
    skill = next((skill for skill in stage.skills if skill.name == step["name"]), None)
    if skill is None or not (skill.entry and skill.available):
        raise UserError(f"This runs /{step['name']}, which is not available to you here.")
    text = step.get("arguments", "")
    options = {key: value for key, value in step.get("options", {}).items() if key in skill.options}
    request = replace(request, arguments=text, rest=text, overrides={**options, **request.overrides})
    return replace(await stage.runner.run_code(stage.run, skill, request, stage.progress), ask_agent=False)


async def _after(made: Sequence[Part], request: Request) -> Request:
    """Later steps read the file that this one edited or made current."""
    for part in made:
        if isinstance(part, File) and part.role != "attachment":
            file = InputFile(part.name, part.path, await asyncio.to_thread(sha256_of, part.path))
            request = replace(request, files=(file, *request.files[part.role == "version" :]))
    return request


def _notes(recipe: Recipe, tables: Mapping[str, Json]) -> list[Text]:
    warnings = [
        message
        for table, needed in recipe.needs.items()
        for column, message in tables[table]["warnings"]
        if not column or column in needed
    ]
    notes = [Text(f"⚠ {warning}") for warning in warnings[:_WARNINGS_SHOWN]]
    if fixed := fixed_values(recipe):
        notes.append(Text(f"Its steps fix these values: {', '.join(fixed)}.", "note"))
    read = "; ".join(f"{tables[table]['file']} {tables[table]['place']}" for table in recipe.needs)
    return [
        *notes,
        Text(f"Read {read}. Replayed with no model." if read else "Replayed with no model.", "note"),
    ]


def fixed_values(recipe: Recipe) -> list[str]:
    """Names, dates and years in the queries. A filter on January finds nothing in February."""
    queries = [sql for step in recipe.steps for sql in queries_of(step)]
    texts = [f"“{text}”" for sql in queries for text in texts_in(sql) if _is_value(text)]
    years = [number for sql in queries for number in numbers_in(sql) if _YEAR.fullmatch(number)]
    return list(dict.fromkeys([*texts, *years]))


def _is_value(text: str) -> bool:
    return any(map(str.isalnum, text)) and not text.startswith("%") and text.lower() not in _TIME_UNITS
