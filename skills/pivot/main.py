"""/pivot: figures by group."""

from core.chat import Reply
from core.runs import Context
from core.sheets.operations import pivot
from skills._operation import reply_of, task_with_conditions

_YES = ("true", "yes", "on", "1")


def run(ctx: Context) -> Reply:
    task, config = task_with_conditions(ctx)
    return reply_of(pivot(task, native=str(config["native"]).casefold() in _YES))
