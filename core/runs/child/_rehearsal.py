"""A small analysis in the fork server, so that no child is the first to take each of its paths."""

from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from core import sheets
from core.sheets import CachedFile, ReadLimits, ReadOptions, Tables
from core.sheets.findings import analyse, report_page, report_sheets, summarise
from core.sheets.meaning import meaning_of, meaning_to_store
from core.sheets.reading import build_cache
from core.sheets.writing import Field, Sheet, write_workbook

_DAY = date(2024, 1, 1)
_FIELDS = [Field("Date", "date"), Field("Region"), *(Field(name, "decimal") for name in ("Sales", "Cost"))]


def rehearse() -> None:
    rows = [(_DAY + timedelta(7 * n), f"Area {n % 3}", 90.5 + n * n % 41, 40.25 + n % 9) for n in range(60)]
    with TemporaryDirectory() as folder:
        source, cache = Path(folder, "sales.xlsx"), Path(folder, "cache")
        write_workbook(source, [Sheet("Sales", _FIELDS, rows)])
        build_cache(source, source.name, cache, ReadOptions(), ReadLimits(), meaning_to_store)
        tables = Tables([CachedFile(source.name, cache)])
        try:
            analysis = analyse(meaning_of(tables))
            summarise(analysis)
            write_workbook(Path(folder, "report.xlsx"), report_sheets(analysis, report_page(analysis, _DAY)))
        finally:
            tables.close()
            meaning_of.cache_clear()
            sheets.warm_up()  # The database that was opened ahead has been used.
