"""Histograms and scatter charts, which show rows rather than groups."""

import math
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from core.errors import UserError
from core.sheets import ROW, Column, TableInfo
from core.sheets.charts import ChartSpec
from core.sheets.language import counted, format_amount, format_number
from core.sheets.meaning import Meaning
from core.sheets.operations._task import Outcome, Preview, caveats, provenance, table_data
from core.sheets.operations._totals import totals
from core.sheets.operations.output._saving import QueryRows
from core.sheets.operations.pivoting._chart_groups import one_part_only
from core.sheets.operations.pivoting._plot import Plot
from core.sheets.questions import Condition
from core.sheets.writing import Field, Sheet

_MOST_BINS = 12
_FEWEST_BINS = 5
_ROUND_STEPS = (1, 2, 5, 10)
_MOST_POINTS = 5_000


def histogram(meaning: Meaning, column: Column, condition: Condition | None) -> Plot:
    tables, table = meaning.tables, meaning.table
    rows = _rows_with(meaning, [column], condition)
    figures = f"count(*), min({column.sql}), max({column.sql}), median({column.sql}::DOUBLE)"
    count, low, high, middle = tables.query(f"SELECT {figures} FROM {rows}").rows[0]
    step = _step(Decimal(str(high - low)), count, whole=column.type == "integer")
    # Rounded, so that a value on an edge isn't put in the bin below by binary division.
    bin_number = f"CAST(floor(round({column.sql} / {step:f}, 9)) AS HUGEINT)"
    counts = dict(tables.query(f"SELECT {bin_number}, count(*) FROM {rows} GROUP BY 1").rows)
    bins = [
        (_bin_name(column, n * step, step), counts.get(n, 0)) for n in range(min(counts), max(counts) + 1)
    ]
    subject = f"{column.name} histogram"
    title = f"Rows by {column.name}{_where(condition)}"
    spec = ChartSpec(
        "histogram", title, [name for name, _ in bins], {"Rows": [n for _, n in bins]}, column.name, "Rows"
    )
    low, high, middle = (format_number(value, column) for value in (low, high, middle))
    outcome = Outcome(
        f"{column.name}{_where(condition)} runs from {low} to {high}, with a median of {middle}.",
        preview=Preview([column.name, "Rows"], [[name, f"{n:,}"] for name, n in bins]),
        warnings=caveats(table, _used([column], condition)),
        notes=[
            _coverage("The bins hold", sum(counts.values()), table, condition),
            *provenance(tables, table, _used([column], condition)),
        ],
        data=table_data([column.name, "Rows"], bins, len(bins)),
    )
    note = "A value on the edge between two bins is in the higher one."
    sheet = Sheet(
        "Chart",
        [Field(column.name), Field("Rows", "integer", "#,##0", total=True)],
        bins,
        title=title,
        note=note,
    )
    return Plot(subject, spec, [sheet], outcome)


def scatter(meaning: Meaning, x: Column, y: Column, condition: Condition | None) -> Plot:
    tables, table = meaning.tables, meaning.table
    rows = _rows_with(meaning, [x, y], condition)
    count, correlation = tables.query(f"SELECT count(*), corr({x.sql}, {y.sql}) FROM {rows}").rows[0]
    every = f"SELECT {x.sql}, {y.sql}, {ROW} FROM {rows}"
    points = tables.query(f"FROM ({every} ORDER BY hash({ROW}) LIMIT {_MOST_POINTS}) ORDER BY {ROW}").rows
    subject = f"{y.name} vs {x.name}"
    title = subject + _where(condition)
    spec = ChartSpec(
        "scatter",
        title,
        [p[0] for p in points],
        {y.name: [p[1] for p in points]},
        x.name,
        y.name,
        y.currency,
        y.percent,
    )
    fields = [Field.of(x), Field.of(y), Field("Source row", "integer", "0")]
    sheets = [Sheet("Chart", fields, points, title=title)]
    notes = [
        _coverage("The points are", count, table, condition),
        *provenance(tables, table, _used([x, y], condition)),
    ]
    if count > len(points):
        sheets.append(Sheet("All points", fields, QueryRows(tables, f"{every} ORDER BY {ROW}"), count))
        notes.insert(
            0, f"The chart shows a sample of {len(points):,}; the correlation and the workbook cover all."
        )
    related = correlation is not None and math.isfinite(correlation)
    outcome = Outcome(
        f"{title}: {counted(count, 'point')}"
        + (f", with a correlation of {correlation:.2f}." if related else "."),
        warnings=caveats(table, _used([x, y], condition)),
        notes=notes,
        data={"row_count": count, "correlation": correlation if related else None},
    )
    return Plot(subject, spec, sheets, outcome)


def _rows_with(meaning: Meaning, columns: Sequence[Column], condition: Condition | None) -> str:
    """A FROM clause for the rows that have every value."""
    where = " AND ".join([*(f"{c.sql} IS NOT NULL" for c in columns), condition.sql if condition else "TRUE"])
    with meaning.tables.groundwork():
        has_rows = meaning.tables.query(f"SELECT 1 FROM {meaning.rows} WHERE {where} LIMIT 1").rows
    if not has_rows:
        raise UserError(f"No row has a value for {' and '.join(c.name for c in columns)}{_where(condition)}.")
    for figure in filter(None, map(meaning.figure_of, columns)):
        units = tuple(apart for apart in figure.apart if apart.kind in ("currency", "unit"))
        if units and (found := totals(meaning, where, [replace(figure, apart=units)])) and found.apart:
            raise one_part_only(found)
    return f"{meaning.rows} WHERE {where}"


def _used(columns: Sequence[Column], condition: Condition | None) -> list[Column]:
    return [*columns, *(condition.columns if condition else ())]


def _where(condition: Condition | None) -> str:
    return f" where {condition.description}" if condition else ""


def _coverage(opening: str, count: int, table: TableInfo, condition: Condition | None) -> str:
    rest = f"; the rest are {'filtered out or ' if condition else ''}blank" if count < table.rows else ""
    return f"{opening} {count:,} of the source's {counted(table.rows, 'row')}{rest}."


def _step(spread: Decimal, count: int, whole: bool) -> Decimal:
    rough = spread / min(_MOST_BINS, max(_FEWEST_BINS, math.isqrt(count))) or Decimal(1)
    step = next(
        size for factor in _ROUND_STEPS if (size := Decimal(factor).scaleb(rough.adjusted())) >= rough
    )
    return max(step, Decimal(1)) if whole else step


def _bin_name(column: Column, start: Decimal, step: Decimal) -> str:
    def edge(value: Decimal) -> str:
        close = step < max(abs(start), abs(start + step)) / 100  # shortened, neighbours would look alike
        number = int(value) if value == int(value) else value
        return format_amount(number, percent=column.percent, compact=not close)

    return edge(start) if column.type == "integer" and step == 1 else f"{edge(start)} to {edge(start + step)}"
