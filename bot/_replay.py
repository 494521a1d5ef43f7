"""Running a recorded request again, on the same inputs and with today's skill."""

import asyncio
from collections.abc import Mapping
from typing import Any

from bot._settings import Settings
from bot._wiring import open_services
from core.agent import AgentTask
from core.chat import Reply, UserError
from core.dispatch import Route, Services, Stage, needs_model, run_without_model
from core.runs import Request, Run, new_run_id
from core.skillpacks import Skillpack


async def replay(settings: Settings, recorded: Mapping[str, Any]) -> tuple[Run, Reply]:
    """`recorded` is an agent's request.json. Nothing is sent to its chat, and no file there changes."""
    request, name = Request.from_json({**recorded, **recorded.get("given", {})}), recorded["skill"]
    if gone := [file.name for file in request.files if not file.path.exists()]:
        raise UserError(f"This run can't be replayed: {', '.join(gone)} is no longer stored.")
    async with open_services(settings, (), warm=False) as services:
        skill = services.table.find(name, request.chat_key)
        if not isinstance(skill, Skillpack):
            if name != "agent":
                raise UserError(f"This run can't be replayed: there is no skill called {name}.")
            skill = None
        run = await asyncio.to_thread(Run.open, settings.home, name, new_run_id())
        await asyncio.to_thread(run.begin, request, skill)
        try:
            reply = await _answer(services, run, request, Route(name, request.arguments, skill=skill))
        except UserError as error:
            reply = Reply.of(str(error), ok=False)
        await asyncio.to_thread(run.finish, reply, "" if reply.ok else reply.text)
        return run, reply


async def _answer(services: Services, run: Run, request: Request, route: Route) -> Reply:
    skills = services.table.skills(None)
    if route.skill and not needs_model(route.skill):
        stage = Stage(services.runner, run, skills, lambda _text: None)
        return await run_without_model(route.skill, request, stage)
    if services.agent is None:
        raise UserError("A model answered this run. Set OPENAI_API_KEY and SLASHSHEET_MODEL to replay it.")
    task = AgentTask(run, request, route.user_message, route.skill, route.instructions, skills=skills)
    return (await services.agent.answer(task, lambda _text: None, lambda _used, _made: None)).reply
