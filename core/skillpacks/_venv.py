"""A skill's own environment."""

import importlib.util
import subprocess
import sys
from pathlib import Path

from core.errors import UserError
from core.skillpacks._fetch import without_credentials
from core.skillpacks._skillpack import REQUIREMENTS_FILE

_INSTALL_SECONDS = 1800
_LINES_OF_OUTPUT = 8


def build_venv(venv: Path, skill_folder: Path) -> None:
    """Install requirements.txt into a new venv. Relative paths in it start from the skill's folder."""
    python = str(venv / "bin" / "python")
    # Lending our own pip saves seconds; an environment made by uv or pipx has none to lend.
    if importlib.util.find_spec("pip"):
        _run([sys.executable, "-m", "venv", "--without-pip", str(venv)], venv.parent)
        pip = [sys.executable, "-I", "-m", "pip", "--python", python]
    else:
        _run([sys.executable, "-m", "venv", str(venv)], venv.parent)
        pip = [python, "-I", "-m", "pip"]
    _run(
        [*pip, "install", "--no-input", "--disable-pip-version-check", "-r", REQUIREMENTS_FILE], skill_folder
    )


def _run(command: list[str], folder: Path) -> None:
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=_INSTALL_SECONDS)
    except subprocess.TimeoutExpired:
        raise UserError(
            f"{REQUIREMENTS_FILE} took over {_INSTALL_SECONDS // 60} minutes to install."
        ) from None
    if done.returncode:
        output = "\n".join((done.stderr or done.stdout).strip().splitlines()[-_LINES_OF_OUTPUT:])
        raise UserError(
            f"{REQUIREMENTS_FILE} could not be installed, so nothing changed:\n{without_credentials(output)}"
        )
