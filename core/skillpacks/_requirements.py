"""What a skill needs from the machine, and whether it is there."""

import json
import re
import shutil
import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from core.skillpacks._skillpack import Requirements, Skillpack, SkillpackValidationError

_NAMESPACES = ("slashsheet", "nanobot", "openclaw", "clawdbot")
_CAPABILITY_SETTINGS = {"browser": "SLASHSHEET_BROWSER=true"}


def parse_metadata(metadata: Any, warnings: list[str]) -> dict[str, Any]:
    """`metadata` as a map, whether it was written as one or as a JSON string."""
    if isinstance(metadata, str):
        try:
            metadata = json.loads(metadata)
        except ValueError:
            if "requires" in metadata:
                raise SkillpackValidationError(
                    "`metadata` states requirements, but is neither a YAML map nor valid JSON."
                ) from None
    if not isinstance(metadata, dict):
        warnings.append("`metadata` is neither a map nor a JSON object; it was ignored.")
        return {}
    return metadata


def own_section(metadata: Mapping[str, Any]) -> Mapping[str, Any]:
    """The part of `metadata` under the first product name that we know."""
    return next((metadata[name] for name in _NAMESPACES if isinstance(metadata.get(name), dict)), metadata)


def parse_requirements(
    section: Mapping[str, Any], warnings: list[str]
) -> tuple[Requirements, tuple[str, ...]]:
    """The programs and systems that a skill requires, and the variables."""
    requires = section.get("requires") or {}
    if not isinstance(requires, dict):
        warnings.append("`requires` must be a map with `bins` and `env`; it was ignored.")
        requires = {}
    if unchecked := [str(key) for key in requires if key not in ("bins", "anyBins", "env")]:
        warnings.append(f"These requirements are not checked: {', '.join(unchecked)}.")
    systems = tuple(
        "darwin" if name.lower() == "macos" else name.lower() for name in _names(section.get("os"))
    )
    programs = Requirements(_names(requires.get("bins")), _names(requires.get("anyBins")), systems)
    return programs, _names(requires.get("env"))


def _names(value: Any) -> tuple[str, ...]:
    if isinstance(value, list | dict):
        return tuple(str(item.get("name", item) if isinstance(item, dict) else item) for item in value)
    return tuple(re.findall(r"[^\s,]+", str(value or "")))


@dataclass(frozen=True)
class Machine:
    """One look at the machine: each program is searched for once, however many skills need it."""

    env: Mapping[str, str]
    disabled_capabilities: Collection[str] = ()
    _found: dict[str, bool] = field(default_factory=dict)

    def check(self, skill: Skillpack) -> Skillpack:
        lacking = dict(self._lacking(skill))
        return replace(skill, missing=tuple(lacking), needs=tuple(lacking.values())) if lacking else skill

    def _lacking(self, skill: Skillpack) -> Iterator[tuple[str, str]]:
        requires = skill.requires
        for program in (*requires.bins, *(["node"] if skill.uses_node else [])):
            if not self._has(program):
                yield program, f"the program {program}"
        if requires.any_bins and not any(map(self._has, requires.any_bins)):
            yield " or ".join(requires.any_bins), f"one of the programs {', '.join(requires.any_bins)}"
        for variable in skill.required_env:
            if not self.env.get(variable):
                yield variable, f"the environment variable {variable}"
        if requires.systems and sys.platform not in requires.systems:
            yield " or ".join(requires.systems), f"the operating system {' or '.join(requires.systems)}"
        for capability in skill.capabilities:
            if capability in self.disabled_capabilities:
                setting = _CAPABILITY_SETTINGS.get(capability)
                yield capability, f"the setting {setting}" if setting else f"the {capability} capability"

    def _has(self, program: str) -> bool:
        if program not in self._found:
            self._found[program] = shutil.which(program, path=self.env.get("PATH")) is not None
        return self._found[program]
