"""/filter: the rows that meet a condition."""

from core.chat import Reply
from core.runs import Context
from core.sheets.operations import filter_rows
from skills._operation import task_with_conditions
from skills._question import answer_with


def run(ctx: Context) -> Reply:
    task, _ = task_with_conditions(ctx, opening="where")
    return answer_with(ctx, task, lambda: filter_rows(task))
