"""From a file to its cache."""

import csv
from pathlib import Path

from python_calamine import CalamineWorkbook

from core.sheets._address import column_letter
from core.sheets._catalog import Catalog, StoredTable
from core.sheets._engine import connect
from core.sheets._model import ROW, Column, TableInfo
from core.sheets._options import ReadLimits, ReadOptions
from core.sheets._sql import literal, quote
from core.sheets._tables import _type_name, sql_name


def build_cache(source: Path, name: str, target: Path, options: ReadOptions, limits: ReadLimits) -> None:
    """Reads the first sheet, with its header in the first row."""
    sheet = None
    if source.read_bytes()[:2] in (b"PK", b"\xd0\xcf"):
        with source.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        sheet, source = book.sheet_names[0], target.with_suffix(".csv")
        with source.open("w", newline="") as out:
            rows = book.get_sheet_by_index(0).to_python()
            csv.writer(out).writerows(
                [int(v) if isinstance(v, float) and v % 1 == 0 else v for v in r] for r in rows
            )
    with connect() as db:
        db.execute(f"CREATE TABLE g AS FROM read_csv({literal(str(source))}, header=true, sample_size=-1)")
        found = db.execute("DESCRIBE g").fetchall()
        picks = ", ".join(f"{quote(c[0])} AS c{i}" for i, c in enumerate(found))
        db.execute(
            f"ATTACH {literal(str(target))} AS o; CREATE TABLE o.t0 AS SELECT rowid+2 AS {ROW}, {picks} FROM g"
        )
        [(n, *filled)] = db.execute("SELECT count(*), count(COLUMNS(*)) FROM g").fetchall()
        columns = tuple(
            Column(c[0].strip(), _type_name(c[1]), column_letter(i), n - filled[i])
            for i, c in enumerate(found)
        )
        end = f"{columns[-1].letter}{n + 1}"
        info = TableInfo(sql_name(sheet) if sheet else "", name, sheet, f"A1:{end}", f"A2:{end}", n, columns)
        db.execute(
            f"CREATE TABLE o.catalog AS SELECT {literal(Catalog([StoredTable(info, 't0')], []).dumps())}"
        )
