"""Stored steps: showing them to people, and running them again with no model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from core.agent._tools import TOOLS, Workspace, call_tool
from core.agent._types import FORMAT, AgentConfig, Step
from core.chat import Part, Text
from core.errors import UserError
from core.runs import Request, Run, Runner
from core.skillpacks import Skillpack

CAUTION = "⚠ "
_TITLES = {
    "question": "Question",
    "statistics": "Statistics: {test}",
    "query": "Query",
    "python": "Python",
    "read_range": "Cells {range}",
    "check_formula": "Formula",
    "write_workbook": "Workbook {name}",
    "write_chart": "Chart: {title}",
    "edit_workbook": "Edit",
    "run_skill": "Skill /{name}",
    "run_script": "Script {script} of /{skill}",
}


def explain_steps(steps: Sequence[Step]) -> list[Part]:
    """Each step's query or code, with the file versions, tables and ranges that it read."""
    parts: list[Part] = []
    for number, step in enumerate(steps, 1):
        parts.append(Text(f"{number}. {_TITLES.get(step['tool'], '{tool}').format_map(step)}", "bold"))
        parts += [Text(code, "code") for code in _code(step) if code]
        parts += [Text(_place(read), "note") for read in step.get("reads", ())]
    return parts


async def replay_step(
    step: Step,
    runner: Runner,
    run: Run,
    request: Request,
    skills: Sequence[Skillpack] = (),
    progress: Callable[[str], None] = lambda _: None,
) -> list[Part]:
    """Run a step on the request's files. Raises `UserError` if it no longer fits them.

    A `File` with the role `version` or `current` is what later steps expect as the request's first file.
    """
    tool = TOOLS.get(step.get("tool", ""))
    if tool is None or not tool.replayable or step.get("format", FORMAT) != FORMAT:
        raise UserError(f"This version of Slashsheet can't replay the step {step.get('tool')!r}.")
    space = Workspace(runner, run, request, skills, progress, AgentConfig.tool_output_chars)
    arguments = {key: value for key, value in step.items() if key not in ("format", "tool", "reads")}
    outcome = await call_tool(tool, space, arguments)
    cautions = [Text(CAUTION + each.text) for each in outcome.doubts if not each.only_if_compared]
    return [*outcome.shown, *outcome.delivered, *cautions]


async def by_column_name(steps: Sequence[Step], runner: Runner, run: Run, request: Request) -> list[Step]:
    """Steps fit for another file: edits name columns, not cells, and the looks around them are dropped."""
    if not any(step["tool"] == "edit_workbook" for step in steps):
        return list(steps)
    kept = [step for step in steps if step["tool"] != "read_range"]
    return list(await runner.call(run, "core.agent._child:edits_by_name", kept, request))


def _code(step: Step) -> Iterator[str]:
    yield from (step.get(key, "") for key in ("question", "sql", "code", "formula", "arguments", "of"))
    yield " ".join(step.get("args", ()))
    yield from (_sheet_code(sheet) for sheet in step.get("sheets", ()))
    yield "\n".join(
        ", ".join(f"{key}: {value}" for key, value in edit.items()) for edit in step.get("edits", ())
    )


def _sheet_code(sheet: Mapping[str, Any]) -> str:
    columns = [f"{column['name']}: {column['value']}" for column in sheet.get("formulas", ())]
    rows = [" | ".join("" if cell is None else str(cell) for cell in row) for row in sheet.get("rows", ())]
    return "\n".join(filter(None, [f"-- {sheet['name']}", sheet.get("sql"), *columns, *rows]))


def _place(read: Mapping[str, Any]) -> str:
    cells = "!".join(filter(None, (read.get("sheet"), read.get("range"))))
    table = f"table {read['table']}" if read.get("table") else ""
    return "Read " + ", ".join(filter(None, (f"{read['file']} (version {read['version']})", table, cells)))
