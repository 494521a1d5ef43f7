"""Debts set out by how late they are: Current, 1-30, 31-60, 90+."""

import re
from collections.abc import Sequence
from dataclasses import replace

from core.sheets import Column, TableInfo
from core.sheets.findings import _exhibits as exhibits
from core.sheets.findings._frame import Frame, Measure
from core.sheets.findings._model import Finding, Harvest
from core.sheets.findings._wording import percent
from core.sheets.language import short
from core.sheets.language import words as say

_BAND = re.compile(
    r"\d+\s*(?:[-–~]|to|bis|a|à)\s*\d+|\d+\s*(?:\w+\s*)?(?:\+|and over)|(?:>|over|über)\s*\d+", re.I
)
_NOT_DUE = say.Words("current not-due not-yet-due nicht-fallig non-echu corriente 未到期")
_OLDER = say.Words("older")
# Bands of people's ages or of sizes don't break at both.
_MONTH_ENDS = ({"30", "31"}, {"60", "61"}, {"90", "91"})


def age_bands(table: TableInfo) -> list[Column]:
    """The youngest first, as files have them."""
    bands = [
        column
        for column in table.columns
        if (column.numeric or column.nulls == table.rows)
        and not (column.percent or column.mixed_units)
        and (_BAND.search(column.name) or _NOT_DUE.found_in(column.name) or _OLDER.is_all_of(column.name))
    ]
    edges = {edge for band in bands for edge in re.findall(r"\d+", band.name)}
    monthly = (
        all(int(edge) % 30 <= 1 for edge in edges) and sum(bool(edges & end) for end in _MONTH_ENDS) >= 2
    )
    return bands if monthly and sum(band.numeric for band in bands) >= 2 else []


def total_of_bands(frame: Frame, bands: Sequence[Column]) -> Frame:
    """No single band is the headline. The file's own total is, or else their sum."""
    own = frame.main.column
    if own and own not in bands and (say.WHOLE.found_in(own.name) or say.STOCK.found_in(own.name)):
        total = replace(frame.main, kind="amount")
    else:
        sql = " + ".join(f"coalesce({band.sql}, 0)" for band in bands if band.numeric)
        total = Measure("Total", f"({sql})", currency=bands[0].currency, basis="the sum of the age bands")
    return replace(frame, measures=(total,), timeline=None)


def find_ageing(frame: Frame, bands: Sequence[Column], found: Harvest) -> None:
    main, bands = frame.main, [band for band in bands if band.numeric]
    aged = replace(frame, measures=tuple(Measure(b.name, b.sql, currency=main.currency) for b in bands))
    sizes = [size or 0 for size in aged.totals()]
    if (total := sum(sizes)) <= 0:
        return
    late = sum(size for band, size in zip(bands, sizes, strict=True) if not _NOT_DUE.found_in(band.name))
    if 0 < late < total:
        text = f"{main.show(late)} is overdue, {percent(late / total)} of the total."
        due = (m for m in aged.measures if not _NOT_DUE.found_in(m.name))
        overdue = " + ".join(f"coalesce({measure.aggregate}, 0)" for measure in due)
        found.add(Finding("ageing", text, aged.select([f"{overdue} AS overdue", *aged.figures[1:]]), 0.9))
    size, band = next((s, m) for s, m in zip(sizes[::-1], aged.measures[::-1], strict=True) if s > 0)
    oldest = replace(frame, measures=(band,))
    text = f"The oldest band, {short(band.name)}, holds {main.show(size)} ({percent(size / total)})"
    sql = aged.totals_sql
    for dimension in frame.dimensions[:1]:
        top = oldest.groups(dimension)[0]
        figures = [dimension.sql, *oldest.figures[1:], f"sum({band.aggregate}) OVER () AS band_total"]
        sql = oldest.select(figures, "GROUP BY 1 ORDER BY 2 DESC NULLS LAST, 1")
        text += f", led by {short(top.label)} ({main.show(top.values[0] or 0)})"
    found.add(Finding("ageing", text + ".", sql, 0.89))
    found.exhibits.append(exhibits.across(f"{short(main.name)} by age", main, [b.name for b in bands], sizes))
