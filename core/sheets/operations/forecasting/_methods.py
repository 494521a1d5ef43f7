"""A few standard ways to carry a series on, and the choice among them by how they would have done."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean, linear_regression

COVERAGE = 0.8
FEWEST_PERIODS = 6
_NORMAL_QUANTILE = 1.2816  # of which COVERAGE lies within
_FEWEST_TO_FIT = 3
_MOST_TRIALS = 36
_MOST_HISTORY = 260
_WEIGHTS = (0.1, 0.3, 0.5, 0.7, 0.9)
_DAMPING = 0.9
# A method has to beat a simpler one by this much, or its lead is likely to be luck.
_MARGIN = 0.95
# The best of several did better in its trials than it will again, the more so the fewer they were.
_LUCK = 1.0

Projector = Callable[[Sequence[float], int], list[float]]


@dataclass(frozen=True)
class Method:
    name: str
    project: Projector
    needs: int = _FEWEST_TO_FIT
    """Periods of history."""


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Trial:
    method: Method
    errors: Sequence[Sequence[float]]
    """From each point in the past, how far off it was for each period that followed."""

    @property
    def miss(self) -> float:
        return fmean(abs(error) for errors in self.errors for error in errors)


@dataclass(frozen=True)
class Projection:
    estimates: Sequence[Estimate]
    total: Estimate
    trials: Sequence[Trial]
    """The chosen one first."""


def _average(past: Sequence[float], ahead: int) -> list[float]:
    return [fmean(past)] * ahead


def _last(past: Sequence[float], ahead: int) -> list[float]:
    return [past[-1]] * ahead


def _line(past: Sequence[float], ahead: int) -> list[float]:
    slope, start = linear_regression(range(len(past)), past)
    return [start + slope * (len(past) + step) for step in range(ahead)]


def _smooth(
    past: Sequence[float], weight: float, follow: float = 0, slope: float = 0
) -> tuple[float, float, float]:
    """Holt's recursion, damped: the squared error, then the level and the slope at the end."""
    level, squares = fmean(past[:_FEWEST_TO_FIT]) - 2 * slope, 0.0
    for value in past:
        slope *= _DAMPING
        error = value - level - slope
        level += slope + weight * error
        slope += weight * follow * error
        squares += error * error
    return squares, level, slope


def _smoothed(past: Sequence[float], ahead: int) -> list[float]:
    return [min(_smooth(past, weight) for weight in _WEIGHTS)[1]] * ahead


def _damped(past: Sequence[float], ahead: int) -> list[float]:
    start = linear_regression(range(len(past[:8])), past[:8]).slope
    _, level, slope = min(_smooth(past, *weights, start) for weights in product(_WEIGHTS[1:], (0.1, 0.4)))
    return [level + slope * sum(_DAMPING**n for n in range(1, step + 2)) for step in range(ahead)]


def _growing(past: Sequence[float], ahead: int) -> list[float]:
    return [math.exp(value) for value in _line([math.log(value) for value in past], ahead)]


def _as_before(season: int, moved: bool) -> Projector:
    def project(past: Sequence[float], ahead: int) -> list[float]:
        shared = min(season, len(past) - season)
        now, then = fmean(past[-shared:]), fmean(past[-shared - season : -season])
        same = [past[step % season - season] for step in range(ahead)]
        if not moved:
            return same
        if min(past) > 0:
            return [value * (now / then) ** (1 + step // season) for step, value in enumerate(same)]
        return [value + (now - then) * (1 + step // season) for step, value in enumerate(same)]

    return project


def _with_season(inner: Projector, season: int) -> Projector:
    """Takes each period's usual share out before `inner`, and puts it back after."""

    def project(past: Sequence[float], ahead: int) -> list[float]:
        relative = min(past) > 0
        values = [math.log(value) for value in past] if relative else past
        slope = fmean(after - before for before, after in zip(values, values[season:], strict=False)) / season
        level = [value - slope * at for at, value in enumerate(values)]
        usual = [fmean(level[at::season]) for at in range(season)]
        middle = fmean(usual)
        shifts = [usual[at % season] - middle for at in range(len(past) + ahead)]
        if relative:
            plain = inner([v / math.exp(s) for v, s in zip(past, shifts, strict=False)], ahead)
            return [v * math.exp(s) for v, s in zip(plain, shifts[len(past) :], strict=True)]
        plain = inner([v - s for v, s in zip(past, shifts, strict=False)], ahead)
        return [v + s for v, s in zip(plain, shifts[len(past) :], strict=True)]

    return project


def _methods(history: Sequence[float], season: int, cycle: str) -> list[Method]:
    """The simplest first. One that needs a whole cycle is left out unless enough remains to try it on."""
    methods = [
        Method("the average so far", _average),
        Method("the latest value", _last),
        Method("a smoothed level", _smoothed),
        Method("a straight line", _line),
        Method("a trend that levels off", _damped),
        *([Method("steady growth", _growing)] if min(history) > 0 else []),
    ]
    needs = season + 1
    seasonal = [
        Method(f"the same period a {cycle} before", _as_before(season, moved=False), needs),
        Method(f"the {cycle} before, moved by the change since", _as_before(season, moved=True), needs),
        Method("a smoothed level with seasons", _with_season(_smoothed, season), needs),
        Method("a straight line with seasons", _with_season(_line, season), needs),
    ]
    return methods + seasonal * (season > 1 and len(history) >= needs + max(4, season // 3))


def project(
    history: Sequence[float], wanted: int, season: int = 1, cycle: str = "year", begun: int = 0
) -> Projection:
    """The periods that have `begun`, and the `wanted` ones after them, which alone make the total.

    `history` has at least FEWEST_PERIODS values, and twice as many as are projected.
    """
    ahead = begun + wanted
    history = history[-max(_MOST_HISTORY, 2 * ahead) :]
    methods = _methods(history, season, cycle)
    first = max(len(history) - _MOST_TRIALS, len(history) // 4, *(method.needs for method in methods))
    floor = 0.0 if min(history) >= 0 else -math.inf

    def run(method: Method, known: int) -> list[float]:
        return [max(floor, value) for value in method.project(history[:known], ahead)]

    def errors(method: Method, known: int) -> list[float]:
        return [real - said for real, said in zip(history[known:], run(method, known), strict=False)]

    trials = [Trial(method, [errors(method, at) for at in range(first, len(history))]) for method in methods]
    best = trials[0]
    for trial in trials[1:]:
        best = trial if trial.miss < _MARGIN * best.miss else best

    def estimate(value: float, spread: float, count: int) -> Estimate:
        reach = spread * _quantile(count) * (1 + _LUCK / count)
        return Estimate(value, max(floor, value - reach), value + reach)

    values, count = run(best.method, len(history)), len(best.errors)
    spreads = _spreads([[row[step] for row in best.errors if row[step:]] for step in range(ahead)], 0.5)
    so_far = [
        [sum(row[begun : step + 1]) for row in best.errors if row[step:]] for step in range(begun, ahead)
    ]
    sums = _spreads(so_far, 1)
    return Projection(
        [estimate(value, spread, count) for value, spread in zip(values, spreads, strict=True)],
        estimate(sum(values[begun:]), sums[-1], max(min(count, 3), 2 * count // (wanted + 1))),
        [best, *sorted((trial for trial in trials if trial is not best), key=lambda trial: trial.miss)],
    )


def _spreads(errors: Sequence[Sequence[float]], growth: float) -> list[float]:
    """The usual error at each distance. It never shrinks, and past the reach of the trials it grows."""
    spreads: list[float] = []
    for step, found in enumerate(errors):
        if len(found) >= _FEWEST_TO_FIT or not spreads:
            spreads.append(max([math.sqrt(fmean(error * error for error in found)), *spreads]))
        else:
            spreads.append(spreads[-1] * ((step + 1) / step) ** growth)
    return spreads


def _quantile(count: int) -> float:
    """Student's t for COVERAGE, by the Cornish–Fisher expansion."""
    z = _NORMAL_QUANTILE
    return z + (z**3 + z) / (4 * count) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * count**2)
