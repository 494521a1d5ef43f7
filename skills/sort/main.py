"""/sort: the rows in order."""

from core.chat import Reply
from core.runs import Context
from core.sheets.operations import sort_rows
from skills._operation import task_with_conditions
from skills._question import answer_with


def run(ctx: Context) -> Reply:
    task, _ = task_with_conditions(ctx)
    return answer_with(ctx, task, lambda: sort_rows(task))
