"""Debts set out by how late they are: Current, 1-30, 31-60, 90+."""

import re
from dataclasses import replace
from math import isclose

from core.sheets.language import words as say
from core.sheets.meaning._model import Meaning
from core.sheets.meaning.evidence._profile import Evidence

_BAND = re.compile(
    r"\d+[a-z]?\s*(?:[-–~ ]|to|bis|a|à)\s*\d+|\d+\s*(?:\w+\s*)?(?:\+|plus|and over|以上)"
    r"|(?:[<>+]|over|über|plus|m[aá]s de|mais de|acima de|oltre|свыше|более)\s*\d+|\d+\s*(?:days|months?)\b",
    re.IGNORECASE,
)
_ROUNDING = 1e-4
_OLDER = say.Words("older")
# Bands of people's ages or of sizes don't break at two of these.
_MONTH_ENDS = ({"30", "31"}, {"60", "61"}, {"90", "91"})


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    bands = [
        column
        for column in seen.table.columns
        if (column.numeric or column.nulls == seen.table.rows)
        and not (column.percent or column.mixed_units)
        and _names_a_band(column.name)
    ]
    edges = {edge for band in bands for edge in re.findall(r"\d+", band.name)}
    of_debts = any(say.LATE.found_in(p.name) or say.DUE.found_in(p.name) for p in seen.profiles)
    in_days = sum(bool(edges & end) for end in _MONTH_ENDS) >= 2 and (
        of_debts or all(int(edge) % 30 <= 1 for edge in edges)
    )
    bands.sort(key=lambda band: not say.NOT_DUE.found_in(band.name))
    in_months = edges >= {"1", "2", "3"} and any(_OLDER.is_all_of(band.name) for band in bands)
    parts = [figure for band in bands if (figure := plain.figure_of(band))]
    if not (in_days or in_months) or not parts:
        return None
    sql = " + ".join(f"coalesce({part.sql}, 0)" for part in parts)
    total = replace(parts[0], name="Total", sql=f"({sql})", column=None, basis="the sum of the age bands")
    # No single band is the headline. The file's own total is, or else their sum.
    worked = sum(seen[part.column].sum for part in parts if part.column)
    others = ((f, seen[f.column].sum) for f in plain.figures if f.column and f.column not in bands)
    totals = (f for f, size in others if isclose(size, worked, rel_tol=_ROUNDING))
    total = replace(next(totals, total), kind="amount", latest=None, once=None)
    figures = tuple(replace(f, kind="amount", latest=None) if f in parts else f for f in plain.figures)
    columns = tuple(part.column for part in parts if part.column)
    plain = replace(plain, labels=tuple(sorted(plain.labels, key=lambda c: not _names_who_owes(c.name))))
    return replace(plain, reading="aged debts", figures=figures, lead=(total,), bands=columns, timeline=None)


def _names_a_band(header: str) -> bool:
    return bool(
        _BAND.search(header.replace("_", " ")) or say.NOT_DUE.found_in(header) or _OLDER.is_all_of(header)
    )


def _names_who_owes(header: str) -> bool:
    """Customer name, but not Customer type."""
    return any(
        words.found_in(header) and words.removed_from(header) in ("", "name")
        for words in (say.DEBTOR, say.CREDITOR)
    )
