"""Which labels and periods a condition picks, so that a figure can be told from its neighbours'."""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta

from core.agent._child._sense import Sense
from core.agent._figures import MONTH_KIND, YEAR_KIND
from core.agent._types import Json

_PERIOD = re.compile(r"((?:19|20)\d\d)(?:-(\d\d)(?:-(\d\d))?\b.*)?")
_FROM = ("COMPARE_GREATERTHAN", "COMPARE_GREATERTHANOREQUALTO")
_UNTIL = ("COMPARE_LESSTHAN", "COMPARE_LESSTHANOREQUALTO")
_MOST_MONTHS = 11


def picked_by(condition: Json | None, sense_of: Callable[[Json], Sense]) -> frozenset[tuple[str, str]]:
    """What is only left out, or has no end, picks nothing."""
    if not condition:
        return frozenset()
    if condition["type"] == "CONJUNCTION_OR":
        return frozenset().union(*(picked_by(child, sense_of) for child in condition["children"]))
    parts = condition["children"] if condition["type"] == "CONJUNCTION_AND" else [condition]
    nested = [picked_by(part, sense_of) for part in parts if part["class"] == "CONJUNCTION"]
    return frozenset([*(each for part in parts for each in _equal(part, sense_of)), *_between(parts)]).union(
        *nested
    )


def _equal(test: Json, sense_of: Callable[[Json], Sense]) -> Iterator[tuple[str, str]]:
    if test["type"] == "COMPARE_EQUAL":
        subject, *values = sorted((test["left"], test["right"]), key=lambda side: bool(_text(side)))
    elif test["type"] == "COMPARE_IN":
        subject, *values = test["children"]
    elif test.get("function_name") in ("~~", "~~*"):
        subject, *values = (each["expression"] for each in test["arguments"])
    else:
        return
    sense = sense_of(subject)
    for text in filter(None, map(_text, values)):
        if sense.period and text.isdecimal():
            yield sense.period, str(int(text))
        elif (period := _PERIOD.fullmatch(text)) and not sense.is_amount:
            yield YEAR_KIND, period[1]
            # The first of a month may as well stand for its quarter or its year.
            if period[2] and not (period[3] == "01" and int(period[2]) % 3 == 1):
                yield MONTH_KIND, str(int(period[2]))
        elif len(sense.columns) == 1 and not sense.is_amount:
            yield min(sense.columns), text


def _between(tests: list[Json]) -> Iterator[tuple[str, str]]:
    starts, ends = [], []
    for test in tests:
        if test["type"] == "COMPARE_BETWEEN":
            starts.append(_day(test["lower"]))
            ends.append(_day(test["upper"]))
        elif test["type"] in _FROM:
            starts.append(_day(test["right"], test["type"] == _FROM[0]))
        elif test["type"] in _UNTIL:
            ends.append(_day(test["right"], -(test["type"] == _UNTIL[0])))
    first, last = max(filter(None, starts), default=None), min(filter(None, ends), default=None)
    if first and last:
        months = range(first.year * 12 + first.month - 1, last.year * 12 + last.month)
        yield from ((YEAR_KIND, str(year)) for year in range(first.year, last.year + 1))
        yield from ((MONTH_KIND, str(month % 12 + 1)) for month in months if len(months) <= _MOST_MONTHS)


def _day(node: Json, shift: int = 0) -> date | None:
    try:
        day = date.fromisoformat(_text(node)[:10])
    except ValueError:
        return None
    return day + timedelta(shift) if _PERIOD.fullmatch(str(day)) else None


def _text(node: Json) -> str:
    return _text(node["child"]) if node["class"] == "CAST" else str(node.get("literal", {}).get("text", ""))
