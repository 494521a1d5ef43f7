"""The checks behind `doctor` and `init`. One that passes yet has a `fix` is advice, not a fault."""

import asyncio
import shutil
import stat
import tempfile
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from adapters.kit import Declaration
from bot._admission import admission_checks
from bot._declarations import DECLARATIONS
from bot._health import LEAST_FREE_MB
from bot._loader import make_loader
from bot._platforms import configured_adapters, required_variables
from bot._runner import make_runner
from bot._secrets import redactor
from bot._settings import MEGABYTE, Settings
from bot._sources import DOTENV_FILE
from bot._wiring import make_agent, open_store
from core.chat import Check, UserError
from core.dispatch import CONTROLS
from core.sheets.charts import cjk_font
from core.skillpacks import canonical_name

_PATIENCE_SECONDS = 60

Checker = Callable[[Settings], Awaitable[Sequence[Check]]]


async def run_checks(settings: Settings, names: Sequence[str] = ()) -> list[Check]:
    """Run the named groups of checks, or all of them."""
    groups = await asyncio.gather(*(_guarded(name, settings) for name in names or _CHECKERS))
    redact = redactor(settings)
    return [replace(check, detail=redact(check.detail)) for group in groups for check in group]


def describe(check: Check) -> str:
    mark = "FAULT" if not check.ok else "note" if check.fix else "ok"
    return f"{mark:6}{check.name}: {check.detail}" + (f"\n{'':6}→ {check.fix}" if check.fix else "")


async def _guarded(name: str, settings: Settings) -> Sequence[Check]:
    """A check that breaks or hangs is a finding, and must not hide the others."""
    # The model's check makes two calls of a real question's size.
    seconds = max(_PATIENCE_SECONDS, 2 * settings.model_timeout_seconds if name == "Model" else 0)
    try:
        async with asyncio.timeout(seconds):
            return await _CHECKERS[name](settings)
    except TimeoutError:
        return [Check(name, False, f"no answer in {seconds:g} s", "Check the network and proxy.")]
    except UserError as error:
        return [Check(name, False, str(error))]
    except Exception as error:
        return [Check(name, False, f"the check itself failed: {error!r}", "Mend any other fault first.")]


async def _settings(_settings: Settings) -> list[Check]:
    dotenv = Path(DOTENV_FILE)
    if dotenv.is_file() and dotenv.stat().st_mode & stat.S_IROTH:
        return [Check("Settings", True, f"valid, but every user can read {dotenv}", f"chmod 600 {dotenv}")]
    return [Check("Settings", True, "valid")]


async def _home(settings: Settings) -> list[Check]:
    name, home = "Home folder", settings.home
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        fix = "Set SLASHSHEET_HOME to a folder that this user can write to."
        return [Check(name, False, f"{home}: {error.strerror}", fix)]
    free_mb = shutil.disk_usage(home).free // MEGABYTE
    fix = "Free some space, or lower SLASHSHEET_RETENTION_DAYS." if free_mb < LEAST_FREE_MB else ""
    return [Check(name, not fix, f"{home}, {free_mb:,} MB free", fix)]


async def _database(settings: Settings) -> list[Check]:
    """Also who is admitted, which is partly stored."""
    try:
        store = await asyncio.to_thread(open_store, settings)
    except (UserError, OSError) as error:
        fix = (
            "Check SLASHSHEET_DATABASE_URL, that the server is up, and that its user may create tables."
            if settings.database_url
            else "Check the home folder. If the file is damaged, `slashsheet restore` a backup."
        )
        return [Check("Database", False, str(error), fix)]
    with closing(store):
        kind = "SQLite" if store.database.is_sqlite else "PostgreSQL"
        detail = f"{kind}, {await store.jobs.count_unfinished():,} unfinished jobs"
        rules = await store.access.rules()
    try:
        adapters = configured_adapters(settings)
    except UserError:
        adapters = []  # The check of the platforms reports it.
    return [Check("Database", True, detail), *admission_checks(settings, adapters, rules)]


async def _platforms(settings: Settings) -> list[Check]:
    checks = [check for declaration in DECLARATIONS for check in _half_set(declaration, settings)]
    for adapter in configured_adapters(settings):
        own_checks = getattr(adapter, "checks", None)
        checks += await own_checks() if own_checks else [Check(adapter.platform, True, "loaded")]
    fix = "To connect one, run `slashsheet init`."
    return checks or [Check("Platforms", True, "none is set; `run` and `chat` need none", fix)]


def _half_set(declaration: Declaration, settings: Settings) -> list[Check]:
    """With a secret of its own set, a platform that does not start was meant to."""
    given = [
        each.variable for each in declaration.settings if each.secret and each.variable in settings.variables
    ]
    required = required_variables(declaration)
    if not (given and required) or any(name in settings.variables for name in required):
        return []
    detail = f"{required[0]} is not set, though {given[0]} is"
    return [Check(declaration.title, False, detail, f"Run `slashsheet init {declaration.platform}`.")]


async def _model(settings: Settings) -> list[Check]:
    if agent := make_agent(settings, make_runner(settings), make_loader(settings)):
        try:
            return [await agent.check()]
        finally:
            await agent.close()
    if settings.model:
        fix = "Set OPENAI_API_KEY, or OPENAI_BASE_URL for a local server."
        return [Check("Model", False, f"SLASHSHEET_MODEL is {settings.model}, but there is no key", fix)]
    missing = "SLASHSHEET_MODEL" if settings.openai_api_key else "OPENAI_API_KEY and SLASHSHEET_MODEL"
    fix = f"For questions in plain language, set {missing}."
    return [Check("Model", True, "none is set; commands work without one", fix)]


async def _fonts(_settings: Settings) -> list[Check]:
    if font := cjk_font():
        return [Check("Fonts", True, f"{Path(font).name} draws Chinese, Japanese and Korean")]
    fix = "Install one, such as Debian's fonts-wqy-microhei or fonts-noto-cjk."
    return [Check("Fonts", True, "no font for Chinese, Japanese or Korean labels in charts", fix)]


async def _confinement(settings: Settings) -> list[Check]:
    """The bot works without it, and some systems can't have it, so its lack is advice."""
    runner = make_runner(settings)
    try:
        return [replace(await runner.self_test(), ok=True)]
    finally:
        await runner.close()


async def _skills(settings: Settings) -> list[Check]:
    loader = make_loader(settings)
    skills, fix = loader.list_skills(), "`slashsheet skills doctor` says more."
    unavailable = [f"/{skill.name} {skill.unavailable_reason}" for skill in skills if not skill.available]
    detail = "; ".join([f"{len(skills) - len(unavailable)} ready", *unavailable])
    checks = [Check("Skills", True, detail, fix if unavailable else "")]
    checks += [
        Check("Skills", False, str(problem), f"Mend or remove it. {fix}") for problem in loader.problems
    ]
    known = {command.name for command in (*skills, *CONTROLS)}
    if unknown := [name for name in settings.restrict if canonical_name(name) not in known]:
        detail = f"SLASHSHEET_RESTRICT names {', '.join(unknown)}, which no installed command is called"
        checks.append(Check("Restrictions", True, detail, "Check the spelling, or nothing is restricted."))
    return checks


_CHECKERS: dict[str, Checker] = {
    "Settings": _settings,
    "Home folder": _home,
    "Database": _database,
    "Platforms": _platforms,
    "Model": _model,
    "Fonts": _fonts,
    "Confinement": _confinement,
    "Skills": _skills,
}
