"""/set: change cells in a new version of the file."""

from collections.abc import Collection, Sequence
from dataclasses import asdict

from core.chat import Button, File, Part, Reply, Table, Text
from core.runs import Context
from core.sheets.editing import Change, EditReport, WouldLoseError, edit_workbook, edited_name, parse_edits

_LONGEST_NOTE = 200


def run(ctx: Context) -> Reply:
    file = ctx.files[0]
    edits = parse_edits(ctx.rest, file.options, _number_format(ctx), _highlight(ctx))
    target = ctx.artifacts.path(edited_name(file.path, file.name))
    try:
        report = edit_workbook(
            file.path,
            target,
            edits,
            accept_losses=ctx.config["force"] in (True, "yes"),
            encoding=file.options.encoding,
        )
    except WouldLoseError as loss:
        return _ask_first(ctx, str(loss))
    parts = [*_describe(report), Text(f"Edited a copy of {file.name}.", "note")]
    version = File(target, "version", "; ".join(report.summaries)[:_LONGEST_NOTE])
    undo = Button("Undo", f"/undo “{target.name}”")
    return Reply([*parts, version, undo], {"file": target.name, **asdict(report)})


def _number_format(ctx: Context) -> str:
    """Options are read as JSON, which turns the format 0.00 into the number 0.0, so look at the text."""
    code = ctx.config["format"]
    if isinstance(code, str):
        return code
    typed = (word.partition("=")[2] for word in ctx.args if word.lower().lstrip("-—–").startswith("format="))
    return next(typed, str(code))


def _highlight(ctx: Context) -> str:
    return "yellow" if ctx.config["highlight"] is True else str(ctx.config["highlight"] or "")


def _ask_first(ctx: Context, loss: str) -> Reply:
    name = ctx.files[0].name
    # Name the file, since the conversation's current one may change before this is sent.
    command = f"/set force=true {'' if name in ctx.arguments else f'“{name}” '}{ctx.arguments.strip()}"
    parts: list[Part] = [Text(f"{name} was not changed.", "bold"), Text(loss), Text("To go on anyway, send:")]
    return Reply([*parts, Text(command, "code"), Button("Edit anyway", command)], ok=False)


def _describe(report: EditReport) -> list[Part]:
    parts: list[Part] = [Text(summary, "bold") for summary in report.summaries]
    if report.changed > len(report.summaries):
        parts += _table(report.changes, report.changed)
    if report.recalculated:
        parts.append(Text(f"Recalculated {report.recalculated:,} formula{'s' * (report.recalculated > 1)}:"))
        parts += _table(report.effects, report.recalculated, {change.sheet for change in report.changes})
    return parts + [Text(f"⚠ {note}") for note in report.notes]


def _table(changes: Sequence[Change], count: int, edited_sheets: Collection[str] = ()) -> list[Part]:
    one_sheet = len({*edited_sheets, *(change.sheet for change in changes)}) == 1
    rows = [(c.address if one_sheet else f"{c.sheet}!{c.address}", c.before, c.after) for c in changes]
    more = [Text(f"… and {count - len(rows):,} more.", "note")] if count > len(rows) else []
    return [Table(("Cell", "Before", "After"), rows), *more]
