"""/aging: open amounts by days overdue."""

from core.chat import Reply
from core.runs import Context
from core.sheets.operations import aging
from skills._operation import reply_of, task_of


def run(ctx: Context) -> Reply:
    return reply_of(aging(task_of(ctx)))
