"""What a schedule's run says, given what its earlier runs said: new rows, a failure once, a recovery."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from core.chat import Part, Reply, Table, Text
from core.dispatch._results import Result
from core.dispatch._work import Work
from core.sheets.language import counted, format_number
from core.sheets.language.words import names_an_identifier
from core.store import Schedule

_ROW_NUMBER = "Source row"
_ROWS_SHOWN, _COLUMNS_SHOWN = 10, 4
_MARK_CHARS = 10

Row = Sequence[Any]


@dataclass(frozen=True)
class Verdict:
    reply: Reply | None
    """None to stay silent."""
    changes: Mapping[str, Any] = field(default_factory=dict)
    """For the schedule to remember, once the chat has been told."""


def gives_rows(reply: Reply) -> bool:
    return all(isinstance(reply.data.get(key), list) for key in ("columns", "rows"))


async def schedule_of(work: Work) -> Schedule | None:
    return await work.store.schedules.get(work.schedule_id) if work.schedule_id else None


async def may_stay_silent(work: Work) -> bool:
    schedule = await schedule_of(work)
    return bool(schedule and work.route.runs and (schedule.if_any or schedule.failing))


def judge(work: Work, schedule: Schedule | None, result: Result, reply: Reply) -> Verdict:
    if schedule is None or not work.route.runs or result.stopped:
        return Verdict(reply)
    if not reply.ok:
        return _failure(work, schedule, reply)
    recovered = [Text(f"Schedule {schedule.id} works again.")] if schedule.failing else []
    changes: dict[str, Any] = {"failing": ""} if schedule.failing else {}
    if not (schedule.if_any and gives_rows(reply)):
        return Verdict(replace(reply, parts=[*recovered, *reply.parts]), changes)
    columns, rows = _without_row_numbers(reply.data)
    marks = _marks(columns, rows)
    changes["seen"] = marks
    if not rows:
        return Verdict(Reply.of(*recovered, "No rows match now.") if recovered else None, changes)
    news = [] if schedule.seen is None else _news(columns, rows, _new(marks, schedule.seen))
    if news and reply.data.get("row_count", 0) > len(rows):
        news.append(Text(f"Only the first {len(rows):,} rows were compared with the last run.", "note"))
    return Verdict(replace(reply, parts=[*recovered, *news, *reply.parts]), changes)


def _failure(work: Work, schedule: Schedule, reply: Reply) -> Verdict:
    """One that runs on upload has another file each time, and so each failure is news."""
    stage = "source" if work.results.fetch.reply else "command"
    is_linked = any(file.origin == "link" for file in work.message.files)
    if not (schedule.cron and (stage == "source" or schedule.if_any or is_linked)):
        return Verdict(reply)
    if schedule.failing == stage:
        return Verdict(None)
    once = Text("I will keep trying at each run, and say no more until it works again.", "note")
    return Verdict(replace(reply, parts=[*reply.parts, once]), {"failing": stage})


def _without_row_numbers(data: Mapping[str, Any]) -> tuple[list[str], list[Row]]:
    """A row that has only moved is not new."""
    start = int(str(next(iter(data["columns"]), "")).startswith(_ROW_NUMBER))
    return [*map(str, data["columns"][start:])], [row[start:] for row in data["rows"]]


def _marks(columns: Sequence[str], rows: Sequence[Row]) -> list[list[str]]:
    """For each row, a hash of what names it and a hash of all of it. The schedule stores no cell."""

    def mark(cells: Row) -> str:
        return hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:_MARK_CHARS]

    ids = [names_an_identifier(name) for name in columns]
    # A blank is left out, since it may be a figure's in one run and a label's in the next.
    labels = [
        [cell for cell, is_id in zip(row, ids, strict=False) if is_id or isinstance(cell, str)]
        for row in rows
    ]
    return [[mark(label or row), mark(row)] for label, row in zip(labels, rows, strict=True)]


def _new(marks: Sequence[Sequence[str]], seen: Sequence[Sequence[str]]) -> list[int]:
    """An item whose figures changed is the same item. Among namesakes, unchanged ones pair first."""
    unchanged, changed = Counter(map(tuple, seen)), []
    for index, mark in enumerate(map(tuple, marks)):
        unchanged[mark] -= 1
        changed += [index] if unchanged[mark] < 0 else []
    names, new = Counter(name for name, _ in unchanged.elements()), []
    for index in changed:
        names[marks[index][0]] -= 1
        new += [index] if names[marks[index][0]] < 0 else []
    return new


def _news(columns: Sequence[str], rows: Sequence[Row], new: Sequence[int]) -> list[Part]:
    if not new:
        return [Text("No row is new since the last run.")]
    if len(new) == len(rows):
        return [Text(f"New since the last run: {counted(len(new), 'row')}, all that are below.", "bold")]
    shown = [
        [_shown(name, cell) for name, cell in zip(columns[:_COLUMNS_SHOWN], rows[index], strict=False)]
        for index in new[:_ROWS_SHOWN]
    ]
    more = [Text(f"… and {len(new) - _ROWS_SHOWN:,} more.", "note")] if new[_ROWS_SHOWN:] else []
    heading = Text(f"New since the last run: {counted(len(new), 'row')}.", "bold")
    return [heading, Table(columns[:_COLUMNS_SHOWN], shown), *more]


def _shown(column: str, cell: object) -> str:
    is_figure = type(cell) in (int, float) and not names_an_identifier(column)
    return format_number(float(str(cell))) if is_figure else "" if cell is None else str(cell)
