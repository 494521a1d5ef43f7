"""An average of ratios, in which a small row weighs as much as a large one."""

from collections.abc import Iterator
from dataclasses import dataclass

from core.sheets.cautions._query import Caution, Query
from core.sheets.cautions._select import Select
from core.sheets.cautions._totals import Total, terms, trails
from core.sheets.cautions._tree import (
    COUNTS,
    MEANS,
    SUMS,
    Node,
    arguments,
    bare,
    function_of,
    is_aggregate,
    is_constant,
)
from core.sheets.meaning import meaning_of

_NOTICEABLE = 0.002
_ADVICE = "Divide the sum of the one by the sum of the other."


@dataclass(frozen=True)
class _Ratio:
    select: Select
    top: str
    bottom: str


def averaged_ratios(query: Query) -> Iterator[Caution]:
    for total in query.totals:
        ratio = (
            _ratio_in(total.select, total.argument) if total.function == "avg" and total.argument else None
        )
        if not ratio:
            continue
        pairs = _pairs(total, ratio)
        means = (
            f"SELECT avg(_top / _bottom) AS a, sum(_top) / sum(_bottom) AS b FROM ({pairs}) "
            "WHERE _bottom <> 0 AND _top IS NOT NULL GROUP BY _group"
        )
        gap = "abs(a - b) / nullif(abs(b), 0)"
        for (size,) in query.ask(f"SELECT max({gap}) FROM ({means})"):
            if size and size > _NOTICEABLE:
                yield Caution(
                    "This is an average of ratios, in which a small one weighs as much as a large one. "
                    "The ratio of the totals is different.",
                    _ADVICE,
                    query.values_of(total),
                )


def _pairs(total: Total, ratio: _Ratio) -> str:
    items = f"{ratio.top}::DOUBLE AS _top, {ratio.bottom}::DOUBLE AS _bottom"
    select = ratio.select
    if select is total.select:
        return select.rows(f"{items}, {total.group_sql} AS _group", total.counted)
    groups = ", ".join(map(select.sql_of, select.groups))
    return select.rows(f"{items}, 0 AS _group") + (f" GROUP BY {groups}" if groups else "")


def _ratio_in(select: Select, node: Node) -> _Ratio | None:
    node = bare(node)
    name, varying = function_of(node), [part for part in arguments(node) if not is_constant(part)]
    if node["class"] == "CASE":
        results = [*(check["then_expr"] for check in node["case_checks"]), node["else_expr"]]
        varying = [part for part in results if not is_constant(part)]
    if node["class"] == "COLUMN_REF":
        return _ratio_behind(select, node)
    if name in MEANS and is_aggregate(node) and varying and _adds_up(select, varying[0]):
        figure = select.sql_of(varying[0])
        return _Ratio(select, f"sum({figure})", f"count({figure})")
    if name == "/" and len(varying) == 2 and all(_adds_up(select, part) for part in varying):
        return _Ratio(select, *map(select.sql_of, varying))
    if len(varying) == 1 and (name in ("*", "-") or node["class"] == "CASE"):
        return _ratio_in(select, varying[0])
    return None


def _ratio_behind(select: Select, reference: Node) -> _Ratio | None:
    source = select.source_of(reference)
    if source and source.table and (column := source.column(reference)):
        measure = meaning_of(select.tables, source.table).figure_of(column)
        # The plain average of a price is a fair thing to ask for.
        is_a_rate = measure and measure.ratio and (measure.percent or "%" in measure.name)
        return _Ratio(select, *(f"({term})" for term in measure.ratio)) if measure and is_a_rate else None
    item = source.item(reference) if source else None
    return _ratio_in(source.inner, item) if source and source.inner and item else None


def _adds_up(select: Select, node: Node) -> bool:
    """Dividing by an exchange rate, or by last month's total, makes no such ratio."""
    found = [term for term, _ in terms(node)]
    columns = [term for term in found if function_of(term) not in (*SUMS, *COUNTS) or not is_aggregate(term)]
    measures = [[trail.measure for trail in trails(select, column)] or [None] for column in columns]
    return bool(found) and all(any(m and m.adds_up and not m.latest for m in each) for each in measures)
