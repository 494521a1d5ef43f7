"""The expected values are SciPy 1.17's."""

import pytest

from core.errors import UserError
from core.sheets import Result
from core.sheets.statistics import TESTS
from core.sheets.statistics._samples import t_for_95_percent, t_tails

X = [3, 5, 4, 9, 7, 12, 10, 15, 11, 18, 14, 25]
Y = [10, 14, 9, 20, 19, 22, 27, 30, 21, 41, 26, 38]
W = [1, 0, 2, 1, 3, 0, 2, 4, 1, 3, 5, 2]
TWO, THREE = list("ab" * 6), list("aaaabbbbcccc")


def run(test, *columns):
    types = ["text" if isinstance(column[0], str) else "integer" for column in columns]
    rows = list(zip(*columns, strict=True))
    tables = TESTS[test](Result(list("xyz"[: len(columns)]), types, rows, len(rows)))
    return {row[0]: dict(zip(table.columns, row, strict=True)) for table in tables for row in table.rows}


@pytest.mark.parametrize(
    ("test", "columns", "row", "expected"),
    [
        ("correlation", (X, Y), "x and y, Pearson", {"r": 0.92793136, "p-value": 1.35546874e-05}),
        (
            "correlation",
            ([*X, None], [*Y, 9]),
            "x and y, Spearman",
            {"r": 0.94405594, "p-value": 3.927261e-06},
        ),
        ("regression", (Y, X), "y", {"Coefficient": 1.46494046, "Std. error": 0.18609001}),
        ("regression", (Y, X), "Intercept", {"Coefficient": 6.84690985, "Std. error": 2.35080622}),
        ("regression", (Y, X), "x", {"R²": 0.92793136**2, "p-value": 1.35546874e-05}),
        ("regression", (Y, X, W), "z", {"Coefficient": 0.73319196}),
        ("t_test", (TWO, Y), "Welch's t-test", {"t": -1.64520127, "df": 9.11088255, "p-value": 0.13392662}),
        ("t_test", (X, Y), "Paired t-test", {"t": -8.75472223, "p-value": 2.7445861e-06}),
        ("mann_whitney", (TWO, Y), "Mann-Whitney", {"U": 9, "p-value": 0.17348547}),
        ("anova", (THREE, Y), "One-way ANOVA", {"F": 7.25311943, "p-value": 0.01329741}),
        (
            "chi_square",
            ("aabb", "cdcd", [20, 5, 9, 16]),
            "Chi-square",
            {"χ²": 8.21018062, "p-value": 0.0041656},
        ),
        ("normality", (X,), "Shapiro-Wilk", {"Statistic": 0.94984518, "p-value": 0.63472221}),
    ],
)
def test_each_agrees_with_scipy(test, columns, row, expected):
    found = run(test, *columns)[row]
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-5)


def test_the_tails_hold_from_few_rows_to_many():
    assert [t_for_95_percent(each) for each in (1, 10, 500_000)] == pytest.approx(
        [12.7062, 2.22814, 1.95997], 1e-5
    )
    assert (t_tails(0, 5), t_tails(1e9, 400)) == (1, 0)


@pytest.mark.parametrize(
    ("test", "columns", "cause"),
    [
        ("correlation", (X, TWO), "not a column of numbers"),
        ("correlation", (X, [1] * 12), "the same on every row"),
        ("correlation", (X[:2], Y[:2]), "at least 3 rows"),
        ("regression", (Y, X, [2 * each for each in X]), "follows from the others"),
        ("t_test", (THREE, Y), "compares 2 groups"),
        ("t_test", (X, [each + 1 for each in X]), "the same amount"),
        ("anova", (THREE, TWO), "the group, and then the number"),
        ("chi_square", (TWO, ["c"] * 12), "at least 2 categories"),
        ("normality", (X, Y), "one column"),
    ],
)
def test_what_cannot_be_tested_says_why(test, columns, cause):
    with pytest.raises(UserError, match=cause):
        run(test, *columns)
