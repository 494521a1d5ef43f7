"""A filter on a value that no row has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from core.sheets import Column, TableInfo, literal
from core.sheets.cautions._query import Caution, Query
from core.sheets.cautions._select import Select
from core.sheets.cautions._tree import Node, arguments, expressions, function_of, is_constant
from core.sheets.language import listed, short
from core.sheets.meaning import meaning_of
from core.sheets.questions import fold

_PATTERNS = {"~~": "LIKE", "~~*": "ILIKE", "!~~": "LIKE", "!~~*": "ILIKE"}
_SEARCHES = ("contains", "starts_with", "ends_with", "prefix", "suffix")
_NEGATED = ("COMPARE_NOTEQUAL", "COMPARE_NOT_IN", "COMPARE_DISTINCT_FROM")
_EQUALS = ("COMPARE_EQUAL", "COMPARE_IN", "COMPARE_NOT_DISTINCT_FROM")
_MOST_TESTS = 40
_VALUES_LISTED = 6
_ALIKE = 0.75
_SHORTEST_PART = 3


@dataclass(frozen=True)
class _Test:
    table: TableInfo
    column: Column
    value: str
    sql: str
    """For the rows that have the value."""
    excludes: bool


def missing_values(query: Query) -> Iterator[Caution]:
    choices = [tuple(each) for select in query.selects for each in _choices(select)]
    for tests in list(dict.fromkeys(choices))[:_MOST_TESTS]:
        for column in dict.fromkeys((test.table, test.column) for test in tests):
            yield from _review(query, [test for test in tests if (test.table, test.column) == column])


def _review(query: Query, tests: Sequence[_Test]) -> Iterator[Caution]:
    """Of alternatives, or of values to leave out, some may well be absent: only a near miss tells."""
    table, column = tests[0].table, tests[0].column
    tests = tests[:_MOST_TESTS]
    answers = query.ask(f"SELECT {', '.join(f'bool_or({test.sql})' for test in tests)} FROM {table.sql}")
    if not answers:
        return
    text = f"{column.sql}::VARCHAR"
    others = f"FROM {table.sql} WHERE NOT ({' OR '.join(test.sql for test in tests)}) GROUP BY 1"
    for test, is_there in zip(tests, answers[0], strict=True):
        value = short(test.value)
        if is_there:
            same = f"SELECT {text} AS _v {others} HAVING lower(trim(_v)) = lower({literal(test.value)})"
            for (other,) in query.ask(f"{same} ORDER BY 1 LIMIT 1") if column.type == "text" else ():
                yield Caution(
                    f"{column.name} is also spelled “{short(other)}”, and those rows don't match “{value}”.",
                    "Use ILIKE.",
                )
            continue
        closest = f"jaro_winkler_similarity(lower(_v), lower({literal(test.value)})) DESC, 1"
        rows = query.ask(f"SELECT {text} AS _v {others} ORDER BY {closest} LIMIT {_VALUES_LISTED + 1}")
        values = [each for (each,) in rows if each]
        near = [each for each in values if column.type == "text" and _is_near(test.value, each)]
        missing = f"No row has “{value}” in {column.name}."
        if near:
            yield Caution(f"{missing} The nearest is “{short(near[0])}”.", settled_by=[[test.value], near])
        elif not (test.excludes or any(answers[0])):
            few = listed([f"“{short(each)}”" for each in sorted(values)], most=_VALUES_LISTED)
            said = f"{missing} It has {few}." if 0 < len(values) <= _VALUES_LISTED else missing
            yield Caution(said, settled_by=[[test.value], values])


def _is_near(typed: str, value: str) -> bool:
    first, second = sorted((fold(typed), fold(value)), key=len)
    is_part = len(first) >= _SHORTEST_PART and first in second
    pieces = map(fold, (value, *value.split()))
    return is_part or any(SequenceMatcher(None, fold(typed), each).ratio() >= _ALIKE for each in pieces)


def _choices(select: Select) -> Iterator[list[_Test]]:
    """The tests against constants, with those together that are alternatives."""
    seen: set[int] = set()
    clauses = [select.items, select.conditions, *(select.node[key] for key in ("from_table", "having"))]
    for node in expressions(clauses):
        if node["class"] == "CASE":
            members = [check["when_expr"] for check in node["case_checks"]]
        else:
            members = node["children"] if node["type"] in ("CONJUNCTION_OR", "OPERATOR_NOT") else [node]
        tests: list[_Test] = []
        for member in (each for each in members if id(each) not in seen):
            found = list(_tests(select, member, node["type"] == "OPERATOR_NOT"))
            seen.update([id(member)] if found else ())
            tests += found
        if tests:
            yield tests


def _tests(select: Select, node: Node, negated: bool) -> Iterator[_Test]:
    name = function_of(node)
    if node["class"] == "COMPARISON" and node["type"] in (*_EQUALS, *_NEGATED):
        subject, *values = sorted((node["left"], node["right"]), key=is_constant)
    elif node["type"] in (*_EQUALS, *_NEGATED) or name in (*_PATTERNS, *_SEARCHES):
        subject, *values = arguments(node)
    else:
        return
    found = select.on_table(subject)
    if not found or len(found.columns) > 1:
        return
    [column] = found.columns
    if column.type not in ("text", "integer") or (
        column.numeric and (subject["class"] != "COLUMN_REF" or _is_figure(select, found.table, column))
    ):
        return
    for value in filter(is_constant, values):
        texts = [each["literal"].get("text", "") for each in expressions(value) if "literal" in each]
        is_text = any(each["literal"]["kind"] == "STRING" for each in expressions(value) if "literal" in each)
        shown = "".join(texts).strip("%") if name else "".join(texts)
        if shown.strip() and (is_text or column.numeric):
            sql = f"{found.sql} {_PATTERNS.get(name, '=')} {select.sql_of(value)}"
            sql = f"{name}({found.sql}, {select.sql_of(value)})" if name in _SEARCHES else sql
            excludes = negated or node["type"] in _NEGATED or name.startswith("!")
            yield _Test(found.table, column, shown, sql, excludes)


def _is_figure(select: Select, table: TableInfo, column: Column) -> bool:
    """That no row has 0 units is an answer, not a slip."""
    return meaning_of(select.tables, table).figure_of(column) is not None
