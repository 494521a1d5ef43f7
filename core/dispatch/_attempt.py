"""One try at a job, in stretches: those that need a worker, and those that wait for the platform."""

from typing import TYPE_CHECKING

from core.dispatch._steps import to_send
from core.dispatch._watching import Postponed
from core.dispatch._work import Work
from core.store import Job, Superseded

if TYPE_CHECKING:
    from core.dispatch._pipeline import Pipeline


class Attempt:
    """One worker's try at a job. It ends quietly if another worker takes over."""

    def __init__(self, pipeline: "Pipeline", work: Work | None) -> None:
        self._pipeline = pipeline
        self._work = work
        self._next = 0
        self._pause = 0.0

    @property
    def job(self) -> Job | None:
        """None once there is nothing more to do."""
        return self._work.job if self._work else None

    async def work(self) -> None:
        """Go on until the job has to wait for its platform."""
        while self._work and not self._waits():
            await self.step(self._pipeline.step_names[self._next])

    async def wait(self) -> None:
        """Go on until the job needs a worker again."""
        while self._work and self._waits():
            await self.step(self._pipeline.step_names[self._next])

    async def run_all(self) -> None:
        while self._work:
            await self.step(self._pipeline.step_names[self._next])

    async def step(self, name: str) -> None:
        """Run a step or, if it was postponed, wait until it may be run again."""
        work, pause, self._pause = self._work, self._pause, 0.0
        try:
            if work and pause:
                work = await self._pipeline.pause(work, pause)
            elif work:
                work = await self._pipeline.advance(work, name)
                self._next = self._pipeline.step_names.index(name) + 1
        except Postponed as postponed:
            self._pause = postponed.seconds
        except Superseded:
            work = None
        self._work = work if work and work.job.state != "done" else None

    def _waits(self) -> bool:
        step, work = self._pipeline.step_names[self._next], self._work
        return bool(self._pause or (work and step not in work.job.results and to_send(work, step)))
