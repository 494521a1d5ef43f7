"""Cell values, sheets and charts on their way through JSON."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from core.runs._lines import plain
from core.sheets import Result, Tables, to_json
from core.sheets.charts import ChartSpec
from core.sheets.writing import Field, Figure, PivotSpec, Sheet

LARGEST_JAVASCRIPT_INTEGER = 2**53 - 1
_TAGS: dict[str, tuple[type, Callable[[str], Any]]] = {
    "$decimal": (Decimal, Decimal),
    "$datetime": (datetime, datetime.fromisoformat),
    "$date": (date, date.fromisoformat),
    "$time": (time, time.fromisoformat),
}


def tagged(value: Any) -> Any:
    """JSON from which `untagged` gets decimals and dates back exactly."""
    if value is None or isinstance(value, str | int | float):
        return value
    for tag, (kind, _) in _TAGS.items():
        if isinstance(value, kind):
            return {tag: str(value)}
    if isinstance(value, Mapping):
        return {key: tagged(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [tagged(item) for item in value]
    return value.hex() if isinstance(value, bytes) else tagged(plain(value))


def untagged(value: Any) -> Any:
    if isinstance(value, list):
        return [untagged(item) for item in value]
    if not isinstance(value, dict):
        return value
    if len(value) == 1 and (tag := next(iter(value))) in _TAGS:
        return _TAGS[tag][1](value[tag])
    return {key: untagged(item) for key, item in value.items()}


def for_javascript(value: Any) -> Any:
    """A whole number that JavaScript would round travels as text."""
    value = to_json(value)
    return str(value) if isinstance(value, int) and abs(value) > LARGEST_JAVASCRIPT_INTEGER else value


def sheet_to_json(sheet: Sheet) -> Any:
    highlights = [[row, column, kind] for (row, column), kind in sheet.highlights.items()]
    return tagged({**plain(sheet), "highlights": highlights, "below": list(map(sheet_to_json, sheet.below))})


def sheet_from_json(data: Mapping[str, Any], tables: Callable[[], Tables]) -> Sheet:
    """A sheet has `fields` and `rows`; or a query's `columns`, `types` and `rows`; or the `sql` to run."""
    rest = dict(data)
    rest["chart"] = rest.get("chart") and chart_from_json(rest["chart"])
    rest["pivot"] = rest.get("pivot") and PivotSpec(**rest["pivot"])
    rest["highlights"] = {(row, column): kind for row, column, kind in rest.get("highlights", ())}
    rest["below"] = [sheet_from_json(table, tables) for table in rest.get("below", ())]
    if sql := rest.pop("sql", None):
        result: Result = tables().describe(sql)
        return Sheet.of(rest.pop("name"), result, tables().main, rows=tables().stream(sql), **rest)
    if "columns" in rest:
        names = rest.pop("columns")
        types = rest.pop("types", None) or [_type_of(rest["rows"], index) for index in range(len(names))]
        fields = [Field(name, kind) for name, kind in zip(names, types, strict=True)]
    else:
        fields = [Field(**field) for field in rest.pop("fields")]
    rows = [[_cell(*pair) for pair in zip(row, fields, strict=True)] for row in rest.pop("rows")]
    return Sheet(fields=fields, rows=rows, **rest)


def chart_from_json(data: Mapping[str, Any]) -> ChartSpec:
    labels = data["labels"]
    if all(isinstance(label, str) and len(label) == len("2000-01-01") for label in labels):
        with suppress(ValueError):
            labels = [date.fromisoformat(label) for label in labels]
    return ChartSpec(**{**data, "labels": labels})


def _cell(value: Any, field: Field) -> Any:
    if isinstance(value, dict):
        return Figure(**value)
    if isinstance(value, str) and field.type in ("date", "datetime", "time"):
        with suppress(ValueError):  # JavaScript's dates arrive as ISO text, in UTC.
            moment = value[: len("2000-01-01")] if field.type == "date" else value.removesuffix("Z")
            return _TAGS[f"${field.type}"][1](moment)
    return value


def _type_of(rows: Iterable[Sequence[Any]], index: int) -> str:
    kinds = {type(row[index]) for row in rows if row[index] is not None}
    if kinds == {bool}:
        return "boolean"
    return "integer" if kinds == {int} else "decimal" if kinds and kinds <= {int, float} else "text"
