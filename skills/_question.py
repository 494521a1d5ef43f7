"""What the commands that answer questions share: buttons, and a refusal that offers a way on."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from core.chat import Button, Reply, Text
from core.runs import Context
from core.sheets.operations import Outcome, Task, ask
from core.sheets.questions import DeclinedError, Step, Subject, examples, first_steps
from skills._operation import reply_of, task_with_conditions

_MOST_COLUMNS = 200


def answer_in_words(ctx: Context) -> Reply:
    task, _ = task_with_conditions(ctx)
    if not task.text.strip():
        parts = [
            Text(f"Ask me about {ctx.files[0].name}, such as:"),
            Text("\n".join(examples(task.subject)), "code"),
        ]
        return Reply([*parts, *buttons(ctx, first_steps(task.subject))], askable(task.subject))
    return answer_with(ctx, task, lambda: ask(task, before=ctx.previous, workbook=asks_for_a_file(ctx)))


def asks_for_a_file(ctx: Context) -> bool:
    return "format=" in ctx.arguments.casefold()


def answer_with(ctx: Context, task: Task, operation: Callable[[], Outcome]) -> Reply:
    try:
        outcome = operation()
    except DeclinedError as error:
        return Reply([Text(str(error)), *buttons(ctx, error.steps)], askable(task.subject), ok=False)
    reply = reply_of(outcome)
    return replace(
        reply,
        parts=[*reply.parts, *buttons(ctx, outcome.steps)],
        data={**reply.data, **askable(task.subject)},
    )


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
