"""The skills that are on disk, kept in memory."""

import html
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from core.errors import UserError
from core.skillpacks._discovery import Root, Stamp, find_skills
from core.skillpacks._load import read_skill
from core.skillpacks._requirements import Machine
from core.skillpacks._skillpack import INSTRUCTIONS_FILE, MANIFEST_FILE, Skillpack, Source, canonical_name


@dataclass(frozen=True)
class Problem:
    """A folder that could not be loaded."""

    path: Path
    message: str

    def __str__(self) -> str:
        return f"{self.path}: {self.message}"


@dataclass(frozen=True)
class _Catalogue:
    skills: dict[str, Skillpack] = field(default_factory=dict)
    shadowed: list[Skillpack] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


class SkillLoader:
    """Scans when made and on `refresh`; everything else answers from memory."""

    def __init__(
        self,
        roots: Sequence[Root],
        env: Mapping[str, str] = os.environ,
        disabled_capabilities: Collection[str] = frozenset(),
    ) -> None:
        self._roots = tuple(roots)
        self._env = env
        self._disabled_capabilities = disabled_capabilities
        self._read: dict[tuple[str, Stamp], Skillpack | Problem] = {}
        self._catalogue = _Catalogue()
        self.refresh()

    def refresh(self) -> bool:
        """Read what changed on disk and check requirements again. True if any skill is different."""
        catalogue = _Catalogue()
        machine = Machine(self._env, self._disabled_capabilities)
        read = {}
        seen: set[str] = set()
        for root in self._roots:
            if root.source == "path" and not os.path.isdir(root.path):
                catalogue.problems.append(Problem(root.path, "This skill path is not a folder."))
            for found in find_skills(root.path, seen):
                read[found] = loaded = self._read.get(found) or _read_or_explain(Path(found[0]), root.source)
                if isinstance(loaded, Problem):
                    catalogue.problems.append(loaded)
                elif (key := canonical_name(loaded.name)) in catalogue.skills:
                    catalogue.shadowed.append(machine.check(loaded))
                else:
                    catalogue.skills[key] = machine.check(loaded)
        changed = catalogue != self._catalogue
        # One assignment, so that readers on other threads see the old catalogue or the new one.
        self._read, self._catalogue = read, catalogue
        return changed

    @property
    def problems(self) -> Sequence[Problem]:
        return self._catalogue.problems

    @property
    def shadowed(self) -> Sequence[Skillpack]:
        """Skills hidden by an earlier one of the same name."""
        return self._catalogue.shadowed

    def list_skills(self) -> list[Skillpack]:
        return sorted(self._catalogue.skills.values(), key=lambda skill: skill.name)

    def get(self, name: str) -> Skillpack | None:
        return self._catalogue.skills.get(canonical_name(name))

    def summary(self, skills: Iterable[Skillpack] | None = None) -> str:
        """XML for the model's context, without the skills that the model may not invoke."""
        offered = [s for s in (self.list_skills() if skills is None else skills) if s.model_invocable]
        return "\n".join(["<skills>", *map(_as_xml, offered), "</skills>"])


def _read_or_explain(folder: Path, source: Source) -> Skillpack | Problem:
    try:
        return read_skill(folder, source)
    except UserError as error:
        return Problem(folder, str(error))
    except Exception as error:  # Whatever one folder holds, the others must load.
        return Problem(folder, f"It could not be read: {type(error).__name__}: {error}")


def _as_xml(skill: Skillpack) -> str:
    elements = {
        "name": skill.name,
        "description": skill.description,
        "arguments": skill.argument_hint,
        "location": str(skill.path / (INSTRUCTIONS_FILE if skill.instructions else MANIFEST_FILE)),
        "requires": ", ".join(skill.missing),
    }
    lines = [f"    <{tag}>{_escape(text)}</{tag}>" for tag, text in elements.items() if text]
    return "\n".join([f'  <skill available="{str(skill.available).lower()}">', *lines, "  </skill>"])


def _escape(text: str) -> str:
    return html.escape("".join(char if char.isprintable() else " " for char in text), quote=False)
