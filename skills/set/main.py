"""/set: change cells in a new version of the file."""

from core.chat import File, Reply
from core.runs import Context
from core.sheets.editing import WouldLoseError, edit_workbook, edited_name, parse_edits
from skills._editing import ask_first, forced, reply_of_edit


def run(ctx: Context) -> Reply:
    file = ctx.files[0]
    edits = parse_edits(ctx.rest, file.options, _number_format(ctx), _highlight(ctx))
    target = ctx.artifacts.path(edited_name(file.path, file.name))
    try:
        report = edit_workbook(
            file.path,
            target,
            edits,
            accept_losses=forced(ctx),
            encoding=file.options.encoding,
        )
    except WouldLoseError as loss:
        return ask_first(ctx, "/set", str(loss))
    return reply_of_edit(ctx, File(target, "version"), report)


def _number_format(ctx: Context) -> str:
    """Options are read as JSON, which turns the format 0.00 into the number 0.0, so look at the text."""
    code = ctx.config["format"]
    if isinstance(code, str):
        return code
    typed = (word.partition("=")[2] for word in ctx.args if word.lower().lstrip("-—–").startswith("format="))
    return next(typed, str(code))


def _highlight(ctx: Context) -> str:
    return "yellow" if ctx.config["highlight"] is True else str(ctx.config["highlight"] or "")
