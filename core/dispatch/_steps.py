"""The steps of every job. Each returns JSON for those after it, and may be run again after a crash."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace
from typing import Any

from core.chat import DeliveryError, Posted, Reply, Text, UserError
from core.dispatch._answering import run_agent, run_code
from core.dispatch._delivery import deliver, progress_line, show_status
from core.dispatch._fetching import build_request, fetch_inputs
from core.dispatch._routing import needs_model
from core.dispatch._work import Work

_log = logging.getLogger(__name__)

Json = dict[str, Any]

_UNCHANGED = "⚠ The file has not changed since this schedule last ran."


async def _status(work: Work) -> Json:
    if not work.route.runs or work.job.stop:
        return {}
    text = f"Working on {work.adapter.spell(work.route.name)}…" if work.route.skill else "Thinking…"
    posted = await show_status(work, text, "status")
    await _follow_thread(work, posted)
    return {"posted": asdict(posted) if posted else None}


async def _follow_thread(work: Work, posted: Posted | None) -> None:
    """A slash command's conversation goes on in the thread of the bot's first message."""
    if posted and posted.thread and work.message.opens_thread and not work.route.control:
        await work.store.conversations.move_to_thread(work.job.conversation, posted.thread)


async def _fetch(work: Work) -> Json:
    if not work.route.runs:
        return {}
    try:
        work = replace(work, message=await work.adapter.resolve(work.message))
    except DeliveryError as error:
        _log.warning("Could not look the message up: %s", error)
    return await fetch_inputs(work)


async def _code(work: Work) -> Json:
    route = work.route
    if route.control:
        reply = await route.control.handle(work, route.arguments)
    elif route.answer:
        reply = route.answer
    elif route.skill and not needs_model(route.skill):
        async with progress_line(work, work.posted("status")) as progress:
            reply = await run_code(work, route.skill, progress)
        can_go_on = bool(work.services.agent and route.skill.instructions)
        reply = replace(reply, ask_agent=reply.ask_agent and can_go_on)
    else:
        return {}
    return {"reply": reply.to_json(), "begun": route.runs}


def first_reply(work: Work) -> Reply | None:
    """The answer, or the failure, that came before the agent's turn."""
    stored = next(
        filter(None, (work.result(step).get("reply") for step in ("status", "fetch", "code"))), None
    )
    return Reply.from_json(stored) if stored else None


async def _deliver(work: Work) -> Json:
    reply = first_reply(work)
    if reply is None:
        return {}
    return await _record_and_send(work, _with_notices(work, reply), "deliver", work.posted("status"))


async def _agent(work: Work) -> Json:
    code_reply = first_reply(work)
    if code_reply and not code_reply.ask_agent:
        return {}
    async with progress_line(work, await _agent_status(work)) as progress:
        reply = await run_agent(work, code_reply, progress)
    return {"reply": replace(reply, ask_agent=False).to_json(), "begun": True}


async def _agent_status(work: Work) -> Posted | None:
    """After the code's reply has taken the first status message, the agent needs its own."""
    if first_reply(work) is None:
        return work.posted("status")
    receipts = work.store.receipts(work.job.id, "agent")
    if (known := await receipts.get("status")) is not None:
        return replace(work.posted("deliver") or Posted(""), id=known)
    if posted := await show_status(work, "Thinking…", "agent-status"):
        await receipts.put("status", posted.id)
    return posted


async def _deliver_agent(work: Work) -> Json:
    stored = work.result("agent").get("reply")
    if not stored:
        return {}
    reply = Reply.from_json(stored)
    if first_reply(work) is None:
        reply = _with_notices(work, reply)
    return await _record_and_send(work, reply, "deliver_agent", await _agent_status(work))


def _with_notices(work: Work, reply: Reply) -> Reply:
    notices = list(work.result("fetch").get("notices", ()))
    skill = work.route.skill
    typed_bare = not (work.route.arguments or work.message.files or work.schedule_id)
    if skill and skill.argument_hint and typed_bare and _hint_helps(work, reply, skill.argument_hint):
        notices.append(
            f"{'Tip' if reply.ok else 'Usage'}: {work.adapter.spell(skill.name)} {skill.argument_hint}"
        )
    if work.schedule_id:
        notices.append(f"Run by schedule {work.schedule_id} of {work.author}.")
    unchanged = [Text(_UNCHANGED)] if work.result("fetch").get("unchanged") else []
    return replace(reply, parts=[*unchanged, *reply.parts, *(Text(notice, "note") for notice in notices)])


def _hint_helps(work: Work, reply: Reply, hint: str) -> bool:
    """Not under a fault of the file's, nor where every argument is optional, so that none was missing."""
    if reply.ok or not work.route.runs:
        return True
    return not (work.job.stop or work.result("fetch").get("reply") or hint.startswith("["))


async def _record_and_send(work: Work, reply: Reply, step: str, status: Posted | None) -> Json:
    run_dir = await _close_run(work, reply) if "refusal" not in work.job.request else None
    posted = await deliver(work, reply, step, status)
    if status is None and step == "deliver":
        await _follow_thread(work, posted)
    return {"posted": asdict(posted) if posted else None, "ok": reply.ok, "run_dir": run_dir}


async def _close_run(work: Work, reply: Reply) -> str | None:
    """The answer matters more than its record, so a full disk here does not hold it back."""
    results = [work.result(step) for step in STEPS]
    begun = any(result.get("begun") for result in results)
    error = next((result["error"] for result in results if "error" in result), "" if reply.ok else reply.text)
    request = None if begun else await build_request(work)

    def write() -> str:
        run = work.open_run()
        if request:
            run.begin(request, work.route.skill)
        run.finish(reply, error)
        return str(run.dir)

    try:
        return await asyncio.to_thread(write)
    except (OSError, UserError) as problem:
        _log.error("Could not write the run's folder: %s", problem)
        return None


# Unfinished jobs hold their results under these names, so later releases must keep them.
STEPS: dict[str, Callable[[Work], Awaitable[Json]]] = {
    "status": _status,
    "fetch": _fetch,
    "code": _code,
    "deliver": _deliver,
    "agent": _agent,
    "deliver_agent": _deliver_agent,
}
SENDING_STEPS = ("deliver", "deliver_agent")
