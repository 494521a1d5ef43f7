"""/filter: the rows that meet a condition."""

from core.chat import Reply
from core.runs import Context
from core.sheets.operations import filter_rows
from skills._operation import reply_of, task_with_conditions


def run(ctx: Context) -> Reply:
    task, _ = task_with_conditions(ctx, opening="where")
    return reply_of(filter_rows(task))
