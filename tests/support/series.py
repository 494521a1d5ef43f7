"""Made-up monthly series whose future is known."""

import math
import random
from itertools import accumulate

from core.sheets.operations.forecasting._methods import project

KINDS = ("level", "trend", "growth", "seasonal", "wandering", "lumpy")


def series(kind, count, rng):
    noise, slope, peak = rng.uniform(0.03, 0.15), rng.uniform(-0.008, 0.04), rng.randrange(12)
    shocks = [rng.gauss(0, noise) for _ in range(count)]
    shapes = {
        "level": lambda at: 1 + shocks[at],
        "trend": lambda at: 1 + slope * at + shocks[at],
        "growth": lambda at: math.exp(slope * at + shocks[at]),
        "seasonal": lambda at: (
            (1 + slope * at) * (1 + 0.3 * math.cos((at - peak) * math.pi / 6) + shocks[at])
        ),
        "wandering": lambda at: math.exp(list(accumulate(shocks))[at] / 2),
        "lumpy": lambda at: math.exp(4 * shocks[at]),
    }
    return [1000 * shapes[kind](at) for at in range(count)]


def coverage(kind, months, ahead, count):
    """How often the range held what came: for single months, and for their total."""
    rng, each, whole = random.Random(f"{kind} {months}"), 0, 0
    for _ in range(count):
        values = series(kind, months + ahead, rng)
        found, future = project(values[:months], ahead, season=12), values[months:]
        each += sum(e.low <= value <= e.high for e, value in zip(found.estimates, future, strict=True))
        whole += found.total.low <= sum(future) <= found.total.high
    return each / (ahead * count), whole / count
