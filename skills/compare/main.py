"""/compare: what changed between two tables."""

from core.chat import Reply
from core.runs import Context
from core.sheets.operations import compare
from skills._operation import reply_of, task_of


def run(ctx: Context) -> Reply:
    return reply_of(compare(task_of(ctx)))
