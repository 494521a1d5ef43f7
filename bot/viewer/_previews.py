"""Sheet previews. A confined child parses the file, in a temporary home, so the real one is only read."""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.errors import UserError
from core.runs import InputFile, Request, Run, RunLimits, Runner, RunPolicy, SkillError, new_run_id
from core.sheets import ReadOptions

_FUNCTION = "core.runs.records._preview:sheets"
_SIZE = {"sheets": 20, "rows": 100, "columns": 40}
_LIMITS = RunLimits(seconds=60)
_REMEMBERED = 8


@dataclass(frozen=True)
class SheetPreview:
    name: str
    rows: list[list[tuple[str, bool, bool, str]]]
    """Each cell's text, whether it is a number, whether it is bold, and its full value if that differs."""
    height: int
    width: int

    @property
    def shown_width(self) -> int:
        return max(map(len, self.rows), default=0)

    @property
    def lacks_columns(self) -> bool:
        return self.width > _SIZE["columns"]

    @property
    def is_rounded(self) -> bool:
        return any(cell[3] for row in self.rows for cell in row)


@dataclass(frozen=True)
class Preview:
    names: list[str]
    """Of every sheet in the file."""
    sheets: list[SheetPreview]
    """Some of them."""
    as_read: bool
    """They are the tables that the reader found, and not the file's own layout."""

    def sheet(self, name: str) -> SheetPreview | None:
        """The file's first, if it has none of that name."""
        wanted = name if name in self.names else next(iter(self.names), "")
        return next((sheet for sheet in self.sheets if sheet.name == wanted), None)


class Previews:
    def __init__(self, runner: Runner, scratch: Path) -> None:
        self._runner, self._scratch = runner, scratch
        self._one_at_a_time = asyncio.Lock()
        # Going from sheet to sheet shouldn't parse the file again.
        self._recent: dict[tuple[Path, int], Preview] = {}

    async def holding(self, path: Path, sheet: str) -> Preview:
        key = path, (await asyncio.to_thread(path.lstat)).st_mtime_ns
        async with self._one_at_a_time:
            if key not in self._recent or not self._recent[key].sheet(sheet):
                found = await self._parse(path, sheet)
                self._recent = dict([*self._recent.items(), (key, found)][-_REMEMBERED:])
            return self._recent[key]

    async def _parse(self, path: Path, sheet: str) -> Preview:
        run = await asyncio.to_thread(Run.open, self._scratch, "preview", new_run_id())
        # The hash only names a cache, and this one is never used again.
        file = InputFile(path.name, path, sha256=run.id, options=ReadOptions(totals="keep"))
        try:
            found = await self._runner.call(
                run, _FUNCTION, {**_SIZE, "name": sheet}, Request("", files=[file])
            )
            return Preview(
                [*map(str, found["names"])], [*map(_checked, found["sheets"])], bool(found["as_read"])
            )
        except (SkillError, TypeError, KeyError, ValueError) as error:
            raise UserError(f"{path.name} is damaged, or too large to preview.") from error
        finally:
            await asyncio.to_thread(_empty, self._scratch)


@asynccontextmanager
async def open_previews(home: Path, confine: bool) -> AsyncIterator[Previews]:
    with tempfile.TemporaryDirectory(prefix="slashsheet-viewer-") as scratch:
        runner = Runner(Path(scratch), _LIMITS, RunPolicy(confine=confine, secret_paths=[home]))
        try:
            yield Previews(runner, Path(scratch))
        finally:
            await runner.close()


def _checked(sheet: Any) -> SheetPreview:
    rows = [
        [(str(text), bool(number), bool(bold), str(full)) for text, number, bold, full in row]
        for row in sheet["rows"]
    ]
    return SheetPreview(str(sheet["name"]), rows, int(sheet["height"] or 0), int(sheet["width"] or 0))


def _empty(folder: Path) -> None:
    for entry in folder.iterdir():
        shutil.rmtree(entry, ignore_errors=True)
