"""Numbers that name something, such as an account or a month, and measure nothing."""

import re

from core.sheets.language import YEARS, read_periods
from core.sheets.language import words as say
from core.sheets.meaning._measure import Kind
from core.sheets.meaning.evidence._profile import Evidence, Profile
from core.sheets.meaning.plain._labels import is_year_and_month

_PIVOT_PREFIX = re.compile(r"^(sum of|summe von|somme de|suma de|求和项:|合計 /)\s*", re.IGNORECASE)
_LIKELY_YEARS = range(1950, 2051)
FEWEST_TO_JUDGE = 8
CORRECTED: dict[str, Kind] = {
    "amount": "amount",
    "direction": "amount",
    "price": "level",
    "balance": "stock",
}


def plain_name(name: str) -> str:
    return _PIVOT_PREFIX.sub("", name) or name


def naming_role(seen: Evidence, profile: Profile) -> str:
    """Id, period or label; or nothing, for a figure."""
    column, name = profile.column, plain_name(profile.name)
    if told := seen.corrections.get(column.name, "").replace("ignored", ""):
        return "" if told in CORRECTED else told.replace("date", "period")
    if say.WAY.found_in(name) and say.PAID.found_in(name):
        return "label"
    if column.percent or column.currency or column.unit or say.COUNT_OF.found_in(name):
        return ""
    if say.WEEKDAY.is_all_of(name):
        return ""
    amount = say.amount_kind(name)
    coded = say.IDENTIFIER.ends(name) or (say.IDENTIFIER.found_in(name) and not amount)
    coded |= (
        profile.whole
        and any(map(say.CODE_OF.is_singular, say.words_of(name)[:1]))
        and not say.QUANTITY.found_in(name)
    )
    if not profile.whole:  # 5001.01 is an account
        return "id" if coded or say.THING.is_singular(name) else ""
    if say.names_a_date(name):
        return "period"
    if say.RATE.found_in(name):
        return ""
    dated = say.CALENDAR.found_in(name) and not say.words_of(name)[-1].endswith("s")
    if dated and not amount and (profile.max <= 53 or profile.min >= YEARS[0]) and name not in seen.totalled:
        return "period"
    numbered = say.NUMBERED.ends(name) or (
        say.NUMBERED.found_in(name) and not (amount or say.GOODS.ends(name))
    )
    months = profile.distinct > 2 and is_year_and_month(profile)
    if months and not (
        coded or numbered or amount or say.DOCUMENT.found_in(name) or say.HOLDER.found_in(name)
    ):
        return "period"  # the corner of a cross table may name what is across it
    if coded or numbered or say.THING.is_singular(name):
        return "id"
    if column.name in seen.totalled:
        return ""
    years = sum(int(value) in _LIKELY_YEARS for value in profile.values)
    if amount in ("", "amount") and profile.distinct >= 4 and years >= 0.9 * len(profile.values):
        return "period"
    if amount or say.STOCK.found_in(name) or say.is_level(name):
        return ""
    if profile.min in YEARS and profile.max in YEARS:
        return "period"
    return "id" if _looks_like_key(seen, profile) and not read_periods([name]) else ""


def _looks_like_key(seen: Evidence, profile: Profile) -> bool:
    values, first = profile.values, profile is seen.profiles[0]
    if len(values) < 3 or profile.min < 0:
        return False
    in_order = values == sorted(values) or len(values) >= FEWEST_TO_JUDGE
    if in_order and len(set(values)) == len(values) and profile.max - profile.min + 1 <= 1.2 * profile.filled:
        return True
    # A list starts with what names its rows, and not with a figure, where it has other numbers for that.
    names_rows = seen.of_type("text") and seen.of_type("integer", "decimal")[1:]
    if first and (values == sorted(values) or names_rows):
        return True
    digits = {len(str(int(profile.min))), len(str(int(profile.max)))}
    unrounded = any(value % 10 for value in values)
    return len(digits) == 1 and unrounded and digits.pop() >= (7 if len(values) >= FEWEST_TO_JUDGE else 9)
