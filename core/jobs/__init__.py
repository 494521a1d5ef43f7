"""The durable queue. This is the only package that imports DBOS."""

from core.jobs._queue import JobQueue

__all__ = ["JobQueue"]
