"""What the value of an SQL expression is of: its columns, its unit, its rows and its assumptions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.agent._figures import MONTH_KIND, QUARTER_KIND, YEAR_KIND, is_assumption
from core.sheets import Column
from core.sheets.meaning import Meaning

FRACTION, MONEY, COUNT = "#fraction", "#money", "#count"
_STEP_KIND = "#step"
_PERIODS = {"year": YEAR_KIND, "quarter": QUARTER_KIND, "month": MONTH_KIND}
_NOT_MONEY = ("quantity", "unknown", "stock", "level", "rows")
_KEEPS_ITS_UNIT = re.compile(
    r"f?sum|f?avg|mean|min|max|median|round\w*|abs|nullif|ifnull|if|lag|lead|first\w*|last\w*|any_value"
    r"|arg_?m\w+|m[ia][nx]_by|greatest|least|[-+]"
)
# What these give is scaled to make bands, fences and intervals, not to apply a rate.
_NO_AMOUNT = re.compile(
    r"floor|ceil\w*|trunc|//|%|sqrt|ln|log\w*|exp|pow\w*|\*\*|\^|stddev\w*|var\w*|sem|mad|\w*(quant|percent)ile\w*|regr_\w+|corr"
)
_SYMBOLS = {"*": "×", "/": "÷", "+": "+", "-": "−"}


@dataclass(frozen=True)
class Sense:
    columns: frozenset[str] = frozenset()
    """The file's columns whose values reach it."""
    is_amount: bool = False
    """It is a figure, and no date, name or rank."""
    unit: str = ""
    """MONEY, COUNT, FRACTION or the name of a column of quantities. Empty if unknown."""
    scale: float = 1
    is_total: bool = False
    period: str = ""
    """The kind of period that it numbers, as `month(Date)` does."""
    tests: frozenset[tuple[str, str]] = frozenset()
    """The rows that it is of, each as a column or a kind of period, and a value."""
    order: int = 0
    """For a ratio of two periods: 1 with the later on top, and -1 with the earlier."""
    trend: int | None = 0
    """For a change: 1 if a rise is positive, and -1 if it is negative. None once its sign is lost."""
    is_outflow: bool = False
    """It is mostly negative, as spending may be, so that it "rises" by falling."""
    assumptions: frozenset[tuple[str, float]] = frozenset()
    """Each rate or amount from the query's text, after its operator."""

    def within(self, tests: frozenset[tuple[str, str]]) -> "Sense":
        """The tests nearest to a figure say most about it, as a FILTER does inside a WHERE."""
        kinds = {kind for kind, _ in self.tests}
        return replace(self, tests=self.tests | {each for each in tests if each[0] not in kinds})


def sense_of_column(meaning: Meaning, column: Column) -> Sense:
    measure, own = meaning.figure_of(column), meaning.of(column)
    unit = ""
    if column.percent:
        unit = FRACTION
    elif column.currency or (measure and measure.kind not in _NOT_MONEY):
        unit = MONEY
    elif measure and measure.kind in ("quantity", "stock"):
        unit = column.name
    period = _PERIODS.get(column.name.lower(), "") if column.type == "integer" else ""
    return Sense(
        frozenset([column.name]),
        bool(measure),
        unit if "%" not in column.name or column.percent else "",
        period=period,
        is_outflow=bool(measure and own.min and own.min < 0 and (own.sum < 0 or meaning.reading == "ledger")),
    )


def joined(senses: Sequence[Sense]) -> Sense:
    """Of a value that is any one of these, or their sum."""
    amounts = [each for each in senses if each.is_amount]
    units = {(each.unit, each.scale) for each in amounts}
    unit, scale = units.pop() if len(units) == 1 else ("", 1)
    trends, orders, periods = (
        {getattr(each, name) for each in senses} - {0, ""} for name in ("trend", "order", "period")
    )
    return Sense(
        frozenset().union(*(each.columns for each in senses)),
        bool(amounts),
        unit,
        scale,
        bool(amounts) and all(each.is_total for each in amounts),
        periods.pop() if len(periods) == 1 else "",
        frozenset().union(*(each.tests for each in senses)),
        orders.pop() if len(orders) == 1 else 0,
        trends.pop() if len(trends) == 1 else None if trends else 0,
        any(each.is_outflow for each in senses),
        frozenset().union(*(each.assumptions for each in senses)),
    )


def sense_of_call(name: str, operands: Sequence[Sense], constants: Sequence[frozenset[float]]) -> Sense:
    """`constants` has, for each operand that holds nothing of the data, the numbers that it may be."""
    sense = joined(operands)
    if name.startswith("count"):
        return Sense(is_amount=True, unit=COUNT, is_total=True, tests=sense.tests)
    if name in _PERIODS:
        return Sense(sense.columns, period=_PERIODS[name])
    if _NO_AMOUNT.fullmatch(name):
        return Sense(sense.columns, tests=sense.tests)
    if name in ("date_diff", "datediff"):
        return Sense(is_amount=True)
    if name in _SYMBOLS and len(operands) == 2:
        return _of_arithmetic(name, operands, constants, sense)
    if not _KEEPS_ITS_UNIT.fullmatch(name):
        return replace(sense, unit="", is_total=False, period="")
    if name.endswith("sum"):
        fees = {("×", value) for value in constants[0] if is_assumption("×", value)} if constants else set()
        return replace(sense, is_amount=True, is_total=True, assumptions=sense.assumptions | fees)
    if name in ("lag", "lead"):
        return replace(sense, tests=sense.tests | {(_STEP_KIND, name)})
    trend = None if name == "abs" else -sense.trend if name == "-" and sense.trend else sense.trend
    return replace(sense, trend=trend, is_total=sense.is_total and name not in ("min", "max"))


def _of_arithmetic(
    name: str, operands: Sequence[Sense], constants: Sequence[frozenset[float]], sense: Sense
) -> Sense:
    left, right = operands
    if left.is_amount and right.is_amount:
        order = _order(left, right)
        if name == "-":
            return replace(sense, trend=None if sense.is_outflow else order)
        if name == "/" and left.unit and left.unit == right.unit:
            ratio = replace(sense, unit=FRACTION, scale=left.scale / right.scale, is_total=False)
            return replace(ratio, trend=left.trend, order=order)
        if name in "*/":
            each = left.unit if right.unit != FRACTION and name == "/" and left.unit == MONEY else ""
            return replace(sense, unit=each, scale=left.scale, is_total=False, trend=left.trend)
        return sense
    values = constants[0] | constants[1]
    if not (sense.is_amount and values):
        return replace(sense, period="")
    # The 100 of `100 * new / old - 100` is no amount.
    is_one = values == {sense.scale} and (sense.order or sense.unit == FRACTION)
    assumed = {
        (_SYMBOLS[name], value) for value in values if is_assumption(_SYMBOLS[name], value) and not is_one
    }
    sense = replace(sense, assumptions=sense.assumptions | assumed)
    if name in "+-":
        # `a / b - 1` is a's growth over b, unless their periods say otherwise.
        order = sense.order or int(left.is_amount and len(sense.columns) < 2 and not sense.is_outflow)
        trend = order if is_one and name == "-" else sense.trend
        return replace(sense, trend=trend and (trend if left.is_amount or name == "+" else -trend))
    if len(values) > 1 or not (factor := max(values)):
        return replace(sense, trend=None, unit=sense.unit if name == "*" else "")
    if factor < 0:
        return replace(sense, trend=sense.trend and -sense.trend)
    if assumed:  # A divisor may be a total that was pasted in.
        return replace(sense, unit="") if name == "/" else sense
    return replace(sense, scale=sense.scale * (factor if name == "*" else 1 / factor))


def _order(left: Sense, right: Sense) -> int:
    """1 if the same figure is on both sides and the left is of the later period, and -1 if of the earlier."""
    if left.columns != right.columns:
        return 0
    first, second = (_when(each) for each in (left, right))
    return (first > second) - (first < second) if len(first) == len(second) else 0


def _when(sense: Sense) -> list[int]:
    kinds = (YEAR_KIND, QUARTER_KIND, MONTH_KIND)
    numbers = [[int(value) for each, value in sense.tests if each == kind] for kind in kinds]
    step = ((_STEP_KIND, "lead") in sense.tests) - ((_STEP_KIND, "lag") in sense.tests)
    return [*(max(each) for each in numbers if each), step]
