"""Comparing two runs. Rows and named items are matched by their labels, wherever they stand."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from core.runs.records._history import AgentRecord, Record, RunRecord

_LABEL_KEYS = ("name", "label", "kind")
_MOST_ALIGNED = 2000


@dataclass(frozen=True)
class Difference:
    field: str
    """A path such as `config.top` or `data.rows[North].Profit`."""
    left: Any
    right: Any


def diff_runs(left: RunRecord, right: RunRecord, *, agent: str = "") -> list[Difference]:
    """What differs in the request, inputs, config, queries, reply, data and artifacts."""
    ours, theirs = (_comparable(run, run.agent(agent)) for run in (left, right))
    return [found for key in ours for found in _differences(key, ours[key], theirs[key])]


def _comparable(run: RunRecord, agent: AgentRecord) -> Record:
    request, result = agent.request, agent.result
    inputs = [
        {key: file.get(key) for key in ("name", "sha256", "options")} for file in request.get("files", ())
    ]
    queries = (event.get("data") for event in agent.events() if event.get("type") == "query")
    return {
        "skill": run.skill,
        "skill_version": request.get("skill_version"),
        "request": request.get("text"),
        "inputs": inputs,
        "config": request.get("config"),
        "status": agent.status,
        "text": result.get("text"),
        "data": result.get("data"),
        "queries": [query.get("sql") for query in queries if isinstance(query, dict)],
        "artifacts": {entry.get("name"): entry.get("sha256") for entry in agent.artifacts()},
    }


def _differences(path: str, left: Any, right: Any) -> Iterator[Difference]:
    if left == right or not any(side not in (None, [], {}) for side in (left, right)):
        return
    if isinstance(left, dict) and isinstance(right, dict):
        for key in {**left, **right}:
            if key == "rows" and _is_table(left) and _is_table(right):
                yield from _table_differences(f"{path}.rows", left, right)
            else:
                yield from _differences(f"{path}.{key}", left.get(key), right.get(key))
    elif isinstance(left, list) and isinstance(right, list):
        yield from _list_differences(path, left, right)
    else:
        yield Difference(path, left, right)


def _is_table(data: Record) -> bool:
    columns, rows = data.get("columns"), data.get("rows")
    if not (isinstance(columns, list) and isinstance(rows, list)):
        return False
    return all(isinstance(row, list) and len(row) == len(columns) for row in rows)


def _table_differences(path: str, left: Record, right: Record) -> Iterator[Difference]:
    width = _label_width(left["rows"], right["rows"])

    def labelled(table: Record) -> Record:
        names = _numbered([str(name) for name in table["columns"]])
        labels = _numbered([" · ".join(map(_cell, row[:width])) for row in table["rows"]])
        values = (dict(zip(names[width:], row[width:], strict=True)) or row for row in table["rows"])
        return dict(zip(labels, values, strict=True))

    if width:
        return _labelled_differences(path, labelled(left), labelled(right))
    return _list_differences(path, left["rows"], right["rows"])


def _label_width(*sides: Sequence[list[Any]]) -> int:
    """The fewest leading cells that tell rows apart. A lone row of figures has no label."""
    rows = [row for side in sides for row in side]
    if all(len(side) <= 1 for side in sides) and not any(isinstance(row[0], str) for row in rows if row):
        return 0
    for width in range(1, min(map(len, rows), default=0)):
        if any(isinstance(row[width - 1], float) for row in rows):
            break
        if all(len({json.dumps(row[:width]) for row in side}) == len(side) for side in sides):
            return width
    return 1


def _list_differences(path: str, left: list[Any], right: list[Any]) -> Iterator[Difference]:
    items = [*left, *right]
    for key in _LABEL_KEYS:
        if all(isinstance(item, dict) and isinstance(item.get(key), str) for item in items):
            # Two lone items, such as each run's one table, are each other's match whatever their names.
            if len(left) == len(right) == 1 and left[0][key] != right[0][key]:
                break
            ours, theirs = (
                dict(zip(_numbered([i[key] for i in side]), side, strict=True)) for side in (left, right)
            )
            yield from _labelled_differences(path, ours, theirs)
            return
    blocks = [(0, len(left), 0, len(right))]
    if len(items) <= _MOST_ALIGNED and all(isinstance(item, str) for item in items):
        steps = SequenceMatcher(None, left, right, autojunk=False).get_opcodes()
        blocks = [step[1:] for step in steps if step[0] != "equal"]
    for start, end, their_start, their_end in blocks:
        for at, pair in enumerate(zip_longest(left[start:end], right[their_start:their_end]), start):
            yield from _differences(f"{path}[{at}]", *pair)


def _labelled_differences(path: str, left: Record, right: Record) -> Iterator[Difference]:
    for label in {**left, **right}:
        yield from _differences(f"{path}[{label}]", left.get(label), right.get(label))
    orders = [label for label in left if label in right], [label for label in right if label in left]
    if orders[0] != orders[1]:
        yield Difference(f"{path} order", *orders)


def _numbered(labels: Sequence[str]) -> list[str]:
    """A label's second use is `label #2`."""
    seen: Counter[str] = Counter()
    numbered = []
    for label in labels:
        seen[label] += 1
        numbered.append(label if seen[label] == 1 else f"{label} #{seen[label]}")
    return numbered


def _cell(value: Any) -> str:
    return "(blank)" if value is None else str(value)
