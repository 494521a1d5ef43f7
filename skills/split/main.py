"""/split: a sheet or a file for each value."""

from core.chat import Reply
from core.runs import Context
from core.sheets.operations import split
from skills._operation import reply_of, task_of


def run(ctx: Context) -> Reply:
    return reply_of(split(task_of(ctx)))
