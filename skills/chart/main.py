"""/chart: a chart."""

from core.chat import Reply
from core.runs import Context
from core.sheets.operations import chart
from skills._operation import reply_of, task_with_conditions


def run(ctx: Context) -> Reply:
    task, config = task_with_conditions(ctx)
    return reply_of(chart(task, kind=str(config.get("kind") or "")))
