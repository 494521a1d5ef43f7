"""Commands to try, built from a file's own columns."""

from typing import Any

from core.sheets.meaning import Meaning
from core.sheets.questions import is_dated


def pivot_examples(meaning: Meaning, command: str = "/pivot") -> list[str]:
    figure = meaning.usual[0].name if meaning.usual else "count"
    dates = [column for column in meaning.table.columns if is_dated(column)]
    which = f" of {dates[0].name}" if dates[1:] and not meaning.date else ""
    examples = [f"{command} {figure} by month{which}"] if dates else []
    return examples + [
        f"{command} {f'average {figure}' if meaning.usual else figure} by {label.name} top 5"
        for label in meaning.labels[:1]
    ]


def filter_examples(meaning: Meaning) -> list[str]:
    def one(figure: str) -> Any:
        return meaning.tables.query(f"SELECT {figure} FROM {meaning.table.sql}").rows[0][0]

    examples = [f"/filter {label.name} = {one(f'mode({label.sql})')}" for label in meaning.labels[:1]]
    for column in filter(None, (measure.column for measure in meaning.usual[:1])):
        examples.append(f"/filter {column.name} > {round(one(f'median({column.sql})')):,}")
    return [*examples, f"/filter {meaning.table.columns[0].name} is not blank"]
