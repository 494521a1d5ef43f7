"""DuckDB's own syntax tree: reading it, changing it and printing it again."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from core.errors import UserError
from core.sheets import Tables

Node = dict[str, Any]

SUMS = frozenset({"sum", "fsum", "kahan_sum", "sumkahan"})
MEANS = frozenset({"avg", "mean", "favg"})
COUNTS = frozenset({"count", "count_star", "count_if", "countif"})
_AGGREGATES = {
    *SUMS, *MEANS, *COUNTS, "min", "max", "median", "mode", "first", "last", "any_value", "arbitrary", "list",
    "array_agg", "string_agg", "listagg", "group_concat", "corr", "mad", "product", "variance", "skewness",
}  # fmt: skip
_AGGREGATE_FAMILIES = (
    "arg_m", "argm", "min_by", "max_by", "quantile", "percentile", "approx_", "stddev", "var_", "covar_",
    "regr_", "bool_", "kurtosis",
)  # fmt: skip


def parse(tables: Tables, sql: str) -> Node | None:
    """None for the few statements that have no tree, such as PIVOT without IN."""
    [(text,)] = tables.query("SELECT json_serialize_sql(?)", [sql]).rows
    parsed = json.loads(text)
    return None if parsed["error"] else dict(parsed["statements"][0]["node"])


def parsed(tables: Tables, sql: str) -> Node:
    if tree := parse(tables, sql):
        return tree
    raise UserError("That part of the query can't be checked.")


def printed(tables: Tables, query: Node) -> str:
    statements = {"error": False, "statements": [{"node": query, "named_param_map": []}]}
    return str(tables.query("SELECT json_deserialize_sql(?)", [json.dumps(statements)]).rows[0][0])


def nodes(tree: Any) -> Iterator[Node]:
    """Every object in a syntax tree."""
    if isinstance(tree, dict):
        yield tree
    if isinstance(tree, dict | list):
        for child in tree.values() if isinstance(tree, dict) else tree:
            yield from nodes(child)


def expressions(tree: Any) -> Iterator[Node]:
    """Every expression of one SELECT, without those of its subqueries."""
    if isinstance(tree, list):
        for child in tree:
            yield from expressions(child)
    elif isinstance(tree, dict):
        if "class" in tree:
            yield tree
        yield from expressions([child for key, child in tree.items() if key != "subquery"])


def rewritten(tree: Any, change: Callable[[Node], Node | None]) -> Any:
    """A copy in which each object that `change` gives another for is replaced."""
    if isinstance(tree, list):
        return [rewritten(child, change) for child in tree]
    if not isinstance(tree, dict):
        return tree
    return change(tree) or {key: rewritten(child, change) for key, child in tree.items()}


def with_references(tree: Any, change: Callable[[Node], Node]) -> Any:
    """A copy with each column of this SELECT changed."""

    def visit(node: Node) -> Node | None:
        if node.get("class") == "COLUMN_REF":
            return {**change(node), "alias": node["alias"]}
        return node if "node" in node else None

    return rewritten(tree, visit)


def inlined(tree: Any, named: Mapping[str, Node]) -> Any:
    """With a subquery in place of each use of a common table expression."""

    def visit(node: Node) -> Node | None:
        if node.get("type") == "BASE_TABLE" and (found := named.get(node["table_name"].lower())):
            return {
                "type": "SUBQUERY",
                "alias": node["alias"] or node["table_name"],
                "sample": node["sample"],
                "subquery": {"node": found["query_node"], "named_param_map": []},
                "column_name_alias": node["column_name_alias"] or found["aliases"],
            }
        if not (entries := (node.get("cte_map") or {}).get("map")):
            return None
        inner = dict(named)
        for entry in entries:
            query = inlined(entry["value"]["query_node"], inner)
            inner[entry["key"].lower()] = {"query_node": query, "aliases": entry["value"].get("aliases", [])}
        return dict(inlined({**node, "cte_map": {"map": []}}, inner))

    return rewritten(tree, visit)


def function_of(node: Node) -> str:
    return str(node.get("function_name", "")).lower()


def arguments(node: Node) -> list[Node]:
    if node["class"] == "OPERATOR":
        return list(node["children"])
    return [each["expression"] for each in node.get("arguments") or ()]


def references(tree: Any) -> list[Node]:
    return [node for node in expressions(tree) if node["class"] == "COLUMN_REF"]


def is_aggregate(node: Node) -> bool:
    name = function_of(node)
    return node["class"] == "FUNCTION" and (name in _AGGREGATES or name.startswith(_AGGREGATE_FAMILIES))


def is_constant(node: Node) -> bool:
    return not any(
        each["class"] in ("COLUMN_REF", "SUBQUERY") or is_aggregate(each) for each in expressions(node)
    )


def bare(node: Node) -> Node:
    """Without the casts, rounding and guards against NULL that leave its meaning as it is."""
    if node["class"] == "CAST":
        return bare(node["child"])
    if node["type"] == "OPERATOR_COALESCE" or function_of(node) in ("round", "nullif", "ifnull"):
        return bare(arguments(node)[0])
    return node


def conjuncts(condition: Node | None) -> list[Node]:
    if condition and condition["type"] == "CONJUNCTION_AND":
        return [each for child in condition["children"] for each in conjuncts(child)]
    return [condition] if condition else []


def shape(node: Node) -> str:
    """An expression apart from its name and its place in the text."""
    kept = [
        [
            value
            for key, value in each.items()
            if not key.startswith(("query_loc", "alias")) and _is_leaf(value)
        ]
        for each in nodes(node)
    ]
    return repr(kept)


def _is_leaf(value: Any) -> bool:
    return next(nodes(value), None) is None
