"""Tests of significance, correlation and regression on a query's result. A row with a blank is left out."""

from collections.abc import Callable

from core.sheets import Result
from core.sheets.statistics._groups import anova, chi_square, mann_whitney, t_test
from core.sheets.statistics._samples import P_VALUE, Figures
from core.sheets.statistics._shapes import correlation, normality, regression

TESTS: dict[str, Callable[[Result], list[Figures]]] = {
    test.__name__: test
    for test in (correlation, regression, t_test, mann_whitney, anova, chi_square, normality)
}

__all__ = ["P_VALUE", "TESTS", "Figures"]
