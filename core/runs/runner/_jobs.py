"""What a child is told: its task, the values of its `ctx`, and what it may touch."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from core.errors import UserError
from core.runs._types import InputFile, Request, RunPolicy
from core.runs.records._folder import Run, merged_config
from core.skillpacks import Skillpack, split_arguments

SETTINGS_FILES = (".env", "slashsheet.yaml")
SQLITE_SUFFIXES = ("", "-wal", "-shm", "-journal")
BOT_SECRETS = re.compile(r"(SLASHSHEET|SLACK|TELEGRAM)_\w*(TOKEN|SECRET|DATABASE_URL)|OPENAI_API_KEY")
BROWSER_PATHS = ("/opt/google", "/opt/microsoft", "/etc/chromium", "/etc/chromium.d", "/etc/opt", "/proc")


@dataclass(frozen=True)
class Access:
    """What a child may use besides the system's programs and libraries, and its scratch folder."""

    read: Sequence[Path | str] = ()
    write: Sequence[Path | str] = ()
    network: bool = False
    browser: bool = False
    env: Mapping[str, str] = field(default_factory=dict)
    withheld: Sequence[str] = ()
    """Variables that the skill declares and the operator has not granted."""
    reserves_memory: bool = False
    """JavaScript engines reserve far more memory than they use, so only resident memory is limited."""


def hidden_paths(home: Path, policy: RunPolicy) -> list[str]:
    settings = (Path.cwd() / name for name in SETTINGS_FILES)
    secrets = (os.path.realpath(path) + suffix for path in policy.secret_paths for suffix in SQLITE_SUFFIXES)
    return [*map(os.path.realpath, (home, *settings)), *secrets]


def entry_of(skill: Skillpack) -> dict[str, Any]:
    """Where a skill's code is, and which program runs it."""
    module, _, function = skill.entry.partition(":")
    return {
        "folder": skill.path,
        "file": module if skill.uses_node else module.replace(".", "/") + ".py",
        "function": function or "run",
        "runtime": "node" if skill.uses_node else "venv" if skill.python else "python",
        "python": skill.python and skill.python.absolute(),
    }


def context_values(run: Run, skill: Skillpack | None, request: Request, policy: RunPolicy) -> dict[str, Any]:
    return {
        "run_id": run.id,
        "agent_id": run.agent_id,
        "request": replace(request, other_files=()).to_json(),
        "args": split_arguments(request.arguments),
        "config": merged_config(skill, request),
        "operator": policy.operator,
        "resources": (skill.path if skill else run.agent_dir) / "resources",
        "artifacts": run.artifacts.folder,
    }


def skill_access(skill: Skillpack, policy: RunPolicy) -> Access:
    browser = "browser" in skill.capabilities
    read: list[Path | str] = [skill.path]
    if skill.python:
        read.append(skill.python.absolute().parent.parent)
    read += filter(None, map(shutil.which, ("node", *skill.requires.bins, *skill.requires.any_bins)))
    if browser:
        read += [*BROWSER_PATHS, *_browser_folders(policy.operator)]
    env = {
        name: value
        for name, value in policy.granted_env.items()
        if name in skill.required_env and not BOT_SECRETS.fullmatch(name)
    }
    return Access(
        read=read,
        network=browser or "network" in skill.capabilities,
        browser=browser,
        env=env,
        withheld=[name for name in skill.required_env if name not in env],
        reserves_memory=browser or skill.uses_node,
    )


def with_run(access: Access, run: Run, files: Sequence[InputFile], caches: Sequence[Path]) -> Access:
    inputs = (file.path.absolute() for file in files)
    read = [*access.read, run.dir / "agents", run.dir / "shared", *caches, *inputs]
    return replace(access, read=read, write=[run.artifacts.folder])


def script_path(skill: Skillpack, script: str) -> Path:
    folder = skill.path.resolve()
    path = (folder / script.replace("\0", "")).resolve()
    if not path.is_relative_to(folder) or not path.is_file():
        raise UserError(f"The skill {skill.name} has no script {script!r}. Give a path inside its folder.")
    return path


def _browser_folders(operator: Mapping[str, Any]) -> list[Path]:
    """A browser needs the files that lie beside its program."""
    program = shutil.which(str(operator.get("executablePath") or ""))
    return [Path(program).resolve().parent] if program else []
