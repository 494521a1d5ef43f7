"""Whether a figure is the price of one, or what its row came to. The columns beside it tell."""

from collections import Counter
from pathlib import PurePath
from statistics import median, quantiles

from core.sheets.language import words as say
from core.sheets.meaning._measure import MONEY, Kind
from core.sheets.meaning.evidence._profile import Evidence, Profile
from core.sheets.meaning.plain._naming import FEWEST_TO_JUDGE

Kinds = dict[Profile, Kind]
_STEADY_RATIO, _WIDE_RANGE = 1.5, 3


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


def is_per_unit(profile: Profile, kinds: Kinds) -> bool:
    """A cost that stays below the price on the same row is the cost of one."""
    several = any(kind in ("quantity", "stock") and median(p.numbers) > 1 for p, kind in kinds.items())
    for price in (p for p, kind in kinds.items() if kind == "level" and say.PRICE.found_in(p.name)):
        pairs = [(a, b) for a, b in zip(profile.numbers, price.numbers, strict=True) if a and b]
        if pairs and sum(a <= b for a, b in pairs) >= 0.95 * len(pairs):
            return (several and kinds[profile] == "cost") or "revenue" not in kinds.values()
    return False


def follows_a_price(profile: Profile, kinds: Kinds) -> bool:
    """What keeps nearly one proportion to prices that differ widely is a price too, whatever its name."""
    for price in (p for p, kind in kinds.items() if kind == "level" and say.is_price(p.name)):
        pairs = [(a, b) for a, b in zip(profile.numbers, price.numbers, strict=True) if a and b > 0]
        if len(set(pairs)) < FEWEST_TO_JUDGE:
            continue
        low, *_, high = quantiles([a / b for a, b in pairs], n=10)
        cheap, *_, dear = quantiles([b for _, b in pairs], n=10)
        counted = any(kind in ("quantity", "stock") and p.max > 1 for p, kind in kinds.items())
        if counted and 0 < high < _STEADY_RATIO * low and dear > _WIDE_RANGE * cheap:
            return True
    return False


def grows_with_the_quantity(profile: Profile, kinds: Kinds) -> bool:
    """The price of one doesn't double when twice as many are sold."""
    if say.EACH.found_in(profile.name) or any(kind in MONEY for kind in kinds.values()):
        return False
    for count in (p for p, kind in kinds.items() if kind == "quantity"):
        pairs = {(a, b) for a, b in zip(profile.numbers, count.numbers, strict=True) if a and b}
        rates = Counter(f"{a / b:.4g}" for a, b in pairs)
        if max(rates.values(), default=0) >= max(4, 0.8 * len(pairs)):
            return True
    return False


def counts_what_is_priced(profile: Profile, kinds: Kinds) -> bool:
    """An Amount that stays below the price of one, where nothing else counts the goods, is how many."""
    if profile.column.currency or not say.HOW_MUCH.is_all_of(profile.name) or "quantity" in kinds.values():
        return False
    for price in (p for p, kind in kinds.items() if kind == "level" and say.is_price(p.name)):
        pairs = [(a, b) for a, b in zip(profile.numbers, price.numbers, strict=True) if a and b]
        if pairs and sum(a < b / 2 for a, b in pairs) >= 0.8 * len(pairs) and profile.whole:
            return True
    return False


def is_there_with_no_stock(profile: Profile, kinds: Kinds) -> bool:
    """What has a cost or a value while none of it is held has that of one."""
    named = say.AT_COST.found_in(profile.name) or say.VALUE.is_all_of(profile.name)
    if not named or say.WHOLE.found_in(profile.name):
        return False
    counts = [p for p, kind in kinds.items() if kind in ("stock", "quantity") and not say.is_money(p.name)]
    if not counts:
        return False
    rows = zip(profile.numbers, *(count.sample for count in counts), strict=True)
    empty = [bool(own) for own, *held in rows if all(each == 0 for each in held)]
    return sum(empty) >= max(3, len(empty) / 2)
