"""/reconcile: a bank statement against the books."""

from core.chat import Reply
from core.runs import Context
from core.sheets.operations import reconcile
from skills._operation import reply_of, task_of


def run(ctx: Context) -> Reply:
    return reply_of(reconcile(task_of(ctx)))
