"""A meaning as JSON, to be cached with its table."""

import json
from dataclasses import fields, is_dataclass
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from core.sheets import Column, TableInfo, Tables
from core.sheets.meaning import _measure, _model
from core.sheets.meaning._model import Meaning

_SCALARS: dict[str, Any] = {
    "Decimal": Decimal,
    **{kind.__name__: kind.fromisoformat for kind in (date, datetime, time)},
}
_CLASSES: dict[str, Any] = {
    name: kind for module in (_measure, _model) for name, kind in vars(module).items() if is_dataclass(kind)
}


def dumps(meaning: Meaning) -> str:
    places = {column: index for index, column in enumerate(meaning.table.columns)}

    def encode(value: Any) -> Any:
        if isinstance(value, Column) and value in places:
            return {"column": places[value]}
        if is_dataclass(value):
            return {type(value).__name__: [getattr(value, part.name) for part in fields(value)]}
        return {type(value).__name__: str(value)}

    return json.dumps([getattr(meaning, part.name) for part in fields(meaning)[2:]], default=encode)


def loads(text: str, tables: Tables, table: TableInfo) -> Meaning:
    def decode(tagged: dict[str, Any]) -> Any:
        [(name, value)] = tagged.items()
        if name == "column":
            return table.columns[value]
        return _SCALARS[name](value) if name in _SCALARS else _CLASSES[name](*_frozen(value))

    return Meaning(tables, table, *_frozen(json.loads(text, object_hook=decode)))


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
