"""Where installed skills are kept.

<home>/store/<name>/<version>/record.json, files/<name>/ and venv/
<home>/skills/<name>    a link to the active version's files
"""

from pathlib import Path

SKILLS_FOLDER = "skills"
STORE_FOLDER = "store"
RECORD_FILE = "record.json"
FILES_FOLDER = "files"
VENV_FOLDER = "venv"
AUTHOR_VENV_FOLDER = ".venv"


def own_python(skill_folder: Path) -> Path | None:
    """The interpreter made when the skill was installed, or that of an author's own `.venv`."""
    version_folder = skill_folder.parent.parent
    installed = skill_folder.parent.name == FILES_FOLDER and (version_folder / RECORD_FILE).is_file()
    venv = version_folder / VENV_FOLDER if installed else skill_folder / AUTHOR_VENV_FOLDER
    python = venv / "bin" / "python"
    return python if python.exists() else None
