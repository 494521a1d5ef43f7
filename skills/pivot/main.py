"""/pivot: figures by group."""

from core.chat import Reply
from core.runs import Context
from core.sheets.operations import pivot
from skills._operation import task_with_conditions
from skills._question import answer_with, asks_for_a_file

_YES = ("true", "yes", "on", "1")


def run(ctx: Context) -> Reply:
    task, config = task_with_conditions(ctx)
    return answer_with(
        ctx,
        task,
        lambda: pivot(task, native=str(config["native"]).casefold() in _YES, workbook=asks_for_a_file(ctx)),
    )
