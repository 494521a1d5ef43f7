"""/variance: actual against budget."""

from core.chat import Reply
from core.runs import Context
from core.sheets.operations import variance
from skills._operation import reply_of, task_of


def run(ctx: Context) -> Reply:
    return reply_of(variance(task_of(ctx)))
