"""Figures that belong to a key and not to each of its rows: an order's total, a yearly salary, a budget."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from core.sheets import Column, quote
from core.sheets.language import words as say
from core.sheets.meaning._measure import Measure, Once
from core.sheets.meaning._model import Doubt, Meaning, Role
from core.sheets.meaning.evidence._profile import Evidence, Profile

_MOST_KEYS_TRIED = 3
_FEWEST_WITH_LINES = 2
# Fewer keys with several rows than this may be duplicates, which are reported as such.
_SHARE_WITH_LINES = 0.2
_CONVINCING_KEYS = 5

_Groups = Sequence[Sequence[int]]
"""The rows of the sample for each value of a key that has several."""


def count_once(seen: Evidence, plain: Meaning, roles: Mapping[Profile, Role]) -> Meaning:
    figures = [
        figure
        for figure in plain.figures
        if figure.column
        and figure.adds_up
        and figure.kind != "quantity"
        and figure.column.name not in seen.corrections
    ]
    keys = [p for p in seen.of_type("text", "integer") if roles[p] in ("id", "label") and p.distinct > 1]
    keys = [key for key in keys if key.filled >= 0.9 * seen.table.rows] if figures else []
    keys.sort(key=lambda key: (not say.DOCUMENT.found_in(key.name), -key.distinct))
    tried = 0
    for key in keys:
        groups = _groups(key)
        fixed = [f for f in figures if f.column and _is_fixed(seen[f.column], groups)]
        if any(_belongs(seen, plain, key, groups, figure) for figure in fixed):
            if meaning := _once_for(seen, plain, key, groups, fixed):
                return meaning
            if (tried := tried + 1) == _MOST_KEYS_TRIED:
                break
    return plain


def _groups(key: Profile) -> _Groups:
    rows: dict[Any, list[int]] = defaultdict(list)
    for at, value in enumerate(key.sample):
        rows[value].append(at)
    return [found for value, found in rows.items() if value is not None and found[1:]]


def _is_fixed(profile: Profile, groups: _Groups) -> bool:
    """The same on each row of a key, or given on just one of them."""
    return all(len({profile.sample[at] for at in rows} - {None}) <= 1 for rows in groups)


def _belongs(seen: Evidence, plain: Meaning, key: Profile, groups: _Groups, figure: Measure) -> bool:
    own = seen[figure.column or key.column]
    groups = [rows for rows in groups if any(own.numbers[at] for at in rows)]
    values = {next(own.numbers[at] for at in rows if own.numbers[at]) for rows in groups}
    if len(groups) < _FEWEST_WITH_LINES or len(values) < min(len(groups) / 2 + 0.5, _CONVINCING_KEYS):
        return False
    others = [p for p in seen.of_type("integer", "decimal") if p is not own and plain.figure_of(p.column)]
    lines_differ = any(not _is_fixed(other, groups) for other in others)
    same_day = plain.date is None or _is_fixed(seen[plain.date], groups)
    if say.YEARLY.found_in(own.name) or say.PLAN.found_in(own.name):
        # A budget for each month or team stands once in a full grid. One that was looked up doesn't.
        grid = len({len(rows) for rows in groups}) == 1 and not _has_several_days_a_month(seen, plain, groups)
        return (not same_day and say.YEARLY.found_in(own.name)) or (lines_differ and not grid)
    periods = [seen[column] for column in plain.with_role("period")]
    if not same_day or not all(_is_fixed(period, groups) for period in periods):
        return False  # a fee that is the same every month is paid every month
    given_once = all(sum(own.sample[at] is not None for at in rows) == 1 for rows in groups)
    on_first_line = given_once and all(own.sample[rows[0]] is not None for rows in groups)
    together = all(rows[-1] - rows[0] < len(rows) for rows in groups if rows[-1] < seen.run)
    named = say.DOCUMENT.found_in(key.name) or say.DOCUMENT.found_in(own.name)
    if given_once:
        return on_first_line and together and lines_differ and (named or say.WHOLE.found_in(own.name))
    if any(own.sample[at] is None for rows in groups for at in rows):
        return False
    many = len(groups) >= max(_CONVINCING_KEYS, _SHARE_WITH_LINES * len(key.labels))
    totals = named or (say.WHOLE.found_in(own.name) and together)
    return totals and (lines_differ or many)


def _has_several_days_a_month(seen: Evidence, plain: Meaning, groups: _Groups) -> bool:
    days = seen[plain.date].sample if plain.date else ()
    by_key = [{days[at] for at in rows} - {None} for rows in groups] if days else []
    return any(len({(day.year, day.month) for day in found}) < len(found) for found in by_key)


def _once_for(
    seen: Evidence, plain: Meaning, key: Profile, groups: _Groups, fixed: Sequence[Measure]
) -> Meaning | None:
    """Checked on every row, as the sample may have only a few of the keys' lines."""
    others = [p for p in seen.profiles if p is not key and p.values and _is_fixed(p, groups)]
    tests = ", ".join(f"min({p.column.sql}) <> max({p.column.sql}) AS v{n}" for n, p in enumerate(others))
    shares = ", ".join(f"coalesce(bool_or(v{n}), FALSE)" for n in range(len(others)))
    keyed = f"FROM {seen.table.sql} WHERE {key.column.sql} IS NOT NULL GROUP BY {key.column.sql}"
    [varies] = seen.ask(f"SELECT {shares} FROM (SELECT {tests} {keyed})")
    own = [p for p, varying in zip(others, varies, strict=True) if not varying]
    fixed = [figure for figure in fixed if figure.column and seen[figure.column] in own]
    proved = [figure for figure in fixed if _belongs(seen, plain, key, groups, figure)]
    if not proved:
        return None
    # With the order's total go its shipping and tax, but a month's pay doesn't go with the yearly salary.
    whole_order = plain.date is None or seen[plain.date] in own
    once = Once(key.column, (key.name, *(p.name for p in own)))
    added, counted = list(plain.added), {}
    for figure in fixed if whole_order and not say.PLAN.found_in(proved[0].name) else proved:
        counted[figure] = replace(figure, once=once)
        if figure.column and figure.column.nulls:
            added.append((f"_whole{len(added)}", _spread(figure.column, key.column)))
            counted[figure] = replace(counted[figure], sql=quote(added[-1][0]))
    # What is given once beside a total that is given once holds for the order's other lines too.
    sparse = [p.column for p in own if p.column.nulls and not p.column.numeric] if added else []
    added += [(column.name, _spread(column, key.column)) for column in sparse]
    name = proved[0].name
    text = f"{name} is the same on all rows of one {key.name}, so it counts once for each."
    doubt = None if added else Doubt(text, f"Count every {name}", name, "amount")
    figures = tuple(counted.get(figure, figure) for figure in plain.figures)
    return replace(plain, figures=figures, added=tuple(added), doubt=doubt)


def _spread(column: Column, key: Column) -> str:
    return (
        f"coalesce({column.sql}, if({key.sql} IS NULL, NULL, "
        f"max({column.sql}) OVER (PARTITION BY {key.sql})))"
    )
