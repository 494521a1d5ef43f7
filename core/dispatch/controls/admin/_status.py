"""`/status`."""

import time
from collections import Counter

from core.chat import Part, Reply, Text
from core.dispatch._budget import start_of_day
from core.dispatch._table import ADMIN_GROUP, Control
from core.dispatch._work import Work
from core.store import REFUSED

_SETBACKS_SHOWN = 5
_SLOW_SECONDS = 120


async def _status(work: Work, _arguments: str) -> Reply:
    sections = {
        "Platforms": _platforms(work),
        "Queue": await _queue(work),
        "Today, since midnight UTC": await _today(work),
        "Model": await _model(work),
        "Skills": _skills(work),
    }
    parts: list[Part | str] = []
    for title, lines in sections.items():
        parts += [Text(title, "bold"), *map(work.services.redact, lines)]
    return Reply.of(*parts)


def _platforms(work: Work) -> list[str]:
    lines = []
    for name, adapter in work.services.adapters.items():
        health = adapter.health()
        mark, state = ("✓", "connected") if health.connected else ("⚠", "down")
        lines.append(f"{mark} {name}: {health.detail or state}")
    return lines


async def _queue(work: Work) -> list[str]:
    jobs = [
        job for job in await work.store.jobs.unfinished() if job.id != work.job.id and job.lane != "local"
    ]
    if not jobs:
        return ["✓ Nothing is running or waiting."]
    running, waited = sum(bool(job.owner) for job in jobs), time.time() - jobs[0].created_at
    lines = [f"Running: {running:,}. Waiting: {len(jobs) - running:,}."]
    if waited > _SLOW_SECONDS:
        lines.append(
            f"⚠ The oldest, {jobs[0].command} in {jobs[0].chat}, came {waited // 60:,.0f} minutes ago."
        )
    return lines


async def _today(work: Work) -> list[str]:
    people, counts = work.store.people, Counter[str]()
    for use in await people.use_since(start_of_day()):
        counts[REFUSED if use.command == REFUSED else use.outcome] += use.requests
    mark = "⚠" if counts["failed"] or counts["undelivered"] else "✓"
    tally = "{mark} Answered: {ok:,}. Failed: {failed:,}. Undelivered: {undelivered:,}. Refused: {refused:,}."
    figures = {key: counts[key] for key in ("ok", "failed", "undelivered", REFUSED)}
    setbacks = await people.setbacks_since(start_of_day(), _SETBACKS_SHOWN)
    latest = (f"• {command}: {outcome}, run {run}" for run, command, outcome in setbacks)
    return [tally.format(mark=mark, **figures), *latest]


async def _model(work: Work) -> list[str]:
    agent, cap = work.services.agent, work.services.config.company_daily_tokens
    if agent is None:
        return ["None is set. Commands work without one."]
    used = (await work.store.usage.since(start_of_day())).total
    if not cap:
        return [f"{agent.model_name}: {used:,} tokens today, with no company-wide cap."]
    return [f"{'⚠ ' if used >= cap else ''}{agent.model_name}: {used:,} of {cap:,} tokens today."]


def _skills(work: Work) -> list[str]:
    table = work.services.table
    skills = [each for each in table.commands(work.caller, with_unavailable=True) if not each.control]
    lines = [f"Ready: {sum(not skill.unavailable for skill in skills):,}."]
    if unavailable := [skill.name for skill in skills if skill.unavailable]:
        lines.append(f"Unavailable here: {', '.join(unavailable)}.")
    return [*lines, *(f"⚠ {name} failed to load: {fault}" for name, fault in table.load_faults().items())]


CONTROLS = (
    Control(
        "status",
        "Show the platforms, the queue, today's failures, the model and the skills.",
        _status,
        group=ADMIN_GROUP,
        admin=True,
        skips_queue=True,
    ),
)
