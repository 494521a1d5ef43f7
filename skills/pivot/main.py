"""/pivot: figures by group."""

from core.chat import Reply
from core.runs import Context
from core.sheets.operations import pivot
from skills._operation import reply_of, task_of

_YES = ("true", "yes", "on", "1")


def run(ctx: Context) -> Reply:
    return reply_of(pivot(task_of(ctx), native=str(ctx.config["native"]).casefold() in _YES))
