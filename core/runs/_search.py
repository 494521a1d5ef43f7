"""Looking across runs: searching their events and memory, and comparing two."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from core.runs._history import AgentRecord, Record, RunRecord


@dataclass(frozen=True)
class Event:
    skill: str
    run_id: str
    agent_id: str
    time: str
    type: str
    """An event's name, or the kind of a memory."""
    data: Record
    memory: bool = False


@dataclass(frozen=True)
class Difference:
    field: str
    """A path such as `config.top` or `data.tables[0].rows`."""
    left: Any
    right: Any


def search_events(
    runs: Iterable[RunRecord], *, agent: str = "", type: str = "", text: str = "", memory: bool = False
) -> Iterator[Event]:
    """Matching events, run by run and in order of time within each. `memory` adds the memory records."""
    for run in runs:
        agents = [record for record in run.agents if agent in ("", record.id)]
        events = [event for record in agents for event in _events(run, record, memory)]
        for event in sorted(events, key=lambda event: event.time):
            if type in ("", event.type) and (not text or _mentions(event, text.casefold())):
                yield event


def diff_runs(left: RunRecord, right: RunRecord, *, agent: str = "") -> list[Difference]:
    """What differs in the request, inputs, config, queries, reply, data and artifacts."""
    ours, theirs = (dict(_leaves(_comparable(run, run.agent(agent)))) for run in (left, right))
    fields = (field for field in {**ours, **theirs} if ours.get(field) != theirs.get(field))
    return [Difference(field, ours.get(field), theirs.get(field)) for field in fields]


def _events(run: RunRecord, agent: AgentRecord, with_memory: bool) -> Iterator[Event]:
    records = [(record, False) for record in agent.events()]
    records += [(record, True) for record in agent.memory()] if with_memory else []
    for record, is_memory in records:
        label = str(record.get("kind" if is_memory else "type", ""))
        time = str(record.get("time", ""))
        data = record["data"] if isinstance(record.get("data"), dict) else {}
        yield Event(run.skill, run.id, agent.id, time, label, data, is_memory)


def _mentions(event: Event, text: str) -> bool:
    leaves = (f"{field} {value}" for field, value in _leaves(event.data))
    return any(text in words.casefold() for words in (event.type, *leaves))


def _comparable(run: RunRecord, agent: AgentRecord) -> Record:
    request, result = agent.request, agent.result
    inputs = [
        {key: file.get(key) for key in ("name", "sha256", "options")} for file in request.get("files", ())
    ]
    return {
        "skill": run.skill,
        "skill_version": request.get("skill_version"),
        "request": request.get("text"),
        "inputs": inputs,
        "config": request.get("config"),
        "queries": [event.data.get("sql") for event in _events(run, agent, False) if event.type == "query"],
        "status": agent.status,
        "text": result.get("text"),
        "data": result.get("data"),
        "artifacts": {entry.get("name"): entry.get("sha256") for entry in agent.artifacts()},
    }


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, f"{path}.{key}" if path else str(key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _leaves(item, f"{path}[{index}]")
    else:
        yield path, value
