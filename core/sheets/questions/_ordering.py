"""The rows of an answer, and the order in which they are read."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from core.sheets.language import month_number
from core.sheets.meaning import Apart
from core.sheets.questions._dimensions import Dimension

_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_WEEKDAY = re.compile(rf"(?:{'|'.join(_WEEKDAYS)})(?:[a-z]*day)?", re.IGNORECASE | re.ASCII)
_NUMBERED = re.compile(r"(?:Q|H|FY ?)\d+|\d{4}(?:[-/ ]?[QH]?\d+)?")


@dataclass(frozen=True)
class Group:
    labels: tuple[Any, ...]
    values: tuple[Any, ...]
    rows: int
    part: str = ""
    """Which of the parts that are kept apart it is in, such as USD. Empty where there is only one."""
    parts: tuple[tuple[Apart, Any], ...] = ()


def top(groups: Sequence[Group], count: int, within: int = 0) -> tuple[list[Group], list[Group]]:
    """Those kept and those dropped, apart for each value of the first `within` labels."""

    def contest(group: Group) -> tuple[str, ...]:
        return group.part, *map(str, group.labels[:within])

    kept, dropped = [], [group for group in groups if group.values[0] is None]
    ranked = sorted(
        (g for g in groups if g.values[0] is not None), key=lambda g: g.values[0], reverse=count > 0
    )
    for _, alike in groupby(sorted(ranked, key=contest), key=contest):
        in_part = list(alike)
        kept += in_part[: abs(count)]
        dropped += in_part[abs(count) :]
    return kept, dropped


def by_size(groups: Sequence[Group], descending: bool) -> list[Group]:
    known = sorted(
        (g for g in groups if g.values[0] is not None), key=lambda g: g.values[0], reverse=descending
    )
    return sorted([*known, *(g for g in groups if g.values[0] is None)], key=lambda group: group.part)


def in_order(groups: Sequence[Group], dimensions: Sequence[Dimension]) -> list[Group]:
    """Time runs forwards; other labels go from the largest down, within the label before them."""
    keys = [_order_of(groups, level, dimension) for level, dimension in enumerate(dimensions)]
    return sorted(groups, key=lambda group: (group.part, *(key(group) for key in keys)))


def _order_of(groups: Sequence[Group], level: int, dimension: Dimension) -> Callable[[Group], Any]:
    position = natural_order(dimension, {group.labels[level] for group in groups})
    if position:
        return lambda group: (group.labels[level] is None, position.get(group.labels[level], 0))
    sizes: dict[tuple[Any, ...], float] = {}
    for group in groups:
        size = float(group.values[0]) if hasattr(group.values[0], "__float__") else 0.0
        sizes[group.labels[: level + 1]] = sizes.get(group.labels[: level + 1], 0) + size
    return lambda g: (g.labels[level] is None, -sizes[g.labels[: level + 1]], str(g.labels[level]))


def natural_order(dimension: Dimension, values: set[Any]) -> dict[Any, int]:
    """Each value's place, where they have an order of their own: dates, numbers, months or weekdays."""
    values = values - {None}
    if dimension.names:
        ordered = [name for name in dict.fromkeys(name for _, name in dimension.names) if name in values]
    elif dimension.period not in ("", "weekday") or dimension.type not in ("text", "boolean"):
        ordered = sorted(values)
    elif dimension.type == "boolean":
        ordered = []
    elif all(map(month_number, values)):
        ordered = sorted(values, key=lambda value: month_number(value) or 0)
    elif all(map(_WEEKDAY.fullmatch, values)):
        ordered = sorted(values, key=lambda value: _WEEKDAYS.index(value[:3].casefold()))
    else:
        numbered = all(map(_NUMBERED.fullmatch, values))
        ordered = sorted(values, key=lambda value: (len(value), value)) if numbered else []
    return {value: place for place, value in enumerate(ordered)}
