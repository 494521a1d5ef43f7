"""The files that a client may use: spreadsheets under the folders that the operator named."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core.errors import UserError
from core.formats import format_named

_ALSO_READ = (".txt", ".json")


@dataclass(frozen=True)
class Folders:
    roots: Sequence[Path]
    """With their links followed."""
    home: Path
    """The bot's own, which holds every chat's files even if it lies under a root."""

    def file(self, typed: str) -> Path:
        """A path that is not absolute starts at one of the roots."""
        found = set()
        for root in self.roots:
            with suppress(OSError, ValueError, RuntimeError):
                if self._allows(path := (root / typed).resolve()) and path.is_file():
                    found.add(path)
        if len(found) > 1:
            raise UserError(f"Several folders have {typed}. Give its whole path, as list_files does.")
        if not found:
            # The same words whether or not it exists, so that nothing is learnt about other folders.
            roots = ", ".join(map(str, self.roots))
            raise UserError(f"{typed} is not a spreadsheet under {roots}. list_files shows those that are.")
        return found.pop()

    def listing(self) -> Iterator[tuple[Path, os.stat_result]]:
        for root in self.roots:
            for folder, below, names in os.walk(root):
                below[:] = [
                    name
                    for name in below
                    if not name.startswith(".") and Path(folder, name) not in self.roots
                ]
                for name in filter(format_named, names):
                    with suppress(OSError, RuntimeError):
                        if self._allows((path := Path(folder, name)).resolve()):
                            yield path, path.stat()

    def _allows(self, path: Path) -> bool:
        # Excel's lock files start with ~$.
        inside = (path.relative_to(root).parts for root in self.roots if path.is_relative_to(root))
        is_visible = any(not any(part.startswith((".", "~$")) for part in parts) for parts in inside)
        is_data = format_named(path.name) or path.suffix.lower() in _ALSO_READ
        return bool(is_visible and is_data and not path.is_relative_to(self.home))
