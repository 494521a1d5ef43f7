"""A pivot's sheets: its values, the same as a grid, and the rows under an Excel pivot table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from core.sheets import ROW, Column
from core.sheets.meaning import BLANK
from core.sheets.operations._totals import fields_of, written_list
from core.sheets.operations.output._saving import QueryRows, distinct
from core.sheets.operations.pivoting._wording import added, remainders
from core.sheets.questions import Answer, Asked, Dimension, Question, natural_order
from core.sheets.writing import Field, PivotSpec, Sheet

_MOST_GRID_COLUMNS = 60
_NATIVE_FUNCTIONS = frozenset({"sum", "count", "average", "min", "max"})


def dimension_field(dimension: Dimension) -> Field:
    return Field(dimension.name, dimension.type) if dimension.period else Field.of(dimension.column)


def figure_field(asked: Asked, total: bool = False) -> Field:
    measure = asked.measure
    if asked.counts:
        return Field(asked.name, "integer", "#,##0", total)
    column = measure.column or Column(measure.name, "decimal", currency=measure.currency)
    field = replace(Field.of(replace(column, percent=measure.percent), total), name=asked.name)
    averaged = asked.function in ("average", "median") or not (asked.function or measure.adds_up)
    if averaged and field.type == "integer":
        return replace(field, type="decimal", number_format="0.0%" if measure.percent else "#,##0.00")
    plain_sum = asked.function in ("", "sum") and field.type == "integer" and not field.number_format
    return replace(field, number_format="#,##0") if plain_sum else field


def values_sheet(found: Answer) -> Sheet:
    question = found.question
    totalled = [
        bool(question.groups) and not found.apart and found.adds_up(at) for at in range(len(question.figures))
    ]
    with_share = bool(question.groups) and found.adds_up()
    fields = [*map(dimension_field, question.groups), *map(figure_field, question.figures, totalled)]
    fields += [Field("Share", "decimal", "0.0%", totalled[0])] * with_share
    lines = [([BLANK if value is None else value for value in group.labels], group) for group in found.rows]
    if found.adds_up():
        padding = [None] * (len(question.groups) - 1)
        lines += [([name, *padding], group) for name, group in remainders(found, found.dropped)]
    rows = [[*labels, *group.values, *[found.share(group)] * with_share] for labels, group in lines]
    overall = [
        f"{asked.name} over all rows: {found.total(at) or 'no values'}"
        for at, asked in enumerate(question.figures)
        if question.groups and not totalled[at]
    ]
    named = [
        replace(field, name=name)
        for field, name in zip(fields, distinct(f.name for f in fields), strict=True)
    ]
    return Sheet("Pivot", named, rows, title=question.title(), note="\n".join(overall))


def across_of(question: Question) -> int:
    """Which grouping runs across a grid: the periods, or else the last."""
    return max(range(len(question.groups)), key=lambda at: (bool(question.groups[at].period), at))


def grid_sheet(found: Answer) -> list[Sheet]:
    """The first figure with one dimension across the top, as pivots are usually read."""
    question, asked, adds_up = found.question, found.question.figures[0], found.adds_up()
    if len(question.groups) < 2 or found.apart or question.top:
        return []
    at = across_of(question)
    across, down = question.groups[at], [*question.groups[:at], *question.groups[at + 1 :]]
    heads = list(dict.fromkeys(group.labels[at] for group in found.rows))
    if len(heads) > _MOST_GRID_COLUMNS:
        return []
    position = natural_order(across, set(heads))
    heads.sort(key=lambda head: (head is None, position.get(head, 0)))
    cells: dict[tuple[Any, ...], dict[Any, Any]] = {}
    for group in found.rows:
        cells.setdefault((*group.labels[:at], *group.labels[at + 1 :]), {})[group.labels[at]] = group.values[
            0
        ]
    rows = [
        [*(BLANK if value is None else value for value in labels), *map(values.get, heads)]
        + [added(list(values.values()))] * adds_up
        for labels, values in cells.items()
    ]
    names = [across.label(head) for head in heads] + ["Total"] * adds_up
    fields = [
        *map(dimension_field, down),
        *(replace(figure_field(asked, adds_up), name=name) for name in names),
    ]
    return [Sheet("Grid", fields, rows, title=replace(question, figures=(asked,)).title())]


def _native_function(asked: Asked) -> str:
    return (
        "count"
        if asked.measure.kind == "rows"
        else asked.function or ("sum" if asked.measure.adds_up else "average")
    )


def native_obstacle(found: Answer) -> str:
    if not found.question.groups:
        return "there is nothing to group by"
    if found.question.having or found.question.top_of_each:
        return "it would show every group"
    for asked in found.question.figures:
        measure = asked.counted
        if _native_function(asked) not in _NATIVE_FUNCTIONS:
            return f"Excel's have no {asked.function}"
        special = (
            measure.once
            or measure.latest
            or (not asked.function and (measure.ratio or measure.averaged_where))
        )
        if special or found.meaning.wholes or not (measure.column or measure.kind == "rows"):
            return f"Excel would add up {measure.name} in another way"
    return ""


def native_sheet(found: Answer, columns: Sequence[Column]) -> Sheet:
    question, meaning = found.question, found.meaning
    extra = [d for d in question.groups if d.period or d.column not in columns]
    *_, row_name = names = distinct([*(c.name for c in columns), *(d.name for d in extra), "Source row"])
    added_names = dict(zip(extra, names[len(columns) :], strict=False))
    selected = ", ".join([written_list(columns), *(dimension.sql for dimension in extra), ROW])
    fields = [*fields_of(columns), *(Field(name, dimension.type) for dimension, name in added_names.items())]
    by = [added_names.get(dimension, dimension.name) for dimension in question.groups]
    across = by[-1:] if len(by) > 1 and len(question.figures) == 1 else []
    values = [
        (a.measure.column.name if a.measure.column else row_name, _native_function(a))
        for a in question.figures
    ]
    rows = f"{meaning.rows} WHERE {question.condition.sql if question.condition else 'TRUE'}"
    return Sheet(
        "Data",
        [*fields, Field(row_name, "integer", "0")],
        QueryRows(meaning.tables, f"SELECT {selected} FROM {rows} ORDER BY {ROW}"),
        row_count=meaning.tables.query(f"SELECT count(*) FROM {rows}").rows[0][0],
        pivot=PivotSpec(by[: len(by) - len(across)], values, across),
    )
