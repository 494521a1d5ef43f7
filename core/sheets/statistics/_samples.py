"""A result's columns as samples, and the tails of the distributions that tests go by."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.errors import UserError
from core.sheets import Result

P_VALUE = "p-value"
Sample = NDArray[np.float64]

_MOST_GROUPS = 50
_DEPTH = 1_000
_ALPHA, _PRECISION = 0.05, 1e-10


@dataclass(frozen=True)
class Figures:
    """A small table whose first column names its rows."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]


def is_numeric(result: Result, index: int) -> bool:
    return result.types[index] in ("integer", "decimal", "boolean")


def complete_rows(result: Result) -> list[Sequence[Any]]:
    return [
        row
        for row in result.rows
        if all(cell is not None and (not isinstance(cell, float) or math.isfinite(cell)) for cell in row)
    ]


def samples_of(result: Result, fewest_rows: int) -> list[Sample]:
    """One for each column."""
    for index, name in enumerate(result.columns):
        if not is_numeric(result, index):
            raise UserError(f"“{name}” is not a column of numbers. Cast it, or leave it out.")
    rows = complete_rows(result)
    if len(rows) < fewest_rows:
        raise UserError(f"That needs at least {fewest_rows} rows without a blank, and there are {len(rows)}.")
    samples = list(np.array(rows, dtype=float).T)
    for name, sample in zip(result.columns, samples, strict=True):
        if sample.min() == sample.max():
            raise UserError(f"“{name}” is the same on every row, so there is nothing to test.")
    return samples


def groups_of(result: Result, count: int = 0) -> dict[str, Sample]:
    """The second column's values for each value of the first. `count` is how many groups there must be."""
    if len(result.columns) != 2 or not is_numeric(result, 1):
        raise UserError("Select two columns: the group, and then the number.")
    values: dict[Any, list[float]] = {}
    for group, value in complete_rows(result):
        values.setdefault(group, []).append(float(value))
    if count and len(values) != count:
        raise UserError(f"That compares {count} groups, and “{result.columns[0]}” has {len(values):,}.")
    if not 1 < len(values) <= _MOST_GROUPS or min(map(len, values.values())) < 2:
        raise UserError(f"That needs from 2 to {_MOST_GROUPS} groups, each of at least 2 rows.")
    groups = {str(group): np.array(values[group]) for group in sorted(values)}
    if all(each.min() == each.max() for each in groups.values()):
        raise UserError(
            f"“{result.columns[1]}” does not vary within the groups, so there is nothing to test."
        )
    return groups


def ranks_of(sample: Sample) -> Sample:
    """Equal values share the mean of their ranks."""
    _, places, counts = np.unique(sample, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[places], dtype=float)


def f_tail(f: float, between: float, within: float) -> float:
    if not 0 < f < math.inf:
        return float(f <= 0)
    x, a, b = within / (within + between * f), within / 2, between / 2
    # The fraction converges quickly on only one side of the distribution's mean.
    return (
        _beta(x, a, b) if x < (a + 1) / (a + b + 2) else 1 - _beta(between * f / (within + between * f), b, a)
    )


def _beta(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22)."""
    fraction = 1.0
    for m in range(_DEPTH, -1, -1):
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        fraction = 1 + odd / (1 + even / fraction)
    logs = a * math.log(x) + b * math.log1p(-x) + math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)
    return math.exp(logs) / (a * fraction)


def t_tails(t: float, freedom: float) -> float:
    return f_tail(t * t, 1, freedom)


def t_for_95_percent(freedom: float) -> float:
    low, high = 1.9, 13.0
    while high - low > _PRECISION:
        middle = (low + high) / 2
        low, high = (middle, high) if t_tails(middle, freedom) > _ALPHA else (low, middle)
    return high


def chi_square_tail(chi_square: float, freedom: int) -> float:
    """With whole degrees of freedom it is a finite sum."""
    if not (half := chi_square / 2):
        return 1.0
    powers = (freedom / 2 - step for step in range(1, freedom // 2 + 1))
    terms = (math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(1.0, sum(terms) + freedom % 2 * math.erfc(math.sqrt(half)))


def normal_tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2
