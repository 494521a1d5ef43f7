"""The agent's front door."""

import asyncio
from collections.abc import Awaitable, Callable

from core.agent._briefing import Briefer
from core.agent._checkup import check_model
from core.agent._ending import result_of
from core.agent._figures import Evidence, Fact, Source, check_answer
from core.agent._loop import Loop
from core.agent._markdown import to_parts
from core.agent._models import Model
from core.agent._turns import turn_of
from core.agent._types import AgentConfig, AgentResult, AgentTask
from core.chat import Check, Reply
from core.errors import UserError
from core.runs import Runner
from core.skillpacks import SkillLoader


class Agent:
    def __init__(self, config: AgentConfig, runner: Runner, loader: SkillLoader) -> None:
        self._config = config
        self._model = Model(config)
        self._loader = loader
        self._briefer = Briefer(config, runner, loader)
        self._starting: Awaitable[object] | None = None

    @property
    def model_name(self) -> str:
        return self._config.model

    def start(self) -> None:
        """Begin loading what the first answer needs. It is optional, and returns at once."""
        self._starting = self._starting or asyncio.gather(
            self._model.load(), asyncio.to_thread(_warm_up), return_exceptions=True
        )

    async def answer(
        self, task: AgentTask, progress: Callable[[str], None], on_usage: Callable[[int, int], None]
    ) -> AgentResult:
        """A model's faults and the limits end in a reply, not an exception. Cancel the task to stop it."""
        self.start()
        try:
            briefing = await self._briefer.brief(task, progress)
        except UserError as error:
            reply = Reply(Reply.of(str(error)).parts, {"unverified": [], "cautions": []}, ok=False)
            return AgentResult(reply, turn_of(task.text, reply))
        ending = await Loop(self._config, self._model, briefing, task.token_budget, on_usage).run()
        return await asyncio.to_thread(result_of, ending, briefing, task)

    async def check(self) -> Check:
        return await check_model(self._config, self._model, self._loader)

    async def close(self) -> None:
        if self._starting:
            await self._starting
        await self._model.close()


def _warm_up() -> None:
    """Load the Markdown parser and compile the check's patterns."""
    known = Evidence([5, 7], facts=[Fact(5, "a", 0, {"b": ["c"]}, trend=1)], names=[("b", "North")])
    check_answer(to_parts("North rose 5 in 2020, from 5 to 7."), [Source(known)])
