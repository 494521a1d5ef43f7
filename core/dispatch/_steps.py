"""The steps of every job. Each may be run again after a crash, and returns None if it had nothing to do."""

import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from core.chat import DeliveryError, File, Posted, Reply, Text, UserError, WithdrawsStatus
from core.dispatch._alerts import judge, may_stay_silent, schedule_of
from core.dispatch._answering import Progress, run_agent, run_code
from core.dispatch._delivery import Delivery, deliver, progress_line, show_status
from core.dispatch._recording import close_run, record_undelivered
from core.dispatch._results import Answered, Fetched, Input, Result, Sent, Shown
from core.dispatch._routing import needs_model, without_the_model
from core.dispatch._work import Work
from core.dispatch.files._fetching import fetch_inputs
from core.dispatch.files._options import options_notices
from core.runs import Run

_log = logging.getLogger(__name__)

_UNCHANGED = "⚠ The file has not changed since this schedule last ran."
_STOPPED_SENDING = "Stopped before I had sent all of my answer."
_STOP_PATIENCE_SECONDS = 60


async def say_queued(work: Work) -> Shown:
    """No step: it is said while the job waits for its first."""
    head = await work.store.jobs.head_of_line(work.job)
    behind = bool(head and head.id != work.job.id)
    text = "Queued behind an earlier request here…" if behind else "Queued: I am busy, and will start soon…"
    posted = await show_status(work, text, "queued")
    await _follow_thread(work, posted)
    return Shown(posted=posted, behind_others=behind)


async def _status(work: Work) -> Shown | None:
    started, line = time.time(), work.results.queued.posted
    if line and work.results.queued.behind_others and not work.job.stop:
        await _withdraw(work, line)
        line = None
    if not work.route.runs or work.job.stop or await may_stay_silent(work):
        return Shown(posted=line) if work.results.queued.posted else None
    text = f"Working on {work.adapter.spell(work.route.name)}…" if work.route.skill else "Thinking…"
    posted = await show_status(work, text, "status", line)
    await _follow_thread(work, posted)
    return Shown(posted=posted, started=started)


async def _withdraw(work: Work, line: Posted) -> None:
    """An answer in its place would stand above the attachments of the answers before it."""
    if isinstance(work.adapter, WithdrawsStatus):
        with suppress(DeliveryError, UserError):
            await work.adapter.withdraw_status(work.message, line)
            return
    await show_status(work, "This was queued. Its answer is below.", "queued", line)


async def _follow_thread(work: Work, posted: Posted | None) -> None:
    """A slash command's conversation goes on in the thread of the bot's first message."""
    if posted and posted.thread and work.message.opens_thread and not work.route.control:
        await work.store.conversations.move_to_thread(work.job.conversation, posted.thread)


async def _fetch(work: Work) -> Fetched | None:
    if not work.route.runs:
        return None
    try:
        work = replace(work, message=await work.adapter.resolve(work.message))
    except DeliveryError as error:
        _log.warning("Could not look the message up: %s", error)
    return await fetch_inputs(work)


async def _code(work: Work) -> Answered | None:
    route = work.route
    if route.control:
        answer = await route.control.run(work, route.arguments)
        return Answered(answer) if isinstance(answer, Reply) else answer
    if route.answer:
        return Answered(route.answer)
    if not route.skill or needs_model(route.skill):
        return None
    async with progress_line(work, work.results.status.posted) as progress:
        reply, read = await run_code(work, route.skill, progress)
    can_go_on = bool(work.services.agent and route.skill.instructions)
    if reply.defer and can_go_on:
        return None
    return Answered(replace(reply, ask_agent=reply.ask_agent and can_go_on), read=read)


async def _deliver(work: Work) -> Sent | None:
    return await _send(work, work.results.first, "deliver", work.results.status.posted)


async def _agent(work: Work) -> Answered:
    async with progress_line(work, await _agent_status(work)) as progress:
        reply, read = await run_agent(work, work.results.first.reply, progress)
        if reply.data.get("model_unavailable") and work.results.fetch.files:
            reply, read = await _by_code(work, reply, progress) or (reply, read)
    return Answered(replace(reply, ask_agent=False), read=read)


async def _by_code(work: Work, failure: Reply, progress: Progress) -> tuple[Reply, Sequence[Input]] | None:
    route = without_the_model(work.route, work.caller, work.services.table)
    if not (route and route.skill):
        return None
    reply, read = await run_code(replace(work, route=route), route.skill, progress)
    cause = failure.data["stopped"]
    if not reply.ok:
        return replace(reply, parts=[Text(cause), Text("I tried without the model:"), *reply.parts]), read
    return replace(reply, parts=[*reply.parts, Text(f"Answered without the model. {cause}", "note")]), read


async def _agent_status(work: Work) -> Posted | None:
    """After the code's reply has taken the first status message, the agent needs its own."""
    if work.results.first.reply is None:
        return work.results.status.posted
    if work.confidential:
        return None
    receipts = work.store.receipts(work.job.id, "agent")
    if (known := await receipts.get("status")) is not None:
        return replace(work.results.deliver.posted or Posted(""), id=known)
    if posted := await show_status(work, "Thinking…", "agent-status"):
        await receipts.put("status", posted.id)
    return posted


async def _deliver_agent(work: Work) -> Sent | None:
    if work.results.agent.reply is None:
        return None
    return await _send(work, work.results.agent, "deliver_agent", await _agent_status(work))


def to_send(work: Work, step: str) -> Result | None:
    """The result whose reply this step sends, if it sends any."""
    result = {"deliver": work.results.first, "deliver_agent": work.results.agent}.get(step)
    return result if result and result.reply else None


async def _send(work: Work, result: Result, step: str, status: Posted | None) -> Sent | None:
    if result.reply is None:
        return None
    verdict = judge(work, await schedule_of(work), result, result.reply)
    reply = _with_notices(work, verdict.reply or result.reply, result)
    runs = await _close(work, reply, result, step)
    delivery = await deliver(work, reply, step, status) if verdict.reply else Delivery(None)
    if status is None and step == "deliver":
        await _follow_thread(work, delivery.posted)
    if work.schedule_id and verdict.changes and (delivery.posted or not verdict.reply):
        await work.store.schedules.amend(work.schedule_id, **verdict.changes)
    return replace(await _sent(runs, reply, delivery), withheld=not verdict.reply)


async def stop_sending(work: Work, step: str) -> Sent:
    """In place of a sending step that was stopped."""
    result = to_send(work, step) or Result()
    reply = result.reply or Reply()
    runs = await _close(work, reply, result, step)
    sent = await _sent(
        runs, reply, Delivery(None, "it was stopped", [part.name for part in reply.attachments])
    )
    await deliver(work, Reply.of(_STOPPED_SENDING, ok=False), f"{step}-stopped", None, _STOP_PATIENCE_SECONDS)
    return replace(sent, stopped=True)


async def _close(work: Work, reply: Reply, result: Result, step: str) -> list[Run]:
    if "refusal" in work.job.request:
        return []
    return await close_run(work, reply, result.error, by_agent=step == "deliver_agent")


async def _sent(runs: list[Run], reply: Reply, delivery: Delivery) -> Sent:
    if delivery.cause:
        await record_undelivered(runs, delivery.cause, delivery.missing, whole=delivery.posted is None)
    run_dir = str(runs[0].dir) if runs else ""
    return Sent(posted=delivery.posted, ok=reply.ok, run_dir=run_dir, whole=not delivery.cause)


def _with_notices(work: Work, reply: Reply, result: Result) -> Reply:
    fetched = work.results.fetch
    files = (result.read if isinstance(result, Answered) else ()) or fetched.files
    notices = [] if fetched.reply or result.stopped else options_notices(files, fetched.saved_options)
    if result is work.results.agent and work.results.first.reply:
        return replace(reply, parts=[*reply.parts, *(Text(notice, "note") for notice in notices)])
    is_edit = any(isinstance(part, File) and part.role == "version" for part in reply.parts)
    provenance = fetched.provenance_of_edit if is_edit and not work.route.control else fetched.provenance
    used_the_chosen = provenance and any(file in files for file in fetched.files)
    notices = [*fetched.notices, *([provenance] if used_the_chosen else []), *notices]
    skill = work.route.skill
    typed_bare = not (work.route.arguments or work.message.files or work.schedule_id)
    if skill and skill.argument_hint and typed_bare and _hint_helps(work, reply, skill.argument_hint):
        notices.append(
            f"{'Tip' if reply.ok else 'Usage'}: {work.adapter.spell(skill.name)} {skill.argument_hint}"
        )
    if work.schedule_id and not work.route.control:
        notices.append(f"Run by schedule {work.schedule_id} of {work.author}.")
    unchanged = [Text(_UNCHANGED)] if fetched.unchanged else []
    return replace(reply, parts=[*unchanged, *reply.parts, *(Text(notice, "note") for notice in notices)])


def _hint_helps(work: Work, reply: Reply, hint: str) -> bool:
    """Not under a fault of the file's, nor where every argument is optional, so that none was missing."""
    if reply.ok or not work.route.runs:
        return True
    return not (
        work.job.stop or work.results.first.stopped or work.results.fetch.reply or hint.startswith("[")
    )


# Unfinished jobs hold their results under these names, so later releases must keep them.
STEPS: dict[str, Callable[[Work], Awaitable[Result | None]]] = {
    "status": _status,
    "fetch": _fetch,
    "code": _code,
    "deliver": _deliver,
    "agent": _agent,
    "deliver_agent": _deliver_agent,
}
SENDING_STEPS = ("deliver", "deliver_agent")
