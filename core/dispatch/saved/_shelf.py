"""Where saved commands are kept: under their chat, or once published, with the team's skills."""

import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

import yaml

from core.dispatch.saved._recipe import STEPS_FILE, Recipe
from core.errors import UserError
from core.skillpacks import Skillpack, canonical_name, load_skill
from core.store import Blobs

SAVED_GROUP = "Saved"
HAS_SAVED = "has_saved_commands"
"""The preference that marks a chat as needing a menu of its own."""
_INSTRUCTIONS_FILE = "SKILL.md"


class Shelf:
    def __init__(self, home: Path) -> None:
        self._blobs = Blobs(home)
        self._published = home / "skills"

    def _folder(self, chat: str, name: str = "") -> Path:
        return self._blobs.chat_dir(chat) / "skills" / canonical_name(name)

    def get(self, chat: str, name: str) -> Skillpack | None:
        with suppress(UserError, OSError):
            if canonical_name(name) and (folder := self._folder(chat, name)).is_dir():
                return load_skill(folder, "chat")
        return None

    def folder_of(self, chat: str, name: str) -> Path | None:
        """Where the steps of a saved command are, whether or not it has been published."""
        folders = self._published / canonical_name(name), self._folder(chat, name)
        return next((folder for folder in folders if (folder / STEPS_FILE).is_file()), None)

    def of_chat(self, chat: str) -> list[Skillpack]:
        root = self._folder(chat)
        names = sorted(os.listdir(root)) if root.is_dir() else []
        return [skill for name in names if (skill := self.get(chat, name))]

    def put(self, chat: str, name: str, description: str, files: str, recipe: Recipe, version: int) -> None:
        """Earlier versions' steps stay in `versions/`."""
        folder = self._folder(chat, name)
        frontmatter = {
            "name": name,
            "description": description,
            "version": f"{version}.0.0",
            "files": files,
            "group": SAVED_GROUP,
            "disable-model-invocation": True,
        }
        header = yaml.safe_dump(frontmatter, sort_keys=False, allow_unicode=True)
        _write(folder / "versions" / f"{version}.yaml", recipe.to_yaml())
        _write(folder / _INSTRUCTIONS_FILE, f"---\n{header}---\n\nReplays {STEPS_FILE}, with no model.\n")
        _write(folder / STEPS_FILE, recipe.to_yaml())


def remove(skill: Skillpack) -> None:
    shutil.rmtree(skill.path)


def publish(skill: Skillpack, team_root: Path) -> None:
    """Only the version that the admin has read leaves the chat."""
    target = team_root / skill.path.name
    if target.exists():
        raise UserError(f"The team's skills folder already holds {target.name}.")
    for name in (STEPS_FILE, _INSTRUCTIONS_FILE):
        _write(target / name, (skill.path / name).read_text("utf-8"))
    remove(skill)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}")
    draft.write_text(text, "utf-8")
    draft.replace(path)
