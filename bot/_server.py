"""`slashsheet serve`: the platforms, the queue and the HTTP server in one process."""

import asyncio
import gc
import logging
import os
import signal
import socket
import sys
import threading
import time
import uuid
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from typing import Literal

from aiohttp import web

from bot._admission import misspelt_platforms
from bot._declarations import DECLARATIONS
from bot._health import Monitor
from bot._metrics import Metrics
from bot._platforms import configured_adapters, required_variables
from bot._settings import Settings
from bot._wiring import open_services
from core.chat import Menu, UserError
from core.dispatch import Dispatcher, Pipeline, Services, erase_expired, finish_erasures
from core.jobs import JobQueue, Scheduler
from core.store import StoreUnavailable

_log = logging.getLogger(__name__)

Role = Literal["all", "gateway", "worker"]

_SKILL_SCAN_SECONDS = 2
_SCHEDULE_SECONDS = 3
_RETENTION_SECONDS = 3600
_HTTP_SHUTDOWN_SECONDS = 2
_TIDYING_SECONDS = 4
# A thread waits this long for its turn after each SQLite call; Python's 5 ms would starve the store's.
_THREAD_TURN_SECONDS = 0.0005
_DAY = 86400


async def serve(settings: Settings, role: Role) -> None:
    adapters = configured_adapters(settings)
    if not adapters:
        names = ", ".join(names[0] for names in map(required_variables, DECLARATIONS) if names)
        raise UserError(f"No platform has credentials. Run `slashsheet init`, or set one of {names}.")
    if faults := misspelt_platforms(settings, adapters):
        raise UserError("\n".join(faults))
    sys.setswitchinterval(_THREAD_TURN_SECONDS)
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, _begin_stopping, stop, settings)
    async with open_services(settings, adapters, warm=role != "gateway") as services:
        if role != "all" and services.store.database.is_sqlite:
            raise UserError(f"--role {role} needs PostgreSQL. Set SLASHSHEET_DATABASE_URL.")
        await _Server(settings, services, role).run_until(stop)


def _begin_stopping(stop: asyncio.Event, settings: Settings) -> None:
    """Calls to a database that is gone never return, so stopping has a deadline. No job is lost by it."""

    def give_up() -> None:
        _log.warning("Stopped without tidying up, as something does not answer")
        os._exit(0)

    stop.set()
    deadline = threading.Timer(settings.drain_seconds + _TIDYING_SECONDS, give_up)
    deadline.daemon = True
    deadline.start()


class _Server:
    def __init__(self, settings: Settings, services: Services, role: Role) -> None:
        self._settings = settings
        self._services = services
        self._receives = role != "worker"
        self._works = role != "gateway"
        self._process_id = f"{socket.gethostname()}-{os.getpid()}-{uuid.uuid4().hex[:6]}"
        metrics = Metrics()
        self._pipeline = Pipeline(services, metrics.record)
        workers = settings.workers if self._works else 0
        self._queue = JobQueue(
            services.store, self._pipeline, self._process_id, workers, settings.person_share
        )
        self._dispatcher = Dispatcher(services, self._queue.start_job, self._process_id)
        self._scheduler = Scheduler(services.store, self._dispatcher)
        self._monitor = Monitor(services, self._queue, metrics)
        self._menus: dict[str, list[Menu]] = {}

    async def run_until(self, stop: asyncio.Event) -> None:
        async with AsyncExitStack() as stack:
            await self._start(stack)
            chores = [asyncio.create_task(chore) for chore in self._chores()]
            await stop.wait()
            _log.info("Stopping: running jobs get %g s to finish", self._settings.drain_seconds)
            self._monitor.phase = "stopping"
            for chore in chores:
                chore.cancel()
            await asyncio.gather(*(adapter.stop_receiving() for adapter in self._services.adapters.values()))
            await self._queue.drain(self._settings.drain_seconds)

    async def _start(self, stack: AsyncExitStack) -> None:
        address = await self._listen(stack)
        stack.push_async_callback(self._hand_over)
        stack.callback(self._queue.close)
        if self._works:
            await self._services.runner.start()
        # Recovered jobs wait for the adapters, and adapters need the queue.
        self._pipeline.suspend()
        await self._queue.start()
        for adapter in self._services.adapters.values():
            await adapter.start(self._dispatcher, receive=self._receives)
            stack.push_async_callback(adapter.close)
        self._pipeline.resume()
        if self._works:
            check = await self._services.runner.self_test()
            _log.log(
                logging.INFO if check.ok else logging.WARNING,
                "%s: %s %s",
                check.name,
                check.detail,
                check.fix,
            )
        # What is loaded by now lives for ever, and walking through it would stall every request.
        gc.freeze()
        _log.info("Listening on %s for %s", address, ", ".join(self._services.adapters))

    async def _listen(self, stack: AsyncExitStack) -> str:
        app = web.Application()
        self._monitor.add_routes(app)
        for adapter in self._services.adapters.values():
            if self._receives and (add_routes := getattr(adapter, "add_routes", None)):
                add_routes(app)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=_HTTP_SHUTDOWN_SECONDS)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        host, port = self._settings.host, self._settings.port
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise UserError(
                f"Can't listen on {host}:{port}: {error.strerror}. Set SLASHSHEET_PORT."
            ) from None
        return f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}"

    async def _hand_over(self) -> None:
        """Others take this process's leases and unfinished jobs at once, not when they lapse."""
        with suppress(StoreUnavailable):
            await self._services.store.leases.expire(self._process_id)

    def _chores(self) -> list[Coroutine[None, None, None]]:
        chores = [
            self._become_ready(),
            _every(_SKILL_SCAN_SECONDS, self._refresh_commands),
            _every(_SCHEDULE_SECONDS, self._scheduler.reconcile),
        ]
        if self._works:
            chores.append(_every(_RETENTION_SECONDS, self._erase_expired))
        return chores

    async def _become_ready(self) -> None:
        """Messages are taken already, but the first answers would be slow."""
        with suppress(UserError):
            await self._services.runner.warmed()
        self._monitor.phase = ""

    async def _refresh_commands(self) -> None:
        if await asyncio.to_thread(self._services.table.refresh):
            _log.info("The skills on disk changed")
        for platform, adapter in self._services.adapters.items() if self._receives else ():
            if (menus := await self._dispatcher.menus(platform)) != self._menus.get(platform):
                await adapter.publish_commands(menus)
                self._menus[platform] = menus

    async def _erase_expired(self) -> None:
        if await self._dispatcher.lease("retention", _RETENTION_SECONDS):
            await finish_erasures(self._services)
            if days := self._settings.retention_days:
                await erase_expired(self._services.store, days)
                for adapter in self._services.adapters.values():
                    if prune := getattr(adapter, "prune", None):
                        await prune(time.time() - days * _DAY)
            else:
                await self._services.store.database.scrub()


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await chore()
        except StoreUnavailable as error:
            _log.warning("%s", error)
        except Exception:
            _log.exception("%s failed", chore.__name__)
        await asyncio.sleep(seconds)
