"""Trace each column of a query back to the data, through DuckDB's own syntax tree."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from core.agent._child._origin import Kind, Origin, literal_of, merged, origin_of
from core.agent._child._sense import sense_of_column
from core.agent._figures import MONTH_KIND, QUARTER_KIND, YEAR_KIND, is_assumption, numbers_in
from core.agent._types import Json
from core.sheets import ROW, TableInfo, Tables
from core.sheets.cautions import nodes, parse
from core.sheets.meaning import meaning_of

_WORD = re.compile(r'"((?:[^"]|"")+)"|(\w+)')
_DAYS = {YEAR_KIND: 380, QUARTER_KIND: 100, MONTH_KIND: 45}


@dataclass(frozen=True)
class Lineage:
    columns: Sequence[Origin]
    rows_from_data: bool
    tables: set[str]
    literals: set[float]
    """Every number in the query, wherever it stands."""
    limits: set[float] = field(default_factory=set)
    untouched: Sequence[str] = ()
    """The kinds of label by which it picks and groups nothing, so that its totals are of them all."""
    factors: Sequence[float] = ()
    """Such as the 12 months that it multiplies by, which an answer may name."""


@dataclass(frozen=True)
class _Relation:
    columns: Sequence[tuple[str, Origin]] = ()
    rows_from_data: bool = False
    exact: bool = True
    """False where only the engine knows which columns there are, as after PIVOT."""

    def everything(self) -> Origin:
        return merged(origin for _, origin in self.columns)

    def find(self, name: str) -> Origin | None:
        return next((origin for column, origin in self.columns if column.lower() == name.lower()), None)

    def renamed(self, names: Sequence[str] | None) -> "_Relation":
        if not names:
            return self
        if not self.exact:
            return replace(self, columns=[(name, self.everything()) for name in names])
        renamed = [(name, origin) for name, (_, origin) in zip(names, self.columns, strict=False)]
        return replace(self, columns=[*renamed, *self.columns[len(names) :]])


@dataclass
class _Scope:
    named: Mapping[str, _Relation]
    """Tables and common table expressions."""
    outer: "_Scope | None" = None
    sources: list[tuple[str, _Relation]] = field(default_factory=list)
    aliases: dict[str, Origin] = field(default_factory=dict)

    @property
    def rows_from_data(self) -> bool:
        return any(relation.rows_from_data for _, relation in self.sources)

    def everything(self) -> Origin:
        return merged(relation.everything() for _, relation in self.sources)

    def subquery(self, node: Json) -> Origin:
        return _query(node, self.named, self).everything()

    def column(self, names: Sequence[str]) -> Origin:
        qualified = [each for alias, each in self.sources if len(names) > 1 and alias == names[-2].lower()]
        relations = qualified or [each for _, each in self.sources]
        for name in (names[-1], names[0]):
            if found := next(filter(None, (relation.find(name) for relation in relations)), None):
                return found
        if found := self.aliases.get(names[0].lower()):
            return found
        if unknown := [relation.everything() for relation in relations if not relation.exact]:
            return merged(unknown)
        if self.outer:
            return self.outer.column(names)
        # A whole row by its table's name, or something else that is no column, such as a lambda's parameter.
        return merged(each.everything() for alias, each in self.sources if alias == names[0].lower())


def trace(sql: str, result_columns: Sequence[str], engine: Tables) -> Lineage:
    with engine.unrecorded():
        return _trace(sql, result_columns, engine)


def _trace(sql: str, result_columns: Sequence[str], engine: Tables) -> Lineage:
    tables = {table.name.lower(): table for table in engine}
    tables |= {"data": engine.main} if tables else {}
    tree = parse(engine, sql)
    if tree is None:
        return _by_words(sql, len(result_columns), tables)
    read = {node["table_name"].lower() for node in nodes(tree) if node.get("table_name")} & set(tables)
    has_rows = bool(re.search(rf"\b{ROW}\b", sql))
    named = {name: _table(engine, tables[name], has_rows) for name in read}
    relation = _query(tree, named, None)
    if relation.exact and len(relation.columns) == len(result_columns):
        columns = [origin for _, origin in relation.columns]
    else:
        columns = [relation.find(name) or relation.everything() for name in result_columns]
    limits = [node for node in nodes(tree) if str(node.get("type")).startswith("LIMIT")]
    untouched = _untouched(tree, engine, tables[min(read)]) if len(read) == 1 else ()
    factors = [
        value
        for node in nodes(tree)
        if (symbol := {"*": "×", "/": "÷"}.get(node.get("function_name", "")))
        for value in _literals([each for each in node["arguments"] if "literal" in each["expression"]])
        if not is_assumption(symbol, value)
    ]
    literals = _literals(tree)
    return Lineage(columns, relation.rows_from_data, read, literals, _literals(limits), untouched, factors)


def _table(engine: Tables, table: TableInfo, has_rows: bool) -> _Relation:
    meaning = meaning_of(engine, table)
    columns = [(each.name, Origin(Kind.DATA, sense=sense_of_column(meaning, each))) for each in table.columns]
    return _Relation([*columns, *[(ROW, Origin(Kind.DATA))] * has_rows], True)


def _untouched(tree: Json, engine: Tables, table: TableInfo) -> list[str]:
    """Only of a plain total, as any condition may pick a label by way of another column."""
    picks = (
        "where_clause",
        "having",
        "qualify",
        "filter",
        "case_checks",
        "subquery",
        "query_node",
        "partitions",
    )
    if any(node.get(key) for node in nodes(tree) for key in picks):
        return []
    meaning = meaning_of(engine, table)
    named = {name.lower() for node in nodes(tree) for name in node.get("column_names", ())}
    if any(
        each.name.lower() in named and not meaning.figure_of(each) and each not in meaning.labels
        for each in table.columns
    ):
        return []
    kinds = [column.name for column in meaning.labels if column.name.lower() not in named]
    dates = meaning.of(meaning.date) if meaning.date and meaning.date.type in ("date", "datetime") else None
    days = (dates.max - dates.min).days if dates and dates.min else 0
    return kinds + [kind for kind, longest in _DAYS.items() if days > longest]


def _literals(tree: object) -> set[float]:
    return {value for node in nodes(tree) if "literal" in node for value in literal_of(node).constants}


def _by_words(sql: str, width: int, tables: Mapping[str, TableInfo]) -> Lineage:
    """PIVOT without IN has no tree, so every number in its text is suspect."""
    words = {(quoted or bare).lower() for quoted, bare in _WORD.findall(re.sub(r"'[^']*'", "", sql))}
    read = words & set(tables)
    literals = set(numbers_in(sql))
    origin = Origin(Kind.DATA if read else Kind.CONSTANT, frozenset(literals))
    return Lineage([origin] * width, bool(read), read, literals, literals)


def _query(node: Json, named: Mapping[str, _Relation], outer: _Scope | None) -> _Relation:
    for entry in (node.get("cte_map") or {}).get("map") or ():
        relation = _query(entry["value"]["query_node"], named, outer).renamed(entry["value"].get("aliases"))
        named = {**named, entry["key"].lower(): relation}
    if node["type"] == "SELECT_NODE":
        return _select(node, _Scope(named, outer))
    if node["type"] == "RECURSIVE_CTE_NODE":
        anchor = _query(node["left"], named, outer).renamed(node.get("aliases"))
        return _stacked([anchor, _query(node["right"], {**named, node["cte_name"].lower(): anchor}, outer)])
    branches = [_query(child, named, outer) for child in node.get("children") or ()]
    if node.get("setop_type") == "UNION_BY_NAME":
        branches = [replace(branch, exact=False) for branch in branches]
    return _stacked(branches)


def _stacked(branches: Sequence[_Relation]) -> _Relation:
    from_data = any(branch.rows_from_data for branch in branches)
    if not all(branch.exact for branch in branches) or len({len(each.columns) for each in branches}) != 1:
        return _Relation([("", merged(branch.everything() for branch in branches))], from_data, exact=False)
    stacks = zip(*(branch.columns for branch in branches), strict=True)
    return _Relation([(stack[0][0], merged(origin for _, origin in stack)) for stack in stacks], from_data)


def _select(node: Json, scope: _Scope) -> _Relation:
    exact = _add_source(node["from_table"], scope)
    columns: list[tuple[str, Origin]] = []
    for item in node["select_list"]:
        if item["class"] == "STAR":
            columns += _star(item, scope)
            exact = exact and all(relation.exact for _, relation in scope.sources)
        else:
            name = item.get("alias") or (item.get("column_names") or [""])[-1]
            scope.aliases[name.lower()] = origin_of(item, scope)
            columns.append((name, scope.aliases[name.lower()]))
        exact = exact and not any(each.get("class") == "STAR" and each.get("expr") for each in nodes(item))
    columns = [(name, origin.within(node["where_clause"], scope)) for name, origin in columns]
    return _Relation(columns, scope.rows_from_data, exact)


def _star(node: Json, scope: _Scope) -> list[tuple[str, Origin]]:
    only = (node.get("relation_name") or "").lower()
    excluded = {str(name).lower() for name in node.get("exclude_list") or ()}
    replaced = {
        each["key"].lower(): origin_of(each["value"], scope) for each in node.get("replace_list") or ()
    }
    return [
        (name, replaced.get(name.lower(), origin))
        for alias, relation in scope.sources
        for name, origin in relation.columns
        if only in ("", alias) and name.lower() not in excluded
    ]


def _add_source(node: Json, scope: _Scope) -> bool:
    """Returns False if a star's columns can't be told by position, as when USING merges two."""
    if node["type"] == "JOIN":
        sides = [_add_source(node[side], scope) for side in ("left", "right")]
        return all(sides) and not node.get("using_columns") and node.get("ref_type") != "NATURAL"
    alias = node.get("alias") or node.get("table_name") or ""
    scope.sources.append((alias.lower(), _source(node, scope).renamed(node.get("column_name_alias"))))
    return True


def _source(node: Json, scope: _Scope) -> _Relation:
    match node["type"]:
        case "BASE_TABLE":
            return scope.named.get(node["table_name"].lower(), _Relation())
        case "SUBQUERY":
            return _query(node["subquery"]["node"], scope.named, scope)
        case "EXPRESSION_LIST":
            rows = [
                [(f"col{n}", origin_of(cell, scope)) for n, cell in enumerate(row)] for row in node["values"]
            ]
            return _stacked([_Relation(row) for row in rows])
        case "TABLE_FUNCTION":
            origin = origin_of(node["function"], scope)
            return _Relation([("", origin)], origin.kind == Kind.DATA, exact=False)
        case "PIVOT":
            inner = _Scope(scope.named, scope.outer)
            _add_source(node["source"], inner)
            origins = [origin_of(each, inner) for each in node.get("aggregates") or ()] or [
                inner.everything()
            ]
            kept = [column for _, relation in inner.sources for column in relation.columns]
            return _Relation([*kept, ("", merged(origins))], inner.rows_from_data, exact=False)
        case "SHOW_REF":
            shown = _query(node["query"], scope.named, scope) if node.get("query") else None
            shown = shown or scope.named.get(str(node.get("table_name")).lower(), _Relation())
            return replace(shown, columns=[("", shown.everything())], exact=False)
    return _Relation()
