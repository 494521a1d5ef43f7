"""The agent's front door."""

from collections.abc import Callable, Sequence
from typing import Any

from core.agent._types import AgentConfig, AgentResult, AgentTask, Step
from core.chat import Check, Part


class Agent:
    def __init__(self, config: AgentConfig, runner: Any, loader: Any) -> None:
        self._config = config

    async def answer(
        self, task: AgentTask, progress: Callable[[str], None], on_usage: Callable[[int, int], None]
    ) -> AgentResult:
        raise NotImplementedError

    async def check(self) -> Check:
        raise NotImplementedError

    async def close(self) -> None:
        pass


def explain_steps(steps: Sequence[Step]) -> list[Part]:
    raise NotImplementedError
