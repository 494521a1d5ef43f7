"""The part that each column plays in its table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from core.sheets import Column, TableInfo, Tables
from core.sheets.findings import _kinds as kind
from core.sheets.findings._profile import ColumnProfile, profile
from core.sheets.language import read_periods
from core.sheets.language import words as say

MOST_CATEGORIES = 40
_MOST_GROUPS = 5_000
_LONGEST_LABEL = 60
_MOST_PERIOD_LABELS = 400
_RANKS = {"revenue": 0, "amount": 1, "cost": 2, "profit": 3, kind.STOCK: 4, "quantity": 4, kind.UNKNOWN: 5}


@dataclass(frozen=True)
class Roles:
    measures: tuple[Column, ...]
    """Columns whose sum means something, the main one first."""
    levels: tuple[Column, ...]
    """Prices, rates, scores and running balances: compare or average them, but never sum them."""
    identifiers: tuple[Column, ...]
    periods: tuple[Column, ...]
    """Years, month numbers and month names."""
    dimensions: tuple[Column, ...]
    """Columns to group by, the best first."""
    date: Column | None
    units: Mapping[str, Column]
    """For a number column's name, the column that gives each row's currency, unit or metric."""


def roles_of(tables: Tables, table: TableInfo) -> Roles:
    profiles = profile(tables, table)
    return assign_roles(table, profiles, kind.kinds_of(table, profiles))


def assign_roles(table: TableInfo, profiles: Sequence[ColumnProfile], kinds: Mapping[str, str]) -> Roles:
    date = _main_date(profiles)
    numbers = [p for p in profiles if p.name in kinds and not p.column.mixed_units]
    units = _unit_columns(profiles, kinds)
    amounts = [p for p in numbers if kinds[p.name] in kind.AMOUNTS]
    stocks = [p for p in numbers if kinds[p.name] == kind.STOCK]
    levels = [p for p in numbers if kinds[p.name] == kind.LEVEL]
    # A balance beside the movements that make it up is a running figure.
    if date and any(kinds[p.name] != kind.UNKNOWN for p in amounts):
        levels += stocks
    else:
        amounts += stocks
    amounts.sort(key=lambda p: (p.name in units, *_rank(p, kinds[p.name], table.rows)))
    levels.sort(key=_level_rank)
    identifiers = [p for p in profiles if kinds.get(p.name) == kind.IDENTIFIER or _is_text_key(p)]
    return Roles(
        tuple(p.column for p in amounts),
        tuple(p.column for p in levels),
        tuple(p.column for p in identifiers),
        tuple(p.column for p in profiles if kinds.get(p.name) == kind.CALENDAR or names_periods(p)),
        tuple(p.column for p in _dimensions(table, profiles, kinds)),
        date,
        units,
    )


def _rank(profile: ColumnProfile, its_kind: str, rows: int) -> tuple[float, ...]:
    name = profile.name
    aside = say.VARIANCE.found_in(name) or say.PLAN.found_in(name) or say.FORECAST.found_in(name)
    aside = aside or say.PRIOR.found_in(name)
    return (
        not profile.min and not profile.max,
        aside,
        profile.filled < rows / 10,
        _RANKS.get(its_kind, len(_RANKS)),
        not (say.WHOLE.found_in(name) or say.ACTUAL.found_in(name)),
        say.GROSS.found_in(name),
        -abs(float(profile.sum)),
    )


def _level_rank(profile: ColumnProfile) -> tuple[bool, ...]:
    name = profile.name
    telling = say.RATE.found_in(name) or say.PRICE.found_in(name) or profile.column.percent
    return not say.CLOSE.found_in(name), say.MEASUREMENT.found_in(name), not telling


def _main_date(profiles: Sequence[ColumnProfile]) -> Column | None:
    dates = [p for p in profiles if p.column.type in ("date", "datetime") and p.filled]
    fullest = max((p.filled for p in dates), default=0)
    dates = [
        p for p in dates if not say.SIDE_DATE.found_in(p.name) or say.CALENDAR.is_all_of(_period_word(p))
    ]
    return next((p.column for p in dates if p.filled >= 0.8 * fullest), None)


def _period_word(profile: ColumnProfile) -> str:
    """The Month of Month end."""
    return next((word for word in say.words_of(profile.name)[:1] if word != "date"), "")


def _is_text_key(profile: ColumnProfile) -> bool:
    if profile.column.type != "text" or not profile.values:
        return False
    if say.IDENTIFIER.found_in(profile.name) or say.NUMBERED.ends(profile.name):
        return True
    coded = all(" " not in label and any(map(str.isdigit, label)) for label in profile.labels[:50])
    return coded and len(profile.labels) > max(MOST_CATEGORIES, len(profile.values) / 2)


def names_periods(profile: ColumnProfile) -> bool:
    """Whether a text column holds nothing but months, quarters or years."""
    labels = profile.labels
    if profile.column.type != "text" or not 2 <= len(labels) <= _MOST_PERIOD_LABELS:
        return False
    if not read_periods(labels[:1]):
        return False
    periods = read_periods(labels).values()
    return (
        len(periods) == len(labels)
        and len({(p.grain, p.rest) for p in periods}) == 1
        and not any(period.rest for period in periods)
    )


def _dimensions(
    table: TableInfo, profiles: Sequence[ColumnProfile], kinds: Mapping[str, str]
) -> list[ColumnProfile]:
    def rank(profile: ColumnProfile) -> tuple[bool, ...]:
        coded = profile.column.numeric or _is_text_key(profile)
        repeats = profile.distinct <= min(MOST_CATEGORIES, 0.6 * table.rows)
        wordy = say.FREE_TEXT.found_in(profile.name) or max(map(len, profile.labels)) > 2 * _LONGEST_LABEL
        return profile.filled < table.rows / 2, wordy, coded, profile.column.type == "boolean", not repeats

    def usable(profile: ColumnProfile) -> bool:
        if not 2 <= profile.distinct <= _MOST_GROUPS or not profile.labels:
            return False
        if kinds.get(profile.name) == kind.IDENTIFIER or _is_text_key(profile):
            worded = not any(char.isdigit() for label in profile.labels[:20] for char in label)
            return profile.distinct <= table.rows / 3 or worded or "sku" in say.words_of(profile.name)
        return profile.column.type in ("text", "boolean") and not names_periods(profile)

    ranked = sorted(filter(usable, profiles), key=rank)
    return [profile for profile in ranked if not any(rank(profile)[:2])] or ranked[:1]


def _unit_columns(profiles: Sequence[ColumnProfile], kinds: Mapping[str, str]) -> dict[str, Column]:
    texts = [p for p in profiles if p.column.type == "text" and p.labels]
    numbers = [p for p in profiles if kinds.get(p.name) in (*kind.AMOUNTS, kind.STOCK, kind.LEVEL)]
    units: dict[str, Column] = {}
    for text in sorted((p for p in texts if p.distinct > 1), key=lambda p: say.METRIC.found_in(p.name)):
        for number in numbers:
            if _gives_unit(text, number, kinds[number.name], alone=len(numbers) == 1):
                units[number.name] = text.column
    return units


def holds_currencies(text: ColumnProfile) -> bool:
    return say.CURRENCY.found_in(text.name) or all(map(say.CURRENCY_CODE.is_all_of, text.labels))


def _gives_unit(text: ColumnProfile, number: ColumnProfile, its_kind: str, alone: bool) -> bool:
    name = number.name
    vague = (
        alone or its_kind == kind.UNKNOWN or "value" in say.words_of(name)[:1] or bool(read_periods([name]))
    )
    if holds_currencies(text):
        converted = say.CURRENCY_CODE.found_in(name) or say.CONVERTED.found_in(name)
        money = say.PRICE.found_in(name) if its_kind == kind.LEVEL else its_kind != "quantity"
        return (money or vague) and not converted and its_kind != "quantity"
    if say.UNIT.is_all_of(text.name):
        counted = its_kind == "quantity" or (its_kind == kind.STOCK and not say.AMOUNT.found_in(name))
        return (
            not number.column.currency
            and its_kind not in ("revenue", "cost", "profit")
            and (counted or vague)
        )
    return vague and (say.METRIC.is_all_of(text.name) or say.METRIC.found_in(text.name.split()[0]))
