"""What the spreadsheet commands share: from `ctx` to a Task, and from its Outcome to a Reply."""

from core.chat import File, Image, Part, Reply, Table, Text
from core.runs import Context
from core.sheets.operations import Outcome, Output, Task


def task_of(ctx: Context) -> Task:
    output = Output(ctx.artifacts.path, ctx.attachment_limit, str(ctx.config.get("format", "xlsx")))
    return Task(ctx.tables, ctx.rest, output, int(ctx.preferences.get("fiscal_start") or 1))


def reply_of(outcome: Outcome, *, becomes_current: bool = False) -> Reply:
    """With `becomes_current`, a result in one workbook is what the conversation's next command works on."""
    paths = outcome.saved.paths
    current = becomes_current and [path.suffix for path in paths] == [".xlsx"]
    parts: list[Part] = [Text(outcome.headline, "bold"), *map(Text, outcome.details)]
    if preview := outcome.preview:
        parts.append(Table(preview.columns, preview.rows))
        if preview.more:
            parts.append(Text(f"… and {preview.more:,} more in the file.", "note"))
    parts += [Text(f"⚠ {warning}") for warning in outcome.warnings]
    parts += [Text(note, "note") for note in (*outcome.saved.notes, *outcome.notes)]
    if current:
        parts.append(Text(f"Your next command here will use {paths[0].name}.", "note"))
    if outcome.examples:
        parts += [Text("Try:"), Text("\n".join(outcome.examples), "code")]
    if outcome.image:
        parts.append(Image(outcome.image, outcome.headline))
    parts += [File(path, "current" if current else "attachment") for path in paths]
    return Reply(parts, outcome.data)
