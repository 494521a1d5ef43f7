"""The adapters that have credentials."""

from adapters.kit import Declaration, Environment
from bot._declarations import DECLARATIONS
from bot._settings import MEGABYTE, Settings
from core.chat import Adapter, UserError


def environment_of(settings: Settings) -> Environment:
    largest = int(settings.max_file_mb * MEGABYTE)
    return Environment(
        settings.declared,
        settings.variables,
        settings.home,
        largest,
        settings.pace_sends,
        settings.public_url,
    )


def required_variables(declaration: Declaration) -> list[str]:
    return [setting.variable for setting in declaration.settings if setting.required]


def configured_adapters(settings: Settings) -> list[Adapter]:
    """Each SDK is imported only when its platform is in use."""
    made = (_adapter(declaration, settings) for declaration in DECLARATIONS)
    return [adapter for adapter in made if adapter is not None]


def _adapter(declaration: Declaration, settings: Settings) -> Adapter | None:
    required = required_variables(declaration)
    if missing := [name for name in required if name not in settings.variables]:
        if missing != required:
            raise UserError(f"{declaration.title} is only partly set up: set {' and '.join(missing)} too.")
        return None
    try:
        return declaration.create(environment_of(settings))
    except UserError:
        raise
    except Exception as error:
        if declaration.extra and isinstance(error, ModuleNotFoundError):
            raise UserError(missing_extra(declaration.title, declaration.extra)) from error
        raise UserError(f"The adapter {declaration.platform} failed to load: {error!r}") from error


def missing_extra(title: str, extra: str) -> str:
    return f"{title} needs the extra “{extra}”. In the program's folder, run: pip install '.[{extra}]'"
