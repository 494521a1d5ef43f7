"""Which figures lead the plain reading."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from core.sheets import Column
from core.sheets.language import listed, month_number
from core.sheets.language import words as say
from core.sheets.meaning._measure import MONEY, ROWS, Apart, Measure, filled_down, one_of
from core.sheets.meaning._model import Meaning, is_unnamed
from core.sheets.meaning.evidence._profile import Evidence
from core.sheets.meaning.plain._weights import (
    LIKE_SIZE,
    columns_in_cents,
    is_aside,
    unconverted_columns,
    years_in,
)

_MOST_MEASURES = 3
_MOST_PEERS = 5
_MOST_LEVELS = 12
_A_SERIES = 3
_SPARSE, _JOTTINGS = 0.75, 0.1
_MOST_SCENARIOS = 6
# Open, high, low and close make a price series, whatever else stands beside them.
_FULL_QUOTE = 4


def choose_lead(seen: Evidence, plain: Meaning, figures: Sequence[Measure]) -> tuple[Measure, ...]:
    """The main figure with its budget, and the one or two that say most beside it."""
    figures = [f for f in figures if not f.column or _is_worth_showing(seen, f.column)]
    amounts, levels = ([f for f in figures if f.adds_up == adds] for adds in (True, False))
    quotes = [level for level in levels if say.QUOTE.found_in(level.name)]
    if len(quotes) >= (_FULL_QUOTE if any(amount.kind in MONEY for amount in amounts) else 1):
        return (quotes[0],)
    if not amounts:
        return tuple(levels[:_MOST_LEVELS]) or (ROWS,)
    # The lines' own totals are proved row by row, where a document's number may be used twice.
    summed = {r.result for r in plain.relations if r.signs}
    lines = [a for a in amounts if a.column in summed and not a.once and say.WHOLE.is_all_of(a.name)]
    amounts = list(dict.fromkeys([*lines[:1], *amounts])) if amounts[0].once else amounts
    # A balance beside the movements that make it up is only where they lead.
    flows = [a for a in amounts if not a.latest or (amounts[0].latest and a.latest.snapshots) or a.shaped]
    main, *others = flows if any(flow.kind != "unknown" for flow in flows) else amounts
    main = replace(main, plan=_plan_for(seen, plain, main, others))
    others = [m for m in others if not is_aside(m.name) or (is_aside(main.name) and not main.plan)]
    # Figures that are kept apart in another way than the main one can't share its rows.
    others = [m for m in others if set(m.apart) <= set(main.apart) and bool(m.latest) == bool(main.latest)]
    others = [m for m in others if not (m.column and _holds_something_else(seen, main, m.column))]
    if main.basis:  # beside a quantity times its price, a cost may be that of one
        others = [m for m in others if not _is_sized_like_a_price(seen, plain, m)]
    if main.kind == "revenue" and (profit := _profit(main, others)):
        return main, *profit
    if _are_categories(seen, plain, [main, *others]):
        return _peers(seen, plain, [main, *others])
    made_of = {c for r in plain.relations if r.signs and main.column == r.result for c in r.terms}
    if telling := _telling_parts(seen, main, [m for m in others if m.column in made_of]):
        return main, *telling
    left = {r.result for r in plain.relations if r.signs and main.column == r.terms[0]}
    if say.WHOLE.found_in(main.name) or main.plan or len(made_of) > 2:
        others = [m for m in others if m.column in left or m.kind not in (main.kind, "unknown")]
    if any(r.result == main.column and not r.signs for r in plain.relations):
        # Beside a quantity times its price, money with no name may be the price in another currency.
        others = [m for m in others if m.kind != "amount" or say.amount_kind(m.name)]
    # Beside the month's total, one week's hours say little.
    stems = Counter(map(_stem, figures))
    others = [m for m in others if stems[_stem(m)] < _A_SERIES or _stem(m) == _stem(main)]
    fees = [m for m in others if m.kind == "deduction" and say.FEE.is_all_of(m.name)]
    wanted = [m for m in others if m.kind != "deduction" and (m.kind != "unknown" or main.kind == m.kind)]
    wanted = [
        m for m in (*wanted, *fees) if (m.column not in made_of or len(made_of) == 2) and m.once == main.once
    ]
    # The same figure in its own currency, or under another header, says nothing new.
    repeats = unconverted_columns(seen, figures) | columns_in_cents(seen, figures)
    wanted = [m for m in wanted if m.column not in repeats and not is_copy(seen, m, main)]
    wanted = [m for at, m in enumerate(wanted) if not any(is_copy(seen, m, other) for other in wanted[:at])]
    if not any(
        say.amount_kind(measure.name) for measure in (main, *wanted)
    ):  # a column for each person or shop
        return _peers(seen, plain, [main, *(m for m in wanted if m.currency or not main.currency)])
    return (main, *sorted(wanted, key=lambda measure: measure.column not in left))[:_MOST_MEASURES]


def _holds_something_else(seen: Evidence, main: Measure, column: Column) -> bool:
    """A few jottings under no header, or another list with its own total, below the main figure's last."""
    if is_unnamed(column) and seen[column].filled < _JOTTINGS * seen.table.rows:
        return True
    totals = [node for node in seen.table.tree if node.kind == "total" and node.added]
    ends = [node.row for node in totals if main.column and main.column.name in node.columns]
    return bool(ends) and any(node.added[0][0] > ends[-1] and column.name in node.columns for node in totals)


def _telling_parts(seen: Evidence, whole: Measure, parts: Sequence[Measure]) -> list[Measure]:
    """Liabilities and equity beside the assets, or the sales that fees were taken from."""
    if say.ASSET.found_in(whole.name):
        return [m for m in parts if say.LIABILITY.found_in(m.name) or say.EQUITY.found_in(m.name)][:2]
    size = seen[whole.column].sum if whole.column else 0
    return [m for m in parts if m.kind == "revenue" and m.column and seen[m.column].sum > size > 0][:1]


def _stem(figure: Measure) -> tuple[str, ...]:
    """Its name without any period or number."""
    return tuple(word for word in say.words_of(figure.name) if not (word.isdecimal() or month_number(word)))


def _is_sized_like_a_price(seen: Evidence, plain: Meaning, cost: Measure) -> bool:
    prices = (seen[f.column] for f in plain.figures if f.column and say.PRICE.found_in(f.name))
    return bool(cost.kind == "cost" and cost.column and any(seen[cost.column].sum < p.sum for p in prices))


def _are_categories(seen: Evidence, plain: Meaning, figures: Sequence[Measure]) -> bool:
    """As in an expense claim, where each row has its amount under Travel, Meals or Hotel."""
    columns = [
        f.column for f in figures if f.column and f.kind in ("amount", "cost", "unknown") and not f.plan
    ]
    sparse = all(sum(map(bool, seen[c].numbers)) <= _SPARSE * len(seen[c].sample) for c in columns)
    alike = len({figure.currency for figure in figures}) == 1
    return len(columns) == len(figures) > 2 and sparse and alike and not plain.relations


def is_copy(seen: Evidence, one: Measure, other: Measure) -> bool:
    return bool(one.column and other.column and seen[one.column].numbers == seen[other.column].numbers)


def _peers(seen: Evidence, plain: Meaning, peers: Sequence[Measure]) -> tuple[Measure, ...]:
    """Hours and weekdays add up across, as do like figures by period under a title such as Sales."""
    shown, columns = tuple(peers[:_MOST_PEERS]), [peer.column for peer in peers if peer.column]
    if len(columns) < max(3, len(peers)):
        return shown
    sql = " + ".join(f"coalesce({peer.sql}, 0)" for peer in peers)
    total = Measure(
        "Total", f"({sql})", basis=f"the sum of {listed([peer.name for peer in peers], most=_MOST_PEERS)}"
    )
    if all(column.unit == "h" for column in columns):
        return (replace(total, name="Hours", kind="quantity"), *shown)
    if all(say.WEEKDAY.is_all_of(column.name) for column in columns):
        return (replace(total, kind=peers[0].kind, currency=peers[0].currency),)
    sums = [float(seen[column].sum) for column in columns]
    alike = 0 < max(sums) < LIKE_SIZE * min(sums) and len({(p.currency, p.kind) for p in peers}) == 1
    bare = plain.timeline and len(seen.profiles) == len(peers) + 1 and not plain.relations
    titled = say.line_side(seen.table.title) or say.line_side(seen.table.sheet or "")
    return (replace(total, currency=peers[0].currency), *shown) if alike and bare and titled else shown


def _is_worth_showing(seen: Evidence, column: Column) -> bool:
    own = seen[column]
    mixed = column.mixed_units and not any(p.name == f"{column.name} unit" for p in seen.profiles)
    return not (seen.ignores(column) or mixed or say.COORDINATE.is_all_of(own.name)) and bool(
        own.min or own.max or say.ACTUAL.found_in(own.name)
    )


def _profit(revenue: Measure, others: Sequence[Measure]) -> tuple[Measure, ...]:
    """The file's own, or else the one cost and what is left after it."""
    if profits := sorted((m for m in others if m.kind == "profit"), key=lambda m: say.GROSS.found_in(m.name)):
        return (profits[0],)
    costs = [measure for measure in others if measure.kind == "cost"]
    costs = [cost for cost in costs if say.WHOLE.found_in(cost.name)] or costs
    # What is left after shipping or advertising alone is no profit.
    if (
        len(costs) != 1
        or revenue.plan
        or costs[0].once != revenue.once
        or not say.is_whole_cost(costs[0].name)
    ):
        return ()
    profit = revenue.less(costs[0], "Profit", "profit")
    return costs[0], replace(profit, basis=f"{revenue.name} − {costs[0].name}")


def _plan_for(seen: Evidence, plain: Meaning, main: Measure, others: Sequence[Measure]) -> Measure | None:
    """With no budget, last year's column is the yardstick."""
    if is_aside(main.name):
        return None
    others = [m for m in others if not say.CHANGE.found_in(m.name) and set(m.apart) == set(main.apart)]
    others = [m for m in others if m.kind in (main.kind, "amount") or say.ACTUAL.found_in(main.name)]
    plans = [m for words in (say.PLAN, say.FORECAST) for m in others if words.found_in(m.name)]
    plans = [
        m
        for m in plans
        if not say.VARIANCE.found_in(m.name) and years_in(m.name) in ([], years_in(main.name))
    ]
    plans = [plan for plan in plans if _measures_the_same(seen, plain, main, plan)]
    words = set(say.words_of(main.name))
    # YTD actual goes with YTD budget, and not with the full year's.
    return max(
        plans or [m for m in others if say.PRIOR.found_in(m.name)],
        key=lambda plan: (plan.kind == main.kind, len(words & set(say.words_of(plan.name)))),
        default=None,
    )


def _measures_the_same(seen: Evidence, plain: Meaning, main: Measure, plan: Measure) -> bool:
    """A campaign's budget is no target for its sales."""
    if not (main.column and plan.column) or say.ACTUAL.found_in(main.name):
        return True
    if any(
        {main.column, plan.column} <= set(relation.columns) for relation in plain.relations if relation.signs
    ):
        return True
    share = float(seen[main.column].sum) / (float(seen[plan.column].sum) or math.inf)
    return (0 if main.kind in ("cost", "amount") else 0.5) < share <= 2


def with_scenarios(seen: Evidence, plain: Meaning) -> Meaning:
    """Actual and Budget as values of one column become a figure and its budget."""
    main = plain.lead[0]
    tracked = seen.lists_tickets and not main.currency  # To do is no budget for what is done
    for text in seen.of_type("text") if main.adds_up and main.kind != "rows" and not tracked else ():
        keys = (
            text.labels if 1 < text.distinct <= _MOST_SCENARIOS and text.name not in seen.corrections else []
        )
        actual = [key for key in keys if say.ACTUAL.found_in(key)]
        plans = [key for words in (say.PLAN, say.FORECAST) for key in keys if words.found_in(key)]
        plans = [key for key in plans if key not in actual and not say.VARIANCE.found_in(key)]
        if not actual and len(plans) == len(keys) > 1 and say.PLAN.found_in(plans[0]):
            actual = [key for key in plans if not say.PLAN.found_in(key)]  # a forecast against its budget
        if actual and plans:
            if text.filled == text.distinct < seen.table.rows and text.sample[0]:  # each heads a block
                plain = replace(plain, added=(*plain.added, filled_down(text.column)))
            plan = main.only(one_of(text.column, plans[:1]), name=plans[0])
            lead = main.only(one_of(text.column, actual[:1]), name=actual[0], plan=plan)
            return replace(split_by(plain, Apart(text.column, "scenario")), lead=(lead,))
    return plain


def split_by(plain: Meaning, apart: Apart) -> Meaning:
    """No figure that adds up is added across the column's values, which no longer make groups."""
    figures = tuple(
        f.kept_apart(apart) if f.adds_up and (not f.latest or f.shaped) else f for f in plain.figures
    )
    labels = tuple(label for label in plain.labels if label != apart.column)
    return replace(plain, figures=figures, labels=labels)
