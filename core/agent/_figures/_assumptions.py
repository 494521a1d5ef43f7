"""Rates and amounts that a model works into a calculation, and whether anyone gave them."""

import math
import re
from collections.abc import Iterable, Sequence

from core.agent._figures._evidence import Evidence
from core.agent._figures._scan import values_in

# Days, weeks, months and quarters in a year; hours, minutes and seconds.
_CALENDAR = frozenset([4, 7, 12, 24, 52, 60, 365, 365.25, 1440, 3600, 86400])
_NORMAL_QUANTILES = frozenset([1.645, 1.96, 2.576])
_DIVISORS = frozenset([*range(2, 32), 30.4, 30.44, 360, 366])
_FEW_VALUES = 30
_TELLING_DIGITS = 3
_IN_A_FORMULA = re.compile(r"([-+*/])\s*(\d+(?:\.\d+)?)(%?)(?![\w:])|(?<![\w$.:])(\d+(?:\.\d+)?)(%?)\s*(\*)")
_LARGEST_POSITION = 12


def is_assumption(symbol: str, value: float) -> bool:
    """As opposed to a sign, a scale, a percentage's 100, or a number of days or months."""
    size = abs(value)
    if size in (0, 1) or not math.isfinite(size):
        return False
    if symbol in "+−":
        return True
    is_scale = math.log10(size).is_integer() and size not in (0.1, 10)
    usual = _CALENDAR | _NORMAL_QUANTILES | (_DIVISORS if symbol == "÷" else frozenset())
    return not (is_scale or size in usual)


def assumptions_in(formula: str) -> list[tuple[str, float]]:
    """Of a spreadsheet formula, where small whole numbers count characters, rows and months."""
    found = []
    for match in _IN_A_FORMULA.finditer(re.sub(r"\"[^\"]*\"|'[^']*'|\[[^\]]*\]", "_", formula)):
        symbol = (match[1] or match[6]).translate(str.maketrans("*/-", "×÷−"))
        value = float(match[2] or match[4]) / (100 if match[3] or match[5] else 1)
        is_position = symbol in "+−" and value.is_integer() and value <= _LARGEST_POSITION
        if is_assumption(symbol, value) and not is_position:
            found.append(("×" if symbol in "+−" and value < 1 else symbol, value))
    return found


def is_given(symbol: str, value: float, known: Iterable[Evidence]) -> bool:
    """19% gives 0.19, 1.19 and 0.81. A long result holds most short numbers by chance, and gives none."""
    size = abs(value)
    digits = f"{size:.12g}"
    slack = 10.0 ** -len(digits.partition(".")[2]) / 2 if _is_telling(digits) else 0
    forms = [size] if symbol in "+−" else rates_in(size)
    for evidence in known:
        if len(evidence.facts) > _FEW_VALUES and not _is_telling(digits):
            continue
        others: Sequence[float] = (
            evidence.years if symbol in "+−" else evidence.counts if symbol == "÷" else ()
        )
        headed = [rate for label in evidence.labels if "%" in label for rate in values_in(label)]
        for each in map(abs, (*evidence.values, *others, *headed)):
            if abs(each - size) <= slack or any(math.isclose(each, form, rel_tol=1e-9) for form in forms):
                return True
    return False


def rates_in(factor: float) -> list[float]:
    return [factor, factor * 100, abs(factor - 1), abs(factor - 100)]


def _is_telling(digits: str) -> bool:
    return len(digits.replace(".", "").strip("0")) >= _TELLING_DIGITS
