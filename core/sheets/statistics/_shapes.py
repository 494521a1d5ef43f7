"""How columns of numbers go together, and how one is spread."""

import math
from itertools import combinations
from statistics import NormalDist

import numpy as np
from numpy.polynomial.polynomial import polyval

from core.errors import UserError
from core.sheets import Result
from core.sheets.statistics._samples import (
    P_VALUE,
    Figures,
    Sample,
    f_tail,
    normal_tail,
    ranks_of,
    samples_of,
    t_for_95_percent,
    t_tails,
)

_MOST_COLUMNS = 12
_SHAPIRO_ROWS = range(12, 5_001)
# Royston's approximations (1992) of the two outermost weights, and of how log(1 - W) is distributed.
_OUTER_WEIGHTS = (
    (0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056),
    (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)
_W_MEAN, _W_SPREAD = (-1.5861, -0.31082, -0.083751, 0.0038915), (-0.4803, -0.082676, 0.0030302)


def correlation(result: Result) -> list[Figures]:
    """Pearson's and Spearman's, for each pair of columns over the rows that have both."""
    _require_columns(result)
    rows = []
    for pair in combinations(range(len(result.columns)), 2):
        names, types = ([each[index] for index in pair] for each in (result.columns, result.types))
        cells = [(row[pair[0]], row[pair[1]]) for row in result.rows]
        samples = samples_of(Result(names, types, cells, len(cells)), 3)
        count = len(samples[0])
        for method, values in (("Pearson", samples), ("Spearman", list(map(ranks_of, samples)))):
            r = float(np.asarray(np.corrcoef(values))[0, 1])
            t = r * math.sqrt((count - 2) / (1 - r * r)) if abs(r) < 1 else math.inf
            rows.append((f"{names[0]} and {names[1]}, {method}", count, r, r * r, t_tails(t, count - 2)))
    return [Figures(("Correlation", "Rows", "r", "r²", P_VALUE), rows)]


def regression(result: Result) -> list[Figures]:
    """The first column on the others, by least squares."""
    _require_columns(result)
    target, *others = samples_of(result, len(result.columns) + 1)
    # Centred and scaled, so that a year or a large amount costs no precision.
    means, scales = np.mean(others, axis=1), np.std(others, axis=1)
    terms = (np.array(others).T - means) / scales
    if np.linalg.matrix_rank(terms, tol=1e-7 * math.sqrt(len(target))) < len(others):
        raise UserError("One of the explaining columns follows from the others. Leave it out.")
    inverse = np.linalg.inv(terms.T @ terms) / np.outer(scales, scales)
    slopes = np.linalg.lstsq(terms, target - target.mean(), rcond=None)[0] / scales
    left = float(((target - target.mean() - terms @ (slopes * scales)) ** 2).sum())
    whole, freedom = float(target.var() * len(target)), len(target) - len(others) - 1
    variances = left / freedom * np.array([1 / len(target) + means @ inverse @ means, *inverse.diagonal()])
    reach, rows = t_for_95_percent(freedom), []
    estimates = zip(
        ("Intercept", *result.columns[1:]), (target.mean() - means @ slopes, *slopes), strict=True
    )
    for (name, value), error in zip(estimates, np.sqrt(variances), strict=True):
        p = t_tails(value / error, freedom) if error else float(not value)
        rows.append((name, value, error, value - reach * error, value + reach * error, p))
    f = (whole - left) / len(others) / (left / freedom) if left else math.inf
    adjusted = 1 - left / freedom / (whole / (len(target) - 1))
    fit = (result.columns[0], len(target), 1 - left / whole, adjusted, math.sqrt(left / len(target)))
    return [
        Figures(("Term", "Coefficient", "Std. error", "95% from", "95% to", P_VALUE), rows),
        Figures(
            ("Fit of", "Rows", "R²", "Adjusted R²", "RMSE", P_VALUE),
            [(*fit, f_tail(f, len(others), freedom))],
        ),
    ]


def normality(result: Result) -> list[Figures]:
    """Shapiro-Wilk where it holds, and otherwise Jarque-Bera. A small p-value means not normal."""
    if len(result.columns) != 1:
        raise UserError("Select one column of numbers.")
    [sample] = samples_of(result, _SHAPIRO_ROWS[0])
    scores = (sample - sample.mean()) / sample.std()
    skew, kurtosis = float((scores**3).mean()), float((scores**4).mean() - 3)
    if len(sample) in _SHAPIRO_ROWS:
        name, (statistic, p) = "Shapiro-Wilk", _shapiro_wilk(scores)
    else:
        name, statistic = "Jarque-Bera", len(sample) / 6 * (skew**2 + kurtosis**2 / 4)
        p = math.exp(-statistic / 2)
    columns = ("Test", "Rows", "Skewness", "Excess kurtosis", "Statistic", P_VALUE)
    return [Figures(columns, [(name, len(sample), skew, kurtosis, statistic, p)])]


def _shapiro_wilk(scores: Sample) -> tuple[float, float]:
    n = len(scores)
    expected = np.array([NormalDist().inv_cdf((rank - 0.375) / (n + 0.25)) for rank in range(1, n + 1)])
    size = float(expected @ expected)
    outer = np.array(
        [expected[-1 - at] / math.sqrt(size) + polyval(n**-0.5, _OUTER_WEIGHTS[at]) for at in (0, 1)]
    )
    weights = expected / math.sqrt((size - 2 * expected[-2:] @ expected[-2:]) / (1 - 2 * outer @ outer))
    weights[:2], weights[-2:] = -outer, outer[::-1]
    w = min(float(weights @ np.sort(scores)) ** 2 / n, 1 - 1e-15)
    z = (math.log(1 - w) - polyval(math.log(n), _W_MEAN)) / math.exp(polyval(math.log(n), _W_SPREAD))
    return w, normal_tail(float(z))


def _require_columns(result: Result) -> None:
    if not 1 < len(result.columns) <= _MOST_COLUMNS:
        raise UserError(f"Select from 2 to {_MOST_COLUMNS} columns of numbers.")
