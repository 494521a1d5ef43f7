"""/chart: a chart."""

from core.chat import Reply
from core.runs import Context
from core.sheets.operations import chart
from skills._operation import reply_of, task_of


def run(ctx: Context) -> Reply:
    return reply_of(chart(task_of(ctx), kind=str(ctx.config["kind"] or "")))
