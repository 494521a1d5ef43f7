"""What a conversation carries from one question to the next."""

from collections.abc import Mapping, Sequence
from typing import Any

from core.chat import Reply
from core.dispatch._results import Input
from core.dispatch._routing import ASK
from core.dispatch._work import Work
from core.dispatch.files._audience import may_recall

_TURNS_LOOKED_AT = 8


def asked_in(work: Work, reply: Reply, today: str) -> dict[str, Any]:
    """For the record of a turn. A question is kept as the command that it was read as."""
    kept = {"askable": reply.data["askable"]} if "askable" in reply.data else {}
    understood, skill = str(reply.data.get("understood", "")), work.route.skill
    if not (understood.startswith("/") and skill and skill.source == "builtin") or work.is_several:
        return kept
    command, _, rest = understood[1:].partition(" ")
    in_words = skill.name in (ASK, "analyze")
    return {
        **kept,
        "understood": understood,
        "today": today,
        **({"command": command, "rest": rest, "run_by": skill.name} if in_words else {}),
    }


async def question_before(work: Work, files: Sequence[Input]) -> tuple[str, str]:
    """The last answer's command and its `today=`, if it was to a question about the same file."""
    if not (work.route.skill and work.route.skill.name == ASK and work.route.skill.entry) or work.schedule_id:
        return "", ""
    for turn in await work.store.conversations.turns(work.job.conversation, 1, skip_job=work.job.id):
        if may_recall(work, turn) and [file["id"] for file in turn["files"]] == [file.id for file in files]:
            return turn.get("understood", ""), turn.get("today", "")
    return "", ""


async def askable_here(work: Work) -> Mapping[str, Any]:
    """The name of the file that was last worked on in the chat, and questions that it can answer."""
    turns = await work.store.conversations.latest_turns(work.chat_key, _TURNS_LOOKED_AT)
    private = work.message.chat.private
    posted = (t for t in turns if not t.get("owner") or (private and t["owner"] == work.caller.key))
    return next((turn["askable"] for turn in posted if "askable" in turn), {})
