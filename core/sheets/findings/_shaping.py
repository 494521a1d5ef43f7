"""Builds the frame: which figures to look at, along which dates, and on which rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from unicodedata import category

from core.sheets import Column, TableInfo, literal
from core.sheets.findings import _kinds as kind
from core.sheets.findings._frame import ROWS, Frame, Measure, Queries, Timeline
from core.sheets.findings._profile import ColumnProfile
from core.sheets.findings._roles import Roles, names_periods
from core.sheets.language import YEARS, grain_of, read_periods
from core.sheets.language import words as say

_MOST_MEASURES = 3
_MOST_LEVELS = 12
# Open, high, low and close make a price series, whatever else stands beside them.
_FULL_QUOTE = 4
_MOST_DIMENSIONS = 12
_BEFORE_DISCOUNT = 5
_MOST_DISCOUNTS = 15
_CHANGE = say.Words("vs variance var diff difference delta change growth *abweichung")
_HOURS = say.Words("hours stunden heures horas")
_HOURLY_RATE = say.Words("rate hourly-rate bill-rate billing-rate pay-rate rate-per-hour taux-horaire")


def build_frame(
    ask: Queries, table: TableInfo, profiles: Sequence[ColumnProfile], kinds: Mapping[str, str], roles: Roles
) -> Frame:
    timeline = _timeline(profiles, kinds, roles)
    measures = _measures(profiles, kinds, roles, _sole_currency(profiles))
    subjects = kind.describe(table, profiles)
    if subjects and len(measures) == 1 and measures[0].name.isdigit():  # a column headed only by its year
        measures = [replace(measures[0], name=f"{measures[0].name} {subjects[0]}")]
    dimensions = roles.dimensions[:_MOST_DIMENSIONS]
    if any(measure.kind == "profit" for measure in measures):
        steps = _discount_steps(profiles, roles)
        dimensions = (*dimensions[:_BEFORE_DISCOUNT], *steps, *dimensions[_BEFORE_DISCOUNT:])
    return Frame(ask, table, table.sql, tuple(measures), dimensions, timeline)


def mixed_money(table: TableInfo, frame: Frame) -> Column | None:
    """An amount written in several currencies, where the table has no better one."""
    if frame.main.kind in ("revenue", "amount", "cost", "profit"):
        return None
    for column in table.columns:
        symbols = [s for s in column.mixed_units if category(s[-1]) == "Sc" or say.CURRENCY_CODE.is_all_of(s)]
        if len(symbols) == len(column.mixed_units) > 1 and not say.is_level(column.name):
            return column
    return None


def _discount_steps(profiles: Sequence[ColumnProfile], roles: Roles) -> list[Column]:
    """A discount that comes in a few steps is a category too, and often the one that explains a loss."""
    rates = (p for p in profiles if p.column in roles.levels and say.DISCOUNT.found_in(p.name))
    return [replace(p.column, percent=p.max <= 1) for p in rates if 2 <= p.distinct <= _MOST_DISCOUNTS][:1]


def _measure_of(column: Column, its_kind: str, currency: str = "") -> Measure:
    name = kind.plain_name(column.name)
    money = its_kind in ("revenue", "amount", "cost", "profit") or say.PRICE.found_in(name)
    # A count that was formatted as money is still a count.
    symbol = "" if its_kind == "quantity" else column.currency or (currency if money else "")
    return Measure(name, column.sql, its_kind, symbol, column.percent, column=column)


def _sole_currency(profiles: Sequence[ColumnProfile]) -> str:
    codes = [p.labels[0] for p in profiles if p.distinct == 1 and p.labels and p.column.type == "text"]
    return next((code.upper() for code in codes if say.CURRENCY_CODE.is_all_of(code)), "")


def _measures(
    profiles: Sequence[ColumnProfile], kinds: Mapping[str, str], roles: Roles, currency: str
) -> list[Measure]:
    amounts = [_measure_of(column, kinds[column.name], currency) for column in roles.measures]
    by_name = {profile.name: profile for profile in profiles}
    levels = [level_of(by_name[column.name], currency) for column in roles.levels]
    priced = any(measure.kind in ("revenue", "amount", "cost", "profit") for measure in amounts)
    quotes = [level for level in levels if say.QUOTE.found_in(level.name)]
    if len(quotes) >= (_FULL_QUOTE if priced else 1):
        return quotes[:1]
    if not any(m.kind in ("revenue", "amount") or say.AMOUNT.found_in(m.name) for m in amounts):
        amounts = [*_price_times_quantity(amounts, levels, by_name), *amounts]
    if not amounts:
        return levels[:_MOST_LEVELS] or [ROWS]
    # Figures in another currency or unit than the main one can't share its rows.
    unit = unit_column(amounts[0], roles)
    amounts = [measure for measure in amounts if unit_column(measure, roles) in (None, unit)]
    blank = {p.column for p in profiles if p.column.numeric and not p.min and not p.max}
    sides = (say.DEBIT, say.CREDIT, say.ACTUAL)
    amounts[1:] = [m for m in amounts[1:] if m.column not in blank or any(s.found_in(m.name) for s in sides)]
    return pick_measures(amounts)


def level_of(profile: ColumnProfile, currency: str) -> Measure:
    """A rate kept as a fraction, or a column of 0 and 1, is shown as a percentage."""
    level = _measure_of(profile.column, "level", currency)
    fraction = say.FRACTION.found_in(level.name) and max(-profile.min, profile.max) <= 1
    flag = (profile.column.type, profile.min, profile.max) == ("integer", 0, 1)
    return replace(level, percent=True) if fraction or flag else level


def unit_column(measure: Measure, roles: Roles) -> Column | None:
    """A price times a quantity is in the price's currency, whatever the quantity's unit."""
    return roles.units.get(measure.column.name) if measure.column else None


def _price_times_quantity(
    amounts: Sequence[Measure], levels: Sequence[Measure], profiles: Mapping[str, ColumnProfile]
) -> list[Measure]:
    prices = [level for level in levels if say.PRICE.found_in(level.name) and not level.percent]
    prices = [price for price in prices if not say.RATE.found_in(price.name)]
    quantities = [measure for measure in amounts if measure.kind in ("quantity", kind.STOCK)]
    if any(_HOURS.found_in(quantity.name) for quantity in quantities):
        prices += [level for level in levels if _HOURLY_RATE.is_all_of(level.name) and not level.percent]
    if not prices or len(quantities) != 1:
        return []
    price, quantity = prices[0], quantities[0]
    counts, each, *others = (profiles[m.column.name].sample for m in (quantity, price, *amounts) if m.column)
    value = sum(float(a) * float(b) for a, b in zip(counts, each, strict=True) if a and b)
    if any(
        math.isclose(value, sum(filter(None, other)), rel_tol=0.01) for other in others if other is not counts
    ):
        return []  # the file has it already
    sql = f"{quantity.sql}::DOUBLE * {price.sql}"
    its_kind = kind.STOCK if quantity.kind == kind.STOCK else "amount"
    basis = f"{quantity.name} × {price.name}"
    return [Measure("Value", sql, its_kind, price.currency, column=price.column, basis=basis)]


def pick_measures(amounts: Sequence[Measure]) -> list[Measure]:
    """The main measure with its budget, and the one or two that say most beside it."""
    debit, credit = (
        next((m for m in amounts if _is_side(m.name, side)), None) for side in (say.DEBIT, say.CREDIT)
    )
    if debit and credit and debit is not credit:
        return [replace(debit, kind="debit"), replace(credit, kind="credit")]
    plans = [m for words in (say.PLAN, say.FORECAST) for m in amounts if words.found_in(m.name)]
    plans = [plan for plan in plans if not say.VARIANCE.found_in(plan.name)]
    main, *others = [m for m in amounts if m not in plans and not say.VARIANCE.found_in(m.name)] or amounts
    # With no budget, last year's column is the yardstick.
    alike = (m for m in amounts if m.kind in (main.kind, "amount") and not _CHANGE.found_in(m.name))
    plans = plans or [m for m in alike if say.PRIOR.found_in(m.name)]
    others = [measure for measure in others if measure not in plans]
    if plans and main not in plans:
        words, its_kind = set(say.words_of(main.name)), main.kind
        # YTD actual goes with YTD budget, and not with the full year's.
        plan = max(plans, key=lambda p: (p.kind == its_kind, len(words & set(say.words_of(p.name)))))
        main = replace(main, plan=plan)
    if main.kind == "revenue":
        profits = sorted((m for m in others if m.kind == "profit"), key=lambda m: say.GROSS.found_in(m.name))
        costs = [measure for measure in others if measure.kind == "cost"]
        if profits:
            return [main, profits[0]]
        # What is left after shipping alone is no profit.
        if len(costs) == 1 and not main.plan and not say.DEDUCTION.found_in(costs[0].name):
            basis = f"{main.name} − {costs[0].name}"
            return [main, replace(difference(main, costs[0], "Profit"), basis=basis)]
    if say.WHOLE.found_in(main.name) or main.plan:
        others = [measure for measure in others if measure.kind not in (main.kind, kind.UNKNOWN)]
    wanted = [m for m in others if m.kind != "deduction" and (m.kind != kind.UNKNOWN or main.kind == m.kind)]
    return [main, *wanted][:_MOST_MEASURES]


def _is_side(name: str, side: say.Words) -> bool:
    """Debit or Credit amount (EUR), but not Credit card sales."""
    words = [w for w in say.words_of(name) if not (say.AMOUNT.is_all_of(w) or say.CURRENCY_CODE.is_all_of(w))]
    return side.is_all_of(name) or side.is_all_of(" ".join(words))


def difference(income: Measure, costs: Measure, name: str) -> Measure:
    plan = difference(income.plan, costs.plan, income.plan.name) if income.plan and costs.plan else None
    sql = f"coalesce({income.sql}, 0) - coalesce({costs.sql}, 0)"
    return Measure(name, sql, "profit", income.currency, plan=plan)


def _timeline(profiles: Sequence[ColumnProfile], kinds: Mapping[str, str], roles: Roles) -> Timeline | None:
    if roles.date:
        return Timeline(roles.date.sql if roles.date.type == "date" else f"{roles.date.sql}::DATE")
    calendar = [
        p for p in profiles if kinds.get(p.name) == kind.CALENDAR and not say.SIDE_DATE.found_in(p.name)
    ]
    labelled = [p for p in profiles if names_periods(p)]
    years = (p for p in calendar if say.YEAR.found_in(p.name) and p.min in YEARS and p.max in YEARS)
    year = next((f"{p.sql}::INTEGER" for p in years), "")
    months = (p for p in calendar if say.MONTH.found_in(p.name) and p.min >= 1 and p.max <= 12)
    if year and (month := next(months, None)):
        return Timeline(f"make_date({year}, {month.sql}::INTEGER, 1)", "month")
    if coded := next((p for p in calendar if _is_year_and_month(p)), None):
        return Timeline(f"try_strptime({coded.sql}::BIGINT::VARCHAR, '%Y%m')::DATE", "month")
    # Week 5 of which year is more than a label can say.
    labelled = [
        p for p in labelled if grain_of(read_periods(p.labels)) != "week" or not (year or labelled[1:])
    ]
    if labelled:
        return _timeline_of_labels(labelled, year)
    return Timeline(f"make_date({year}, 1, 1)", "year") if year else None


def _is_year_and_month(profile: ColumnProfile) -> bool:
    """Such as 202503."""
    return all(int(value) // 100 in YEARS and 1 <= value % 100 <= 12 for value in profile.values)


def _timeline_of_labels(labelled: Sequence[ColumnProfile], year: str) -> Timeline:
    readings = sorted(((p, read_periods(p.labels)) for p in labelled), key=lambda pair: grain_of(pair[1]))
    profile, periods = readings[0]
    if len(readings) > 1 and grain_of(readings[-1][1]) == "year":
        year = _lookup(readings[-1][0], {k: p.start.year for k, p in readings[-1][1].items()})
    if year and not any(str(p.start.year)[-2:] in label for label, p in periods.items()):
        month = _lookup(profile, {label: period.start.month for label, period in periods.items()})
        return Timeline(f"make_date({year}, {month}, 1)", grain_of(periods))
    starts = {label: period.start for label, period in periods.items()}
    if list(starts.values()) != sorted(starts.values()):  # rows in no order can't show where a year starts
        starts = {label: read_periods([label])[label].start for label in starts}
    return Timeline.of_labels(_lookup(profile, starts), starts, grain_of(periods))


def _lookup(profile: ColumnProfile, values: Mapping[str, object]) -> str:
    cases = " ".join(f"WHEN {literal(label)} THEN {literal(value)}" for label, value in values.items())
    return f"CASE {profile.sql} {cases} END"
