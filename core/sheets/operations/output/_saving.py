"""Saves results as files that a chat will accept: split or zipped where they must be, never cut."""

import math
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from core.errors import UserError
from core.sheets import Tables
from core.sheets.language import listed
from core.sheets.operations.output._formats import SHEET_WRITERS
from core.sheets.writing import Sheet, write_workbook

FORMATS = {"xlsx": "xlsx", "excel": "xlsx", "workbook": "xlsx", **{name: name for name in SHEET_WRITERS}}
_EXCEL_ROWS = 1_048_576
_MOST_LOOSE_FILES = 4
_HEADROOM = 1.15
_ZIP_ENTRY_BYTES = 400
_LONGEST_STEM_BYTES = 120
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\u202a-\u202e\u2066-\u2069]+')
_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d", re.IGNORECASE)


@dataclass(frozen=True)
class Output:
    """Where results go, and in what form."""

    path_for: Callable[[str], Path]
    """From a file's name to the path to write it at."""
    size_limit: int | None = None
    format: str = "xlsx"

    def __post_init__(self) -> None:
        wanted = self.format.casefold().strip(". ")
        if wanted not in FORMATS:
            choices = listed(list(dict.fromkeys(FORMATS.values())), "or")
            raise UserError(f"I can't write “{self.format}”. Choose {choices}.")
        object.__setattr__(self, "format", FORMATS[wanted])


@dataclass(frozen=True)
class Saved:
    paths: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    table: Path | None = None
    """A workbook whose main table is the whole result, to go on working with."""


@dataclass(frozen=True)
class QueryRows:
    """A query's rows, streamed afresh each time, as a file that turns out too large is written again."""

    tables: Tables
    sql: str

    def __iter__(self) -> Iterator[Sequence[Any]]:
        return iter(self.tables.stream(self.sql))


def save(output: Output, stem: str, sheets: Sequence[Sheet], source: str, *, apart: bool = False) -> Saved:
    """One workbook, or with `apart` a zip of one for each sheet. Other formats hold a sheet to a file.

    Each sheet's rows must be readable more than once, and have a length or a `row_count`.
    """
    stem = safe_stem(stem)
    if not apart and (output.format == "xlsx" or len(sheets) == 1):
        books = {stem: list(sheets)}
    else:
        names = distinct([safe_stem(sheet.name if apart else f"{stem} - {sheet.name}") for sheet in sheets])
        books = {name: [sheet] for name, sheet in zip(names, sheets, strict=True)}
    with tempfile.TemporaryDirectory() as scratch:
        writer = _Writer(output, Path(scratch), source)
        files = [path for name, book in books.items() for path in writer.fitting(name, book)]
        notes = list(_notes(output, sheets, files, len(books)))
        notes += list(dict.fromkeys(note for path in files for note in writer.notes.get(path.stem, ())))[:3]
        if apart or len(books) > _MOST_LOOSE_FILES:
            files = writer.bundles(stem, files)
        return Saved(
            tuple(Path(shutil.move(path, output.path_for(path.name))) for path in files), tuple(notes)
        )


def save_with_checks(output: Output, stem: str, result: Sheet, checks: Sequence[Sheet], source: str) -> Saved:
    """The checks go in a file of their own, so that the result is the only table in its file."""
    saved = save(output, stem, [result], source)
    more = save(output, f"checks - {stem}", checks, source) if checks else Saved()
    return Saved(saved.paths + more.paths, saved.notes + more.notes, whole_table(saved, result))


def whole_table(saved: Saved, sheet: Sheet) -> Path | None:
    """The workbook that has all of `sheet` on one worksheet. Going on with a part would lose rows."""
    is_whole = [path.suffix for path in saved.paths] == [".xlsx"] and _length(sheet) < _EXCEL_ROWS
    return saved.paths[0] if is_whole else None


def safe_stem(name: str) -> str:
    """A file name, less its extension, that any system accepts."""
    cleaned = " ".join(_UNSAFE.sub(" ", name).split()).lstrip(".- ")
    cleaned = cleaned.encode(errors="replace")[:_LONGEST_STEM_BYTES].decode(errors="ignore").rstrip(". ")
    return f"{cleaned}_" if _DEVICE.fullmatch(cleaned) else cleaned or "unnamed"


def distinct(names: Iterable[str]) -> list[str]:
    """The names in order, numbered where they would otherwise differ only in case, or not at all."""
    taken: dict[str, str] = {}
    for name in names:
        unique, copies = name, 1
        while unique.casefold() in taken:
            copies += 1
            unique = f"{name} ({copies})"
        taken[unique.casefold()] = unique
    return list(taken.values())


def _length(sheet: Sheet) -> int:
    return len(sheet.rows) if isinstance(sheet.rows, Sized) else sheet.row_count or 0


def _notes(output: Output, sheets: Sequence[Sheet], files: Sequence[Path], wanted: int) -> Iterator[str]:
    if output.format == "xlsx" and any(_length(sheet) >= _EXCEL_ROWS for sheet in sheets):
        yield "There are more rows than one Excel sheet holds, so they go on in further sheets."
    if len(files) > wanted:
        yield f"The result is too large to send whole, so it is in {len(files)} parts. No row is left out."
    elif any(path.suffix == ".zip" for path in files):
        yield "The result is zipped, to fit this chat's limit on file size."


@dataclass(frozen=True)
class _Writer:
    output: Output
    folder: Path
    source: str
    notes: dict[str, list[str]] = field(default_factory=dict)
    """What was cut from each workbook."""

    def fitting(self, stem: str, sheets: Sequence[Sheet]) -> list[Path]:
        files = [self._write(stem, sheets)]
        limit, rows = self.output.size_limit, sum(map(_length, sheets))
        while limit and (largest := max(path.stat().st_size for path in files)) + _ZIP_ENTRY_BYTES > limit:
            count = math.ceil(len(files) * (largest + _ZIP_ENTRY_BYTES) * _HEADROOM / limit)
            if count > rows:
                raise UserError(
                    f"The result can't be split to fit this chat's limit of {limit:,} bytes a file."
                )
            for path in files:
                path.unlink()
            parts = _parts(sheets, count)
            files = [
                self._write(f"{stem} (part {n} of {len(parts)})", part) for n, part in enumerate(parts, 1)
            ]
        return files

    def bundles(self, stem: str, files: Sequence[Path]) -> list[Path]:
        groups: list[list[Path]] = []
        room = 0.0
        for path in files:
            size = path.stat().st_size + _ZIP_ENTRY_BYTES
            if size > room:
                groups.append([])
                room = self.output.size_limit or math.inf
            groups[-1].append(path)
            room -= size
        names = [f"{stem} (part {n} of {len(groups)})" for n in range(1, len(groups) + 1)]
        names = names if len(groups) > 1 else [stem]
        return [_zip(self.folder / f"{name}.zip", group) for name, group in zip(names, groups, strict=True)]

    def _write(self, stem: str, sheets: Sequence[Sheet]) -> Path:
        path = self.folder / f"{stem}.{self.output.format}"
        if self.output.format == "xlsx":
            self.notes[stem] = [note.message for note in write_workbook(path, sheets, self.source)]
            return path
        SHEET_WRITERS[self.output.format](path, sheets[0])
        too_large = self.output.size_limit and path.stat().st_size + _ZIP_ENTRY_BYTES > self.output.size_limit
        return _zip(self.folder / f"{path.name}.zip", [path]) if too_large else path


def _zip(target: Path, files: Sequence[Path]) -> Path:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in files:
            archive.write(path, path.name)
            path.unlink()
    return target


def _parts(sheets: Sequence[Sheet], count: int) -> list[list[Sheet]]:
    """The sheets in order, cut into about `count` runs of equally many cells, to be written in order."""
    share = math.ceil(sum(_length(sheet) * len(sheet.fields) for sheet in sheets) / count)
    parts: list[list[Sheet]] = [[]]
    room = share
    for sheet in sheets:
        start, length, rows = 0, _length(sheet), iter(sheet.rows)
        if not length:
            parts[-1].append(sheet)
        while start < length:
            if room <= 0:
                parts.append([])
                room = share
            stop = min(length, start + math.ceil(room / len(sheet.fields)))
            parts[-1].append(sheet if stop - start == length else _slice(sheet, rows, start, stop))
            room -= (stop - start) * len(sheet.fields)
            start = stop
    return parts


def _slice(sheet: Sheet, rest: Iterator[Sequence[Any]], start: int, stop: int) -> Sheet:
    if sheet.pivot:
        raise UserError(
            "The rows for an Excel pivot table don't fit this chat's limit. Leave out native=true."
        )
    marks = {
        (row - start, column): kind for (row, column), kind in sheet.highlights.items() if start <= row < stop
    }
    rows = islice(rest, stop - start)
    return replace(
        sheet, rows=rows, row_count=stop - start, highlights=marks, chart=None if start else sheet.chart
    )
