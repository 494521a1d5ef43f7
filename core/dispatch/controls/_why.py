"""`/why`: what lies behind the last answer."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

from core import agent
from core.chat import Part, Reply, Text, UserError
from core.dispatch._results import Answered
from core.dispatch._table import Control
from core.dispatch._work import Work
from core.dispatch.files._audience import last_turn
from core.dispatch.files._erasing import erase_deleted
from core.runs import find_run
from core.store import FileErased

_QUERIES_SHOWN = 3
_FINDINGS_SHOWN = 4
_QUERY_CHARACTERS = 600


async def _why(work: Work, _arguments: str) -> Answered:
    turn = await last_turn(work)
    if turn is None:
        raise UserError("There is no answer in this conversation to explain yet.")
    files = turn.get("read") or turn["files"]
    ids = [file["id"] for file in files]
    if await erase_deleted(work, await work.store.files.get_many(ids)):
        raise FileErased
    parts: list[Part | str] = [Text("Behind the last answer", "bold"), *map(_file_line, files)]
    if turn["answered_by"] != "code":
        parts += agent.explain_steps(turn["steps"]) or ["No query or cell lies behind it."]
    else:
        parts += await asyncio.to_thread(_explain_code, work, turn)
    reply = Reply.of(*parts, Text(f"Run {turn['run_id']}", "note"))
    return Answered(reply, tells_of=ids, confidential=bool(turn.get("confidential")))


def _file_line(file: Mapping[str, Any]) -> str:
    options = "".join(f", {key}={value}" for key, value in file["options"].items())
    return f"{file['name']}, version {file['version']}{options}"


def _explain_code(work: Work, turn: Mapping[str, Any]) -> list[Part | str]:
    skill = turn.get("run_by", turn["command"])
    try:
        run = find_run(work.store.home, f"{skill}/{turn['run_id']}").agent(turn["agent_id"])
    except UserError:
        return ["Its record has been erased."]
    events = [event["data"] for event in run.events() if event.get("type") == "query"]
    ranges = dict.fromkeys(place for event in events for place in event.get("ranges", ()))
    parts: list[Part | str] = [f"Computed by {work.adapter.spell(turn['command'])}, with no model."]
    parts += [f"Read {place}" for place in ranges]
    if findings := _findings(run.result.get("data") or {}):
        return [*parts, *findings, f"To check one, send its query after {work.adapter.spell('sql')}."]
    return [*parts, *_queries(events)]


def _findings(data: Mapping[str, Any]) -> list[Part | str]:
    """A skill that gives each finding's own query is spared showing the ones that it searched with."""
    findings = data.get("findings")
    texts: dict[str, list[str]] = {}
    for finding in findings if isinstance(findings, list) else ():
        if isinstance(finding, dict) and finding.get("sql") and finding.get("text"):
            texts.setdefault(str(finding["sql"]), []).append(f"• {finding['text']}")
    parts: list[Part | str] = []
    for sql in [sql for sql in texts if len(sql) <= _QUERY_CHARACTERS][:_FINDINGS_SHOWN]:
        parts += [*texts[sql], Text(sql, "code")]
    return parts


def _queries(events: Sequence[Mapping[str, Any]]) -> list[Part | str]:
    """Those that a person can read, where there are too many to show them all."""
    queries = {str(event.get("sql", "")): event.get("groundwork") for event in events}
    own = [sql for sql, is_groundwork in queries.items() if not is_groundwork]
    readable = [sql for sql in own if len(sql) <= _QUERY_CHARACTERS]
    shown = own if len(own) <= _QUERIES_SHOWN else readable[:_QUERIES_SHOWN]
    parts: list[Part | str] = [
        Text(sql if len(sql) <= _QUERY_CHARACTERS else f"{sql[:_QUERY_CHARACTERS]}…", "code") for sql in shown
    ]
    if len(shown) < len(queries):
        parts.append(f"It ran {len(queries)} queries; the run's record has them all.")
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
