"""Building the runner. Apart from the wiring, so that a child can start before the rest is imported."""

from pathlib import Path

from bot._settings import MEGABYTE, SECRET_VARIABLES, Settings
from core.runs import RunLimits, Runner, RunPolicy
from core.sheets import ReadLimits


def make_runner(settings: Settings, warm: bool = False) -> Runner:
    sizes = int(settings.max_file_mb * MEGABYTE), int(settings.max_unpacked_mb * MEGABYTE)
    limits = RunLimits(
        settings.run_memory_mb * MEGABYTE, settings.run_seconds, ReadLimits(*sizes, settings.max_cells)
    )
    granted = (set(settings.skill_env) - SECRET_VARIABLES) & set(settings.variables)
    policy = RunPolicy(
        confine=settings.confine,
        granted_env={name: settings.variables[name] for name in granted},
        allow_unconfined_scripts=settings.unconfined_scripts,
        operator={
            "channel": settings.browser_channel,
            "executablePath": settings.browser_executable_path,
            "allowed_hosts": list(settings.browser_hosts),
            "search_url": settings.search_url,
            "explain_analysis": settings.explain_analysis,
        },
        secret_paths=[*_database_files(settings), *filter(None, [settings.google_key_file])],
    )
    return Runner(settings.home, limits, policy, warm)


def _database_files(settings: Settings) -> list[Path]:
    """An SQLite database outside the home folder, and the queue's file beside it."""
    name = settings.database_url.partition("sqlite:///")[2]
    path = Path(name).absolute()
    return [path, path.with_stem(f"{path.stem}-queue")] if name else []
