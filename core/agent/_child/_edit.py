"""The half of edit_workbook that opens the file."""

from core.agent._child._query import read_of
from core.agent._child._typed import look_into
from core.agent._types import Json
from core.runs import Context

_EFFECTS_SHOWN = 4


def edit_workbook(ctx: Context, payload: Json) -> Json:
    from core.sheets.editing import edited_name
    from core.sheets.revising import ACTIONS, Original, Step, revise

    file, steps = ctx.files[0], []
    for wanted in payload["edits"]:
        used = [key for key, given in wanted.items() if given not in ("", None, [])]
        ACTIONS[wanted["action"]].require_keys(wanted["action"], [*used, *wanted.keys() & {"value"}], used)
        steps.append(Step(**{**wanted, "at": str(wanted.get("at", ""))}))
    original = Original(file.path, file.name, file.options, lambda: ctx.tables, ctx.preferences)
    # The source may be an earlier edit of the same name.
    target = ctx.artifacts.path(f"version-{file.version + 1}/{edited_name(file.path, file.name)}")
    revision = revise(original, target, steps, payload.get("accept_losses", False))
    report = revision.report
    ctx.events.emit("edited", changes=report.summaries)
    places = {
        (edit.sheet, getattr(edit, "range", "")): 0 for edit in revision.edits if hasattr(edit, "sheet")
    }
    return {
        **look_into(ctx, [step.sql for step in steps if step.sql]),
        "path": str(target),
        "summaries": revision.summaries,
        "notes": report.notes,
        "details": [*revision.details, *map(str, report.effects[:_EFFECTS_SHOWN])],
        "read_options": revision.read_options,
        "reads": [read_of(file.name, sheet, cells) for sheet, cells in places],
    }


def edits_by_name(ctx: Context, steps: list[Json]) -> list[Json]:
    """The same steps, with their edits given by column name wherever that means the same."""
    from core.sheets.revising import by_column_name

    edits = by_column_name([edit for step in steps for edit in step.get("edits", ())], ctx.tables.of_file(0))
    return [
        {**step, "edits": [next(edits) for _ in step["edits"]]} if "edits" in step else step for step in steps
    ]
