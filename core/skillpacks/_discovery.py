"""Finding skill folders under the roots."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from core.skillpacks._layout import AUTHOR_VENV_FOLDER, SKILLS_FOLDER
from core.skillpacks._skillpack import INSTRUCTIONS_FILE, MANIFEST_FILE, Source

LITTER = frozenset({".git", ".hg", ".svn", "__pycache__", "__MACOSX", ".DS_Store", AUTHOR_VENV_FOLDER})
_NEVER_SEARCHED = LITTER | {"node_modules", "site-packages"}
_MARKERS = frozenset({INSTRUCTIONS_FILE.lower(), MANIFEST_FILE})
_BUILTIN_ROOT = Path(__file__).resolve().parents[2] / "skills"

Stamp = tuple[tuple[str, int, int, int], ...]
"""Changes whenever a file directly in a skill's folder does."""


@dataclass(frozen=True)
class Root:
    path: Path
    source: Source = "path"


def default_roots(home: Path, extra_paths: Iterable[Path | str] = ()) -> list[Root]:
    """The roots in order of precedence."""
    extra = [Root(Path(path).expanduser(), "path") for path in extra_paths]
    return [*extra, Root(home / SKILLS_FOLDER, "home"), Root(_BUILTIN_ROOT, "builtin")]


def find_skills(root: Path, seen: set[str]) -> Iterator[tuple[str, Stamp]]:
    """Each skill's real folder, shallowest first. `seen` keeps links from leading in circles."""
    level = [os.path.realpath(root)]
    while level:
        below: list[str] = []
        for folder in level:
            if folder in seen:
                continue
            seen.add(folder)
            entries = _entries(folder)
            if any(entry.name.lower() in _MARKERS for entry in entries):
                yield folder, tuple(map(_stamp, entries))
            else:
                below.extend(_real_path(entry) for entry in entries if _is_searched(entry))
        level = below


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted((e for e in entries if e.name != "__pycache__"), key=lambda entry: entry.name)
    except OSError:
        return []


def _is_searched(entry: os.DirEntry[str]) -> bool:
    return entry.name not in _NEVER_SEARCHED and os.path.isdir(entry)


def _real_path(entry: os.DirEntry[str]) -> str:
    return os.path.realpath(entry) if entry.is_symlink() else entry.path


def _stamp(entry: os.DirEntry[str]) -> tuple[str, int, int, int]:
    try:
        stat = entry.stat()
    except OSError:
        return entry.name, 0, 0, 0
    return entry.name, stat.st_ino, stat.st_ctime_ns, stat.st_size
