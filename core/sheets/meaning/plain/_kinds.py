"""What a column of numbers is. Its header proposes, and the file's arithmetic decides."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import PurePath
from statistics import fmean, median, pstdev, quantiles

from core.sheets.language import YEARS, currency_named, read_periods
from core.sheets.language import words as say
from core.sheets.meaning._measure import MONEY, Kind
from core.sheets.meaning._model import Relation, Running
from core.sheets.meaning.evidence._profile import Evidence, Profile
from core.sheets.meaning.plain._labels import is_year_and_month
from core.sheets.meaning.plain._whole_table import at_cost, carried_on, of_a_balance_sheet, of_a_price_list

Kinds = dict[Profile, Kind]
_PIVOT_PREFIX = re.compile(r"^(sum of|summe von|somme de|suma de|求和项:|合計 /)\s*", re.IGNORECASE)
_PRICE_BASIS = re.compile(r"(current|constant|market|basic|\d{4}) prices", re.IGNORECASE)
_LIKELY_YEARS = range(1950, 2051)
_TOP_OF_SCALE = 10
_TOP_MARK = 100
_FEWEST_TO_JUDGE = 8
_STEADY_STEP = 0.04
_NEAR_PAR = 1.5  # a share, or a rate of exchange
_LONG_TAIL = 30
_NARROW_SPREAD = 0.2
_SPREAD_OF_MARKS = 0.6
_CORRECTED: dict[str, Kind] = {
    "amount": "amount",
    "direction": "amount",
    "price": "level",
    "balance": "stock",
}


def plain_name(name: str) -> str:
    return _PIVOT_PREFIX.sub("", name) or name


def naming_role(seen: Evidence, profile: Profile) -> str:
    """For numbers that name something and measure nothing: id, period or label."""
    column, name = profile.column, plain_name(profile.name)
    if told := seen.corrections.get(column.name, "").replace("ignored", ""):
        return "" if told in _CORRECTED else told.replace("date", "period")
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
    in_order = values == sorted(values) or len(values) >= _FEWEST_TO_JUDGE
    if in_order and len(set(values)) == len(values) and profile.max - profile.min + 1 <= 1.2 * profile.filled:
        return True
    # A list starts with what names its rows, and not with a figure, where it has other numbers for that.
    names_rows = seen.of_type("text") and seen.of_type("integer", "decimal")[1:]
    if first and (values == sorted(values) or names_rows):
        return True
    digits = {len(str(int(profile.min))), len(str(int(profile.max)))}
    unrounded = any(value % 10 for value in values)
    return len(digits) == 1 and unrounded and digits.pop() >= (7 if len(values) >= _FEWEST_TO_JUDGE else 9)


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
        if told := _CORRECTED.get(seen.corrections.get(profile.name, "")):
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
    if (vague and is_about_levels(seen)) or (kind == "unknown" and _follows_a_price(profile, kinds)):
        return "level"
    if (
        kind == "unknown"
        and not say.amount_kind(" ".join(seen.context))
        and _looks_like_level(seen, profile, kinds)
    ):
        return "level"
    if (kind in ("cost", "profit") and _is_per_unit(profile, kinds)) or _is_there_with_no_stock(
        profile, kinds
    ):
        return "level"
    if kind == "amount" and _counts_what_is_priced(profile, kinds):
        return "quantity"
    if not seen.has_periods and say.TO_DATE.found_in(name) and not profile.column.percent:
        # With no periods down the rows, nothing is counted twice.
        plain = " ".join(word for word in say.words_of(name) if not say.TO_DATE.is_all_of(word))
        return "level" if say.is_level(plain) else say.amount_kind(plain) or "amount"
    return "amount" if is_price_paid(seen, profile, kinds) else kind


def is_price_paid(seen: Evidence, profile: Profile, kinds: Kinds) -> bool:
    """In a list of dates or orders with no quantity and no other amount, a row's price is what it came to."""
    others = (kind for other, kind in kinds.items() if other is not profile)
    if (
        not say.PRICE.found_in(profile.name)
        or say.EACH.found_in(profile.name)
        or say.RATE.found_in(profile.name)
    ):
        return False
    if any(kind in (*MONEY, "quantity", "stock") for kind in others) or say.QUOTE.found_in(profile.name):
        return False
    dates = [p for p in seen.of_type("date", "datetime") if not say.SIDE_DATE.found_in(p.name)]
    if any(say.DOCUMENT.found_in(p.name) and say.names_an_identifier(p.name) for p in seen.profiles):
        return True
    names = (PurePath(seen.table.file).stem, seen.table.sheet or "", seen.table.title)
    if any(say.line_side(name) and not say.PRICE.found_in(name) for name in names):
        return True  # a list of sales or of purchases
    # A series has each of its subjects on each date.
    subjects = [p for p in seen.of_type("text") if p.distinct > 1]
    return bool(dates and subjects) and all(
        p.distinct * dates[0].distinct > 1.2 * seen.table.rows for p in subjects
    )


def is_about_levels(seen: Evidence) -> bool:
    return not seen.totalled and say.ABOUT_LEVELS.found_in(_PRICE_BASIS.sub("", " ".join(seen.context)))


def is_scale(profile: Profile) -> bool:
    """Answers from 1 to 5 or 0 to 10, even to a question about pay or value."""
    within = profile.min >= 0 and 1 < profile.max <= _TOP_OF_SCALE
    return bool(within and profile.filled >= 2 * _FEWEST_TO_JUDGE and not say.STOCK.is_all_of(profile.name))


def _is_per_unit(profile: Profile, kinds: Kinds) -> bool:
    """A cost that stays below the price on the same row is the cost of one."""
    several = any(kind in ("quantity", "stock") and median(p.numbers) > 1 for p, kind in kinds.items())
    for price in (p for p, kind in kinds.items() if kind == "level" and say.PRICE.found_in(p.name)):
        pairs = [(a, b) for a, b in zip(profile.numbers, price.numbers, strict=True) if a and b]
        if pairs and sum(a <= b for a, b in pairs) >= 0.95 * len(pairs):
            return (several and kinds[profile] == "cost") or "revenue" not in kinds.values()
    return False


def _follows_a_price(profile: Profile, kinds: Kinds) -> bool:
    """What keeps nearly one proportion to prices that differ widely is a price too, whatever its name."""
    for price in (p for p, kind in kinds.items() if kind == "level" and say.is_price(p.name)):
        pairs = [(a, b) for a, b in zip(profile.numbers, price.numbers, strict=True) if a and b > 0]
        if len(set(pairs)) < _FEWEST_TO_JUDGE:
            continue
        low, *_, high = quantiles([a / b for a, b in pairs], n=10)
        cheap, *_, dear = quantiles([b for _, b in pairs], n=10)
        counted = any(kind in ("quantity", "stock") and p.max > 1 for p, kind in kinds.items())
        if counted and 0 < high < _NEAR_PAR * low and dear > _NEAR_PAR**3 * cheap:
            return True
    return False


def _counts_what_is_priced(profile: Profile, kinds: Kinds) -> bool:
    """An Amount that stays below the price of one, where nothing else counts the goods, is how many."""
    if profile.column.currency or not say.HOW_MUCH.is_all_of(profile.name) or "quantity" in kinds.values():
        return False
    for price in (p for p, kind in kinds.items() if kind == "level" and say.is_price(p.name)):
        pairs = [(a, b) for a, b in zip(profile.numbers, price.numbers, strict=True) if a and b]
        if pairs and sum(a < b / 2 for a, b in pairs) >= 0.8 * len(pairs) and profile.whole:
            return True
    return False


def _is_there_with_no_stock(profile: Profile, kinds: Kinds) -> bool:
    """What has a cost or a value while none of it is held has that of one."""
    counts = [p for p, kind in kinds.items() if kind in ("stock", "quantity") and not say.is_money(p.name)]
    named = say.AT_COST.found_in(profile.name) or say.VALUE.is_all_of(profile.name)
    if not (named and counts) or say.WHOLE.found_in(profile.name):
        return False
    rows = zip(profile.numbers, *(count.sample for count in counts), strict=True)
    empty = [bool(own) for own, *held in rows if all(each == 0 for each in held)]
    return sum(empty) >= max(3, len(empty) / 2)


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
    series = any(p.distinct >= 0.9 * seen.table.rows for p in dates) and len(steps) >= _FEWEST_TO_JUDGE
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
    return len(values) >= _FEWEST_TO_JUDGE and (pstdev(values) < spread * abs(fmean(values)))
