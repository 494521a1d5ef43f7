"""Every adapter's declaration: one in each folder of `adapters`, and those of other packages."""

import pkgutil
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points

import adapters
from adapters.kit import Declaration
from core.errors import UserError

_ENTRY_POINT_GROUP = "slashsheet.adapters"


def _built_in() -> list[Declaration]:
    packages = (import_module(f"adapters.{each.name}") for each in pkgutil.iter_modules(adapters.__path__))
    found = [package.DECLARATION for package in packages if hasattr(package, "DECLARATION")]
    return sorted(found, key=lambda each: (bool(each.extra), not each.questions, each.platform))


def _registered(entry: EntryPoint) -> Declaration:
    """An entry point names a module with a declaration, or a function that makes an adapter."""
    if entry.attr:
        return Declaration(entry.name, entry.name.capitalize(), lambda given: entry.load()(given.variables))
    try:
        declaration: Declaration = entry.load().DECLARATION
    except Exception as error:
        raise UserError(f"The adapter {entry.name} failed to load: {error!r}") from error
    return declaration


BUILT_IN = _built_in()
DECLARATIONS = [*BUILT_IN, *map(_registered, entry_points(group=_ENTRY_POINT_GROUP))]
