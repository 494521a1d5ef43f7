"""The pages that list, show, search and compare runs."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Generic, TypeVar

from aiohttp import web

from bot.viewer._display import kind_of
from bot.viewer._rendering import HOME, in_thread, render
from bot.viewer._timeline import timeline_of
from core.errors import UserError
from core.runs import RunRecord, diff_runs, find_run, list_runs, search_events

_RUNS_PER_PAGE, _EVENTS_PER_PAGE, _ARTIFACTS_PER_PAGE = 50, 100, 24
_STEPS_PER_PAGE = 500
_SHOWN_DIFFERENCES = 300
_CHOICES_TO_COMPARE = 100
_MAX_PAGE_DIGITS = 6

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Page(Generic[_Item]):
    rows: list[_Item]
    number: int
    has_more: bool


def named_run(request: web.Request) -> RunRecord:
    reference = "{skill}/{run}".format_map(request.match_info)
    try:
        return find_run(request.app[HOME], reference)
    except UserError:
        raise UserError(f"There is no run {reference}. Retention or /purge may have deleted it.") from None


@in_thread
def runs(request: web.Request) -> web.Response:
    query = request.query
    skills, found = _runs_of_skill(request)
    status, text = query.get("status", ""), query.get("text", "").strip()
    first, last = _day(request, "from"), _day(request, "to")
    matching = (
        each
        for each in found
        if (not status or each.status == status)
        and (not text or each.mentions(text))
        and (not first or each.started.astimezone().date() >= first)
        and (not last or each.started.astimezone().date() <= last)
    )
    return render(request, "runs", page=_page(request, matching, _RUNS_PER_PAGE), skills=skills)


@in_thread
def run(request: web.Request) -> web.Response:
    found = named_run(request)
    timelines = {agent.id: timeline_of(found, agent.id) for agent in found.agents}
    steps = {name: _page(request, line.steps, _STEPS_PER_PAGE) for name, line in timelines.items()}
    return render(request, "run", run=found, whole=timeline_of(found), timelines=timelines, steps=steps)


@in_thread
def search(request: web.Request) -> web.Response:
    skills, found = _runs_of_skill(request)
    text, event_type, agent, source = (
        request.query.get(key, "").strip() for key in ("text", "type", "agent", "in")
    )
    events = search_events(found, agent=agent, type=event_type, text=text, memory=source != "events")
    wanted = (event for event in events if event.memory or source != "memory")
    return render(request, "search", page=_page(request, wanted, _EVENTS_PER_PAGE), skills=skills, text=text)


@in_thread
def artifacts(request: web.Request) -> web.Response:
    skills, found = _runs_of_skill(request)
    kind, text = request.query.get("kind", ""), request.query.get("text", "").strip().casefold()
    files = (
        (each, agent, file)
        for each in found
        for agent in each.agents
        for file in agent.artifacts()
        if kind in ("", kind_of(file.get("name"))) and text in str(file.get("name")).casefold()
    )
    return render(request, "artifacts", page=_page(request, files, _ARTIFACTS_PER_PAGE), skills=skills)


@in_thread
def compare(request: web.Request) -> web.Response:
    home, agent = request.app[HOME], request.query.get("agent", "")
    chosen = [find_run(home, reference) for reference in request.query.getall("run", ()) if reference]
    choices = {each.dir: each for each in [*list_runs(home, limit=_CHOICES_TO_COMPARE), *chosen]}
    values = {"chosen": chosen, "choices": list(choices.values())}
    if len(chosen) != 2:
        return render(request, "compare", **values)
    left, right = chosen
    common = [each.id for each in left.agents if each.id in {other.id for other in right.agents}]
    agent = agent if agent in common else next(iter(common), "")
    differences = diff_runs(left, right, agent=agent)
    return render(
        request,
        "compare",
        **values,
        common_agents=common,
        sides=[(each, each.agent(agent), timeline_of(each, each.agent(agent).id)) for each in chosen],
        differences=differences[:_SHOWN_DIFFERENCES],
        difference_count=len(differences),
    )


def _runs_of_skill(request: web.Request) -> tuple[list[str], list[RunRecord]]:
    """Every skill that has runs, and the runs of the one asked for."""
    every = list_runs(request.app[HOME])
    wanted = request.query.get("skill", "")
    return sorted({each.skill for each in every}), [each for each in every if wanted in ("", each.skill)]


def _day(request: web.Request, key: str) -> date | None:
    typed = request.query.get(key)
    try:
        return date.fromisoformat(typed) if typed else None
    except ValueError:
        raise web.HTTPBadRequest(text=f"“{typed}” isn't a date. Write it like 2025-06-30.") from None


def _page(request: web.Request, items: Iterable[_Item], size: int) -> Page[_Item]:
    typed = request.query.get("page", "1")
    if not typed.isdecimal() or len(typed) > _MAX_PAGE_DIGITS or int(typed) < 1:
        raise UserError(f"There is no page “{typed}”.")
    start = (int(typed) - 1) * size
    found = list(islice(items, start, start + size + 1))
    return Page(found[:size], int(typed), len(found) > size)
