"""Installed skills: versions side by side, one of them active."""

import json
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.errors import UserError
from core.skillpacks._discovery import find_skills
from core.skillpacks._fetch import copy_skill, fetch, without_credentials
from core.skillpacks._hashing import HASH_PREFIX, content_hash, differences, hash_files
from core.skillpacks._layout import (
    FILES_FOLDER,
    RECORD_FILE,
    SKILLS_FOLDER,
    STORE_FOLDER,
    VENV_FOLDER,
    own_python,
)
from core.skillpacks._load import read_skill
from core.skillpacks._skillpack import NO_VERSION, REQUIREMENTS_FILE, Skillpack, canonical_name
from core.skillpacks._venv import build_venv

_VERSION = re.compile(r"[A-Za-z0-9][A-Za-z0-9._+-]{0,63}")
_SCRATCH_PREFIX = ".work-"
_HASH_DIGITS_IN_VERSION = 8


@dataclass(frozen=True)
class Installed:
    name: str
    version: str
    path: Path
    """The skill's files."""
    active: bool
    hash: str
    source: str
    installed_at: float

    @property
    def label(self) -> str:
        return f"{self.name}@{self.version}"


class SkillStore:
    """Each change takes effect in one rename, so a running bot never sees half a skill."""

    def __init__(self, home: Path) -> None:
        self._store = home.resolve() / STORE_FOLDER
        self._links = home.resolve() / SKILLS_FOLDER

    def installed(self, name: str = "") -> list[Installed]:
        """The versions of one skill, or of all, oldest first."""
        folders = self._store.glob(f"{canonical_name(name) if name else '[!.]*'}/*/")
        return sorted(map(self._describe, folders), key=lambda item: (item.name, item.installed_at))

    def install(self, source: str, *, pin: str = "", pick: str = "", force: bool = False) -> Installed:
        """Install and activate. `pin` is the hash it must have; `pick` names one skill among several."""
        with self._changing() as scratch:
            fetched = fetch(source, scratch / "fetched")
            folder = _choose(fetched, pick)
            copy = scratch / "copy" / folder.name
            copy_skill(folder, copy, fetched)
            hashes = hash_files(copy)
            digest = content_hash(hashes)
            if pin and pin.strip().lower().removeprefix(HASH_PREFIX) != digest.removeprefix(HASH_PREFIX):
                raise UserError(f"Its hash is {digest}, not the pinned {pin}. Nothing was installed.")
            skill = read_skill(copy, "home")
            target = self._store / canonical_name(skill.name) / _version_of(skill, digest)
            self._require_free_link(target.parent.name)
            if force or not self._already_holds(target, digest):
                record = {"hash": digest, "files": hashes, "source": without_credentials(source)}
                staged = _stage(skill, scratch / "staged", record)
                target.parent.mkdir(exist_ok=True)
                if target.exists():
                    target.rename(scratch / "replaced")
                staged.rename(target)
            return self._point_at(self._describe(target), scratch)

    def activate(self, label: str) -> Installed:
        with self._changing() as scratch:
            versions = self._matching(label)
            if len(versions) > 1:
                raise UserError(f"Say which version: {', '.join(item.label for item in versions)}.")
            if faults := self.verify(versions[0]):
                raise UserError(f"{versions[0].label} is damaged: {'; '.join(faults)}. Install it again.")
            self._require_free_link(versions[0].name)
            return self._point_at(versions[0], scratch)

    def uninstall(self, label: str) -> list[Installed]:
        """Remove NAME@VERSION, or every version of NAME. The latest one left becomes active if need be."""
        with self._changing() as scratch:
            removed = self._matching(label)
            name = removed[0].name
            left = [item for item in self.installed(name) if item not in removed]
            if any(item.active for item in removed):
                if left:
                    self._point_at(left[-1], scratch)
                else:
                    (self._links / name).unlink()
            for item in removed:
                (self._store / name / item.version).rename(scratch / f"removed-{item.version}")
            if not left:
                shutil.rmtree(self._store / name)
            return removed

    def verify(self, item: Installed) -> list[str]:
        """How a version differs from what was installed; empty when it is intact."""
        record = _read_record(self._store / item.name / item.version)
        if not record:
            return [f"its {RECORD_FILE} is missing or unreadable"]
        hashes = hash_files(item.path)
        faults = []
        if content_hash(hashes) != item.hash:
            faults = differences(record.get("files", {}), hashes) or ["its recorded hash was changed"]
        if REQUIREMENTS_FILE in hashes and own_python(item.path) is None:
            faults.append("its venv has no working Python")
        return faults

    @contextmanager
    def _changing(self) -> Iterator[Path]:
        """Hold the store's lock, with a scratch folder on the same disk."""
        from filelock import FileLock  # Slow to import, and only the command line changes the store.

        try:
            self._store.mkdir(parents=True, exist_ok=True)
            with FileLock(self._store / ".lock"):
                for abandoned in self._store.glob(f"{_SCRATCH_PREFIX}*"):
                    shutil.rmtree(abandoned, ignore_errors=True)
                with tempfile.TemporaryDirectory(prefix=_SCRATCH_PREFIX, dir=self._store) as scratch:
                    yield Path(scratch)
        except OSError as error:
            raise UserError(f"The skill store could not be changed: {error}") from error

    def _describe(self, folder: Path) -> Installed:
        record = _read_record(folder)
        name = folder.parent.name
        path = folder / FILES_FOLDER / record.get("name", name)
        active = (self._links / name).resolve().is_relative_to(folder.resolve())
        details = record.get("hash", ""), record.get("source", ""), record.get("installed_at", 0.0)
        return Installed(name, folder.name, path, active, *details)

    def _matching(self, label: str) -> list[Installed]:
        name, _, version = label.partition("@")
        versions = self.installed(name) if canonical_name(name) else []
        if not versions:
            known = ", ".join(sorted({item.name for item in self.installed()})) or "none"
            raise UserError(f"{name} was not installed with `skills install`. Installed skills: {known}.")
        matches = [item for item in versions if version in ("", item.version)]
        if not matches:
            raise UserError(f"There is no {label}. Installed: {', '.join(item.label for item in versions)}.")
        return matches

    def _already_holds(self, target: Path, digest: str) -> bool:
        if not target.exists():
            return False
        present = self._describe(target)
        if present.hash not in ("", digest):
            raise UserError(
                f"{present.label} is already installed with other content. "
                "Raise the skill's version, or replace it with --force."
            )
        return not self.verify(present)

    def _require_free_link(self, name: str) -> None:
        link = self._links / name
        if link.exists() and not link.resolve().is_relative_to(self._store.resolve()):
            raise UserError(f"{link} was not put there by `skills install`. Move it away first.")

    def _point_at(self, item: Installed, scratch: Path) -> Installed:
        self._links.mkdir(exist_ok=True)
        link = scratch / "link"
        link.symlink_to(os.path.relpath(item.path, self._links.resolve()))
        link.replace(self._links / item.name)
        return self._describe(self._store / item.name / item.version)


def _choose(fetched: Path, pick: str) -> Path:
    found = [Path(folder) for folder, _ in find_skills(fetched, set())]
    if not found:
        raise UserError(f"{fetched.name} holds no SKILL.md or skill.json, so it is not a skill.")
    chosen = found
    if pick and len(found) > 1:
        chosen = [folder for folder in found if canonical_name(folder.name) == canonical_name(pick)]
    if not chosen or (len(chosen) > 1 and not pick):
        names = ", ".join(sorted(folder.name for folder in found))
        raise UserError(f"{fetched.name} holds several skills. Choose one with --skill: {names}.")
    return chosen[0]


def _version_of(skill: Skillpack, digest: str) -> str:
    if skill.version == NO_VERSION:
        return f"{NO_VERSION}+{digest.removeprefix(HASH_PREFIX)[:_HASH_DIGITS_IN_VERSION]}"
    if not _VERSION.fullmatch(skill.version):
        raise UserError(f"“{skill.version}” can't be a version. Use one such as 1.2.0.")
    return skill.version


def _stage(skill: Skillpack, staged: Path, record: dict[str, Any]) -> Path:
    shutil.copytree(skill.path, staged / FILES_FOLDER / skill.name)
    if (skill.path / REQUIREMENTS_FILE).is_file():
        # pip runs in the scratch copy, so that what a build leaves behind is not installed.
        build_venv(staged / VENV_FOLDER, skill.path)
    record = {"format": 1, "name": skill.name, "installed_at": time.time(), **record}
    (staged / RECORD_FILE).write_text(json.dumps(record, indent=2), encoding="utf-8")
    return staged


def _read_record(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / RECORD_FILE).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
