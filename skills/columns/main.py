"""/columns: how each column is understood, and correcting it."""

from dataclasses import replace

from core.chat import Button, Reply
from core.runs import Context
from core.sheets.operations import describe_columns
from skills._operation import reply_of, task_of


def run(ctx: Context) -> Reply:
    outcome, remember = describe_columns(task_of(ctx))
    reply = reply_of(outcome)
    if not remember:
        return reply
    return replace(
        reply, parts=[*reply.parts, Button("Analyze again", "/analyze")], announce=True, remember=remember
    )
