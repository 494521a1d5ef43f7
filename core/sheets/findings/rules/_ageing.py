"""Debts set out by how late they are: Current, 1-30, 31-60, 90+."""

from dataclasses import replace

from core.sheets.findings import _exhibits as exhibits
from core.sheets.findings._model import Finding, Harvest
from core.sheets.findings._study import Study
from core.sheets.findings._wording import percent
from core.sheets.language import short
from core.sheets.language import words as say
from core.sheets.meaning import Measure


def find(study: Study, found: Harvest) -> None:
    frame, main, bands = study.current, study.current.main, study.meaning.bands
    if not bands:
        return
    aged = replace(frame, measures=tuple(Measure(b.name, b.sql, currency=main.currency) for b in bands))
    sizes = [size or 0 for size in aged.totals()]
    if (total := sum(sizes)) <= 0:
        return
    late = sum(size for band, size in zip(bands, sizes, strict=True) if not say.NOT_DUE.found_in(band.name))
    if 0 < late < total:
        text = f"{main.show(late)} is overdue, {percent(late / total)} of the total."
        due = (m for m in aged.measures if not say.NOT_DUE.found_in(m.name))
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
