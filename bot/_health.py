"""The `/healthz`, `/readyz` and `/metrics` routes."""

import asyncio
import shutil
from dataclasses import asdict
from typing import TYPE_CHECKING

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from bot._metrics import Metrics
from core.chat import Health
from core.dispatch import Services
from core.store import StoreUnavailable

if TYPE_CHECKING:
    from core.jobs import JobQueue

_DATABASE_SECONDS = 2
LEAST_FREE_MB = 50


class Monitor:
    def __init__(self, services: Services, queue: "JobQueue", metrics: Metrics) -> None:
        self._services = services
        self._queue = queue
        self._metrics = metrics
        self.phase = "starting"

    def add_routes(self, app: web.Application) -> None:
        app.router.add_get("/healthz", self._healthz)
        app.router.add_get("/readyz", self._readyz)
        app.router.add_get("/metrics", self._metrics_page)

    async def _healthz(self, _request: web.Request) -> web.Response:
        """Always 200: a restart mends neither a platform's outage nor the database's."""
        return web.json_response(await self._report())

    async def _readyz(self, _request: web.Request) -> web.Response:
        report = await self._report()
        return web.json_response(report, status=200 if report["status"] == "ok" else 503)

    async def _metrics_page(self, _request: web.Request) -> web.Response:
        await self._report()
        return web.Response(body=self._metrics.text(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def _report(self) -> dict[str, object]:
        platforms = {name: adapter.health() for name, adapter in self._services.adapters.items()}
        own = {"database": await self._database(), "disk": self._disk()}
        for name, health in (platforms | own).items():
            self._metrics.up.labels(name).set(health.connected)
        self._metrics.running.set(self._queue.running)
        working = all(health.connected for health in (platforms | own).values())
        return {
            "status": self.phase or ("ok" if working else "degraded"),
            "platforms": {name: self._shown(health) for name, health in platforms.items()},
            **{name: self._shown(health) for name, health in own.items()},
        }

    def _shown(self, health: Health) -> dict[str, object]:
        return {**asdict(health), "detail": self._services.redact(health.detail)}

    async def _database(self) -> Health:
        try:
            async with asyncio.timeout(_DATABASE_SECONDS):
                self._metrics.unfinished.set(await self._services.store.jobs.count_unfinished())
        except (StoreUnavailable, TimeoutError) as error:
            return Health(False, str(error) or "it does not answer")
        return Health(True) if self._queue.healthy else Health(False, "the heartbeat can't be written")

    def _disk(self) -> Health:
        try:
            free_mb = shutil.disk_usage(self._services.store.home).free // 2**20
        except OSError as error:
            return Health(False, str(error.strerror))
        return Health(free_mb >= LEAST_FREE_MB, f"{free_mb:,} MB free")
