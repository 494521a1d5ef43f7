"""The files that a run produces."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from core.errors import UserError
from core.runs._files import write_atomically, write_json

if TYPE_CHECKING:
    from core.sheets.charts import ChartSpec
    from core.sheets.writing import Sheet

MAX_NAME_BYTES = 200
MAX_SUFFIX_CHARS = 10


class Artifacts:
    """Each method returns the file's path. Writing a name again replaces that file."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._named: dict[Path, None] = {}

    @property
    def written(self) -> list[Path]:
        """The files that were named through this object and exist, oldest first."""
        return [path for path in self._named if path.is_file()]

    def path(self, name: str) -> Path:
        """Where to put a file that the caller writes itself."""
        parts = PurePosixPath(name).parts
        if not parts or name.startswith("/") or ".." in parts or "\0" in name:
            raise UserError(f"{name!r} can't name an output file. Use a plain name such as report.xlsx.")
        path = self.folder.joinpath(*map(_shortened, parts))
        if path.resolve() != path:
            raise UserError(f"{name!r} can't name an output file, as it leads through a link.")
        path.parent.mkdir(parents=True, exist_ok=True)
        self._named[path] = None
        return path

    def write_bytes(self, name: str, content: bytes) -> Path:
        path = self.path(name)
        write_atomically(path, content)
        return path

    def write_text(self, name: str, text: str) -> Path:
        return self.write_bytes(name, text.encode())

    def write_json(self, name: str, value: Any) -> Path:
        path = self.path(name)
        write_json(path, value)
        return path

    def write_workbook(self, name: str, sheets: "Sequence[Sheet]", source: str = "") -> Path:
        from core.sheets.writing import write_workbook

        path = self.path(name)
        write_workbook(path, sheets, source)
        return path

    def write_chart(self, name: str, spec: "ChartSpec") -> Path:
        from core.sheets.charts import write_png

        path = self.path(name)
        write_png(path, spec)
        return path


def _shortened(name: str) -> str:
    """Outputs are often named after an upload, whose name may already fill the file system's limit."""
    if len(name.encode()) <= MAX_NAME_BYTES:
        return name
    suffix = PurePosixPath(name).suffix[:MAX_SUFFIX_CHARS]
    return name.encode()[: MAX_NAME_BYTES - len(suffix.encode())].decode(errors="ignore") + suffix
