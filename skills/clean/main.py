"""/clean: a tidy copy, with a log."""

from core.chat import Reply
from core.runs import Context
from core.sheets.operations import clean
from skills._operation import reply_of, task_of


def run(ctx: Context) -> Reply:
    return reply_of(clean(task_of(ctx)))
