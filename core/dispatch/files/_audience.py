"""Who may see an answer that comes from a file that was never posted."""

from collections.abc import Mapping, Sequence
from typing import Any

from core.chat import UserError
from core.dispatch._work import Work
from core.store import ChatFile

UNPOSTED = "~"
"""What a conversation's thread starts with until the bot has posted there."""


async def is_confidential(work: Work, files: Sequence[ChatFile]) -> bool:
    """Only its owner sees them, except in the thread where they gave the file and had its answer posted."""
    if work.message.confidential:
        return True
    given_now = {file.id for file in work.message.files}
    private = [file for file in files if file.owner and file.reference["id"] not in given_now]
    if not private or work.message.chat.private:
        return False
    return any(file.shown_in != work.job.conversation for file in private) or not await is_posted(work)


async def is_posted(work: Work) -> bool:
    """Whether the chat can see this conversation."""
    return not (await work.store.conversations.get(work.job.conversation)).thread.startswith(UNPOSTED)


def may_recall(work: Work, turn: Mapping[str, Any]) -> bool:
    """Whether an earlier turn may go into this answer."""
    return turn.get("owner", "") in ("", work.caller.key) and (
        work.confidential or not turn.get("confidential")
    )


async def last_turn(work: Work) -> Mapping[str, Any] | None:
    turns = await work.store.conversations.turns(work.job.conversation, limit=1)
    if turns and turns[0].get("owner", "") not in ("", work.caller.key):
        raise UserError("The last answer here came from someone else's file, which they have not posted.")
    return turns[0] if turns else None
