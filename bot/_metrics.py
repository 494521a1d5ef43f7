"""What `/metrics` reports."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from core.dispatch import Finished

_SECONDS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._jobs = Counter(
            "slashsheet_jobs", "Jobs answered", ["platform", "command", "status"], registry=registry
        )
        self._undelivered = Counter(
            "slashsheet_undelivered",
            "Replies that a platform refused for good",
            ["platform"],
            registry=registry,
        )
        self._seconds = Histogram(
            "slashsheet_job_seconds",
            "From arrival to delivery",
            ["command"],
            buckets=_SECONDS,
            registry=registry,
        )
        self.unfinished = Gauge(
            "slashsheet_jobs_unfinished", "Queued or running, on any worker", registry=registry
        )
        self.running = Gauge("slashsheet_jobs_running", "Running in this process", registry=registry)
        self.up = Gauge(
            "slashsheet_up", "1 while a platform, the database or the disk works", ["part"], registry=registry
        )

    def record(self, job: Finished) -> None:
        self._jobs.labels(job.platform, job.command, "ok" if job.ok else "error").inc()
        self._seconds.labels(job.command).observe(job.seconds)
        if not job.delivered:
            self._undelivered.labels(job.platform).inc()

    def text(self) -> bytes:
        return generate_latest(self._registry)
