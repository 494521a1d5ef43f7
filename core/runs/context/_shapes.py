"""Sheets and charts from the plain lists and dicts that a skill has at hand, in Python or as JSON."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from core.sheets import Result, Tables
from core.sheets.charts import ChartSpec
from core.sheets.writing import Field, Figure, PivotSpec, Sheet

_CHART_KEYS = [field.name for field in dataclasses.fields(ChartSpec)]
_ISO_DATE_CHARS = len("2000-01-01")
# The narrower kinds come first: a bool is an int, and a datetime is a date.
_TYPES: dict[str, Any] = {
    "boolean": bool,
    "integer": int,
    "decimal": int | float | Decimal,
    "datetime": datetime,
    "date": date,
    "time": time,
}
_FROM_ISO: dict[str, Callable[[str], Any]] = {
    "date": lambda text: date.fromisoformat(text[:_ISO_DATE_CHARS]),
    "datetime": lambda text: datetime.fromisoformat(text.removesuffix("Z")),
    "time": time.fromisoformat,
}


def sheets_of(value: Any, name: str, tables: Callable[[], Tables]) -> list[Sheet]:
    """`value` is a list of sheets, a map of names to tables, or one table, which is then called `name`."""
    if _is_sequence(value):
        value = list(value)
        if value and all(map(_is_sheet, value)):
            return [_sheet(each, f"{name} {number}", tables) for number, each in enumerate(value, 1)]
    elif isinstance(value, Mapping) and not _is_sheet(value):
        named = {key: list(each) if _is_sequence(each) else each for key, each in value.items()}
        if all(map(_is_table, named.values())):
            return [_sheet(table, str(key), tables) for key, table in named.items()]
        value = named
    return [_sheet(value, name, tables)]


def chart_of(value: Any, title: str = "", /, **given: Any) -> ChartSpec:
    """`value` is a ChartSpec, its fields, or a table of labels and then series. `given` sets fields too."""
    if isinstance(value, ChartSpec):
        return dataclasses.replace(value, **given)
    if isinstance(value, Mapping) and "labels" in value:
        given = {**value, **given}
    elif value is not None:
        names, rows = _table(value)
        labels, *series = ([row[index] for row in rows] for index in range(len(names)))
        given = {"labels": labels, "series": dict(zip(names[1:], series, strict=True)), **given}
    if "values" in given:
        given["series"] = given.pop("values")
    if given.keys() - _CHART_KEYS or not given.keys() >= {"labels", "series"}:
        raise TypeError(
            f"a chart needs labels and series, and takes {', '.join(_CHART_KEYS)}; got {', '.join(given)}"
        )
    named = given["series"] if isinstance(given["series"], Mapping) else {"Value": given["series"]}
    given["series"] = {str(name): list(values) for name, values in named.items()}
    given["labels"] = _as_dates(list(given["labels"]))
    return ChartSpec(**{"kind": "bar", "title": title, **given})


def _is_sequence(value: Any) -> bool:
    return isinstance(value, Iterable) and not (
        isinstance(value, str | bytes | Mapping | Result) or _is_data_frame(value)
    )


def _is_data_frame(value: Any) -> bool:
    return hasattr(value, "columns") and hasattr(value, "to_dict")


def _is_sheet(value: Any) -> bool:
    """As opposed to a row, which may be a dict too."""
    if isinstance(value, Mapping):
        return _is_sequence(value.get("rows")) or ("name" in value and isinstance(value.get("sql"), str))
    return isinstance(value, Sheet | Result)


def _is_table(value: Any) -> bool:
    """As opposed to a column or a cell."""
    if isinstance(value, list):
        return not value or isinstance(value[0], Mapping) or _is_sequence(value[0])
    return isinstance(value, Sheet | Result | Mapping) or _is_data_frame(value)


def _sheet(value: Any, name: str, tables: Callable[[], Tables]) -> Sheet:
    if isinstance(value, Sheet):
        return value
    if isinstance(value, Result):
        return Sheet.of(name, value, next(iter(tables()), None))
    rest = {"name": name, **(value if _is_sheet(value) else {"rows": value})}
    rest["chart"] = chart_of(rest["chart"]) if rest.get("chart") else None
    rest["pivot"] = PivotSpec(**rest["pivot"]) if rest.get("pivot") else None
    rest["highlights"] = {(row, column): kind for row, column, kind in rest.get("highlights", ())}
    rest["below"] = [_sheet(table, name, tables) for table in rest.get("below", ())]
    if sql := rest.pop("sql", None):
        like = next(iter(tables()), None)
        return Sheet.of(rest.pop("name"), tables().describe(sql), like, rows=tables().stream(sql), **rest)
    if "fields" in rest:
        fields, rows = [Field(**field) for field in rest.pop("fields")], rest.pop("rows")
    else:
        names, rows = _table(rest.pop("rows"), rest.pop("columns", None))
        types = rest.pop("types", None) or [_type_of(row[n] for row in rows) for n in range(len(names))]
        fields = [Field(*pair) for pair in zip(names, types, strict=True)]
    cells = [[_cell(*pair) for pair in zip(row, fields, strict=True)] for row in rows]
    return Sheet(fields=fields, rows=cells, **rest)


def _table(value: Any, names: Sequence[Any] | None = None) -> tuple[list[str], list[list[Any]]]:
    """A table's column names, and its rows at one width. Without `names`, a first row of text heads it."""
    if isinstance(value, Result):
        return value.columns, list(map(list, value.rows))
    if isinstance(value, Mapping) and _is_sequence(value.get("columns")) and "rows" in value:
        names, value = value["columns"], value["rows"]
    if _is_data_frame(value):
        value = {name: value[name].to_list() for name in value.columns}
    if isinstance(value, Mapping):
        if value and all(map(_is_sequence, value.values())):
            names, value = list(value), zip(*value.values(), strict=True)
        else:
            names, value = names or ["Name", "Value"], value.items()
    if not _is_sequence(value):
        raise TypeError(f"a table is a list of rows or of dicts, or a query's result, not {value!r:.40}")
    rows = list(value)
    if rows and all(isinstance(row, Mapping) for row in rows):
        names = names or list(dict.fromkeys(key for row in rows for key in row))
        rows = [[row.get(key) for key in names] for row in rows]
    rows = [list(row) if _is_sequence(row) else [row] for row in rows]
    if names is None and rows and all(isinstance(cell, str) for cell in rows[0]):
        names = rows.pop(0)
    headers = list(map(str, names or ()))
    width = max([1, len(headers), *map(len, rows)])
    headers += [f"Column {index + 1}" for index in range(len(headers), width)]
    return headers, [[*map(_builtin, row), *[None] * (width - len(row))] for row in rows]


def _builtin(cell: Any) -> Any:
    """NumPy's numbers as Python's, and each way in which pandas says "missing" as None."""
    cell = cell.item() if type(cell).__module__ == "numpy" else cell
    missing = type(cell).__name__ in ("NaTType", "NAType") or (isinstance(cell, float) and math.isnan(cell))
    return None if missing else cell


def _type_of(cells: Iterable[Any]) -> str:
    kinds = set(map(type, cells)) - {type(None)}
    fitting = (name for name, allowed in _TYPES.items() if all(issubclass(kind, allowed) for kind in kinds))
    return next(fitting, "text") if kinds else "text"


def _cell(value: Any, field: Field) -> Any:
    if isinstance(value, dict) and "value" in value:
        return Figure(**value)
    if isinstance(value, str) and field.type in _FROM_ISO:
        with suppress(ValueError):  # JavaScript's dates arrive as ISO text, in UTC.
            return _FROM_ISO[field.type](value)
    return value


def _as_dates(labels: list[Any]) -> list[Any]:
    if all(isinstance(label, str) and len(label) == _ISO_DATE_CHARS for label in labels):
        with suppress(ValueError):
            return [date.fromisoformat(label) for label in labels]
    return labels
