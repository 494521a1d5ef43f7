"""The files that a run produces."""

from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from core.errors import UserError
from core.runs._files import write_atomically, write_json
from core.sheets import Tables

if TYPE_CHECKING:
    from core.sheets.charts import ChartSpec
    from core.sheets.writing import Sheet

MAX_NAME_BYTES = 200
MAX_SUFFIX_CHARS = 10


class Artifacts:
    """Each method returns the file's path. Writing a name again replaces that file."""

    def __init__(self, folder: Path, tables: Callable[[], Tables] = lambda: Tables([])) -> None:
        self.folder = folder
        self._tables = tables
        self._named: dict[Path, None] = {}
        self.warnings: dict[Path, list[str]] = {}
        """What a file couldn't hold. The reply that attaches it says so."""

    @property
    def written(self) -> list[Path]:
        """The files that were named through this object and exist, oldest first."""
        return [path for path in self._named if path.is_file()]

    def path(self, name: str) -> Path:
        """Where to put a file that the caller writes itself."""
        parts = PurePosixPath(name).parts
        if not parts or name.startswith("/") or ".." in parts or "\0" in name:
            raise UserError(f"{name!r} can't name an output file. Use a plain name such as report.xlsx.")
        path = self.folder.joinpath(*map(shortened, parts))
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

    def write_workbook(self, name: str, sheets: Any, source: str = "") -> Path:
        """`sheets` is a list of `Sheet`s, a dict of names and tables, or one table.

        A table is a query's result, a list of dicts, or a list of rows with the header first.
        """
        from core.runs.context._shapes import sheets_of

        made = sheets_of(sheets, PurePosixPath(name).stem, self._tables)
        return self._make(name, ".xlsx", lambda path: self._write_workbook(path, made, source))

    def write_chart(self, name: str, spec: Any = None, **fields: Any) -> Path:
        """`spec` is a `ChartSpec`, a dict of its fields, or a table of labels and then series."""
        from core.runs.context._shapes import chart_of

        made = chart_of(spec, PurePosixPath(name).stem, **fields)
        return self._make(name, ".png", lambda path: self._write_chart(path, made))

    def _make(self, name: str, suffix: str, write: Callable[[Path], None]) -> Path:
        path = self.path(name if name.lower().endswith(suffix) else name + suffix)
        try:
            write(path)
        except BaseException:
            path.unlink(missing_ok=True)  # A skill that carries on would attach the broken file.
            raise
        return path

    def _write_workbook(self, path: Path, sheets: "list[Sheet]", source: str) -> None:
        from core.sheets.writing import write_workbook

        self.warnings[path] = [note.message for note in write_workbook(path, sheets, source)]

    def _write_chart(self, path: Path, spec: "ChartSpec") -> None:
        from core.sheets.charts import write_png

        write_png(path, spec)


def shortened(name: str) -> str:
    """Outputs are often named after an upload, whose name may already fill the file system's limit."""
    if len(name.encode()) <= MAX_NAME_BYTES:
        return name
    suffix = PurePosixPath(name).suffix[:MAX_SUFFIX_CHARS]
    return name.encode()[: MAX_NAME_BYTES - len(suffix.encode())].decode(errors="ignore") + suffix
