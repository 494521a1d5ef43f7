"""What the bot attached to an answer, as the subject of a later message.

An attachment becomes a file of the chat only when it is named or pointed at, so results never take the
place of the data that they came from.
"""

import asyncio
import re
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from core.chat import File, Reply, UserError
from core.dispatch._names import same_name
from core.dispatch._results import Input
from core.dispatch._work import Work
from core.dispatch.files._keeping import add_file
from core.formats import is_spreadsheet
from core.store import ChatFile

_TURNS_SEARCHED = 30
_NOUN = r"(?:file|workbook|spreadsheet|excel(?: file)?|xlsx|csv|attachment)"
_POINTING = re.compile(
    rf"(?:\s*\b(?:in|of|from|on|for|to|using)\s+)?\b(?:that {_NOUN}|the attachment|the "
    rf"(?:attached|new|resulting) {_NOUN}"
    rf"|the {_NOUN} (?:that )?you (?:just )?(?:sent|made|attached|created)(?: me)?)\b(?![\"”’'])",
    re.IGNORECASE,
)

Turn = Mapping[str, Any]


def record_of(reply: Reply) -> dict[str, Any]:
    """For the turn that gave this reply."""
    sheets = [part for part in reply.parts if isinstance(part, File) and is_spreadsheet(part.name)]
    is_kept = any(part.role != "attachment" for part in sheets)
    return (
        {"attached": {"paths": [str(p.path) for p in sheets], "kept": is_kept, "at": time.time()}}
        if sheets
        else {}
    )


def points_at_attachment(text: str) -> bool:
    return bool(_POINTING.search(text))


def without_pointing(text: str) -> str:
    return _POINTING.sub("", text).strip()


async def attaching_turns(work: Work) -> list[Turn]:
    """This person's own, and those that the chat could see. Newest first."""
    turns = await work.store.conversations.turns(work.job.conversation, _TURNS_SEARCHED, skip_job=work.job.id)
    return [turn for turn in reversed(turns) if "attached" in turn and turn["owner"] in ("", work.caller.key)]


def names_in(turns: Sequence[Turn]) -> list[str]:
    return [Path(path).name for turn in turns for path in turn["attached"]["paths"]]


async def adopt_named(work: Work, turns: Sequence[Turn], name: str) -> ChatFile | None:
    for turn in turns:
        for path in map(Path, turn["attached"]["paths"]):
            if same_name(name, path.name):
                return await _adopt(work, turn, path)
    return None


async def adopt_latest(work: Work, turns: Sequence[Turn], known: Sequence[ChatFile]) -> ChatFile | None:
    """Nothing if a file was shared or edited since, as “that file” then means the current one."""
    attached = turns[0]["attached"] if turns else None
    if (
        not attached
        or attached["kept"]
        or any(file.noted_at > attached["at"] and not file.made_from for file in known)
    ):
        return None
    first, *others = map(Path, attached["paths"])
    if others:
        raise UserError(
            f"I attached {len(others) + 1} files. Name the one that you mean, such as {first.name}."
        )
    return await _adopt(work, turns[0], first)


async def _adopt(work: Work, turn: Turn, path: Path) -> ChatFile:
    if not await asyncio.to_thread(path.is_file):
        raise UserError(f"I no longer have {path.name}. Share it here and try again.")
    sources = [Input(**file) for file in (*turn["files"], *turn["read"])]
    return await add_file(work, File(path), sources, turn["run_id"], bool(turn["confidential"]))
