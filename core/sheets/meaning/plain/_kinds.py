"""What a column of numbers is. Its header proposes, and the file's arithmetic decides."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, median, pstdev

from core.sheets.language import currency_named
from core.sheets.language import words as say
from core.sheets.meaning._measure import Kind
from core.sheets.meaning._model import Relation, Running
from core.sheets.meaning.evidence._profile import Evidence, Profile
from core.sheets.meaning.plain._naming import CORRECTED, FEWEST_TO_JUDGE, plain_name
from core.sheets.meaning.plain._prices import (
    Kinds,
    counts_what_is_priced,
    follows_a_price,
    grows_with_the_quantity,
    is_per_unit,
    is_price_paid,
    is_there_with_no_stock,
)
from core.sheets.meaning.plain._whole_table import at_cost, carried_on, of_a_balance_sheet, of_a_price_list

_PRICE_BASIS = re.compile(r"(current|constant|market|basic|\d{4}) prices", re.IGNORECASE)
_TOP_OF_SCALE = 10
_TOP_MARK = 100
_STEADY_STEP = 0.04
_NEAR_PAR = 1.5  # a share, or a rate of exchange
_LONG_TAIL = 30
_NARROW_SPREAD = 0.2
_SPREAD_OF_MARKS = 0.6


def settle_kinds(
    seen: Evidence, figures: Sequence[Profile], relations: Sequence[Relation], running: Running | None
) -> Kinds:
    kinds = {profile: _proposed(profile) for profile in figures}
    for relation in (r for r in relations if r.signs == (1, -1)):
        whole, cost, left = (seen[column] for column in relation.columns)
        # What is left after the cost is a profit, even if it is called income.
        income = kinds[left] == "revenue" and kinds[whole] in ("amount", "revenue")
        result = kinds[left] == "profit" or say.RESULT.is_all_of(left.name)
        sold = result and kinds[whole] in ("quantity", "unknown", "revenue")
        if kinds[cost] == "cost" and say.is_whole_cost(cost.name) and (income or sold):
            kinds |= {whole: "revenue", left: "profit"}
    for relation in (r for r in relations if r.signs and kinds[seen[r.result]] == "unknown"):
        if {kinds[seen[term]] for term in relation.terms} - {"unknown"} == {"quantity"}:
            kinds[seen[relation.result]] = "quantity"
    proved = _proved(seen, kinds, relations, running)
    kinds |= proved
    doubtful = [p for p in figures if p not in proved]
    kinds |= {profile: _in_company(seen, profile, kinds) for profile in doubtful}
    kinds |= carried_on(seen, relations)
    kinds |= at_cost(seen, kinds, relations) | of_a_price_list(seen, kinds) | of_a_balance_sheet(kinds)
    for profile in figures:
        if told := CORRECTED.get(seen.corrections.get(profile.name, "")):
            keeps_its_name = told == "amount" and kinds[profile] not in ("level", "stock", "unknown")
            kinds[profile] = kinds[profile] if keeps_its_name else told
    return kinds


def _proposed(profile: Profile) -> Kind:
    column, name = profile.column, plain_name(profile.name)
    amount: Kind = say.amount_kind(name) or "unknown"
    if column.percent or say.is_level(name) or name.endswith("?"):
        return "level"
    if say.QUOTE.found_in(name) and amount == "unknown" and not say.STOCK.found_in(name):
        return "level"
    if column.unit == "h" or (say.WEEKDAY.is_all_of(name) and not column.currency):
        return "quantity"
    if amount in ("profit", "deduction") and not column.currency and _is_rate(profile, name):
        return "level"
    if profile.whole and not column.currency and amount != "quantity" and is_scale(profile):
        return "level"
    if say.is_held(name) and amount in ("unknown", "amount", "quantity"):
        return "stock"
    return "amount" if amount == "unknown" and column.currency else amount


def _proved(seen: Evidence, kinds: Kinds, relations: Sequence[Relation], running: Running | None) -> Kinds:
    proved: Kinds = {}

    def adds_up(profile: Profile) -> None:
        if not profile.column.percent:
            proved.setdefault(profile, "amount" if kinds[profile] == "level" else kinds[profile])

    if running:
        proved[seen[running.balance]] = "stock"
        proved |= {
            seen[term]: "amount" for term in running.terms if kinds[seen[term]] not in ("quantity", "profit")
        }
    for relation in (r for r in relations if not r.signs):
        result, (first, second) = seen[relation.result], (seen[term] for term in relation.terms)
        if any(kinds[p] == "level" for p in (first, second)) and say.RATE.found_in(result.name):
            continue  # a price with its tax, or in another currency
        count, each = sorted((first, second), key=lambda profile: _price_likeness(profile, kinds[profile]))
        if say.PRICE.found_in(count.name) and kinds[result] == "level":
            continue
        proved[each] = "level"
        proved.setdefault(count, "quantity" if kinds[count] in ("level", "unknown") else kinds[count])
        proved.setdefault(result, "amount" if kinds[result] in ("level", "unknown") else kinds[result])
    for relation in (r for r in relations if r.signs):
        members = [seen[column] for column in relation.columns]
        if any(
            proved.get(p) == "level" or (kinds[p] == "level" and say.QUOTE.found_in(p.name)) for p in members
        ):
            proved |= {p: "level" for p in members if p not in proved}  # a change in a price is a price too
        elif 2 * sum(kinds[p] == "level" for p in members) < len(members):
            for profile in members:
                adds_up(profile)
    # People total a column of prices or rates out of habit, but only beside the amounts that matter.
    totalled = [p for p in kinds if p.name in seen.totalled]
    for profile in totalled:
        if kinds[profile] != "level" or all(kinds[other] == "level" for other in totalled):
            adds_up(profile)
    return {p: kind for p, kind in proved.items() if kind not in ("cost", "profit") or p in totalled}


def _price_likeness(profile: Profile, kind: Kind) -> tuple[bool, ...]:
    named = say.PRICE.found_in(profile.name) or say.RATE.found_in(profile.name) or profile.column.percent
    counts = kind in ("quantity", "stock")
    fraction = not (profile.whole or counts) and max(map(abs, profile.numbers)) < _NEAR_PAR
    return profile.column.percent or fraction, named, not counts, not profile.whole, profile.max > _TOP_MARK


def _in_company(seen: Evidence, profile: Profile, kinds: Kinds) -> Kind:
    """What the other columns, the title and the values themselves say."""
    kind, name = kinds[profile], profile.name
    vague = kind == "unknown" or say.words_of(name) in (("value",), ("obs", "value"))
    if (vague and is_about_levels(seen)) or (kind == "unknown" and follows_a_price(profile, kinds)):
        return "level"
    if (
        kind == "unknown"
        and not say.amount_kind(" ".join(seen.context))
        and _looks_like_level(seen, profile, kinds)
    ):
        return "level"
    if (kind in ("cost", "profit") and is_per_unit(profile, kinds)) or is_there_with_no_stock(profile, kinds):
        return "level"
    if kind == "level" and say.is_price(name) and grows_with_the_quantity(profile, kinds):
        return "amount"
    if kind == "amount" and counts_what_is_priced(profile, kinds):
        return "quantity"
    if not seen.has_periods and say.TO_DATE.found_in(name) and not profile.column.percent:
        # With no periods down the rows, nothing is counted twice.
        plain = " ".join(word for word in say.words_of(name) if not say.TO_DATE.is_all_of(word))
        return "level" if say.is_level(plain) else say.amount_kind(plain) or "amount"
    return "amount" if is_price_paid(seen, profile, kinds) else kind


def is_about_levels(seen: Evidence) -> bool:
    return not seen.totalled and say.ABOUT_LEVELS.found_in(_PRICE_BASIS.sub("", " ".join(seen.context)))


def is_scale(profile: Profile) -> bool:
    """Answers from 1 to 5 or 0 to 10, even to a question about pay or value."""
    within = profile.min >= 0 and 1 < profile.max <= _TOP_OF_SCALE
    return bool(within and profile.filled >= 2 * FEWEST_TO_JUDGE and not say.STOCK.is_all_of(profile.name))


def _is_rate(profile: Profile, name: str) -> bool:
    """A discount of 0.15 or a margin of 32 is a percentage with no sign."""
    largest = max(abs(profile.min), abs(profile.max))
    steps = profile.distinct <= min(_TOP_OF_SCALE, profile.filled / 3) and say.DISCOUNT.found_in(name)
    return bool(largest and (largest <= 1 or (largest <= 100 and (steps or "margin" in say.words_of(name)))))


def _looks_like_level(seen: Evidence, profile: Profile, kinds: Kinds) -> bool:
    values = [float(value) for value in profile.values]
    size = max(map(abs, values))
    if size <= 1 or (currency_named(profile.name) == profile.name and size <= _TOP_OF_SCALE):
        return profile.distinct > 2 or size < 1
    dates = seen.of_type("date", "datetime")
    steps = [abs(after - before) / abs(before) for before, after in pairwise(values) if before]
    series = any(p.distinct >= 0.9 * seen.table.rows for p in dates) and len(steps) >= FEWEST_TO_JUDGE
    if series and median(steps) < _STEADY_STEP:
        return True
    # A date, some words and a figure that swings widely make a transaction in any language.
    if (
        dates
        and any(p.distinct > 1 for p in seen.of_type("text"))
        and pstdev(values) > 0.5 * abs(fmean(values))
    ):
        return False
    if _describes_each_row(seen) or size > _LONG_TAIL * abs(median(values)) > 0:
        return False
    named = [
        kind for other, kind in kinds.items() if kind != "unknown" and not say.PRICE.found_in(other.name)
    ]
    if named and set(named) == {"level"}:
        return True
    return all(map(_is_narrow, (other for other, kind in kinds.items() if kind == "unknown")))


def _describes_each_row(seen: Evidence) -> bool:
    """One figure beside a date and a few words on what was done is an amount or the time spent."""
    worded = any(median(len(label.split()) for label in p.labels) > 2 for p in seen.of_type("text"))
    return worded and bool(seen.of_type("date", "datetime")) and len(seen.of_type("integer", "decimal")) == 1


def _is_narrow(profile: Profile) -> bool:
    """Marks and measurements bunch around their average, where amounts and counts have a long tail."""
    values = [float(value) for value in profile.values]
    spread = _SPREAD_OF_MARKS if max(map(abs, values)) <= _TOP_MARK else _NARROW_SPREAD
    return len(values) >= FEWEST_TO_JUDGE and (pstdev(values) < spread * abs(fmean(values)))
