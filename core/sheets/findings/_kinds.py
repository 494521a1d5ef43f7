"""Decides what a column of numbers is: an amount that adds up, a level that doesn't, or a name."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean, median, pstdev

from core.sheets import TableInfo
from core.sheets.findings._profile import ColumnProfile
from core.sheets.language import YEARS
from core.sheets.language import words as say

IDENTIFIER, CALENDAR, LEVEL, STOCK, UNKNOWN, EMPTY = (
    "identifier",
    "calendar",
    "level",
    "stock",
    "unknown",
    "empty",
)
AMOUNTS = ("revenue", "amount", "cost", "profit", "quantity", "deduction", UNKNOWN)
_PIVOT_PREFIX = re.compile(r"^(sum of|summe von|somme de|suma de|求和项:|合計 /)\s*", re.IGNORECASE)
_PRICE_BASIS = re.compile(r"(current|constant|market|basic|\d{4}) prices", re.IGNORECASE)
_LIKELY_YEARS = range(1950, 2051)
_TOP_OF_SCALE = 10
_TOP_MARK = 100
_FEWEST_TO_JUDGE = 8
_STEADY_STEP = 0.04
_NARROW_SPREAD = 0.25


def plain_name(name: str) -> str:
    return _PIVOT_PREFIX.sub("", name) or name


def kinds_of(table: TableInfo, profiles: Sequence[ColumnProfile]) -> dict[str, str]:
    """By column name. Where nothing shows that a sum means something, the column is a level."""
    numeric = [profile for profile in profiles if profile.column.numeric]
    kinds = {profile.name: _kind(profile) for profile in numeric}
    named = set(kinds.values())
    among_levels = not named & {*AMOUNTS[:-1], STOCK} and any(
        kinds[profile.name] == LEVEL and not say.PRICE.found_in(profile.name) for profile in numeric
    )
    context, about_levels = " ".join(describe(table, profiles)), is_about_levels(table, profiles)
    dated = any(p.column.type in ("date", "datetime") and p.distinct >= 0.9 * table.rows for p in profiles)
    undated = not any(
        p.column.type in ("date", "datetime") or say.CALENDAR.is_all_of(p.name) for p in profiles
    )
    for profile in numeric:
        vague = kinds[profile.name] == UNKNOWN or _is_just_value(profile.name)
        unnamed = kinds[profile.name] == UNKNOWN and not say.amount_kind(context) and not _is_totalled(table)
        if (
            (vague and about_levels)
            or (unnamed and (among_levels or _looks_like_level(profile, dated)))
            or (kinds[profile.name] in ("cost", "profit") and _is_per_unit(profile, numeric, kinds))
        ):
            kinds[profile.name] = LEVEL
        elif undated and say.TO_DATE.found_in(profile.name) and not profile.column.percent:
            # With no periods down the rows, nothing is counted twice.
            plain = " ".join(word for word in say.words_of(profile.name) if not say.TO_DATE.is_all_of(word))
            kinds[profile.name] = LEVEL if say.is_level(plain) else say.amount_kind(plain) or "amount"
        elif kinds[profile.name] == STOCK and say.OWED.found_in(profile.name) and _lists_documents(profiles):
            kinds[profile.name] = "amount"
    return kinds


def is_plain_amount(profile: ColumnProfile) -> bool:
    """Whether it adds up, whatever the other columns hold."""
    depends = _is_just_value(profile.name) or say.TO_DATE.found_in(profile.name)
    return _kind(profile) in ("revenue", "amount", "quantity") and not depends


def _is_just_value(name: str) -> bool:
    return say.words_of(name) in (("value",), ("obs", "value"))


def _lists_documents(profiles: Sequence[ColumnProfile]) -> bool:
    """With a row for each invoice, what is due on each adds up."""
    keys = (p for p in profiles if p.column.type in ("text", "integer") and say.DOCUMENT.found_in(p.name))
    return any(len(key.labels) >= 0.9 * len(key.sample) for key in keys if not say.amount_kind(key.name))


def describe(table: TableInfo, profiles: Sequence[ColumnProfile]) -> list[str]:
    """The title, and any text that is the same on every row, which often says what the figures are."""
    constant = [p.labels[0] for p in profiles if p.column.type == "text" and p.distinct == 1 and p.labels]
    return list(filter(None, [table.title, *(constant if table.rows > 2 else ())]))


def is_about_levels(table: TableInfo, profiles: Sequence[ColumnProfile]) -> bool:
    context = _PRICE_BASIS.sub("", " ".join(describe(table, profiles)))
    return not _is_totalled(table) and say.ABOUT_LEVELS.found_in(context)


def _is_totalled(table: TableInfo) -> bool:
    """The file adds up its own rows, so their sum means something to its author."""
    return any(note.kind == "totals" for note in table.notes)


def _kind(profile: ColumnProfile) -> str:
    column, name = profile.column, plain_name(profile.name)
    if not profile.values:
        return EMPTY
    if column.percent:
        return LEVEL
    amount = say.amount_kind(name)
    whole = all(value == int(value) for value in profile.values)
    if whole and not column.currency and (kind := _naming_kind(profile, name, amount)):
        return kind
    if say.is_level(name) or (say.QUOTE.found_in(name) and not amount) or name.endswith("?"):
        return LEVEL
    if amount in ("profit", "deduction") and not column.currency and _is_rate(profile, name):
        return LEVEL
    if whole and not column.currency and amount != "quantity" and is_scale(profile):
        return LEVEL
    if say.STOCK.found_in(name) and amount in ("", "amount", "quantity") and not say.FLOW.found_in(name):
        return STOCK
    return amount or ("amount" if column.currency else UNKNOWN)


def _naming_kind(profile: ColumnProfile, name: str, amount: str) -> str:
    words = say.words_of(name)
    if say.COUNT_OF.found_in(name) or say.RATE.found_in(name):
        return ""
    dated = say.CALENDAR.found_in(name) and not words[-1].endswith("s")
    if dated and not amount and (profile.max <= 53 or profile.min >= YEARS[0]):
        return CALENDAR
    years = sum(int(value) in _LIKELY_YEARS for value in profile.values)
    coded = say.IDENTIFIER.ends(name) or (say.IDENTIFIER.found_in(name) and not amount)
    numbered = say.NUMBERED.ends(name) or (say.NUMBERED.found_in(name) and not amount)
    if coded or numbered or say.THING.is_singular(name):
        return IDENTIFIER
    if amount in ("", "amount") and profile.distinct >= 4 and years >= 0.9 * len(profile.values):
        return CALENDAR
    if amount or say.STOCK.found_in(name) or say.is_level(name):
        return ""
    if profile.min in YEARS and profile.max in YEARS:
        return CALENDAR
    return IDENTIFIER if _looks_like_key(profile) else ""


def _looks_like_key(profile: ColumnProfile) -> bool:
    values = profile.values
    if len(values) < 4 or profile.min < 0:
        return False
    unique = len(set(values)) == len(values)
    if unique and profile.max - profile.min < 1.2 * profile.filled:
        return True
    digits = {len(str(int(profile.min))), len(str(int(profile.max)))}
    unrounded = any(value % 10 for value in values)
    return len(values) >= _FEWEST_TO_JUDGE and len(digits) == 1 and digits.pop() >= 7 and unrounded


def is_scale(profile: ColumnProfile) -> bool:
    """Answers from 1 to 5 or 0 to 10, even to a question about pay or value."""
    within = profile.min >= 0 and 1 < profile.max <= _TOP_OF_SCALE
    return bool(within and profile.filled >= 2 * _FEWEST_TO_JUDGE and not say.STOCK.is_all_of(profile.name))


def _is_per_unit(profile: ColumnProfile, numeric: Sequence[ColumnProfile], kinds: Mapping[str, str]) -> bool:
    """A cost that stays below the price on the same row is the cost of one."""
    for price in numeric:
        if kinds[price.name] == LEVEL and say.PRICE.found_in(price.name):
            pairs = [(a, b) for a, b in zip(profile.sample, price.sample, strict=True) if a and b]
            if pairs and sum(a <= b for a, b in pairs) >= 0.9 * len(pairs):
                return not any(kind == "revenue" for kind in kinds.values())
    return False


def _is_rate(profile: ColumnProfile, name: str) -> bool:
    """A discount of 0.15 or a margin of 32 is a percentage with no sign."""
    largest = max(abs(profile.min), abs(profile.max))
    steps = profile.distinct <= _TOP_OF_SCALE and "discount" in say.words_of(name)
    return bool(largest <= 1 or (largest <= 100 and (steps or "margin" in say.words_of(name))))


def _looks_like_level(profile: ColumnProfile, dated: bool) -> bool:
    values = [float(value) for value in profile.values]
    if profile.min < 0 or (profile.max <= 1 and profile.distinct > 2):
        return True
    if len(values) < _FEWEST_TO_JUDGE or not profile.max:
        return False
    if profile.max <= _TOP_MARK or pstdev(values) < _NARROW_SPREAD * fmean(values):
        return True
    steps = [abs(after - before) / before for before, after in pairwise(values) if before]
    return dated and bool(steps) and median(steps) < _STEADY_STEP
