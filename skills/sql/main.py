"""/sql: read-only SQL."""

from core.chat import Reply
from core.runs import Context
from core.sheets.operations import run_query
from skills._operation import reply_of, task_of


def run(ctx: Context) -> Reply:
    return reply_of(run_query(task_of(ctx)))
