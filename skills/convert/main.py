"""/convert: another format."""

from core.chat import Reply
from core.runs import Context
from core.sheets.operations import convert
from skills._operation import reply_of, task_of


def run(ctx: Context) -> Reply:
    chosen = any(file.options.sheet or file.options.range for file in ctx.files)
    return reply_of(convert(task_of(ctx), one_sheet=chosen))
