"""The fast way into a large xlsx sheet: fastexcel's columns go straight to the engine.

fastexcel needs one type a column and changes the values that don't fit. So it gets only the middle of the
sheet, without titles, header and totals; and its result is used only if it holds exactly as many texts,
truth values and cells as the XML does.
"""

import io
import re
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook

from core.sheets._sql import quote
from core.sheets.reading._sheet import Row
from core.sheets.reading._stage import Grid, Stage
from core.sheets.reading._xlsx_package import Book, SheetPart
from core.sheets.reading._xlsx_scan import Scan, count_cells

EDGE_ROWS = 40
_PARTS = {"string": "t", "boolean": "t", "float": "n", "int": "n", "date": "d", "datetime": "d"}
_CASTS = {"t": "VARCHAR", "n": "DOUBLE", "d": "TIMESTAMP"}
_ROW = re.compile(rb'<row [^>]*?\br="(\d+)"[^>]*?(?:/>|>.*?</row>)', re.DOTALL)
_NAMESPACE = b"http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def read_middle(source: Path, sheet: str, last_row: int) -> Any:
    """fastexcel's sheet of all but the first and last rows, or None if a column there is mixed."""
    import fastexcel

    try:
        return fastexcel.read_excel(source.read_bytes()).load_sheet(
            sheet,
            header_row=None,
            skip_rows=EDGE_ROWS,
            n_rows=last_row - 2 * EDGE_ROWS,
            schema_sample_rows=None,
            dtype_coercion="strict",
        )
    except fastexcel.FastExcelError:
        return None


def read_edges(
    package: zipfile.ZipFile, book: Book, sheet: SheetPart, scan: Scan, last_row: int
) -> tuple[list[Row], Counter[str]]:
    """The first and last rows, read by calamine from a copy of the workbook that has no others."""
    head = scan.head[: _row_start(scan.head, EDGE_ROWS + 1)]
    tail = scan.tail[_row_start(scan.tail, last_row - EDGE_ROWS + 1) :]
    rows = [(int(match[1]), match[0]) for xml in (head, tail) for match in _ROW.finditer(xml)]
    packed = b"".join(
        re.sub(rb'(<(?:c|row) [^>]*?\br="[A-Z]*)\d+', rb"\g<1>%d" % position, xml)
        for position, (_, xml) in enumerate(rows, start=1)
    )
    copy, sheets = io.BytesIO(), {part.path for part in book.sheets}
    with zipfile.ZipFile(copy, "w") as excerpt:
        for name in package.namelist():
            if name not in sheets and re.search(r"(workbook|styles|strings)\d*\.xml|\.rels$", name.lower()):
                excerpt.writestr(name, package.read(name))
        excerpt.writestr(
            sheet.path, b'<worksheet xmlns="%s"><sheetData>%s</sheetData></worksheet>' % (_NAMESPACE, packed)
        )
    copy.seek(0)
    values = (
        CalamineWorkbook.from_filelike(copy).get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
    )
    return [(number, row) for (number, _), row in zip(rows, values, strict=False)], count_cells(packed)


def _row_start(xml: bytes, number: int) -> int:
    """Where the first row with at least that number starts."""
    for row in range(number, number + EDGE_ROWS):
        if (position := xml.find(b'<row r="%d"' % row)) >= 0:
            return position
    return len(xml)


def load_checked(
    stage: Stage, middle: Any, edges: list[Row], expected: Counter[str], scan: Scan
) -> Grid | None:
    """The whole sheet, or None if fastexcel's part of it differs from the XML."""
    columns = [column for column in middle.selected_columns if column.dtype != "null"]
    if not columns or any(column.dtype not in _PARTS for column in columns):
        return None
    fields = [f"{_PARTS[column.dtype]}{column.absolute_index}" for column in columns]
    picks = [
        f"{'upper' if c.dtype == 'boolean' else ''}({quote(c.name)}::{_CASTS[field[0]]}) AS {field}"
        for c, field in zip(columns, fields, strict=True)
    ]
    name = stage.new_name()
    stage.db.register("middle", middle)
    stage.db.execute(f"CREATE TABLE {name} AS SELECT {', '.join(picks)} FROM middle")
    stage.db.unregister("middle")
    # fastexcel gives a time of day as a date in 1899.
    times = " OR ".join(f"min({field}) < '1904-01-02'" for field in fields if field[0] == "d") or "false"
    [(has_times, *counts)] = stage.fetch(f"SELECT {times}, count(COLUMNS(*)) FROM {name}")
    found = Counter(cells=sum(counts))
    for kind, dtype in (("texts", "string"), ("booleans", "boolean")):
        found[kind] = sum(count for c, count in zip(columns, counts, strict=True) if c.dtype == dtype)
    if has_times or found != expected:
        stage.db.execute(f"DROP TABLE {name}")
        return None
    ends = stage.load_rows(edges, scan.facts)
    parts = [f"SELECT rowid + {EDGE_ROWS + 1} AS r, * FROM {name}"]
    if ends.fields:
        parts = [
            f"FROM {ends.relation} WHERE r <= {EDGE_ROWS}",
            *parts,
            f"FROM {ends.relation} WHERE r > {EDGE_ROWS}",
        ]
    stage.db.execute(f"CREATE VIEW {name}_whole AS {' UNION ALL BY NAME '.join(parts)}")
    return Grid(f"{name}_whole", tuple(dict.fromkeys([*fields, *ends.fields])), scan.facts)
