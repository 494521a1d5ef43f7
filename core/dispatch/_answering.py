"""The code and agent steps: getting an answer, and keeping what it changed."""

import asyncio
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from core.agent import AgentTask, turn_of
from core.chat import File, FileRef, Reply, Text, UserError
from core.dispatch._fetching import build_request
from core.dispatch._work import Work
from core.dispatch.saved._recipe import read_recipe
from core.dispatch.saved._replaying import Stage, replay_recipe
from core.runs import Request
from core.skillpacks import Skillpack
from core.store import Tokens, Version

_HISTORY_TURNS = 30
_DAY = 86400
_JOINED_RESULTS = ("tables", "findings", "warnings")

Progress = Callable[[str], None]


async def run_code(work: Work, skill: Skillpack, progress: Progress) -> Reply:
    """A skill that takes one file runs once for each of several."""
    files = work.result("fetch")["files"]
    if skill.files != "one" or skill.tables == "chat" or len(files) == 1:
        reply = await _run_once(work, skill, files, progress)
    else:
        reply = _joined(
            [await _run_among_others(work, skill, i, file, progress) for i, file in enumerate(files)]
        )
    if reply.ok:
        steps = (await asyncio.to_thread(read_recipe, skill.path)).steps if _is_saved(skill) else ()
        turn = turn_of(work.message.text, reply)
        await _record_turn(work, "saved" if steps else "code", turn, steps)
    return reply


async def _run_once(
    work: Work, skill: Skillpack, files: Sequence[Mapping[str, Any]], progress: Progress, suffix: str = ""
) -> Reply:
    request = await build_request(work, files)
    run = await asyncio.to_thread(work.open_run, suffix)
    await asyncio.to_thread(run.begin, request, skill)
    reply = await run_without_model(skill, request, Stage(work.services.runner, run, _usable(work), progress))
    # The bot's own keys have no colon, which keeps them from skills.
    if reply.ok and (kept := {key: value for key, value in reply.remember.items() if ":" in key}):
        await work.store.preferences.update(work.chat_key, kept)
    if suffix:
        await asyncio.to_thread(run.finish, reply)
    return await _keep_files(work, reply, files)


async def run_without_model(skill: Skillpack, request: Request, stage: Stage) -> Reply:
    if _is_saved(skill):
        return await replay_recipe(
            skill.name, await asyncio.to_thread(read_recipe, skill.path), request, stage
        )
    return await stage.runner.run_code(stage.run, skill, request, stage.progress)


def _is_saved(skill: Skillpack) -> bool:
    return skill.replays and not skill.entry


def _usable(work: Work) -> list[Skillpack]:
    """The skills that an agent or a saved command may run on the caller's behalf."""
    return [skill for skill in work.services.table.skills(work.caller) if not _is_saved(skill)]


async def _run_among_others(
    work: Work, skill: Skillpack, index: int, file: Mapping[str, Any], progress: Progress
) -> Reply:
    try:
        return await _run_once(work, skill, [file], progress, f"-{index + 1}" if index else "")
    except UserError as error:
        return Reply.of(f"{file['name']}: {error}", ok=False)


def _joined(replies: Sequence[Reply]) -> Reply:
    parts = [part for reply in replies for part in (Text(""), *reply.parts)][1:]
    data = {**replies[0].data, "per_file": [reply.data for reply in replies]}
    for key in _JOINED_RESULTS:
        if lists := [reply.data[key] for reply in replies if isinstance(reply.data.get(key), list)]:
            data[key] = [item for items in lists for item in items]
    return Reply(parts, data, all(reply.ok for reply in replies), any(reply.ask_agent for reply in replies))


async def run_agent(work: Work, code_reply: Reply | None, progress: Progress) -> Reply:
    agent, store = work.services.agent, work.store
    if agent is None:
        raise UserError("The language model was switched off before I got to this. Commands still work.")
    request = await build_request(work)
    run = await asyncio.to_thread(work.open_run)
    if code_reply is None:
        await asyncio.to_thread(run.begin, request, work.route.skill)
    turns = await store.conversations.turns(work.job.conversation, _HISTORY_TURNS, skip_job=work.job.id)
    task = AgentTask(
        run=run,
        request=request,
        text=work.route.user_message,
        skill=work.route.skill,
        instructions=work.route.instructions,
        code_reply=code_reply,
        history=[turn["turn"] for turn in turns],
        definitions=request.preferences.get("definitions") or (),
        skills=_usable(work),
        token_budget=await tokens_left(work),
    )
    spent: list[Tokens] = []
    try:
        result = await agent.answer(task, progress, lambda used, made: spent.append(Tokens(used, made)))
    finally:
        # Tokens count even when the run is stopped, and again when a crash makes it run again.
        total = Tokens(sum(call.input for call in spent), sum(call.output for call in spent))
        if total.total:
            await store.usage.record(uuid.uuid4().hex, work.chat_key, work.caller.key, total)
    reply = await _keep_files(work, result.reply, work.result("fetch")["files"])
    if reply.ok:
        await _record_turn(work, "agent", result.turn, result.steps)
    return reply


def start_of_day() -> float:
    """In UTC, so that every worker agrees."""
    return time.time() // _DAY * _DAY


async def tokens_left(work: Work) -> int | None:
    limit = work.services.config.daily_tokens
    if not limit:
        return None
    return max(0, limit - (await work.store.usage.since(start_of_day(), person=work.caller.key)).total)


async def _record_turn(
    work: Work, answered_by: str, turn: Mapping[str, Any], steps: Sequence[Mapping[str, Any]]
) -> None:
    """History for the model, and the trace that `/why` shows."""
    fetched = work.result("fetch")
    content = {
        "turn": turn,
        "answered_by": answered_by,
        "steps": list(steps),
        "command": work.route.name,
        "rest": fetched["rest"],
        "overrides": fetched["overrides"],
        "files": fetched["files"],
        "others": fetched["others"],
        "run_id": work.run_id,
        "agent_id": work.job.request.get("agent_id") or "main",
    }
    await work.store.conversations.record_turn(work.job.id, work.chat_key, work.job.conversation, content)


async def _keep_files(work: Work, reply: Reply, inputs: Sequence[Mapping[str, Any]]) -> Reply:
    """Store the files that the reply marks as current or as a version. Repeating this changes nothing."""
    marked = [part for part in reply.parts if isinstance(part, File) and part.role != "attachment"]
    versions = [part for part in marked if part.role == "version" and inputs]
    for part in marked:
        if part not in versions:
            await _add_file(work, part)
    if not versions:
        return reply
    sha256 = await asyncio.to_thread(work.store.blobs.copy_in, work.chat_key, versions[-1].path)
    note = "; ".join(dict.fromkeys(part.note for part in versions if part.note))
    version = Version(0, versions[-1].name, sha256, work.author, note)
    number = await work.store.files.add_version(inputs[0]["id"], work.job.id, version)
    saved = f"Saved as version {number} by {work.author}. {work.adapter.spell('undo')} goes back."
    return replace(reply, parts=[*reply.parts, Text(saved, "note")])


async def _add_file(work: Work, part: File) -> None:
    store, chat = work.store, work.chat_key
    sha256 = await asyncio.to_thread(store.blobs.copy_in, chat, part.path)
    reference = FileRef(f"job:{work.job.id}:{part.name}", part.name, shared_by=work.message.user)
    (file,) = await store.files.note(chat, [(asdict(reference), time.time())])
    await store.files.record_upload(chat, file, sha256)
    await store.conversations.set_current(work.job.conversation, file.id)
