"""Building the core's parts from the settings."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from bot._loader import make_loader
from bot._runner import make_runner
from bot._secrets import redactor
from bot._settings import MEGABYTE, Settings
from core.agent import AgentConfig
from core.chat import Adapter, Command, UserError
from core.dispatch import CONTROLS, Access, CommandTable, DispatchConfig, Services, Shelf
from core.runs import Runner
from core.skillpacks import SkillLoader, canonical_name
from core.store import Store

if TYPE_CHECKING:
    from core.agent import Agent

# The SDK refuses an empty key, which a local server does not need.
_NO_KEY = "none"


def make_agent(settings: Settings, runner: Runner, loader: SkillLoader) -> "Agent | None":
    if not (settings.model and (settings.openai_api_key or settings.openai_base_url)):
        return None
    from core.agent import Agent  # slow to import

    config = AgentConfig(
        model=settings.model,
        api_key=settings.openai_api_key or _NO_KEY,
        base_url=settings.openai_base_url,
        api=settings.model_api,
        send_samples=settings.send_samples,
        max_steps=settings.agent_steps,
        max_seconds=settings.agent_seconds,
        max_run_tokens=settings.run_tokens,
        history_chars=settings.history_chars,
        request_seconds=settings.model_timeout_seconds,
    )
    return Agent(config, runner, loader)


def open_store(settings: Settings) -> Store:
    try:
        return Store(settings.home, settings.database_url)
    except OSError as error:
        raise UserError(
            f"Can't write to {settings.home}: {error.strerror}. Set SLASHSHEET_HOME to a writable folder."
        ) from None


def _dispatch_config(settings: Settings, more_admins: Sequence[str] = ()) -> DispatchConfig:
    return DispatchConfig(
        allow=frozenset(settings.allow),
        admins=frozenset([*settings.admins, *more_admins]),
        admin_contact=settings.admin_contact,
        restrictions={canonical_name(name): frozenset(who) for name, who in settings.restrict.items()},
        rate_limit=settings.rate_limit,
        queue_limit=settings.queue_limit,
        daily_tokens=settings.daily_tokens,
        company_daily_tokens=settings.company_daily_tokens,
        max_file_bytes=int(settings.max_file_mb * MEGABYTE),
        link_hosts=settings.link_hosts,
        google_key_file=settings.google_key_file,
        google_api_url=settings.google_api_url,
    )


def _command_table(settings: Settings, loader: SkillLoader) -> CommandTable:
    return CommandTable(CONTROLS, loader, Shelf(settings.home), _dispatch_config(settings))


def public_commands(settings: Settings) -> list[Command]:
    return _command_table(settings, make_loader(settings)).commands(with_unavailable=True)


@asynccontextmanager
async def open_services(
    settings: Settings,
    adapters: Sequence[Adapter],
    *,
    warm: bool,
    more_admins: Sequence[str] = (),
    runner: Runner | None = None,
) -> AsyncIterator[Services]:
    async with AsyncExitStack() as stack:
        if runner is None:
            runner = make_runner(settings, warm)
            stack.push_async_callback(runner.close)
        store = open_store(settings)
        stack.callback(store.close)
        loader, config = make_loader(settings), _dispatch_config(settings, more_admins)
        if agent := make_agent(settings, runner, loader):
            stack.push_async_callback(agent.close)
            if warm:
                agent.start()
        by_platform = {adapter.platform: adapter for adapter in adapters}
        access, table = Access(config, store, by_platform), _command_table(settings, loader)
        yield Services(config, store, runner, agent, by_platform, access, table, redactor(settings))
