"""How people write things: one list and one parser each of currencies, numbers, dates, periods and words."""

from core.sheets.language._currencies import (
    CURRENCY_CODES,
    CURRENCY_SIGNS,
    CURRENCY_SYMBOLS,
    FAMILIAR_CODES,
    SYMBOL_PATTERN,
    currency_code,
    currency_named,
    is_currency,
)
from core.sheets.language._dates import read_date, utc_offset
from core.sheets.language._display import format_amount, format_cell, format_number
from core.sheets.language._durations import read_clock, read_duration, read_time_of_day
from core.sheets.language._english import counted, first_few, listed, short
from core.sheets.language._months import MONTH_NAMES, MONTH_SPELLINGS, full_year, month_number
from core.sheets.language._numbers import (
    SCALES,
    Spelling,
    decimal_marks,
    format_currency,
    format_side,
    is_percent_format,
    parse_number,
    spell_number,
)
from core.sheets.language._payees import group_payees
from core.sheets.language._periods import (
    NO_YEAR,
    YEARS,
    Grain,
    Period,
    grain_of,
    month_index,
    month_start,
    read_periods,
)

__all__ = [
    "CURRENCY_CODES",
    "CURRENCY_SIGNS",
    "CURRENCY_SYMBOLS",
    "FAMILIAR_CODES",
    "MONTH_NAMES",
    "MONTH_SPELLINGS",
    "NO_YEAR",
    "SCALES",
    "SYMBOL_PATTERN",
    "YEARS",
    "Grain",
    "Period",
    "Spelling",
    "counted",
    "currency_code",
    "currency_named",
    "decimal_marks",
    "first_few",
    "format_amount",
    "format_cell",
    "format_currency",
    "format_number",
    "format_side",
    "full_year",
    "grain_of",
    "group_payees",
    "is_currency",
    "is_percent_format",
    "listed",
    "month_index",
    "month_number",
    "month_start",
    "parse_number",
    "read_clock",
    "read_date",
    "read_duration",
    "read_periods",
    "read_time_of_day",
    "short",
    "spell_number",
    "utc_offset",
]
