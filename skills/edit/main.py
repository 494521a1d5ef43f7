"""/edit: change a workbook as the words say. What its forms can't do is left to the model."""

from dataclasses import replace

from core.chat import File, Reply, Text, UserError
from core.runs import Context
from core.sheets.editing import WouldLoseError, edited_name
from core.sheets.revising import EXAMPLES, NotUnderstoodError, Original, revise_in_words
from skills._editing import ask_first, forced, reply_of_edit

_ROWS_SHOWN = 4


def run(ctx: Context) -> Reply:
    file = ctx.files[0]
    original = Original(file.path, file.name, file.options, lambda: ctx.tables, ctx.preferences)
    target = ctx.artifacts.path(edited_name(file.path, file.name))
    try:
        revision = revise_in_words(original, target, ctx.rest, forced(ctx))
    except WouldLoseError as loss:
        return ask_first(ctx, "/edit", str(loss))
    except NotUnderstoodError as error:
        examples = Text("\n".join(f"/edit {example}" for example in EXAMPLES), "code")
        forms = Text(f"{error} These forms need no model:")
        return Reply([forms, examples], ok=False, defer=bool(ctx.rest.strip()))
    except UserError as error:
        return Reply([Text(str(error))], ok=False, defer=True)
    ctx.events.emit("edited", changes=revision.report.summaries)
    version = File(target, "version", read_options=revision.read_options)
    report = replace(revision.report, summaries=tuple(revision.summaries))
    return reply_of_edit(ctx, version, report, revision.details, _ROWS_SHOWN)
