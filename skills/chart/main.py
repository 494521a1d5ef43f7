"""/chart: a chart."""

from core.chat import Reply
from core.runs import Context
from core.sheets.operations import chart
from skills._operation import task_with_conditions
from skills._question import answer_with


def run(ctx: Context) -> Reply:
    task, config = task_with_conditions(ctx)
    return answer_with(ctx, task, lambda: chart(task, kind=str(config.get("kind") or "")))
