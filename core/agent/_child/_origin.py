"""Where the value of an SQL expression comes from: the data, or the query's own text."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, Protocol

from core.agent._child._filters import picked_by
from core.agent._child._sense import FRACTION, Sense, joined, sense_of_call
from core.agent._figures import values_in
from core.agent._types import Json
from core.sheets.cautions import nodes, shape

_FOLDS: dict[str, Callable[..., float]] = {
    "+": lambda *terms: sum(terms),
    "-": lambda first, second=None: -first if second is None else first - second,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    **dict.fromkeys(("**", "^", "pow", "power"), math.pow),
    "sqrt": math.sqrt,
    "abs": abs,
}
# Their results depend on which rows there are, whatever their arguments.
_COUNTING = {"count", "count_star", "count_if", "countif", "sum", "fsum", "approx_count_distinct"}
_RANKING = {"row_number", "rank", "dense_rank", "rank_dense", "percent_rank", "cume_dist", "ntile"}
_AVERAGING = {"avg", "mean", "favg"}
# Their further arguments say how, and never reach the result.
_FIRST_ARGUMENT_ONLY = {
    *("round", "round_even", "trunc", "nullif", "first", "last", "nth_value", "left", "right", "substr"),
    *("substring", "split_part", "list_extract", "array_extract", "arg_max", "arg_min", "max_by", "min_by"),
    *("argmax", "argmin", "quantile", "quantile_cont", "quantile_disc", "approx_quantile", "strftime"),
}
_WITHIN_GROUP = ("percentile_", "quantile_", "mode")
SCALES = frozenset([1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e12])
# Smaller ones shift days, months and ranks, or make an index.
_LARGEST_OFFSET = 100
_TESTS = ("COMPARE_", "CONJUNCTION_", "OPERATOR_IS_", "OPERATOR_NOT")


class Kind(IntEnum):
    CONSTANT = 0
    CHOICE = 1
    """The data only picks among constants, as in a CASE or a comparison."""
    DATA = 2


@dataclass(frozen=True)
class Origin:
    kind: Kind = Kind.CONSTANT
    constants: frozenset[float] = frozenset()
    """Numbers from the query's text that could come out unchanged."""
    value: float | None = None
    """The number itself, where it is known."""
    addends: frozenset[float] = frozenset()
    """Amounts from the query's text that were added to the data's, as in `sum(x) + 500`."""
    factors: frozenset[float] = frozenset()
    """What a known value is the product of, as `40 * 365` is."""
    sense: Sense = field(default_factory=Sense)

    def within(self, condition: Json | None, scope: "Scope") -> "Origin":
        """For only the rows that meet a condition."""
        tests = picked_by(condition, lambda subject: origin_of(subject, scope).sense)
        return replace(self, sense=self.sense.within(tests))


class Scope(Protocol):
    @property
    def rows_from_data(self) -> bool: ...

    def column(self, names: Sequence[str]) -> Origin: ...

    def everything(self) -> Origin: ...

    def subquery(self, node: Json) -> Origin: ...


def merged(origins: Iterable[Origin]) -> Origin:
    every = list(origins)
    kind = max((origin.kind for origin in every), default=Kind.CONSTANT)
    constants = frozenset().union(*(origin.constants for origin in every))
    addends = frozenset().union(*(origin.addends for origin in every))
    return Origin(kind, constants, addends=addends, sense=joined([origin.sense for origin in every]))


def literal_of(node: Json) -> Origin:
    text = str(node["literal"].get("text", ""))
    try:
        return _known(float(text))
    except ValueError:
        return Origin(constants=frozenset(values_in(text, ".")))


def origin_of(node: Json, scope: Scope) -> Origin:
    match node["class"]:
        case "CONSTANT":
            return literal_of(node)
        case "COLUMN_REF":
            return scope.column(node["column_names"])
        case "STAR" | "POSITIONAL_REFERENCE":
            return scope.everything()
        case "CAST":
            return origin_of(node["child"], scope)
        case "SUBQUERY":
            found = scope.subquery(node["subquery"]["node"])
            return found if node["subquery_type"] == "SCALAR" else Origin(Kind.CHOICE)
        case "CASE":
            tests = [_as_test(origin_of(check["when_expr"], scope)) for check in node["case_checks"]]
            results = [check["then_expr"] for check in node["case_checks"]] + [node["else_expr"]]
            origin = merged([*tests, *(origin_of(result, scope) for result in results)])
            is_a_filter = len(tests) == 1 and node["else_expr"]["class"] == "CONSTANT"
            return origin.within(node["case_checks"][0]["when_expr"], scope) if is_a_filter else origin
        case "FUNCTION" | "WINDOW":
            written = list(_children(node.get("arguments") or ()))
            is_a_filter = node["function_name"].lower() == "if" and written[-1]["class"] == "CONSTANT"
            return _call(node, scope).within(written[0] if is_a_filter else node.get("filter"), scope)
    inner = merged(origin_of(child, scope) for child in _children(node))
    return _as_test(inner) if node["type"].startswith(_TESTS) else inner


def _known(value: float) -> Origin:
    return Origin(constants=frozenset([value]), value=value)


def _is_growth(top: Json, bottom: Json) -> bool:
    """In `(a - b) / b`, b is where the change starts."""
    differences = (
        list(_children(each["arguments"])) for each in nodes(top) if each.get("function_name") == "-"
    )
    return any(len(terms) == 2 and shape(terms[1]) in map(shape, nodes(bottom)) for terms in differences)


def _possible_values(origin: Origin) -> frozenset[float]:
    if origin.kind == Kind.DATA:
        return frozenset()
    return origin.factors or (origin.constants if origin.value is None else frozenset([origin.value]))


def _as_test(origin: Origin) -> Origin:
    return Origin(min(origin.kind, Kind.CHOICE))


def _children(tree: Any) -> Iterator[Json]:
    for child in tree.values() if isinstance(tree, dict) else tree:
        if isinstance(child, dict) and "class" in child:
            yield child
        elif isinstance(child, dict | list):
            yield from _children(child)


def _call(node: Json, scope: Scope) -> Origin:
    name = node["function_name"].lower()
    written = list(_children(node.get("arguments") or ()))
    arguments = [origin_of(argument, scope) for argument in written]
    if name in ("if", "iif") and arguments:
        arguments[0] = _as_test(arguments[0])
    elif name in ("lag", "lead"):
        del arguments[1:2]
    elif name.startswith(_WITHIN_GROUP) and (order := list(_children(node.get("order_bys") or ()))):
        arguments = [origin_of(each, scope) for each in order]
    elif name in _FIRST_ARGUMENT_ONLY:
        del arguments[1:]
    if name in ("date_part", "datepart") and len(written) == 2:
        name = str(written[0].get("literal", {}).get("text")).lower()
    if name in ("lag", "lead") and (orders := node.get("orders")):
        is_reversed = (orders[0]["type"] == "DESCENDING") == (name == "lag")
        # In a ranking, the row before is no earlier.
        is_ranked = origin_of(orders[0]["expression"], scope).sense.is_amount
        name = "first" if is_ranked else "lead" if is_reversed else "lag"
    constants = list(map(_possible_values, arguments))
    sense = sense_of_call(name, [each.sense for each in arguments], constants)
    if (
        name == "/"
        and sense.trend == 0
        and sense.unit == FRACTION
        and len(sense.columns) < 2
        and _is_growth(*written)
    ):
        sense = replace(sense, trend=1)
    if name in ("/", "//", "%") and len(arguments) == 2:
        # A divisor doesn't come out unchanged. Powers of ten stay, as they tell the result's scale.
        arguments[1] = replace(arguments[1], constants=arguments[1].constants & SCALES)
    origin = replace(merged(arguments), sense=sense)
    if name in ("+", "-") and origin.kind == Kind.DATA:
        sizes = [abs(argument.value or 0) for argument in arguments]
        origin = replace(origin, addends=origin.addends | {size for size in sizes if size > _LARGEST_OFFSET})
    if scope.rows_from_data and (name in _COUNTING | _RANKING or (name in _AVERAGING and origin.kind)):
        is_sum = name.endswith(("sum", *_AVERAGING))
        return replace(origin, kind=Kind.DATA) if is_sum else Origin(Kind.DATA, sense=sense)
    values = [argument.value for argument in arguments]
    if name == "*" and 0 in values:
        return _known(0)
    if name in ("-", "/", "//", "%") and len(written) == 2 and shape(written[0]) == shape(written[1]):
        return _known(float("/" in name))
    if name in _FOLDS and None not in values:
        try:
            factors = frozenset().union(*constants) if name == "*" else frozenset()
            return replace(_known(float(_FOLDS[name](*values))), factors=factors)
        except (ArithmeticError, ValueError, TypeError):
            return origin
    return origin
