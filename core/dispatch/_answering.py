"""The code and agent steps: getting an answer, and keeping what it changed."""

import asyncio
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from core.agent import AgentTask, turn_of
from core.chat import Reply, Text, UserError
from core.dispatch._budget import COMPANY_LIMIT, company_tokens_left, tokens_left
from core.dispatch._conversing import asked_in, question_before
from core.dispatch._recording import build_request, origin_of, recording_reads
from core.dispatch._results import Input
from core.dispatch._routing import is_saved
from core.dispatch._work import Work
from core.dispatch.files._attached import record_of
from core.dispatch.files._audience import may_recall
from core.dispatch.files._downloading import download_others
from core.dispatch.files._fetching import input_of
from core.dispatch.files._keeping import keep_files
from core.dispatch.saved._recipe import read_recipe
from core.dispatch.saved._replaying import Stage, replay_recipe
from core.runs import Request
from core.skillpacks import Skillpack
from core.store import Tokens

_HISTORY_TURNS = 30
_JOINED_RESULTS = ("tables", "findings", "warnings")
_NO_SUCH_TABLE = "There is no table"

Progress = Callable[[str], None]


@dataclass(frozen=True)
class _Answer:
    reply: Reply
    read: Sequence[Input] = ()
    others: Sequence[Input] = ()
    """The other files that were within its reach."""


async def run_code(work: Work, skill: Skillpack, progress: Progress) -> tuple[Reply, Sequence[Input]]:
    """The reply, and the files that it comes from. A skill that takes one file runs once for each."""
    if work.is_several:
        answer = await _run_each(work, skill, progress)
    else:
        answer = await _run_widening(work, skill, progress)
    if answer.reply.ok and not work.trial:
        steps = (await asyncio.to_thread(read_recipe, skill.path)).steps if is_saved(skill) else ()
        turn = turn_of(work.message.text, answer.reply)
        await _record_turn(work, "saved" if steps else "code", turn, steps, answer)
    return answer.reply, answer.read


async def _run_widening(work: Work, skill: Skillpack, progress: Progress) -> _Answer:
    fetched = work.results.fetch
    others = fetched.others
    for wider in fetched.spare:
        try:
            return await _run_once(work, skill, fetched.files, others, progress)
        except UserError as error:
            if not str(error).startswith(_NO_SUCH_TABLE):
                raise
        found = [file for file in await work.store.files.get_many(wider) if not file.erased]
        others = [input_of(work, file) for file in await download_others(work, found)]
    return await _run_once(work, skill, fetched.files, others, progress)


async def _run_once(
    work: Work,
    skill: Skillpack,
    files: Sequence[Input],
    others: Sequence[Input],
    progress: Progress,
    index: int = 0,
) -> _Answer:
    request = await build_request(work, files, others)
    run = await asyncio.to_thread(work.open_run, index)
    await asyncio.to_thread(run.begin, request, skill, origin_of(work, files))
    stage = Stage(work.services.runner, run, _usable(work), progress)
    async with recording_reads(work, run, request, files, others) as read:
        reply = await run_without_model(skill, request, stage)
        read += others if is_saved(skill) else ()
    if work.trial:
        return _Answer(reply, read, others)
    # The bot's own keys have no colon, which keeps them from skills.
    if reply.ok and (kept := {key: value for key, value in reply.remember.items() if ":" in key}):
        await work.store.preferences.update(work.chat_key, kept)
    return _Answer(await keep_files(work, reply, _sources(files, read)), read, others)


def _sources(files: Sequence[Input], read: Sequence[Input]) -> list[Input]:
    return [*files, *(file for file in read if file not in files)]


async def run_without_model(skill: Skillpack, request: Request, stage: Stage) -> Reply:
    if is_saved(skill):
        return await replay_recipe(
            skill.name, await asyncio.to_thread(read_recipe, skill.path), request, stage
        )
    return await stage.runner.run_code(stage.run, skill, request, stage.progress)


def _usable(work: Work) -> list[Skillpack]:
    """The skills that an agent or a saved command may run on the caller's behalf."""
    return [skill for skill in work.services.table.skills(work.caller) if not is_saved(skill)]


async def _run_each(work: Work, skill: Skillpack, progress: Progress) -> _Answer:
    """Each file is an agent of the run, with a result of its own."""
    fetched = work.results.fetch
    replies, read = [], []
    for index, file in enumerate(fetched.files):
        try:
            answer = await _run_once(work, skill, [file], fetched.others, progress, index)
        except UserError as error:
            answer = _Answer(_failure_of(file.name, work.services.redact(str(error))), [file])
        await _finish(work, index, answer.reply)
        replies.append(answer.reply)
        read += [each for each in answer.read if each not in read]
    for index, unusable in enumerate(fetched.unusable, len(replies)):
        replies.append(_failure_of(unusable.name, unusable.reason))
        run, origin = await asyncio.to_thread(work.open_run, index), origin_of(work, (), [unusable.name])
        await asyncio.to_thread(run.begin, await build_request(work, ()), skill, origin)
        await _finish(work, index, replies[-1])
    return _Answer(_joined(replies), read, fetched.others)


def _failure_of(name: str, reason: str) -> Reply:
    return Reply.of(reason if reason.startswith(name) else f"{name}: {reason}", ok=False)


async def _finish(work: Work, index: int, reply: Reply) -> None:
    await asyncio.to_thread(lambda: work.open_run(index).finish(reply, "" if reply.ok else reply.text))


def _joined(replies: Sequence[Reply]) -> Reply:
    parts = [part for reply in replies for part in (Text(""), *reply.parts)][1:]
    data = {**replies[0].data, "per_file": [reply.data for reply in replies]}
    for key in _JOINED_RESULTS:
        if lists := [reply.data[key] for reply in replies if isinstance(reply.data.get(key), list)]:
            data[key] = [item for items in lists for item in items]
    return Reply(parts, data, all(reply.ok for reply in replies), any(reply.ask_agent for reply in replies))


async def run_agent(
    work: Work, code_reply: Reply | None, progress: Progress
) -> tuple[Reply, Sequence[Input]]:
    agent, store, fetched = work.services.agent, work.store, work.results.fetch
    if agent is None:
        raise UserError("The language model was switched off before I got to this. Commands still work.")
    if await company_tokens_left(work) == 0:
        return Reply(
            [Text(COMPANY_LIMIT)], {"stopped": COMPANY_LIMIT, "model_unavailable": True}, ok=False
        ), ()
    request = await build_request(work, fetched.files, fetched.others)
    run = await asyncio.to_thread(work.open_run)
    if code_reply is None:
        await asyncio.to_thread(run.begin, request, work.route.skill, origin_of(work, fetched.files))
    turns = await store.conversations.turns(work.job.conversation, _HISTORY_TURNS, skip_job=work.job.id)
    task = AgentTask(
        run=run,
        request=request,
        text=work.route.user_message,
        skill=work.route.skill,
        instructions=work.route.instructions,
        code_reply=code_reply,
        history=[turn["turn"] for turn in turns if may_recall(work, turn)],
        definitions=request.preferences.get("definitions") or (),
        skills=_usable(work),
        token_budget=await tokens_left(work),
    )
    spent: list[Tokens] = []
    try:
        async with recording_reads(work, run, request, fetched.files, fetched.others) as read:
            result = await agent.answer(task, progress, lambda used, made: spent.append(Tokens(used, made)))
            names = {place["file"] for step in result.steps for place in step.get("reads", ())}
            read += [file for file in fetched.others if file.name in names]
    finally:
        # Tokens count even when the run is stopped, and again when a crash makes it run again.
        total = Tokens(sum(call.input for call in spent), sum(call.output for call in spent))
        if total.total:
            await store.usage.record(uuid.uuid4().hex, work.chat_key, work.caller.key, total)
    reply = await keep_files(work, result.reply, _sources(fetched.files, read))
    if reply.ok:
        await _record_turn(work, "agent", result.turn, result.steps, _Answer(reply, read, fetched.others))
    return reply, read


async def _record_turn(
    work: Work, answered_by: str, turn: Mapping[str, Any], steps: Sequence[Mapping[str, Any]], answer: _Answer
) -> None:
    """History for the model, and the trace that `/why` shows."""
    fetched = work.results.fetch
    sources = _sources(fetched.files, answer.read)
    content = {
        "turn": turn,
        "answered_by": answered_by,
        "steps": list(steps),
        "command": work.route.name,
        "rest": fetched.rest,
        "overrides": fetched.overrides,
        "files": [asdict(file) for file in fetched.files],
        "others": [asdict(file) for file in answer.others],
        "read": [asdict(file) for file in answer.read],
        "used": [file.id for file in sources],
        "owner": work.caller.key if work.confidential or any(file.private for file in sources) else "",
        "confidential": work.confidential,
        **record_of(answer.reply),
        **asked_in(work, answer.reply, fetched.today or (await question_before(work, fetched.files))[1]),
        "run_id": work.run_id,
        "agent_id": work.job.request.get("agent_id") or "main",
    }
    await work.store.conversations.record_turn(work.job.id, work.chat_key, work.job.conversation, content)
    if work.schedule_id and (names := [file.name for file in answer.read if file not in fetched.files]):
        await work.store.schedules.amend(work.schedule_id, reads=names)
