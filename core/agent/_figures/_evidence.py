"""What a tool computed or a person said, and whether it bears out a figure."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Self

from core.agent._figures._numerals import Reading
from core.agent._figures._scan import Figure, find_figures, names_a_change, pattern, values_in, years_in
from core.agent._figures._words import TIMES

# They start counters and make percentages, so real results equal them all the time.
NEUTRAL = (0, 1, 100)
_LONGEST_TEXT = 300
_LONGEST_LABEL = 80
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:.+-]+)?")
_AMOUNT = re.compile(r"\W*[\d.,]+\W*")
_LITERAL = re.compile(r"(?<![\w.$])\d{1,30}(?:\.\d+)?")
_FLOAT_NOISE = 1e-12
_LARGE = 1_000
_ROUNDED_TO_WHOLE = 0.5
# "1M" is 1.4 million rounded, but it misleads.
_COARSEST_ROUNDING = 0.1


# Kinds of label that are no column's values.
YEAR_KIND, QUARTER_KIND, MONTH_KIND = PERIOD_KINDS = ("#year", "#quarter", "#month")
FIGURE_KIND = "#figure"


class Fact(NamedTuple):
    """One of the values, with what it is of."""

    value: float
    series: str
    row: int
    about: Mapping[str, Sequence[str]]
    """Its labels of each kind: none if it is the total of them all. Under "" are those of no known kind."""
    trend: int = 0
    """For a change: 1 if a rise is positive, and -1 if it is negative."""
    is_amount: bool = False
    """Money, a quantity or a count, and so no percentage."""
    is_in_a_crowd: bool = False
    """One of many in its column, and neither the least nor the greatest."""
    picked: Sequence[str] = ()
    """The kinds whose labels come from a filter, and not from its row."""
    ends: Sequence[int] = (1, -1)
    """Where one label tells rows apart: 1 if its row is the greatest in anything, and -1 if the least."""


@dataclass(frozen=True)
class Evidence:
    values: Sequence[float] = ()
    counts: Sequence[float] = ()
    """Numbers of rows and columns. They vouch for no percentage."""
    bounds: Sequence[float] = ()
    """Constants that a query filtered by. They vouch only for phrases such as "over 500"."""
    labels: Sequence[str] = ()
    """Names from the data, which may hold digits."""
    years: Sequence[int] = ()
    assumed: Sequence[tuple[Sequence[float], Sequence[float]]] = ()
    """Amounts that the model added in, each with the values that count only if those have a source."""
    facts: Sequence[Fact] = ()
    names: Sequence[tuple[str, str]] = ()
    """Labels that a figure might be credited to, each after its kind."""

    @classmethod
    def of_text(cls, text: str, decimal_mark: str = "") -> Self:
        return cls(values_in(text, decimal_mark), years=sorted(years_in(text)))

    @classmethod
    def of_request(cls, text: str) -> "Evidence":
        """What a person asked for, who may say "double" for 2."""
        factors = [factor for word, factor in TIMES.items() if pattern(word).search(text)]
        return cls.of_text(text) + cls(factors)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        given = {each.name: data.get(each.name, ()) for each in fields(cls)}
        return replace(cls(**given), facts=[Fact(*each) for each in given["facts"]])

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(*([*getattr(self, each.name), *getattr(other, each.name)] for each in fields(self)))

    def without(self, constants: Iterable[float]) -> "Evidence":
        """Less the values that merely echo what the model itself put in, in any unit."""
        planted = {_rounded(each * unit) for each in constants for unit in (1, 100, 0.01)}
        return replace(self, values=[value for value in self.values if _rounded(value) not in planted])

    def assuming(self, amounts: Sequence[float]) -> "Evidence":
        return replace(self, values=(), assumed=[(amounts, self.values)]) if amounts else self

    def given(self, known: "Evidence") -> "Evidence":
        """With the assumed values whose amounts were said or computed, give or take their rounding."""
        sizes = [abs(value) for value in (*known.values, *known.counts, *known.years)]
        granted = [
            value
            for amounts, values in self.assumed
            if all(any(abs(amount - size) <= _ROUNDED_TO_WHOLE for size in sizes) for amount in amounts)
            for value in values
        ]
        return replace(self, values=[*self.values, *granted], assumed=())

    def support(self, figure: Figure) -> list[float]:
        """The values that this figure may report."""
        candidates = [
            *self.values,
            *(() if figure.percent or figure.money else self.counts),
            *(self.bounds if figure.bound else ()),
        ]
        ranges = list(_ranges(figure))
        fitting = (value for value in candidates if any(low <= abs(value) <= high for low, high in ranges))
        return [value for value in dict.fromkeys(fitting) if _sign_agrees(figure, value)]

    def facts_for(self, figure: Figure) -> list[Fact]:
        """The same with what each is of. Nothing is known of a value that has no fact."""
        found = []
        for value in self.support(figure):
            known = [fact for fact in self.facts if fact.value == value]
            found += [fact for fact in known if not (fact.is_amount and figure.percent)]
            if (
                not known
                or (value in self.counts and not (figure.percent or figure.money))
                or (figure.bound and value in self.bounds)
            ):
                found.append(Fact(value, "", 0, {}))
        return found


def printed_evidence(
    output: str, constants: Sequence[float], names: Sequence[tuple[str, str]] = ()
) -> Evidence:
    """The figures in a program's output, less those that show one of `constants`, rounded or not."""
    planted = Evidence([sign * each for each in constants for sign in (1, -1)])
    # In a program's output, a space separates values: `print(21, 555)` is not 21,555.
    facts = []
    for row, line in enumerate(output.splitlines()):
        about: dict[str, list[str]] = {}
        for kind, label in (each for each in names if each[1] in line):
            about.setdefault(kind, []).append(label)
        for figure in find_figures(re.sub(r" (?=\d)", " ; ", line), decimal_mark="."):
            stated = (
                []
                if planted.support(figure)
                else [each.value * (figure.sign or 1) for each in figure.readings]
            )
            stated += [value / 100 for value in stated if figure.percent]
            trend = int(figure.percent and names_a_change(line))
            facts += [Fact(value, "printed", row, about, trend) for value in stated]
    values = [fact.value for fact in facts]
    return Evidence(values, years=sorted(years_in(output)), facts=facts, names=names)


def evidence_in(cells: Iterable[Any]) -> Evidence:
    """What JSON values from the data vouch for."""
    flat = list(_flattened(list(cells)))
    texts = {cell[:_LONGEST_TEXT] for cell in flat if isinstance(cell, str)}
    numbers = [float(cell) for cell in flat if isinstance(cell, int | float) and not isinstance(cell, bool)]
    stated = [value for text in texts if not _ISO_DATE.fullmatch(text) for value in values_in(text)]
    return Evidence([*numbers, *stated], labels=labels_in(texts), years=sorted(years_in(" ".join(texts))))


def labels_in(texts: Iterable[str]) -> list[str]:
    """Names. A bare number is none, and nor is a long sentence."""
    return sorted(each for each in texts if 1 < len(each) <= _LONGEST_LABEL and not _AMOUNT.fullmatch(each))


def numbers_in(code: str) -> list[float]:
    """The numbers written in a formula, a query or a command's arguments."""
    return [float(number) for number in _LITERAL.findall(code)]


def _flattened(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _flattened(item)
    else:
        yield value


def _rounded(value: float) -> str:
    return f"{abs(value):.11e}"


def _sign_agrees(figure: Figure, value: float) -> bool:
    if value == 0 or not any(reading.value for reading in figure.readings):
        return True
    if figure.sign:
        return (value > 0) == (figure.sign > 0)
    return value > 0 or figure.may_be_negative


def _ranges(figure: Figure) -> Iterator[tuple[float, float]]:
    for reading in figure.readings:
        low, high = _range(reading, figure)
        low, high = low * (1 - _FLOAT_NOISE), high * (1 + _FLOAT_NOISE)
        if figure.percent:
            yield low / 100, high / 100
        # A ratio of 0.3 is 30%, and must not pass for 0%.
        yield (low, high) if reading.value else (0, 0 if figure.percent or reading.step >= 1 else high)


def _range(reading: Reading, figure: Figure) -> tuple[float, float]:
    """The values that round to this reading."""
    value, step = reading.value, reading.step
    if not math.isfinite(value):
        return 1, 0
    digits = str(round(value / step))
    zeros = len(digits) - len(digits.rstrip("0")) if value else 0
    # Zeros after a decimal mark were written on purpose; those of 1,200,000 may be padding.
    padded = not re.search(r"[.,]\d{1,2}(?!\d)", figure.text) and step >= 1
    if padded and (figure.hedge or (value >= _LARGE and zeros >= 2 and len(digits) - zeros >= 2)):
        step *= 10**zeros
    if figure.hedge == "above":
        return value - reading.step / 2 * (reading.step <= 1), value + step
    if figure.hedge == "below":
        return value - min(step, value / 2), value + reading.step / 2 * (reading.step <= 1)
    slack = step / 2 if step <= 1 or figure.hedge else min(step / 2, value * _COARSEST_ROUNDING)
    return value - slack, value + slack
