"""An agent's events and memory in order of time, with what they add up to."""

from dataclasses import dataclass
from typing import Any

from bot.viewer._display import moment
from core.runs import RunRecord, search_events

_FULL_WIDTH, _LEAST_WIDTH = 100, 0.5


@dataclass(frozen=True)
class Step:
    type: str
    data: dict[str, Any]
    memory: bool
    seconds: float
    """Since the run began."""

    @property
    def failed(self) -> bool:
        return not self.memory and (self.type in ("error", "undelivered") or bool(self.data.get("error")))


@dataclass(frozen=True)
class Timeline:
    steps: list[Step]

    def of_type(self, name: str) -> list[Step]:
        return [step for step in self.steps if step.type == name and not step.memory]

    def tokens(self, direction: str) -> int:
        counts = (step.data.get(f"{direction}_tokens") for step in self.of_type("model_call"))
        return sum(count for count in counts if isinstance(count, int))

    @property
    def errors(self) -> list[Step]:
        failed = [step for step in self.steps if step.failed]
        # The last event repeats the error that ended the run.
        causes = [step for step in failed if step.type not in ("run_finished", "undelivered")]
        return [step for step in failed if step.type != "run_finished" or not causes]

    @property
    def end(self) -> float:
        return self.steps[-1].seconds if self.steps else 0

    def bar(self, whole_seconds: float) -> tuple[float, float]:
        """Where it starts and how long it lasts, as percentages of the whole run."""
        if not self.steps or whole_seconds <= 0:
            return 0, _FULL_WIDTH
        start, end = (_FULL_WIDTH * at / whole_seconds for at in (self.steps[0].seconds, self.end))
        return round(start, 2), round(max(end - start, _LEAST_WIDTH), 2)


def timeline_of(run: RunRecord, agent_id: str = "") -> Timeline:
    """Of one agent, or of them all."""
    steps = []
    for event in search_events([run], agent=agent_id, memory=True):
        since = (moment(event.time) or run.started) - run.started
        steps.append(Step(event.type, event.data, event.memory, max(0, since.total_seconds())))
    return Timeline(steps)
