"""Reading files in tests, without a child process."""

import csv
import tempfile
from pathlib import Path

from core.sheets import CachedFile, ReadLimits, ReadOptions, Tables
from core.sheets.meaning import meaning_to_store
from core.sheets.reading import build_cache


def tables_of(tmp_path, *paths, limits=None, preferences=None, **options):
    """The tables of these files, the first being the current one."""
    folder = Path(tempfile.mkdtemp(prefix="cache-", dir=tmp_path))
    files = [CachedFile(Path(path).name, folder / f"{index}.duckdb") for index, path in enumerate(paths)]
    for path, file in zip(paths, files, strict=True):
        build_cache(
            Path(path), file.name, file.path, ReadOptions(**options), limits or ReadLimits(), meaning_to_store
        )
    return Tables(files, preferences=preferences)


def write_csv(path, rows, encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as stream:
        csv.writer(stream, **dialect).writerows(rows)
    return path


def write_xlsx(path, rows=None, **sheets):
    """A workbook of one sheet, or of one sheet for each keyword."""
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, content in (sheets or {"Sheet1": rows}).items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(content):
                sheet.write_row(index, 0, row)
    return path
