"""What the spreadsheet commands share: from `ctx` to a Task, and from its Outcome to a Reply."""

from collections.abc import Mapping
from typing import Any

from core.chat import File, Image, Part, Reply, Table, Text
from core.errors import UserError
from core.runs import Context
from core.sheets.operations import Outcome, Output, Task, parse_condition
from skills._offering import chose_a_sheet

_OPTIONS_LIKE_COLUMNS = ("format", "kind")
_BEFORE_A_CONDITION = frozenset({"where", "for", "with", "when", "if", "only", "not"})


def task_of(ctx: Context) -> Task:
    return _task(ctx, ctx.rest, ctx.config)


def task_with_conditions(ctx: Context, opening: str = "") -> tuple[Task, Mapping[str, Any]]:
    """The task and its options. Where a condition is due, `Format=Hardback` is one if some row meets it.

    `opening` is the word that the command's name stands for.
    """
    words, kept, config = [opening], ctx.rest.split(), dict(ctx.config)
    for word in ctx.arguments.split():
        key = word.partition("=")[0].casefold()
        is_due = words[-1].casefold() in _BEFORE_A_CONDITION or words[-1].endswith(",")
        if kept and word == kept[0]:
            words.append(kept.pop(0))
        elif is_due and key in _OPTIONS_LIKE_COLUMNS and key in config and (typed := _as_condition(ctx, key)):
            words.append(typed)
            del config[key]
    text = ctx.rest if config == ctx.config else " ".join([*words[1:], *kept])
    return _task(ctx, text, config), config


def _as_condition(ctx: Context, key: str) -> str:
    typed = f'{key} = "{ctx.config[key]}"'
    try:
        parse_condition(ctx.tables, ctx.tables.main, typed)
    except UserError:
        return ""
    return typed


def _task(ctx: Context, text: str, config: Mapping[str, Any]) -> Task:
    output = Output(ctx.artifacts.path, ctx.attachment_limit, str(config.get("format", "xlsx")))
    return Task(
        ctx.tables, text, output, int(ctx.preferences.get("fiscal_start") or 1), ctx.today, chose_a_sheet(ctx)
    )


def reply_of(outcome: Outcome) -> Reply:
    current = outcome.saved.table
    parts: list[Part] = [Text(outcome.headline, "bold"), *map(Text, outcome.details)]
    if preview := outcome.preview:
        parts.append(Table(preview.columns, preview.rows))
        if preview.more:
            parts.append(Text(f"… and {preview.more:,} more in the file.", "note"))
    parts += [Text(f"⚠ {warning}") for warning in outcome.warnings]
    parts += [Text(note, "note") for note in (*outcome.saved.notes, *outcome.notes)]
    if current:
        parts.append(Text(f"Your next command here will use {current.name}.", "note"))
    if outcome.examples:
        parts += [Text("Try:"), Text("\n".join(outcome.examples), "code")]
    if outcome.image:
        parts.append(Image(outcome.image, outcome.headline))
    parts += [File(path, "current" if path == current else "attachment") for path in outcome.saved.paths]
    return Reply(parts, outcome.data)
