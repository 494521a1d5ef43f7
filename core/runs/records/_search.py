"""Searching runs' events, memory and replies."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Any

from core.runs.records._history import AgentRecord, Record, RunRecord
from core.sheets.language import spell_number

REPLY = "reply"
"""The type under which a search shows what a result says."""
_NUMERAL = re.compile(r"\d+(?:[.,'’\u00a0\u202f]\d+)*%?")
_LONGEST_NUMERAL = 40
_SHOWN_MENTIONS = 5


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


class Sought:
    """Words, in any case. A figure is also found with other separators, and with more digits after it."""

    def __init__(self, text: str) -> None:
        self._words = re.compile(re.escape(text), re.IGNORECASE)
        figures = _readings(text.strip())
        self._ranges = [(each - _last_place(each) / 2, each + _last_place(each)) for each in figures]

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where it is mentioned, in order."""
        numerals = _NUMERAL.finditer(text) if self._ranges else ()
        figures = [found.span() for found in numerals if any(map(self._fits, _readings(found[0])))]
        words = [found.span() for found in self._words.finditer(text) if found[0]]
        return sorted([*figures, *(w for w in words if not any(a < w[1] and w[0] < b for a, b in figures))])

    def is_in(self, value: object) -> bool:
        if isinstance(value, int | float) and not isinstance(value, bool):
            number = Decimal(str(value))
            return bool(self._words.search(str(value))) or (number.is_finite() and self._fits(abs(number)))
        return isinstance(value, str) and bool(self._words.search(value) or self.spans(value))

    def _fits(self, number: Decimal) -> bool:
        return any(least <= number < most for least, most in self._ranges)


def search_events(
    runs: Iterable[RunRecord], *, agent: str = "", type: str = "", text: str = "", memory: bool = False
) -> Iterator[Event]:
    """Matching events, run by run and in order of time within each. `memory` adds the memory records.

    `text` is looked for in values, never in the names of fields, and in each reply and its data.
    """
    sought = Sought(text) if text else None
    for run in runs:
        agents = [record for record in run.agents if agent in ("", record.id)]
        events = [
            event for record in agents for event in _events(run, record, memory) if type in ("", event.type)
        ]
        if sought:
            events = [
                event
                for event in events
                if event.type.casefold() == text.casefold() or any(map(sought.is_in, _values(event.data)))
            ]
            if type in ("", REPLY):
                events += filter(None, (_reply(run, record, sought) for record in agents))
        yield from sorted(events, key=lambda event: event.time)


def _events(run: RunRecord, agent: AgentRecord, with_memory: bool) -> Iterator[Event]:
    records = [(record, False) for record in agent.events()]
    records += [(record, True) for record in agent.memory()] if with_memory else []
    for record, is_memory in records:
        label = str(record.get("kind" if is_memory else "type", ""))
        time = str(record.get("time", ""))
        data = record["data"] if isinstance(record.get("data"), dict) else {}
        yield Event(run.skill, run.id, agent.id, time, label, data, is_memory)


def _reply(run: RunRecord, agent: AgentRecord, sought: Sought) -> Event | None:
    """The lines that mention it; failing those, the rows and values behind the reply that do."""
    result = agent.result
    lines = list(islice(filter(sought.is_in, str(result.get("text", "")).splitlines()), _SHOWN_MENTIONS))
    found: Record = {"text": "\n".join(lines)}
    if not lines:
        found = dict(islice(_places(result.get("data"), "data", sought), _SHOWN_MENTIONS))
    return (
        Event(run.skill, run.id, agent.id, str(result.get("finished", "")), REPLY, found) if found else None
    )


def _places(value: Any, path: str, sought: Sought) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _places(item, f"{path}.{key}", sought)
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        for index, item in enumerate(value):
            yield from _places(item, f"{path}[{index}]", sought)
    elif any(map(sought.is_in, _values(value))):
        yield path, value


def _values(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _values(item)
    else:
        yield value


def _readings(numeral: str) -> list[Decimal]:
    """1,234 has two."""
    spelling = spell_number(numeral) if len(numeral) <= _LONGEST_NUMERAL else None
    return [spelling.value(mark).copy_abs() for mark in spelling.marks] if spelling else []


def _last_place(number: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(number.as_tuple().exponent))
