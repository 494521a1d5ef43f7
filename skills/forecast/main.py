"""/forecast: the next periods, with a chart of their range."""

from core.chat import Reply
from core.runs import Context
from core.sheets.operations import forecast
from skills._operation import reply_of, task_of


def run(ctx: Context) -> Reply:
    return reply_of(forecast(task_of(ctx)))
