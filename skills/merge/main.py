"""/merge: several tables as one."""

from core.chat import Reply
from core.runs import Context
from core.sheets.operations import merge
from skills._operation import reply_of, task_of


def run(ctx: Context) -> Reply:
    return reply_of(merge(task_of(ctx)))
