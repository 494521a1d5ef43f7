"""`/usage`: one person's model tokens, and for admins everyone's use as a workbook."""

import asyncio
import re
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from core.chat import File, Reply, Table, Text, UserError
from core.dispatch._budget import start_of_day, tokens_left
from core.dispatch._table import Control, not_understood
from core.dispatch._work import Work
from core.dispatch.controls.admin._privately import names_of, require_own_chat
from core.store import REFUSED, Use

_DAY, _USUAL_DAYS, _PEOPLE_SHOWN = 86400, 30, 5
_EVERYONE = re.compile(
    r"(?:all|everyone|report)(?:\s+(?:last\s+)?(?P<days>[1-9]\d{0,3})(?:\s*days?)?)?", re.IGNORECASE
)
_FIGURES = ("Requests", "Failed", "Undelivered", "Tokens in", "Tokens out")
_ERASED = "(erased)"

Row = list[Any]


async def _usage(work: Work, arguments: str) -> Reply:
    if not arguments:
        return await _own(work)
    if not (asked := _EVERYONE.fullmatch(arguments)):
        raise not_understood(work, arguments)
    if not work.caller.admin:
        raise UserError("Everyone's use is for admins.")
    require_own_chat(work)
    return await _everyones(work, int(asked["days"] or _USUAL_DAYS))


async def _own(work: Work) -> Reply:
    usage, month_ago = work.store.usage, time.time() - _USUAL_DAYS * _DAY
    spent = {
        "You, today": await usage.since(start_of_day(), person=work.caller.key),
        "You, 30 days": await usage.since(month_ago, person=work.caller.key),
        "Chat, 30 days": await usage.since(month_ago, chat=work.chat_key),
    }
    if work.caller.admin:
        spent["All, 30 days"] = await usage.since(month_ago)
    rows = [(who, f"{used.input:,}", f"{used.output:,}") for who, used in spent.items()]
    left = await tokens_left(work)
    remaining = "" if left is None else f", and have {left:,} left until midnight UTC"
    summary = f"You have used {spent['You, today'].total:,} tokens today{remaining}."
    return Reply.of(summary, Table(("Tokens", "In", "Out"), rows))


async def _everyones(work: Work, days: int) -> Reply:
    since = start_of_day() - (days - 1) * _DAY
    uses = [use for use in await work.store.people.use_since(since) if use.command != REFUSED]
    names = await names_of(work)

    def person(use: Use) -> tuple[str, str]:
        return names.get(use.person, use.person or _ERASED), use.person

    people, chats = _totals(uses, person), _totals(uses, lambda use: (use.chat or _ERASED,))
    commands = _totals([use for use in uses if use.command], lambda use: (use.command,))
    tables = {
        "People": (("Person", "Id"), people),
        "Chats": (("Chat",), chats),
        "People by chat": (
            ("Person", "Id", "Chat"),
            _totals(uses, lambda use: (*person(use), use.chat or _ERASED)),
        ),
        "Commands": (("Command",), [row[:-2] for row in commands]),
        "Days": (("Day",), sorted(_totals(uses, lambda use: (date(1970, 1, 1) + timedelta(use.day),)))),
    }
    path = await asyncio.to_thread(lambda: _write(work.open_run().artifacts.path("usage.xlsx"), tables))
    requests, tokens = sum(row[2] for row in people), sum(sum(row[-2:]) for row in people)
    top = [(row[0], f"{row[2]:,}", f"{sum(row[-2:]):,}") for row in people[:_PEOPLE_SHOWN]]
    return Reply.of(
        Text(f"Use since {time.strftime('%d %b %Y', time.gmtime(since))}", "bold"),
        f"Requests: {requests:,}. Tokens: {tokens:,}. People: {len(people):,}. Chats: {len(chats):,}.",
        Table(("Person", "Requests", "Tokens"), top),
        Text("Days are UTC. Requests that were erased, or are past retention, are not counted.", "note"),
        File(path),
    )


def _totals(uses: Sequence[Use], key: Callable[[Use], tuple[Any, ...]]) -> list[Row]:
    """Each key with its figures: the most tokens first, and then the most requests."""
    totals: defaultdict[tuple[Any, ...], list[int]] = defaultdict(lambda: [0] * len(_FIGURES))
    for use in uses:
        failed, undelivered = (
            use.requests * (use.outcome == outcome) for outcome in ("failed", "undelivered")
        )
        figures = use.requests, failed, undelivered, use.input_tokens, use.output_tokens
        totals[key(use)] = [total + figure for total, figure in zip(totals[key(use)], figures, strict=True)]
    ranked = sorted(totals.items(), key=lambda item: (-sum(item[1][-2:]), -item[1][0], item[0]))
    return [[*labels, *figures] for labels, figures in ranked]


def _write(path: Path, tables: Mapping[str, tuple[Sequence[str], Sequence[Row]]]) -> Path:
    from core.sheets.writing import Field, Sheet, write_workbook

    sheets = []
    for name, (labels, rows) in tables.items():
        fields = [Field(label, "date" if label == "Day" else "text") for label in labels]
        # Tokens are not kept by command.
        fields += [Field(figure, "integer") for figure in (_FIGURES[:-2] if name == "Commands" else _FIGURES)]
        sheets.append(Sheet(name, fields, rows))
    write_workbook(path, sheets)
    return path


CONTROLS = (
    Control(
        "usage",
        "Show the model tokens used. For admins, all gives everyone's use as a workbook.",
        _usage,
        "[all [N days]]",
        "/usage all 7 days",
        group="Ask",
        skips_queue=True,
    ),
)
