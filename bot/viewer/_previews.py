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

_FUNCTION = "core.runs._preview:sheets"
_SIZE = {"sheets": 20, "rows": 100, "columns": 40}
_LIMITS = RunLimits(seconds=60)
_REMEMBERED = 8


@dataclass(frozen=True)
class SheetPreview:
    name: str
    rows: list[list[tuple[str, bool, bool]]]
    """Each cell's text, whether it is a number, and whether it is bold."""
    height: int
    width: int

    @property
    def shown_width(self) -> int:
        return max(map(len, self.rows), default=0)

    @property
    def lacks_columns(self) -> bool:
        return self.width > _SIZE["columns"]


class Previews:
    def __init__(self, runner: Runner, scratch: Path) -> None:
        self._runner, self._scratch = runner, scratch
        self._one_at_a_time = asyncio.Lock()
        # Going from sheet to sheet shouldn't parse the file again.
        self._recent: dict[tuple[Path, int], list[SheetPreview]] = {}

    async def sheets(self, path: Path) -> list[SheetPreview]:
        key = path, (await asyncio.to_thread(path.lstat)).st_mtime_ns
        async with self._one_at_a_time:
            if key not in self._recent:
                found = await self._parse(path)
                self._recent = dict([*self._recent.items(), (key, found)][-_REMEMBERED:])
            return self._recent[key]

    async def _parse(self, path: Path) -> list[SheetPreview]:
        run = await asyncio.to_thread(Run.open, self._scratch, "preview", new_run_id())
        # The hash only names a cache, and this one is never used again.
        file = InputFile(path.name, path, sha256=run.id, options=ReadOptions(totals="keep"))
        try:
            found = await self._runner.call(run, _FUNCTION, _SIZE, Request("", files=[file]))
            return [_checked(sheet) for sheet in found]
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
    rows = [[(str(text), bool(number), bool(bold)) for text, number, bold in row] for row in sheet["rows"]]
    return SheetPreview(str(sheet["name"]), rows, int(sheet["height"] or 0), int(sheet["width"] or 0))


def _empty(folder: Path) -> None:
    for entry in folder.iterdir():
        shutil.rmtree(entry, ignore_errors=True)
