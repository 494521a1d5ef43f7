"""From a folder to a Skillpack."""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from core.skillpacks._fields import parse_fields
from core.skillpacks._formats import read_config, read_instructions, read_manifest
from core.skillpacks._layout import own_python
from core.skillpacks._requirements import Machine, own_section, parse_metadata, parse_requirements
from core.skillpacks._skillpack import (
    CONFIG_FILE,
    INSTRUCTIONS_FILE,
    MANIFEST_FILE,
    NO_VERSION,
    NODE_SUFFIXES,
    REQUIREMENTS_FILE,
    STEPS_FILE,
    Skillpack,
    SkillpackValidationError,
    Source,
    canonical_name,
)
from core.skillpacks._tools import map_tools

_CAPABILITIES = ("network", "browser")
_DEFAULT_ENTRY = "main:run"
_LONGEST_NAME = 64
_LONGEST_BORROWED_DESCRIPTION = 200


def load_skill(
    folder: Path,
    source: Source = "path",
    env: Mapping[str, str] = os.environ,
    disabled_capabilities: Collection[str] = (),
) -> Skillpack:
    """Load one folder and check its requirements. A fault raises `SkillpackValidationError`."""
    return Machine(env, disabled_capabilities).check(read_skill(folder.resolve(), source))


def read_skill(folder: Path, source: Source) -> Skillpack:
    """What a folder declares, before any look at the machine."""
    files = _files_by_lower_name(folder)
    warnings: list[str] = []
    frontmatter: dict[str, Any] = {}
    instructions = ""
    if instructions_file := files.get(INSTRUCTIONS_FILE.lower()):
        frontmatter, instructions = read_instructions(folder / instructions_file, warnings)
    manifest = read_manifest(folder / files[MANIFEST_FILE], warnings) if MANIFEST_FILE in files else None
    config_file = files.get(CONFIG_FILE) or files.get("config.yml")
    if manifest is None and not frontmatter:
        warnings.append(f"{INSTRUCTIONS_FILE} has no frontmatter. Add a name and a description.")

    fields = parse_fields(frontmatter, INSTRUCTIONS_FILE, warnings)
    fields |= parse_fields(manifest or {}, MANIFEST_FILE, warnings)
    if manifest is not None:
        fields["entry"] = _entry(folder, fields.get("entry", ""), bool(instructions))
    if not (instructions or fields.get("entry") or STEPS_FILE in files):
        raise SkillpackValidationError(f"{INSTRUCTIONS_FILE} has no instructions below its frontmatter.")
    fields["name"] = _name(fields.get("name", ""), folder.name, warnings)
    fields["description"] = " ".join(fields.get("description", "").split()) or _first_line(instructions)
    fields["model_invocable"] = not fields.pop("disable_model_invocation", False)
    if "allowed_tools" in fields:
        fields["allowed_tools"] = map_tools(fields["allowed_tools"], warnings)
    fields["capabilities"] = _capabilities(fields.get("capabilities", ()), warnings)
    metadata = parse_metadata(fields.pop("metadata", {}), warnings)
    fields |= _from_metadata(fields, metadata, warnings)
    return Skillpack(
        **fields,
        path=folder,
        source=source,
        instructions=instructions,
        config=read_config(folder / config_file, warnings) if config_file else {},
        python=_python(folder, warnings) if REQUIREMENTS_FILE in files else None,
        replays=STEPS_FILE in files,
        warnings=tuple(warnings),
    )


def _files_by_lower_name(folder: Path) -> dict[str, str]:
    try:
        files = {name.lower(): name for name in sorted(os.listdir(folder), reverse=True)}
    except OSError as error:
        raise SkillpackValidationError(f"{folder} can't be read: {error.strerror}.") from error
    if INSTRUCTIONS_FILE.lower() not in files and MANIFEST_FILE not in files:
        raise SkillpackValidationError(f"{folder} holds neither {INSTRUCTIONS_FILE} nor {MANIFEST_FILE}.")
    return files


def _name(declared: str, folder_name: str, warnings: list[str]) -> str:
    written = declared or folder_name
    name = written if re.fullmatch(r"[a-z0-9][a-z0-9_-]*", written) else canonical_name(written)
    if not name or len(name) > _LONGEST_NAME:
        raise SkillpackValidationError(
            f"“{written}” can't be a command. Use up to {_LONGEST_NAME} letters, digits and hyphens."
        )
    if canonical_name(name) != canonical_name(folder_name):
        warnings.append(f"It is named {written}, unlike its folder {folder_name}. The command is /{name}.")
    elif name != written:
        warnings.append(f"“{written}” can't be typed as a command, so the command is /{name}.")
    return name


def _entry(folder: Path, declared: str, has_instructions: bool) -> str:
    if not declared and has_instructions and not (folder / "main.py").is_file():
        return ""
    entry = declared or _DEFAULT_ENTRY
    target, _, function = entry.partition(":")
    if target.endswith(NODE_SUFFIXES):
        if Path(target).is_absolute() or ".." in Path(target).parts:
            raise SkillpackValidationError(f"The entry {entry} must be inside the skill's folder.")
        candidates = [target]
    else:
        module = target.removesuffix(".py").removeprefix("./").replace("/", ".")
        entry = f"{module}:{function or 'run'}"
        if not all(part.isidentifier() for part in (*module.split("."), function or "run")):
            raise SkillpackValidationError(f'The entry “{declared}” must look like "main:run" or "main.js".')
        candidates = [module.replace(".", "/") + ending for ending in (".py", "/__init__.py")]
    if not any((folder / candidate).is_file() for candidate in candidates):
        raise SkillpackValidationError(f"The entry is {entry}, but the folder has no {candidates[0]}.")
    return entry


def _first_line(instructions: str) -> str:
    """A stand-in description: the first line of prose, or else the first heading."""
    lines = [line.strip() for line in instructions.splitlines() if any(map(str.isalnum, line))]
    prose = [line for line in lines if not line.startswith(("#", "<", "```"))]
    return next(iter(prose or lines), "").lstrip("#>*- ")[:_LONGEST_BORROWED_DESCRIPTION]


def _capabilities(declared: tuple[str, ...], warnings: list[str]) -> tuple[str, ...]:
    if unknown := [name for name in declared if name.lower() not in _CAPABILITIES]:
        warnings.append(f"Unknown capabilities: {', '.join(unknown)}. There are network and browser.")
    return tuple(name.lower() for name in declared if name not in unknown)


def _from_metadata(
    fields: Mapping[str, Any], metadata: dict[str, Any], warnings: list[str]
) -> dict[str, Any]:
    section = own_section(metadata)
    requires, required_env = parse_requirements(section, warnings)
    return {
        "requires": requires,
        "required_env": required_env,
        "always": fields.get("always", str(section.get("always")).lower() == "true"),
        "version": fields.get("version") or str(metadata.get("version") or NO_VERSION),
    }


def _python(folder: Path, warnings: list[str]) -> Path | None:
    python = own_python(folder)
    if python is None:
        warnings.append(
            f"Its {REQUIREMENTS_FILE} is not installed. `slashsheet skills install` gives it its own venv."
        )
    return python
