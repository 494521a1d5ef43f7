"""Commands to try, built from a file's own columns."""

from typing import Any

from core.sheets import TableInfo, Tables
from core.sheets.operations._roles import is_dated, main_dimension, main_measure


def pivot_examples(tables: Tables, table: TableInfo, command: str = "/pivot") -> list[str]:
    measure, dimension = main_measure(tables, table), main_dimension(tables, table)
    figure = measure.name if measure else "count"
    dates = [column for column in table.columns if is_dated(column)]
    examples = [f"{command} {figure} by month{f' of {dates[0].name}' * (len(dates) > 1)}"] if dates else []
    if dimension:
        examples.append(f"{command} {f'average {figure}' if measure else figure} by {dimension.name} top 5")
    return examples


def filter_examples(tables: Tables, table: TableInfo) -> list[str]:
    examples = []
    measure, dimension = main_measure(tables, table), main_dimension(tables, table)
    if dimension and (common := _one(tables, f"SELECT mode({dimension.sql}) FROM {table.sql}")) is not None:
        examples.append(f"/filter {dimension.name} = {common}")
    if measure and (middle := _one(tables, f"SELECT median({measure.sql}) FROM {table.sql}")) is not None:
        examples.append(f"/filter {measure.name} > {round(middle):,}")
    return [*examples, f"/filter {table.columns[0].name} is not blank"]


def _one(tables: Tables, sql: str) -> Any:
    return tables.query(sql).rows[0][0]
