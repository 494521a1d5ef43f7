"""What a reply offers to ask next."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from core.chat import Button
from core.runs import Context
from core.sheets.questions import Step, Subject, examples

_MOST_COLUMNS = 200


def chose_a_sheet(ctx: Context) -> bool:
    return any(file.options.sheet or file.options.range for file in ctx.files[:1])


def buttons(ctx: Context, steps: Sequence[Step]) -> list[Button]:
    """Each names the file, which may no longer be the current one when it is pressed."""
    name = ctx.files[0].name
    file = "" if '"' in name or "." not in name else f' "{name}"' if " " in name else f" {name}"
    day = f" today={ctx.today}" if ctx.today != date.today() else ""
    return [Button(step.label, step.command.replace(" ", f"{file} ", 1) + day) for step in steps]


def askable(subject: Subject) -> dict[str, Any]:
    """For /help's examples, and for completing names."""
    table = subject.meaning.table
    names = [column.name for column in table.columns if not column.hidden][:_MOST_COLUMNS]
    return {"askable": {"file": table.file, "columns": names, "examples": examples(subject)}}
