"""/ask: a question in plain words, where no model answers it."""

from core.chat import Reply, Text
from core.runs import Context
from skills._question import answer_in_words

_NO_FILE = "Share a spreadsheet here, then send /analyze or ask in plain words. /help lists the rest."


def run(ctx: Context) -> Reply:
    return answer_in_words(ctx) if ctx.files else Reply([Text(_NO_FILE)], ok=False)
