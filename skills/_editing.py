"""What /set and /edit share: asking before a loss, and the reply that carries a new version."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, replace

from core.chat import Button, File, Part, Reply, Table, Text
from core.runs import Context
from core.sheets.editing import Change, EditReport

_LONGEST_NOTE = 200


def forced(ctx: Context) -> bool:
    return ctx.config["force"] in (True, "yes")


def ask_first(ctx: Context, command: str, loss: str) -> Reply:
    name = ctx.files[0].name
    # Name the file, since the conversation's current one may change before this is sent.
    command += f" force=true {'' if name in ctx.arguments else f'“{name}” '}{ctx.arguments.strip()}"
    parts: list[Part] = [Text(f"{name} was not changed.", "bold"), Text(loss), Text("To go on anyway, send:")]
    return Reply([*parts, Text(command, "code"), Button("Edit anyway", command)], ok=False)


def reply_of_edit(
    ctx: Context, version: File, report: EditReport, details: Sequence[str] = (), most_rows: int | None = None
) -> Reply:
    parts: list[Part] = [*(Text(summary, "bold") for summary in report.summaries), *map(Text, details)]
    if report.changed > len(report.summaries) and report.changes:
        parts += _table(report.changes[:most_rows], report.changed)
    if report.recalculated and report.effects:
        parts.append(Text(f"Recalculated {report.recalculated:,} formula{'s' * (report.recalculated > 1)}:"))
        edited_sheets = {change.sheet for change in report.changes}
        parts += _table(report.effects[:most_rows], report.recalculated, edited_sheets)
    parts += [Text(f"⚠ {note}") for note in report.notes]
    parts.append(Text(f"Edited a copy of {ctx.files[0].name}.", "note"))
    parts.append(replace(version, note="; ".join(report.summaries)[:_LONGEST_NOTE]))
    return Reply(
        [*parts, Button("Undo", f"/undo “{version.name}”")], {"file": version.name, **asdict(report)}
    )


def _table(changes: Sequence[Change], count: int, edited_sheets: Collection[str] = ()) -> list[Part]:
    one_sheet = len({*edited_sheets, *(change.sheet for change in changes)}) == 1
    rows = [(c.address if one_sheet else f"{c.sheet}!{c.address}", c.before, c.after) for c in changes]
    more = [Text(f"… and {count - len(rows):,} more.", "note")] if count > len(rows) else []
    return [Table(("Cell", "Before", "After"), rows), *more]
