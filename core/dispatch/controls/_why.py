"""`/why`: what lies behind the last answer."""

import asyncio
from collections.abc import Mapping
from typing import Any

from core.agent import explain_steps
from core.chat import Part, Reply, Text, UserError
from core.dispatch._table import Control
from core.dispatch._work import Work
from core.runs import find_run

_QUERIES_SHOWN = 3
_QUERY_CHARACTERS = 600


async def _why(work: Work, _arguments: str) -> Reply:
    turns = await work.store.conversations.turns(work.job.conversation, limit=1)
    if not turns:
        raise UserError("There is no answer in this conversation to explain yet.")
    turn = turns[0]
    parts: list[Part | str] = [Text("Behind the last answer", "bold"), *map(_file_line, turn["files"])]
    if turn["answered_by"] != "code":
        parts += explain_steps(turn["steps"]) or ["No query or cell lies behind it."]
    else:
        parts += await asyncio.to_thread(_explain_code, work, turn)
    return Reply.of(*parts, Text(f"Run {turn['run_id']}", "note"))


def _file_line(file: Mapping[str, Any]) -> str:
    options = "".join(f", {key}={value}" for key, value in file["options"].items())
    return f"{file['name']}, version {file['version']}{options}"


def _explain_code(work: Work, turn: Mapping[str, Any]) -> list[Part | str]:
    try:
        run = find_run(work.store.home, f"{turn['command']}/{turn['run_id']}").agent(turn["agent_id"])
    except UserError:
        return ["Its record has been erased."]
    events = [event["data"] for event in run.events() if event.get("type") == "query"]
    ranges = dict.fromkeys(place for event in events for place in event.get("ranges", ()))
    queries = list(dict.fromkeys(str(event.get("sql", "")) for event in events))
    parts: list[Part | str] = [f"Computed by {work.adapter.spell(turn['command'])}, with no model."]
    parts += [f"Read {place}" for place in ranges]
    for sql in queries[-_QUERIES_SHOWN:]:
        parts.append(Text(sql if len(sql) <= _QUERY_CHARACTERS else f"{sql[:_QUERY_CHARACTERS]}…", "code"))
    if len(queries) > _QUERIES_SHOWN:
        parts.append(f"The last {_QUERIES_SHOWN} of {len(queries)} queries; the run's record has them all.")
    return parts


CONTROLS = (
    Control(
        "why",
        "Show the file, ranges and queries behind the last answer.",
        _why,
        group="Ask",
        skips_queue=True,
    ),
)
