"""One SELECT of a query: what it reads, keeps and groups by, and new queries over the same rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from core.errors import UserError
from core.sheets import ROW, Column, TableInfo, Tables
from core.sheets.cautions._tree import (
    Node,
    conjuncts,
    expressions,
    is_aggregate,
    nodes,
    parsed,
    printed,
    references,
    rewritten,
    with_references,
)


def table_of(tables: Tables, node: Node) -> TableInfo | None:
    if node.get("type") != "BASE_TABLE" or node["column_name_alias"]:
        return None
    name = node["table_name"].lower()
    return tables.main if name == "data" else next((t for t in tables if t.name.lower() == name), None)


def in_place_of(tables: Tables, source: Node, relation: str) -> Node:
    """A part of a FROM clause that goes by the same names as `source`."""
    node: Node = parsed(tables, f"FROM ({relation})")["from_table"]
    alias = source["alias"] or source.get("table_name", "")
    return {**node, "alias": alias, "column_name_alias": source.get("column_name_alias", [])}


@dataclass(frozen=True, eq=False)
class Source:
    """A table or a subquery in a FROM clause."""

    select: "Select"
    node: Node

    @cached_property
    def table(self) -> TableInfo | None:
        return table_of(self.select.tables, self.node)

    @cached_property
    def inner(self) -> "Select | None":
        query = self.node["subquery"]["node"] if self.node["type"] == "SUBQUERY" else {}
        return Select(self.select.tables, query) if query.get("type") == "SELECT_NODE" else None

    @cached_property
    def sql(self) -> str:
        return self.select.from_sql(self.node)

    @cached_property
    def names(self) -> list[str]:
        if self.table:
            return [*(column.name.lower() for column in self.table.columns), ROW]
        try:
            return [name.lower() for name in self.select.tables.describe(f"FROM {self.sql}").columns]
        except UserError:  # It refers to its neighbours.
            return []

    def column(self, reference: Node) -> Column | None:
        name = reference["column_names"][-1].lower()
        return next((c for c in self.table.columns if c.name.lower() == name), None) if self.table else None

    def item(self, reference: Node) -> Node | None:
        """The expression of the inner SELECT that gives this column."""
        if not self.inner:
            return None
        items, name = self.inner.items, reference["column_names"][-1].lower()
        stars = [item for item in items if item["class"] == "STAR"]
        if not stars:
            return items[self.names.index(name)] if len(items) == len(self.names) else None
        if self.node["column_name_alias"] or any(star["replace_list"] or star["expr"] for star in stars):
            return None
        named = (item for item in items if item["alias"].lower() == name)
        return next(named, {**reference, "column_names": [name]})


@dataclass(frozen=True)
class OnTable:
    """An expression over the columns of one table of the file."""

    source: Source
    table: TableInfo
    node: Node
    columns: frozenset[Column]

    @property
    def sql(self) -> str:
        return self.source.select.sql_of(self.node)


@dataclass(frozen=True, eq=False)
class Select:
    tables: Tables
    node: Node

    @cached_property
    def sources(self) -> list[Source]:
        return [Source(self, node) for node in _leaves(self.node["from_table"])]

    @cached_property
    def items(self) -> list[Node]:
        """The select list, in which no expression goes by the alias of an earlier one."""
        items: list[Node] = []
        for item in self.node["select_list"]:
            items.append(self._spelled_out(item, items))
        return items

    @cached_property
    def conditions(self) -> list[Node]:
        return [self._spelled_out(each, self.items) for each in conjuncts(self.node["where_clause"])]

    @cached_property
    def groups(self) -> list[Node]:
        """With ROLLUP and its like, what even the grandest total is grouped by."""
        if self.node["aggregate_handling"] == "FORCE_AGGREGATES":
            return [item for item in self.items if not _aggregates(item) and references(item)]
        groups = []
        for index, group in enumerate(self.node["group_expressions"]):
            if all(index in each for each in self.node["group_sets"]):
                place = (
                    int(group["literal"]["text"]) if group.get("literal", {}).get("kind") == "INTEGER" else 0
                )
                groups.append(self.items[place - 1] if 0 < place <= len(self.items) else group)
        return [self._spelled_out(group, self.items) for group in groups]

    @property
    def aggregates(self) -> bool:
        grouped = self.node["group_expressions"] or self.node["aggregate_handling"] == "FORCE_AGGREGATES"
        return bool(grouped) or _aggregates(self.items)

    @property
    def is_distinct(self) -> bool:
        modifiers = self.node["modifiers"]
        return any(
            each["type"] == "DISTINCT_MODIFIER" and not each["distinct_on_targets"] for each in modifiers
        )

    def source_of(self, reference: Node) -> Source | None:
        *path, name = (part.lower() for part in reference["column_names"])
        for source in self.sources:
            alias = source.node["alias"] or source.node.get("table_name", "")
            if (not path or path[-1] == alias.lower()) and name in source.names:
                return source
        return None

    def on_table(self, node: Node) -> OnTable | None:
        """None if it reads several tables, or what a subquery has totalled."""
        found: list[OnTable | None] = []

        def resolved(reference: Node) -> Node:
            found.append(each := self._reference_on_table(reference))
            return each.node if each else reference

        if any(is_aggregate(each) or each["class"] == "WINDOW" for each in expressions(node)):
            return None
        changed, known = with_references(node, resolved), [each for each in found if each]
        if len(known) < len(found) or len({each.source for each in known}) != 1:
            return None
        columns = frozenset(column for each in known for column in each.columns)
        return OnTable(known[0].source, known[0].table, changed, columns)

    def _reference_on_table(self, reference: Node) -> OnTable | None:
        source = self.source_of(reference)
        if source and source.table and (column := source.column(reference)):
            node = {**reference, "column_names": [column.name]}
            return OnTable(source, source.table, node, frozenset([column]))
        item = source.item(reference) if source else None
        return source.inner.on_table(item) if source and source.inner and item else None

    def sql_of(self, expression: Node) -> str:
        query = {**self._nothing, "select_list": [{**expression, "alias": ""}]}
        return f"({printed(self.tables, query).removeprefix('SELECT ')})"

    def from_sql(self, clause: Node) -> str:
        return printed(self.tables, {**self._nothing, "from_table": clause}).removeprefix("SELECT NULL FROM ")

    def rows(self, items: str, also: Sequence[str] = (), swapped: Mapping[Source, str] | None = None) -> str:
        """A query for other `items` of the rows that this one keeps, before it groups them."""
        where = " AND ".join([*map(self.sql_of, self.conditions), *also]) or "TRUE"
        return f"SELECT {items} FROM {self.from_sql(self._from(swapped or {}))} WHERE {where}"

    def with_item(self, item: str, swapped: Mapping[Source, str]) -> str:
        """The whole SELECT, with one more column."""
        items = [*self.node["select_list"], *parsed(self.tables, f"SELECT {item}")["select_list"]]
        return printed(self.tables, {**self.node, "select_list": items, "from_table": self._from(swapped)})

    def _from(self, swapped: Mapping[Source, str]) -> Node:
        new = {id(each.node): in_place_of(self.tables, each.node, sql) for each, sql in swapped.items()}
        return dict(rewritten(self.node["from_table"], lambda node: new.get(id(node))))

    @cached_property
    def _nothing(self) -> Node:
        return parsed(self.tables, "SELECT NULL")

    def _spelled_out(self, node: Node, items: Sequence[Node]) -> Node:
        aliases = {item["alias"].lower(): item for item in items if item["alias"]}

        def meant(reference: Node) -> Node:
            item = aliases.get(".".join(reference["column_names"]).lower())
            return item if item and not self.source_of(reference) else reference

        return dict(with_references(node, meant))


def selects_in(tables: Tables, tree: Node) -> list[Select]:
    return [Select(tables, node) for node in nodes(tree) if node.get("type") == "SELECT_NODE"]


def _leaves(clause: Node) -> Iterator[Node]:
    if clause["type"] == "JOIN":
        yield from _leaves(clause["left"])
        yield from _leaves(clause["right"])
    elif clause["type"] != "EMPTY":
        yield clause


def _aggregates(tree: object) -> bool:
    return any(map(is_aggregate, expressions(tree)))
