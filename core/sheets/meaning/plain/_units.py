"""Which currency or unit each figure is in."""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import median

from core.sheets import ROW, Column, TableInfo, Tables, literal
from core.sheets._derived import derived
from core.sheets.language import currency_named, is_currency
from core.sheets.language import words as say
from core.sheets.meaning._measure import Apart, Measure
from core.sheets.meaning._model import Running
from core.sheets.meaning.evidence._profile import Evidence, Profile

_LONGEST_CURRENCY = 24
_LONGEST_UNKNOWN_UNIT = 3
_RATE_DRIFT = 1.35
_UNLIKE_RATES = 3  # a fee may be twice as high abroad


def with_units(tables: Tables, table: TableInfo, also: Collection[Column] = ()) -> TableInfo:
    """The table, with a further column after each that mixes currencies, so that no row loses its own.

    Columns in `also` get one too, although they have just one currency.
    """
    columns, labelled = {}, set()
    names = {column.name for column in table.columns}
    for column in table.columns:
        columns[column] = column.sql
        if _unit_name(column) in names or not (column.mixed_units or column in also):
            continue
        unit = _unit_sql(tables, table, column) if column.mixed_units else literal(column.currency or None)
        if unit:
            columns[Column(_unit_name(column), "text", hidden=column.hidden)] = f"CAST({unit} AS VARCHAR)"
            labelled.add(column.name)
    if not labelled:
        return table
    notes = tuple(n for n in table.notes if n.kind != "mixed_units" or n.column not in labelled)
    return replace(derived(table, columns), notes=notes)


def _unit_name(column: Column) -> str:
    return f"{column.name} unit"


def _unit_sql(tables: Tables, table: TableInfo, column: Column) -> str:
    """The symbol in a cell's text. Empty if some symbols were only in the cells' formats."""
    units = map(literal, sorted(column.mixed_units, key=len, reverse=True))
    cases = " ".join(f"WHEN contains(typed.before, {unit}) THEN {unit}" for unit in units)
    unit = rf"CASE {cases} ELSE nullif(regexp_replace(typed.before, '[^\pL\p{{Sc}}%]', '', 'g'), '') END"
    typed = (
        f"FROM {tables.changes(table)} AS typed "
        f"""WHERE typed."column" = {literal(column.name)} AND typed.kind = 'number'"""
    )
    found = {row[0] for row in tables.query(f"SELECT DISTINCT {unit} {typed}").rows}
    return f'(SELECT {unit} {typed} AND typed."row" = cells.{ROW})' if found >= {*column.mixed_units} else ""


def holds_currencies(seen: Evidence, text: Profile) -> bool:
    if not seen.allows(text.column, "currency"):
        return False
    named = say.CURRENCY.found_in(text.name) and max(map(len, text.labels)) <= _LONGEST_CURRENCY
    if not any(is_currency(label) or label.isalpha() for label in text.labels):
        return False
    known = all(map(is_currency, text.labels))
    return (
        seen.told(text.column, "currency")
        or known
        or (named and not any(map(str.isdigit, "".join(text.labels))))
    )


def holds_units(seen: Evidence, text: Profile) -> bool:
    """A Unit may as well be a department, so its values must look the part."""
    if not seen.allows(text.column, "unit"):
        return False
    known = any(
        say.UNIT_NAME.is_all_of(word) for label in text.labels[:50] for word in say.words_of(label)[:2]
    )
    if say.UNIT.found_in(text.name):
        brief = all(len(label) <= (_LONGEST_UNKNOWN_UNIT if label < "\u2e80" else 1) for label in text.labels)
        return seen.told(text.column, "unit") or known or (brief and not "".join(text.labels).isupper())
    return seen.told(text.column, "unit") or all(map(say.UNIT_NAME.is_all_of, text.labels))


def in_its_unit(
    seen: Evidence,
    measure: Measure,
    own: Profile,
    texts: tuple[Sequence[Profile], Sequence[Profile]],
    running: Running | None,
) -> Measure:
    """`texts` are the columns of currencies, and those of units. `own` is the measure's column."""
    currencies, units = texts
    symbols = seen.named(_unit_name(own.column))
    counts = measure.kind == "quantity" or (measure.kind == "stock" and not say.is_money(own.name))
    counts = counts and not own.column.currency
    if symbols and symbols not in currencies:
        return measure.kept_apart(Apart(symbols.column, "unit"))
    money = not counts and not measure.percent and (measure.adds_up or say.PRICE.found_in(own.name))
    named = [p for p in currencies if p.column.letter and say.CURRENCY.found_in(p.name)]
    # A named column comes before the symbols, as one $ may be American and the next Canadian.
    holders = (
        named if symbols and named else [symbols] if symbols else [p for p in currencies if p.column.letter]
    )
    if money and holders and (symbols or not currency_named(own.name)):
        return _in_currency(seen, measure, own, holders, running)
    lone = len(seen.of_type("integer", "decimal")) == 1 or measure.shaped
    if (counts or measure.kind == "unknown" or lone) and not own.column.currency:
        mixed = [unit for unit in units if unit.distinct > 1]
        return measure.kept_apart(Apart(_nearest(seen, own, mixed).column, "unit")) if mixed else measure
    return measure


def _in_currency(
    seen: Evidence, measure: Measure, own: Profile, holders: Sequence[Profile], running: Running | None
) -> Measure:
    figures = [p for p in seen.of_type("integer", "decimal") if p is not own]
    # The currency of a foreign amount is given only where there is one.
    holders = [h for h in holders if _fills_like(h, own) or not any(_fills_like(h, p) for p in figures)]
    if not holders:
        return measure
    holder = _nearest(seen, own, holders)
    if _is_for_another(holder, own, figures):
        return measure
    # A dash stands for the currency on rows that have no such amount.
    used = {label for label, number in zip(holder.sample, own.numbers, strict=True) if number}
    if holder.distinct == 1 or (len(used) == 1 and seen.run == seen.table.rows and None not in used):
        code = holder.labels[0] if holder.distinct == 1 else used.pop()
        return replace(measure, currency=measure.currency or (code.upper() if len(code) == 3 else code))
    balance = running and own.column == running.balance
    one_account = running and running.per is None and (balance or own.column in running.terms)
    converted = say.CONVERTED.found_in(own.name) and not say.CONVERTED.found_in(holder.name)
    for twin in figures if not balance else ():
        rates = _rates(holder, own, twin)
        if rates and (converted or one_account or _nearest(seen, holder, [own, twin]) is twin):
            home = next((str(currency or "") for currency, rate in rates.items() if rate == 1), "")
            return replace(
                measure, currency=home, kind="amount" if measure.kind == "unknown" else measure.kind
            )
    if converted or (one_account and _changes_often(holder)):
        return measure
    return replace(measure, currency="").kept_apart(Apart(holder.column, "currency"))


def _is_for_another(holder: Profile, own: Profile, figures: Sequence[Profile]) -> bool:
    """The original currency goes with the original amount."""
    original = say.ORIGINAL.found_in
    return original(holder.name) and not original(own.name) and any(original(p.name) for p in figures)


def _fills_like(text: Profile, figure: Profile) -> bool:
    pairs = [(a is None, b is None) for a, b in zip(text.sample, figure.sample, strict=True)]
    return sum(a == b for a, b in pairs) >= 0.9 * len(pairs) or not any(a for a, _ in pairs)


def _changes_often(holder: Profile) -> bool:
    """A balance that runs on through many changes of currency is in none of them."""
    values = holder.values
    return sum(a != b for a, b in itertools.pairwise(values)) >= len(values) / 2


def _rates(holder: Profile, first: Profile, second: Profile) -> dict[str | None, float]:
    """Each currency's rate, where one amount is the other converted: steady, and unlike the others."""
    ratios: dict[str | None, list[float]] = {}
    for currency, a, b in zip(holder.sample, first.numbers, second.numbers, strict=True):
        if a and b:
            ratios.setdefault(currency, []).append(abs(a / b))
    rates = {currency: median(found) for currency, found in ratios.items()}
    if len(rates) < 2 or any(max(found) > _RATE_DRIFT * min(found) for found in ratios.values()):
        return {}
    at_par = [currency for currency, found in ratios.items() if set(found) == {1}]
    repeated = any(found[1:] for found in ratios.values())
    return (
        rates
        if len(at_par) == 1 or (repeated and max(rates.values()) > _UNLIKE_RATES * min(rates.values()))
        else {}
    )


def _nearest(seen: Evidence, own: Profile, others: Sequence[Profile]) -> Profile:
    """The one that shares most of its header, and then the closest. A unit usually follows its figure."""
    words, at = set(say.words_of(own.name)), seen.profiles.index(own)
    after = -0.5 if own.column.numeric else 0.5

    def closeness(other: Profile) -> tuple[int, float]:
        return len(words & set(say.words_of(other.name))), -abs(seen.profiles.index(other) - at + after)

    return max(others, key=closeness)
