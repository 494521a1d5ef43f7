"""Whether groups differ by more than chance."""

import math
from collections import Counter
from collections.abc import Mapping

import numpy as np

from core.errors import UserError
from core.sheets import Result
from core.sheets.statistics._samples import (
    P_VALUE,
    Figures,
    Sample,
    chi_square_tail,
    complete_rows,
    f_tail,
    groups_of,
    is_numeric,
    normal_tail,
    ranks_of,
    samples_of,
    t_for_95_percent,
    t_tails,
)

_MOST_CELLS = 2_500
_FEWEST_EXPECTED = 5
_T_COLUMNS = ("Test", "Difference", "95% from", "95% to", "t", "df", P_VALUE)


def t_test(result: Result) -> list[Figures]:
    """Welch's, for a group and a number. Two columns of numbers are pairs, unless one names groups."""
    is_grouped = not is_numeric(result, 0) or len({row[0] for row in complete_rows(result)}) <= 2
    if is_grouped or len(result.columns) != 2:
        groups = groups_of(result, 2)
        first, second = groups.values()
        spreads = [(each.var(ddof=1) / len(each), len(each) - 1) for each in (first, second)]
        variance = sum(each for each, _ in spreads)
        name, freedom = "Welch's t-test", variance**2 / sum(each**2 / n for each, n in spreads)
    else:
        first, second = samples_of(result, 3)
        groups = dict(zip(result.columns, (first, second), strict=True))
        name, freedom, variance = "Paired t-test", len(first) - 1, (first - second).var(ddof=1) / len(first)
    if not variance:
        raise UserError("Every pair differs by the same amount, so there is nothing to test.")
    difference, error = first.mean() - second.mean(), math.sqrt(variance)
    reach, t = t_for_95_percent(freedom) * error, difference / error
    row = (name, difference, difference - reach, difference + reach, t, freedom, t_tails(t, freedom))
    return [_described(groups), Figures(_T_COLUMNS, [row])]


def mann_whitney(result: Result) -> list[Figures]:
    """By the normal approximation, corrected for ties and continuity."""
    groups = groups_of(result, 2)
    first, second = groups.values()
    both = np.concatenate([first, second])
    u = ranks_of(both)[: len(first)].sum() - len(first) * (len(first) + 1) / 2
    ties, n, pairs = np.unique(both, return_counts=True)[1].astype(float), len(both), len(first) * len(second)
    spread = math.sqrt(pairs / 12 * (n + 1 - (ties**3 - ties).sum() / (n * (n - 1))))
    p = min(1.0, 2 * normal_tail((abs(u - pairs / 2) - 0.5) / spread))
    return [_described(groups), Figures(("Test", "U", P_VALUE), [("Mann-Whitney", u, p)])]


def anova(result: Result) -> list[Figures]:
    groups = groups_of(result)
    every = np.concatenate(list(groups.values()))
    within = sum(((each - each.mean()) ** 2).sum() for each in groups.values())
    between = sum(len(each) * (each.mean() - every.mean()) ** 2 for each in groups.values())
    freedom = (len(groups) - 1, len(every) - len(groups))
    f = (between / freedom[0]) / (within / freedom[1])
    row = ("One-way ANOVA", f, *freedom, between / (between + within), f_tail(f, *freedom))
    return [_described(groups), Figures(("Test", "F", "df between", "df within", "η²", P_VALUE), [row])]


def chi_square(result: Result) -> list[Figures]:
    """Of independence, with Yates's correction for two by two. A third column counts the rows."""
    if len(result.columns) != 2 and not (len(result.columns) == 3 and is_numeric(result, 2)):
        raise UserError("Select two columns of categories, and then their count if the rows are grouped.")
    counts: Counter[tuple[object, object]] = Counter()
    for first, second, *count in complete_rows(result):
        if count and (count[0] < 0 or count[0] != int(count[0])):
            raise UserError(f"“{result.columns[2]}” must count rows.")
        counts[first, second] += int(count[0]) if count else 1
    sides = [list(dict.fromkeys(pair[side] for pair in +counts)) for side in (0, 1)]
    if min(map(len, sides)) < 2 or len(sides[0]) * len(sides[1]) > _MOST_CELLS:
        raise UserError(
            f"Each column needs at least 2 categories, and the two at most {_MOST_CELLS:,} pairs."
        )
    seen = np.array([[counts[first, second] for second in sides[1]] for first in sides[0]], dtype=float)
    expected = np.outer(seen.sum(1), seen.sum(0)) / seen.sum()
    freedom, gaps = (len(sides[0]) - 1) * (len(sides[1]) - 1), abs(seen - expected)
    chi = float((np.maximum(gaps - 0.5 * (freedom == 1), 0) ** 2 / expected).sum())
    strength = math.sqrt((gaps**2 / expected).sum() / (seen.sum() * (min(seen.shape) - 1)))
    thin = int((expected < _FEWEST_EXPECTED).sum())
    row = ("Chi-square", int(seen.sum()), chi, freedom, strength, thin, chi_square_tail(chi, freedom))
    return [Figures(("Test", "Rows", "χ²", "df", "Cramér's V", "Pairs too rare to test", P_VALUE), [row])]


def _described(groups: Mapping[str, Sample]) -> Figures:
    rows = [
        (name, len(each), each.mean(), np.median(each), each.std(ddof=1)) for name, each in groups.items()
    ]
    return Figures(("Group", "Rows", "Mean", "Median", "Std. dev."), rows)
