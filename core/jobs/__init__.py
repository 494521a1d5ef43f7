"""The durable queue and schedules. This is the only package that imports DBOS."""

from core.jobs._queue import JobQueue
from core.jobs._schedules import Scheduler

__all__ = ["JobQueue", "Scheduler"]
