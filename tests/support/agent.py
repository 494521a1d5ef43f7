"""A conversation with the real agent, runner and SDK, against the scripted model."""

import json
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.agent import Agent, AgentConfig, AgentTask
from core.runs import Request, Run, Runner, new_run_id
from core.skillpacks import SkillLoader, default_roots
from tests.standins.model import KEY, MODEL, ModelServer

SALES = """Date,Region,Product,Units,Revenue
2024-01-15,North,Widget 12,10,1200.50
2024-02-20,South,Gadget,4,800.25
2024-04-03,North,Gadget,7,2150.00
2024-05-11,West,Widget 12,22,3300.75
"""
TOTAL = 'SELECT sum("Revenue") AS total FROM data'
BY_REGION = 'SELECT "Region", sum("Revenue") AS "Revenue" FROM data GROUP BY 1 ORDER BY 2 DESC'


@dataclass
class Bench:
    home: Path
    runner: Runner
    model: ModelServer
    loader: SkillLoader
    files: tuple = ()
    api: str = "chat"
    statuses: list = field(default_factory=list)
    usage: list = field(default_factory=list)

    def config(self, **settings):
        defaults = {"model": MODEL, "api_key": KEY, "base_url": self.model.url, "api": self.api}
        return AgentConfig(**defaults | settings)

    def task(self, text, *, skill=None, files=None, others=(), chat="test::1", **rest):
        files = self.files if files is None else tuple(files)
        request = Request(text, files=files, other_files=tuple(others), chat_key=chat)
        pack = skill and self.loader.get(skill)
        run = Run.open(self.home, skill or "ask", new_run_id())
        run.begin(request, pack)
        task = AgentTask(
            run, request, text, pack, pack.instructions if pack else "", skills=self.loader.list_skills()
        )
        return replace(task, **rest)

    async def ask(self, text, *moves, config=None, **task):
        self.model.script(*moves)
        agent = Agent(self.config(**config or {}), self.runner, self.loader)
        try:
            task = self.task(text, **task)
            result = await agent.answer(task, self.statuses.append, lambda *used: self.usage.append(used))
        finally:
            await agent.close()
        # Both are stored as JSON.
        return replace(
            result, turn=json.loads(json.dumps(result.turn)), steps=json.loads(json.dumps(result.steps))
        )


@asynccontextmanager
async def bench(home, *files, skill_paths=(), warm=False):
    runner = Runner(home, warm=warm)
    await runner.start()
    try:
        async with ModelServer() as model:
            yield Bench(home, runner, model, SkillLoader(default_roots(home, skill_paths)), files)
    finally:
        await runner.close()
