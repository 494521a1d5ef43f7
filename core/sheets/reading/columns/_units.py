"""A number column's currency, unit and display format, from its text and from its cells' formats."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from core.sheets._model import HOURS, Column
from core.sheets._sql import literal
from core.sheets.language import Spelling, currency_code, format_currency, format_side, is_percent_format
from core.sheets.reading.cells._lines import among
from core.sheets.reading.cells._sheet import FormatRuns
from core.sheets.reading.columns._plan import number_as_text
from core.sheets.reading.columns._survey import Form

Spelled = list[tuple[Form, Spelling]]


def usual_format(runs: FormatRuns) -> str:
    covered: Counter[str] = Counter()
    for rows, number_format in runs:
        covered[number_format] += len(rows)
    # A statement's few percentages may share one format, where its many amounts have several.
    shares = sum(rows for shown, rows in covered.items() if is_percent_format(shown))
    alike = (shown for shown in covered if is_percent_format(shown) == (2 * shares > covered.total()))
    return max(alike, key=covered.__getitem__, default="")


def with_units(column: Column, spelled: Spelled, runs: FormatRuns, scale: int) -> Column:
    formats, usual = sorted({number_format for _, number_format in runs}), usual_format(runs)
    currencies = _distinct([*(s.currency for _, s in spelled), *map(format_currency, formats)])
    units = _distinct(
        [re.sub("(?i)^h.*", HOURS, spelling.unit.lower()).removesuffix("s") for _, spelling in spelled]
    )
    percentages = sum(form.count for form, spelling in spelled if spelling.power < 0)
    percent = is_percent_format(usual) or percentages * 2 > sum(form.count for form, _ in spelled)
    per = any(unit.startswith("/") for unit in units)  # $15/hr is one kind of amount
    mixed = (*currencies, *units) if len(currencies) + len(units) > 1 + (per and len(currencies) == 1) else ()
    currency = currencies[0] if currencies and not mixed else ""
    number_format = "" if mixed or not re.search("[0#]", usual) else usual
    if not number_format and (percent or currency):
        places = min(2, max(0, scale - 2) if percent else scale)
        decimals = "." + "0" * places if places else ""
        number_format = f"0{decimals}%" if percent else f'"{currency}"#,##0{decimals}'
    unit = next((s.unit for _, s in spelled if s.unit), "") if not mixed else ""
    unit = HOURS if unit.lower().startswith("h") else unit
    return replace(
        column, number_format=number_format, currency=currency, unit=unit, percent=percent, mixed_units=mixed
    )


def _distinct(symbols: Sequence[str]) -> list[str]:
    first: dict[str, str] = {}
    for symbol in filter(None, symbols):
        first.setdefault(currency_code(symbol), symbol)
    return sorted(first.values())


def shown_with_currency(column: int, runs: FormatRuns) -> str:
    """SQL for each number after the currency that its cell's format shows."""
    symbols = {number_format: format_currency(number_format) for _, number_format in runs}
    places = {number_format: place for place, number_format in enumerate(symbols, start=1)}
    by_row = [places[number_format] for rows, number_format in runs for _ in rows]
    place = f"('{by_row}'::INT[])[r - {runs[0][0].start - 1}]"
    return f"[{', '.join(map(literal, symbols.values()))}][{place}] || {number_as_text(column)}"


def debit_rows(runs: FormatRuns) -> str:
    """SQL for the rows whose only sign is a Dr in their format, in a column that has Cr too."""
    sides = {number_format: format_side(number_format) for _, number_format in runs}
    if not {"DR", "CR"} <= set(sides.values()):
        return ""
    return among("r", (row for rows, shown in runs if sides[shown] == "DR" for row in rows))
