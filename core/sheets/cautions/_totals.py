"""The sums, averages and counts of a query, and the rows of the file that go into each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from core.sheets import ROW, Column, TableInfo
from core.sheets.cautions._select import Select, Source
from core.sheets.cautions._tree import (
    COUNTS,
    MEANS,
    SUMS,
    Node,
    arguments,
    bare,
    conjuncts,
    expressions,
    function_of,
    is_aggregate,
    is_constant,
    references,
    shape,
)
from core.sheets.meaning import Measure, meaning_of

# A factor is multiplied or divided by another column. What is weighted is treated case by case.
Use = Literal["plain", "factor", "weighted"]
_USES: tuple[Use, ...] = ("plain", "factor", "weighted")


@dataclass(frozen=True)
class Trail:
    """The way of one figure into a total, from a table or from a subquery that has merged its rows."""

    source: Source
    name: str
    relation: Callable[[], str]
    """SQL for the source with one more column, which numbers the rows that the figure comes from."""
    depth: int = 0
    is_list: bool = False
    use: Use = "plain"
    joined: bool = False
    table: TableInfo | None = None
    column: Column | None = None

    @property
    def ids(self) -> str:
        return f"_ids{self.depth}"

    @property
    def measure(self) -> Measure | None:
        if not (self.table and self.column):
            return None
        return meaning_of(self.source.select.tables, self.table).figure_of(self.column)


@dataclass(frozen=True, eq=False)
class Total:
    select: Select
    node: Node
    place: int | None = None
    """Its column of the query's result, where that is known."""
    is_divided_by_a_count: bool = False

    @property
    def function(self) -> str:
        name = function_of(self.node)
        return "sum" if name in SUMS else "avg" if name in MEANS else "count" if name in COUNTS else name

    @cached_property
    def _call(self) -> Node:
        """In `sum(sum(x)) OVER ()`, the rows are those of the inner sum."""
        inner = bare(next(iter(arguments(self.node)), self.node))
        return (
            inner
            if self.function == "sum" and is_aggregate(inner) and function_of(inner) in SUMS
            else self.node
        )

    @property
    def argument(self) -> Node | None:
        return next(iter(arguments(self._call)), None)

    @property
    def groups(self) -> list[Node]:
        return list(self.node["partitions"]) if self.node["class"] == "WINDOW" else self.select.groups

    @property
    def filters(self) -> list[Node]:
        return conjuncts(self._call.get("filter") or self._call.get("filter_expr"))

    @cached_property
    def trails(self) -> list[Trail]:
        found = terms(self.argument) if self.argument else ()
        return [
            each for term, use in found if not is_aggregate(term) for each in trails(self.select, term, use)
        ]

    @property
    def counted(self) -> list[str]:
        """SQL for the rows that make a difference to it."""
        test = "<> 0" if self.function == "sum" else "IS NOT NULL"
        tests = [f"{self.select.sql_of(self.argument)} {test}"] if self.argument else []
        return [*tests, *map(self.select.sql_of, self.filters)]

    @property
    def group_sql(self) -> str:
        return f"hash({', '.join(map(self.select.sql_of, self.groups)) or 0})"

    def rows(self, trail: Trail) -> str:
        """A relation of each row that goes in (`_id`), as often as it does, with its `_group`."""
        items = f"{self.group_sql} AS _group, {f'unnest({trail.ids})' if trail.is_list else trail.ids} AS _id"
        return f"({self.select.rows(items, self.counted, {trail.source: trail.relation()})})"


def totals_in(select: Select, is_outermost: bool) -> Iterator[Total]:
    is_placed = is_outermost and all(item["class"] != "STAR" for item in select.items)
    for place, item in enumerate(select.items):
        divisions = [arguments(each) for each in expressions(item) if function_of(each) == "/"]
        averaged = [each for top, bottom in divisions if _is_a_number_of(bottom) for each in expressions(top)]
        for node in expressions(item):
            if function_of(node) in (*SUMS, *MEANS, *COUNTS, "median", "min", "max") and not node.get(
                "distinct"
            ):
                yield Total(
                    select, node, place if is_placed else None, any(node is each for each in averaged)
                )


def _is_a_number_of(node: Node) -> bool:
    """A count, or a small number such as the 12 of a year's months."""
    text = bare(node).get("literal", {}).get("text", "")
    return function_of(bare(node)) in COUNTS or (text.replace(".", "", 1).isdigit() and 1 < float(text) < 100)


def terms(node: Node, use: Use = "plain") -> Iterator[tuple[Node, Use]]:
    """The columns and totals whose values reach an expression's."""
    node = bare(node)
    name, parts = function_of(node), arguments(node)
    if node["class"] in ("COLUMN_REF", "WINDOW") or is_aggregate(node):
        yield node, use
        return
    if node["class"] == "CASE" or name == "if":
        parts = parts[1:] or [*(each["then_expr"] for each in node["case_checks"]), node["else_expr"]]
        if len({shape(part) for part in parts if not is_constant(part)}) > 1:
            use = "weighted"
    elif name in ("*", "/"):
        varying = [part for part in parts if not is_constant(part)]
        if varying[1:]:
            use = _stronger(use, "factor" if all(any(terms(part)) for part in varying) else "weighted")
    elif name not in ("+", "-", "abs"):
        return
    for part in parts:
        yield from terms(part, use)


def trails(select: Select, reference: Node, use: Use = "plain") -> list[Trail]:
    source = select.source_of(reference) if reference["class"] == "COLUMN_REF" else None
    if not source:
        return []
    own = replace(whole_rows(source), name=reference["column_names"][-1], use=use)
    if column := source.column(reference):
        return [replace(own, name=column.name, table=source.table, column=column)]
    inner, item = source.inner, source.item(reference)
    if not (inner and item) or inner.is_distinct:
        return [own]
    found = [each for term, how in terms(item, use) for each in _through(own, inner, term, how)]
    return found or [own]


def whole_rows(source: Source) -> Trail:
    def relation() -> str:
        if source.table:
            return f"SELECT *, {ROW} AS _ids0 FROM {source.table.source}"
        return f"SELECT *, row_number() OVER () AS _ids0 FROM {source.sql}"

    return Trail(source, "", relation, joined=len(source.select.sources) > 1)


def _through(own: Trail, inner: Select, term: Node, use: Use) -> Iterator[Trail]:
    """A subquery passes a figure on row by row, or as a sum. Anything else ends the trail there."""
    summed = Total(inner, term) if is_aggregate(term) and function_of(term) in SUMS else None
    if summed and not term["distinct"]:
        below = [replace(each, use=_stronger(each.use, use)) for each in summed.trails]
    else:
        below = [] if inner.aggregates or not references(term) else trails(inner, term, use)
    for trail in below:

        def relation(trail: Trail = trail) -> str:
            if summed:
                ids = f"list({trail.ids}) FILTER ({' AND '.join(summed.counted)})"
                ids = f"flatten({ids})" if trail.is_list else ids
            else:
                ids = trail.ids
            return inner.with_item(f"{ids} AS _ids{trail.depth + 1}", {trail.source: trail.relation()})

        yield replace(
            trail,
            source=own.source,
            relation=relation,
            depth=trail.depth + 1,
            is_list=trail.is_list or bool(summed),
            joined=trail.joined or own.joined,
        )


def _stronger(first: Use, second: Use) -> Use:
    return max(first, second, key=_USES.index)
