"""Kinds of figure that no column shows by itself, but the table as a whole does."""

from collections.abc import Mapping, Sequence

from core.sheets.language import read_periods
from core.sheets.language import words as say
from core.sheets.meaning._measure import Kind
from core.sheets.meaning._model import Relation
from core.sheets.meaning.evidence._profile import Evidence, Profile

_Kinds = Mapping[Profile, Kind]


def _is_selling_price(profile: Profile) -> bool:
    named = say.PRICE.found_in(profile.name) or say.EACH.is_singular(profile.name)
    return named and not (say.AT_COST.found_in(profile.name) or say.WHOLE.found_in(profile.name))


def at_cost(seen: Evidence, kinds: _Kinds, relations: Sequence[Relation]) -> dict[Profile, Kind]:
    """A quantity times what each one cost is no sale, where a selling price stands beside it."""
    if not any(kind == "level" and _is_selling_price(profile) for profile, kind in kinds.items()):
        return {}
    products = ([seen[column] for column in r.columns] for r in relations if not r.signs)
    return {
        result: "cost"
        for *terms, result in products
        if kinds[result] == "amount" and any(kinds[term] == "quantity" for term in terms)
        if any(kinds[term] == "level" and say.AT_COST.found_in(term.name) for term in terms)
    }


def carried_on(seen: Evidence, relations: Sequence[Relation]) -> dict[Profile, Kind]:
    """What there was, plus what came in, less what went out, is what there is."""
    held: dict[Profile, Kind] = {}
    for relation in (r for r in relations if r.signs[2:] and min(r.signs) < 0 < r.signs[0]):
        first, *moves = relation.terms
        named = say.OPENING.found_in(first.name) and say.CLOSING.found_in(relation.result.name)
        if named or sorted(say.side_of(move.name) for move in moves) == ["in", "out"]:
            held[seen[relation.result]] = "stock"
    return held


def of_a_price_list(seen: Evidence, kinds: _Kinds) -> dict[Profile, Kind]:
    """Each article once, with a cost and a price, but no day, no quantity and no total."""
    texts = seen.of_type("text")
    dated = seen.of_type("date", "datetime") or any(read_periods(text.labels[:3]) for text in texts)
    articles = [text for text in texts if say.HOLDER.found_in(text.name)]
    once = any(text.distinct == seen.table.rows for text in articles)
    prices = [profile for profile in kinds if _is_selling_price(profile)]
    costs = [profile for profile in kinds if say.AT_COST.found_in(profile.name)]
    counted = {"quantity", "stock"} & set(kinds.values())
    if dated or counted or seen.totalled or not (once and prices and costs):
        return {}
    margins = [profile for profile, kind in kinds.items() if kind == "profit"]
    return {p: "level" for p in (*prices, *costs, *margins) if not say.WHOLE.found_in(p.name)}


def of_a_balance_sheet(kinds: _Kinds) -> dict[Profile, Kind]:
    """Assets beside liabilities or equity are held on each row's date."""
    amounts = [profile for profile, kind in kinds.items() if kind in ("amount", "unknown")]
    assets = [p for p in amounts if say.ASSET.found_in(p.name)]
    claims = [p for p in amounts if say.LIABILITY.found_in(p.name) or say.EQUITY.found_in(p.name)]
    held = [*assets, *claims] if {"revenue", "cost", "profit"} & set(kinds.values()) else amounts
    return dict.fromkeys(held, "stock") if assets and set(claims) - set(assets) else {}
