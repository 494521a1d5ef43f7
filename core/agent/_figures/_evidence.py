"""What a tool computed or a person said, and whether it bears out a figure."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from core.agent._figures._numerals import Reading
from core.agent._figures._scan import Figure, find_figures, values_in, years_in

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

    @classmethod
    def of_text(cls, text: str, decimal_mark: str = "") -> Self:
        return cls(values_in(text, decimal_mark), years=sorted(years_in(text)))

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(**{each.name: data.get(each.name, ()) for each in fields(cls)})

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

    def support(self, figure: Figure) -> float | None:
        """The value that this figure reports, if there is one."""
        candidates = [
            *self.values,
            *(() if figure.percent else self.counts),
            *(self.bounds if figure.bound else ()),
        ]
        ranges = list(_ranges(figure))
        for value in candidates:
            if any(low <= abs(value) <= high for low, high in ranges) and _sign_agrees(figure, value):
                return value
        return None


def printed_evidence(output: str, constants: Sequence[float]) -> Evidence:
    """The figures in a program's output, less those that show one of `constants`, rounded or not."""
    planted = Evidence([sign * each for each in constants for sign in (1, -1)])
    # In a program's output, a space separates values: `print(21, 555)` is not 21,555.
    figures = find_figures(re.sub(r" (?=\d)", " ; ", output), decimal_mark=".")
    kept = [figure for figure in figures if planted.support(figure) is None]
    values = []
    for figure in kept:
        stated = [reading.value * (figure.sign or 1) for reading in figure.readings]
        values += stated + [value / 100 for value in stated if figure.percent]
    return Evidence(values, years=sorted(years_in(output)))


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
