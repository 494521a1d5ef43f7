"""What the spreadsheet commands share: from `ctx` to a Task, and from its Outcome to a Reply."""

from core.chat import File, Image, Part, Reply, Table, Text
from core.runs import Context
from core.sheets.operations import Outcome, Output, Task


def task_of(ctx: Context) -> Task:
    output = Output(ctx.artifacts.path, ctx.attachment_limit, str(ctx.config.get("format", "xlsx")))
    return Task(ctx.tables, ctx.rest, output, int(ctx.preferences.get("fiscal_start") or 1))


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
