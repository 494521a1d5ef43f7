"""Figures that the file doesn't have, but that follow from those it has."""

import math
from dataclasses import replace

from core.sheets.language import words as say
from core.sheets.meaning._measure import Measure
from core.sheets.meaning._model import Meaning, is_unnamed
from core.sheets.meaning.evidence._profile import Evidence
from core.sheets.meaning.plain._weights import is_aside

_DAYS_OF_A_MONTH = range(28, 32)


def with_value(seen: Evidence, plain: Meaning) -> Meaning:
    """A quantity times its price, where the file has no such column."""
    figures = [f for f in plain.figures if f.column and not seen.ignores(f.column)]
    counts = [f for f in figures if f.kind in ("quantity", "stock") and not is_aside(f.name)]
    wholes = [r for r in plain.relations if r.only_adds]
    parts = {term for r in wholes if any(f.column == r.result for f in counts) for term in r.terms}
    counts = [f for f in counts if f.column not in parts]
    counts = [f for f in counts if f.kind == "stock" and not say.is_money(f.name)][:1] or counts
    levels = [f for f in figures if f.kind == "level" and not f.percent]
    costs = [f for f in levels if say.COST.found_in(f.name) and not say.RATE.found_in(f.name)]
    prices = [f for f in levels if say.is_price(f.name)] or costs
    prices += [
        f for f in figures if say.VALUE.is_all_of(f.name) and f.column and seen.told(f.column, "price")
    ]
    prices.sort(key=lambda price: is_aside(price.name))
    if any(say.HOURS.found_in(count.name) or (count.column and count.column.unit == "h") for count in counts):
        prices += [f for f in figures if f.kind == "level" and say.HOURLY_RATE.is_all_of(f.name)]
    if len(counts) != 1 or not prices:
        return plain
    count = counts[0]
    # Stock is valued at what it cost, and sales at what they fetched.
    price = min(prices, key=lambda price: say.AT_COST.found_in(price.name) != (count.kind == "stock"))
    assert count.column and price.column
    value = sum(a * b for a, b in zip(seen[count.column].numbers, seen[price.column].numbers, strict=True))
    priced = min(seen[count.column].filled, seen[price.column].filled)
    for other in (f for f in figures if f.column and f.adds_up and f is not count and not f.once):
        assert other.column
        if is_unnamed(other.column) and 2 * seen[other.column].filled < priced:
            continue  # jottings
        named = other.kind in ("revenue", "amount") or say.WORTH.found_in(other.name)
        named |= other.kind == "cost" and other.column.name in seen.totalled
        if (named and not is_aside(other.name) and other.kind != "deduction") or math.isclose(
            value, sum(seen[other.column].numbers), rel_tol=0.01
        ):
            return plain
    sql, basis = f"{count.sql}::DOUBLE * {price.sql}", f"{count.name} × {price.name}"
    discounts = [f for f in figures if f.percent and say.DISCOUNT.found_in(f.name) and count.kind != "stock"]
    if (
        len(discounts) == 1
        and (off := discounts[0]).column
        and 0 <= seen[off.column].min <= seen[off.column].max <= 1
    ):
        sql, basis = f"{sql} * (1 - coalesce({off.sql}, 0))", f"{basis} × (1 − {off.name})"
    worked = Measure(
        "Total value" if say.VALUE.is_all_of(price.name) else "Value",
        sql,
        "stock" if count.kind == "stock" else "amount",
        price.currency,
        basis=basis,
        apart=tuple(apart for apart in price.apart if apart.kind == "currency"),
        latest=count.latest,
    )
    at = sum(bool(f.once) for f in figures[:1])
    return replace(plain, figures=(*plain.figures[:at], worked, *plain.figures[at:]))


def with_hours(seen: Evidence, plain: Meaning) -> Meaning:
    """From the times of starting and ending, in a timesheet that has no figures."""
    times = seen.of_type("time")
    if plain.figures or len(times) != 2:
        return plain
    start, end = (time.column for time in times)
    if not (say.START.found_in(start.name) and say.END.found_in(end.name)):
        return plain
    sql = f"((epoch({end.sql}) - epoch({start.sql}) + 86400) % 86400 / 3600)"
    return replace(plain, figures=(Measure("Hours", sql, "quantity", basis=f"{end.name} − {start.name}"),))


def sum_of_days(seen: Evidence, plain: Meaning) -> Measure | None:
    """Where the days of a month are numbered across the columns, and no other column has figures."""
    days = [p for p in seen.profiles if p.name.isdecimal() and 0 < int(p.name) <= _DAYS_OF_A_MONTH[-1]]
    filled = [p.column for p in days if p.column.numeric]
    others = any(f.adds_up and f.column not in filled for f in plain.figures)
    if len(days) not in _DAYS_OF_A_MONTH or others or not filled:
        return None
    sql = " + ".join(f"coalesce({column.sql}, 0)" for column in filled)
    basis = f"the sum of the columns {days[0].name} to {days[-1].name}"
    return Measure("All days", f"({sql})", "quantity", filled[0].currency, basis=basis)


def with_rates(seen: Evidence, plain: Meaning) -> Meaning:
    """A rate whose two terms are in the table is the ratio of their sums. Margin and Variance follow."""
    figures = [
        replace(f, ratio=_terms(seen, plain, f)) if say.RATE.found_in(f.name) or f.percent else f
        for f in plain.figures
    ]
    main, *others = plain.lead
    derived = [m for m in plain.lead if m.kind != "rows" and all(m.sql != f.sql for f in plain.figures)]
    profit = next((m for m in others if m.kind in ("profit", "net")), None)
    if profit and main.kind == "revenue" and not main.once and not say.NOT_SALES.found_in(main.name):
        sql = f"({profit.sql}) / nullif({main.sql}, 0)"
        margin = Measure("Margin", sql, "level", percent=True, apart=main.apart, shaped=main.shaped)
        basis = f"{profit.name} ÷ {main.name}"
        derived.append(
            replace(margin, ratio=(profit.sql, main.sql), basis=basis, latest=main.latest, source=main.source)
        )
    if main.plan and not main.plan.once and not others:
        variance = replace(main, plan=None).less(main.plan, "Variance", "amount")
        derived.append(replace(variance, basis=f"{main.name} − {main.plan.name}"))
    weighted = {figure.column: figure for figure in figures if figure.ratio}
    lead = tuple(weighted.get(measure.column, measure) for measure in plain.lead)
    return replace(plain, figures=(*figures, *derived), lead=lead)


def _terms(seen: Evidence, plain: Meaning, rate: Measure) -> tuple[str, ...]:
    amounts = [seen[f.column] for f in plain.figures if f.column and f.adds_up and not (f.once or f.latest)][
        :12
    ]
    if rate.adds_up or not rate.column:
        return ()
    rates = seen[rate.column].numbers[:20]
    for above, below in ((a, b) for a in amounts for b in amounts if a is not b):
        pairs = [
            (r, a / b) for r, a, b in zip(rates, above.numbers, below.numbers, strict=False) if r and a and b
        ]
        for scale in (1, 100):
            if (
                len(set(pairs)) > 1
                and len(pairs) > 2
                and all(math.isclose(r, scale * v, rel_tol=0.05) for r, v in pairs)
            ):
                return f"{scale} * {above.column.sql}".removeprefix("1 * "), below.column.sql
    return ()
