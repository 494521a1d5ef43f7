"""What the commands that answer questions share: buttons, and a refusal that offers a way on."""

from collections.abc import Callable
from dataclasses import replace

from core.chat import Reply, Text
from core.runs import Context
from core.sheets.operations import Outcome, Task, ask
from core.sheets.questions import DeclinedError, examples, first_steps
from skills._offering import askable, buttons
from skills._operation import reply_of, task_with_conditions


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
