"""The fast way into a large xlsx sheet: fastexcel's columns go straight to the engine.

fastexcel needs one type a column, and silently changes the values that don't fit. So while it runs, the scan
checks every cell of the XML against its column's type. Rows with a misfit (titles, the header, totals,
markers, errors) are read again by calamine, the reference reader, and replace fastexcel's.
"""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from python_calamine import CalamineWorkbook

from core.sheets._address import column_index, column_letter
from core.sheets._sql import quote
from core.sheets.language import CURRENCY_SIGNS
from core.sheets.reading.cells._lines import among
from core.sheets.reading.cells._sheet import Row
from core.sheets.reading.cells._stage import Grid, Stage
from core.sheets.reading.formats._xlsx_package import Book, SheetPart
from core.sheets.reading.formats._xlsx_scan import Scan, count_cells

Kind = Literal["string", "float", "datetime", "boolean"]

_MAX_MISFIT_BYTES = 24 * 2**20
_PARTS = {"string": "t", "boolean": "t", "float": "n", "datetime": "d"}
_ENGINE_TYPES = {"t": "VARCHAR", "n": "DOUBLE", "d": "TIMESTAMP"}
_TYPED: dict[bytes, Kind] = {b"s": "string", b"str": "string", b"inlineStr": "string", b"b": "boolean"}
_CELL = re.compile(rb'<c r="([A-Z]+)\d+"(?: s="(\d+)")?(?: t="(\w+)")?>')
_ROW_NUMBER = re.compile(rb'(<(?:c|row) [^>]*?\br="[A-Z]*)(\d+)')
_WHOLE_NUMBER = re.compile(rb">\s*(\d{1,9})\s*<")
_SHEET = b'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>'


def format_kind(number_format: str) -> Kind | None:
    """What a number shown this way is. None for times and anything doubtful, which are left to calamine."""
    if re.search(r"\[[hms]+\]", number_format, re.IGNORECASE):
        return None
    codes = re.sub(r'"[^"]*"|[\\_*].|\[[^\]]*\]', "", number_format).lower().partition(";")[0]
    if re.fullmatch(rf"general|[-+0#?.,%()/@e {CURRENCY_SIGNS}]*", codes):
        return "float"
    return "datetime" if re.fullmatch(r"[-dmyhs:/., ]*(am/pm)?", codes) and re.search("[dy]", codes) else None


def usual_kinds(start: bytes, book: Book) -> dict[int, Kind]:
    """Each column's commonest kind of cell at the start of the sheet's XML."""
    styles = dict(enumerate(map(format_kind, book.formats or ["General"])))
    seen: dict[int, Counter[Kind]] = {}
    for (letters, style, tag), count in Counter(_CELL.findall(start)).items():
        if kind := styles.get(int(style or 0)) if tag in (b"", b"n") else _TYPED.get(tag):
            seen.setdefault(column_index(letters.decode()), Counter())[kind] += count
    return {column: kinds.most_common(1)[0][0] for column, kinds in sorted(seen.items())}


def _misfit_pattern(kinds: Mapping[int, Kind], book: Book) -> re.Pattern[bytes]:
    """Matches the start of any cell that isn't blank or provably of its column's kind."""
    formats = [format_kind(code) for code in book.formats or ["General"]]
    fits = []
    for kind in dict.fromkeys(kinds.values()):
        letters = "|".join(column_letter(column) for column in kinds if kinds[column] == kind)
        if tags := "|".join(tag.decode() for tag in _TYPED if _TYPED[tag] == kind):
            rest = rf'(?: s="\d++")?+ t="(?:{tags})">'
        else:
            styles = "|".join(str(style) for style, found in enumerate(formats) if found == kind)
            rest = rf'(?: s="(?:{styles})"){"?+" if formats[0] == kind else ""}(?: t="n")?+>'
        fits.append(rf'(?:{letters})\d++"{rest}')
    return re.compile(rf'<c (?!r="(?:{"|".join(fits)})|[^>]*/>)'.encode())


@dataclass
class Misfits:
    """Collects the XML of the rows that fastexcel would get wrong."""

    pattern: re.Pattern[bytes]
    rows: dict[int, bytes] = field(default_factory=dict)
    size: int = 0

    @classmethod
    def against(cls, kinds: Mapping[int, Kind], book: Book) -> "Misfits":
        return cls(_misfit_pattern(kinds, book))

    @property
    def too_many(self) -> bool:
        return self.size > _MAX_MISFIT_BYTES

    def see(self, xml: bytes, faults: list[int]) -> None:
        """`xml` is whole rows; `faults` are the positions in it of formulas that have no value."""
        position = 0
        while not self.too_many and (match := self.pattern.search(xml, position)):
            position = self._keep_row(xml, match.start())
        for position in faults:
            self._keep_row(xml, position)

    def _keep_row(self, xml: bytes, position: int) -> int:
        end = xml.find(b"</row>", position)
        row = xml[xml.rfind(b"<row", 0, position) : end + len(b"</row>")]
        if end < 0 or not (number := _ROW_NUMBER.search(row)):
            self.size += _MAX_MISFIT_BYTES + 1  # rows that can't be placed can't be replaced
            return len(xml)
        self.rows[int(number[2])] = row
        self.size += len(row)
        return end


def read_columns(pool: Executor, source: Path, sheet: str, kinds: Mapping[int, Kind]) -> Future[Any]:
    """fastexcel's sheet from row 1 on, or None if it won't read it."""
    import fastexcel  # not in the thread, where each file would wait its turn behind the scan

    dtypes: dict[Any, Any] = dict(kinds)

    def read(content: bytes) -> Any:
        try:
            return fastexcel.read_excel(content).load_sheet(
                sheet, header_row=None, skip_rows=0, schema_sample_rows=1, dtypes=dtypes
            )
        except fastexcel.FastExcelError:
            return None

    return pool.submit(read, source.read_bytes())


def read_misfits(package: zipfile.ZipFile, book: Book, sheet: SheetPart, misfits: Misfits) -> list[Row]:
    """Reads them with calamine, from a copy of the workbook that has no other rows."""
    numbers = sorted(misfits.rows)
    rows = [_ROW_NUMBER.sub(rb"\g<1>%d" % at, misfits.rows[number]) for at, number in enumerate(numbers, 1)]
    # Any whole number may be a shared string's place. The header, often the only misfit, needs few.
    places = (int(place) for row in rows for place in _WHOLE_NUMBER.findall(row))
    needed = max(places, default=0) + 1
    copy, sheets = io.BytesIO(), {part.path for part in book.sheets}
    with zipfile.ZipFile(copy, "w") as excerpt:
        for name in package.namelist():
            if name not in sheets and re.search(r"(workbook|styles|strings)\d*\.xml|\.rels$", name.lower()):
                excerpt.writestr(name, _first_strings(package.read(name), needed))
        excerpt.writestr(sheet.path, b"".join((_SHEET, *rows, b"</sheetData></worksheet>")))
    copy.seek(0)
    found = CalamineWorkbook.from_filelike(copy).get_sheet_by_name(sheet.name)
    return list(zip(numbers, found.to_python(skip_empty_area=False), strict=False))


def _first_strings(xml: bytes, count: int) -> bytes:
    """The list of shared strings, cut short. Any other part of a workbook stays whole."""
    last = next(islice(re.finditer(b"</si>", xml), count - 1, None), None)
    return xml[: last.end()] + b"</sst>" if last else xml


def load_checked(
    stage: Stage, sheet: Any, kinds: Mapping[int, Kind], misfits: Misfits, rows: list[Row], scan: Scan
) -> Grid | None:
    """The whole sheet, or None if fastexcel's rows don't hold as many cells as the XML's."""
    columns = {c.absolute_index: c for c in sheet.selected_columns if c.absolute_index in kinds}
    if {index: column.dtype for index, column in columns.items()} != kinds or sheet.height != scan.last_row:
        return None
    patch = stage.load_rows(rows, scan.facts)
    picks = {f"{_PARTS[kinds[index]]}{index}": _pick(column) for index, column in columns.items()}
    picks |= {name: "NULL" for name in patch.fields if name not in picks}
    table = stage.new_name()
    stage.db.register("fast", sheet)
    typed = ", ".join(f"{sql}::{_ENGINE_TYPES[name[0]]} AS {name}" for name, sql in picks.items())
    stage.db.execute(f"CREATE TABLE {table} AS SELECT {typed} FROM fast")
    stage.db.unregister("fast")
    # fastexcel gives a time of day as a date at the epoch.
    times = " OR ".join(f"min({name}) < '1904-01-02'" for name in picks if name[0] == "d") or "false"
    replaced = among("rowid + 1", misfits.rows)
    [(has_times, *counts)] = stage.fetch(
        f"SELECT {times}, count(COLUMNS(*)) FROM {table} WHERE ({replaced}) IS NOT TRUE"
    )
    if has_times or sum(counts) != scan.cells - sum(map(count_cells, misfits.rows.values())):
        stage.db.execute(f"DROP TABLE {table}")
        return None
    values = ", ".join(f"{name} = {f'p.{name}' if name in patch.fields else 'NULL'}" for name in picks)
    if patch.fields:
        stage.db.execute(f"UPDATE {table} SET {values} FROM {patch.relation} p WHERE {table}.rowid + 1 = p.r")
    return Grid(f"(SELECT rowid + 1 AS r, * FROM {table})", tuple(picks), scan.facts)


def _pick(column: Any) -> str:
    name = quote(column.name)
    return f"upper({name}::VARCHAR)" if column.dtype == "boolean" else name
