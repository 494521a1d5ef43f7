"""From a table to its meaning: evidence, then the plain reading, then the first special one that holds."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import cast

from core.sheets import TableInfo, Tables
from core.sheets.language import words as say
from core.sheets.meaning._measure import ROWS, Kind, Measure
from core.sheets.meaning._model import ColumnMeaning, Doubt, Meaning, Role
from core.sheets.meaning.evidence._arithmetic import find_relations
from core.sheets.meaning.evidence._balances import find_running
from core.sheets.meaning.evidence._lines import grand_totals
from core.sheets.meaning.evidence._profile import Evidence, Profile, gather
from core.sheets.meaning.plain import _labels as labels
from core.sheets.meaning.plain._following import sum_of_days, with_hours, with_rates, with_value
from core.sheets.meaning.plain._keys import count_once
from core.sheets.meaning.plain._kinds import settle_kinds
from core.sheets.meaning.plain._lead import choose_lead, with_scenarios
from core.sheets.meaning.plain._long_form import in_long_form, period_columns
from core.sheets.meaning.plain._naming import naming_role, plain_name
from core.sheets.meaning.plain._prices import Kinds, is_price_paid
from core.sheets.meaning.plain._stocks import take_at_latest
from core.sheets.meaning.plain._units import holds_currencies, holds_units, in_its_unit
from core.sheets.meaning.plain._weights import by_weight, is_aside
from core.sheets.meaning.plain._wholes import find_wholes
from core.sheets.meaning.readings import READINGS
from core.sheets.meaning.readings._flows import without_idle_rows


def work_out(tables: Tables, table: TableInfo, corrections: Mapping[str, str]) -> Meaning:
    seen = gather(tables, table, corrections)
    roles = {profile: _role(seen, profile) for profile in seen.profiles}
    plain, kinds = _columns(seen, roles)
    if not table.rows:
        return plain
    plain = _plain_reading(seen, plain, roles)
    meaning = next(filter(None, (read(seen, plain) for read in READINGS)), plain)
    meaning = with_rates(seen, without_idle_rows(seen, meaning))
    shown = {m.column.name for lead in meaning.lead for m in (lead, lead.plan) if m and m.column}
    if meaning.doubt and meaning.doubt.role == "amount" and meaning.doubt.column not in shown:
        meaning = replace(meaning, doubt=None)
    return replace(
        meaning, columns=_described(seen, meaning, roles), doubt=meaning.doubt or _doubt(seen, meaning, kinds)
    )


def _role(seen: Evidence, profile: Profile) -> Role:
    """Every figure is an amount until the evidence has been weighed."""
    if not profile.values:
        return "ignored"
    if profile.column.numeric:
        return cast(Role, naming_role(seen, profile) or "amount")
    if seen.ignores(profile.column):
        return "ignored"
    if profile.column.type == "text":
        if holds_currencies(seen, profile):
            return "currency"
        if holds_units(seen, profile):
            return "unit"
    told = seen.corrections.get(profile.name)
    return told if told in ("label", "id") else labels.text_role(profile)  # type: ignore[return-value]


def _columns(seen: Evidence, roles: dict[Profile, Role]) -> tuple[Meaning, Kinds]:
    numbers = [profile for profile, role in roles.items() if role == "amount"]
    visible = [profile for profile in numbers if not seen.ignores(profile.column)]
    relations, running = find_relations(visible), find_running(seen, visible)
    kinds = settle_kinds(seen, numbers, relations, running)
    roles |= {profile: "ignored" for profile in roles if seen.ignores(profile.column)}
    currencies, units = (
        [p for p, role in roles.items() if role == wanted] for wanted in ("currency", "unit")
    )
    figures = [in_its_unit(seen, _measure(p, kinds[p]), p, (currencies, units), running) for p in numbers]
    timed = any(p.column.unit == "h" or say.HOURS.found_in(p.name) for p in numbers)
    day = labels.main_date(seen, roles, timed)
    meaning = Meaning(
        seen.tables,
        seen.table,
        figures=tuple(by_weight(seen, figures, relations)),
        lead=(ROWS,),
        labels=tuple(labels.groupings(seen, roles)),
        naming=labels.naming_column(seen, roles),
        status=labels.status_column(seen, roles),
        date=day,
        timeline=labels.timeline_of(day, [p for p, role in roles.items() if role == "period"]),
        relations=tuple(relations),
        running=running,
        printed=grand_totals(seen),
    )
    return replace(meaning, columns=_described(seen, meaning, roles)), kinds


def _measure(profile: Profile, kind: Kind) -> Measure:
    column, name = profile.column, plain_name(profile.name)
    # A rate kept as a fraction, or a column of 0 and 1, is shown as a percentage.
    fraction = (say.FRACTION.found_in(name) or say.DISCOUNT.found_in(name)) and max(
        -profile.min, profile.max
    ) <= 1
    # Under Discount %, 0.5 and 1 may as well be percentages already.
    fraction = fraction and not (
        say.PERCENT.found_in(name) and {0.5, 1} <= set(profile.numbers) <= {0, 0.25, 0.5, 0.75, 1}
    )
    flag = (column.type, profile.min, profile.max) == ("integer", 0, 1)
    percent = column.percent or (kind == "level" and (fraction or flag))
    # A count that was formatted as money is still a count.
    return Measure(name, column.sql, kind, "" if kind == "quantity" else column.currency, percent, column)


def _plain_reading(seen: Evidence, plain: Meaning, roles: Mapping[Profile, Role]) -> Meaning:
    periods = period_columns(seen)
    others = [f for f in plain.figures if f.adds_up and f.column and f.column.name not in periods]
    # Dated amounts with a schedule beside them are a list of transactions first.
    across = periods and not (plain.date and others)
    if across and not (_has_its_own_total(plain, periods) or _outweighs_the_periods(seen, others, periods)):
        plain, candidates = in_long_form(seen, plain, periods)
    else:
        plain = with_value(seen, take_at_latest(seen, count_once(seen, plain, roles)))
        plain = with_hours(seen, plain)
        candidates = [f for f in plain.figures if not (f.column and f.column.name in periods)]
    days = sum_of_days(seen, plain)
    lead = (days,) if days else choose_lead(seen, plain, candidates)
    if seen.context and len(lead) == 1 and lead[0].name.isdigit():  # a column headed only by its year
        lead = (replace(lead[0], name=f"{lead[0].name} {seen.context[0]}"),)
    plain = with_scenarios(seen, replace(plain, lead=lead))
    return replace(plain, wholes=tuple(find_wholes(seen, plain)))


def _has_its_own_total(plain: Meaning, periods: Collection[str]) -> bool:
    """Such as Total pay, made of other columns, beside a column of hours for each week."""
    sums = [r for r in plain.relations if r.only_adds]
    if any(term.name in periods for relation in sums for term in relation.terms):
        return False
    return any(say.WHOLE.found_in(r.result.name) and say.PAY.found_in(r.result.name) for r in sums)


def _outweighs_the_periods(seen: Evidence, others: Sequence[Measure], periods: Collection[str]) -> bool:
    """A cost that the file totals, beside a schedule that comes to far less, such as each week's day rate."""
    schedule = sum(abs(float(p.sum or 0)) for p in seen.profiles if p.name in periods)
    costs = (f.column for f in others if f.column and f.kind == "cost" and not is_aside(f.name))
    return any(c.name in seen.totalled and seen[c].sum > 2 * schedule > 0 for c in costs)


def _described(seen: Evidence, meaning: Meaning, roles: Mapping[Profile, Role]) -> tuple[ColumnMeaning, ...]:
    marks = {apart.column for figure in meaning.figures for apart in figure.apart if apart.kind == "side"}

    def role(profile: Profile) -> Role:
        figure = meaning.figure_of(profile.column) if roles[profile] == "amount" else None
        if figure:
            return "balance" if figure.kind == "stock" else "amount" if figure.adds_up else "price"
        return "direction" if profile.column in marks else roles[profile]

    return tuple(ColumnMeaning(p.name, role(p), p.distinct, p.sum, p.min, p.max) for p in seen.profiles)


def _doubt(seen: Evidence, meaning: Meaning, kinds: Kinds) -> Doubt | None:
    """Only where neither the header nor any arithmetic has said how the main figure adds up."""
    main = meaning.lead[0]
    if main.column is None or main.column.name in {*seen.corrections, *seen.totalled}:
        return None
    name, own = main.column.name, seen[main.column]
    if main.adds_up and is_price_paid(seen, own, kinds) and say.is_level(name):
        return Doubt(
            f"{name} is added up, as each row seems to be one sale.", f"Average {name}", name, "price"
        )
    unexplained = not (say.is_level(name) or say.QUOTE.found_in(name) or main.percent or seen.context)
    if not main.adds_up and unexplained and len(meaning.lead) == 1:
        return Doubt(
            f"{name} looks like a price or a score, so it isn't added up.", f"Add up {name}", name, "amount"
        )
    return None
