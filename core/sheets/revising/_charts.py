"""A chart in the workbook: of the rows as they stand, or of their totals on a sheet of its own."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from core.errors import UserError
from core.sheets import Column, ReadOptions, TableInfo, column_letter, literal
from core.sheets import editing as ed
from core.sheets.language import counted, listed, month_number
from core.sheets.meaning import meaning_of
from core.sheets.revising._bench import Bench
from core.sheets.revising._finding import (
    cells_of,
    column_of,
    columns_of,
    dividers,
    place_of,
    require_results,
    rows_spanned,
)
from core.sheets.revising._formulas import Written, fitting_format
from core.sheets.revising._step import Plan, Step

_MOST_LABELS = 120
_BY_PERIOD = re.compile(r"(?:the )?(month|year)s?", re.IGNORECASE)


def add_chart(bench: Bench, step: Step) -> Plan:
    sheet, cells = place_of(bench, step)
    if cells:
        return Plan([_of_range(sheet, cells, step)])
    if not step.columns or len(step.by) != 1:
        raise UserError("Say which figures to draw and by which column, such as Revenue by Region.")
    table, figures = columns_of(bench, step, step.columns)
    labels, period = _labels(bench, step, table)
    if wordy := [column.name for column in figures if not column.numeric]:
        raise UserError(f"{listed(wordy)} holds no numbers to draw.")
    require_results(table, [labels, *figures])
    kind = step.how or ("line" if labels.type in ("date", "datetime") else "column")
    title = step.title or f"{listed([column.name for column in figures])} by {period or labels.name}"
    [(distinct,)] = bench.tables.query(f"SELECT count(DISTINCT {labels.sql}) FROM {table.sql}").rows
    as_written = not dividers(bench, table) and not _was_converted(bench, table, figures)
    if as_written and not period and (kind == "scatter" or distinct == table.rows - labels.nulls):
        series = [cells_of(table, column) for column in figures]
        return Plan([ed.AddChart(sheet, cells_of(table, labels), series, kind, title, step.at)])
    if kind == "scatter":
        raise UserError(
            "The figures have subtotals among them or are stored as text, so Excel would misdraw them."
        )
    if labels.type in ("date", "datetime") and not period and distinct > _MOST_LABELS:
        period, title = "month", step.title or f"{listed([column.name for column in figures])} by month"
    is_live = as_written and not _was_converted(bench, table, [labels])
    return _of_totals(bench, table, (labels, period), figures, ed.AddChart("", "", (), kind, title), is_live)


def _of_range(sheet: str, cells: str, step: Step) -> ed.AddChart:
    """Its first row holds the names, and its first column the labels."""
    area = ReadOptions(range=cells).area
    if area is None or area.left == area.right or not re.search(r"\d.*:.*\d", cells):
        raise UserError("Give the chart's cells with their header, the labels first, such as A1:C13.")
    labels, *series = (
        f"{column_letter(column)}{area.top + 1}:{column_letter(column)}{area.bottom}"
        for column in range(area.left, area.right + 1)
    )
    return ed.AddChart(sheet, labels, series, step.how or "column", step.title, step.at)


def _labels(bench: Bench, step: Step, table: TableInfo) -> tuple[Column, str]:
    period = _BY_PERIOD.fullmatch(step.by[0])
    dates = [column for column in table.columns if column.type in ("date", "datetime")]
    if period and dates and not any(c.name.casefold() == period[1].casefold() for c in table.columns):
        if len(dates) > 1:
            raise UserError(f"Say which date to draw by: {listed([column.name for column in dates], 'or')}.")
        return dates[0], period[1].lower()
    return column_of(table, step.by[0]), ""


def _was_converted(bench: Bench, table: TableInfo, columns: Sequence[Column]) -> bool:
    """Whether Excel would see other values in them than were read."""
    names = [column.name for column in columns]
    spelled = ", ".join(map(literal, names))
    sql = f'SELECT count(*) FROM {bench.tables.changes(table)} WHERE "column" IN ({spelled})'
    return bool(bench.tables.query(sql).rows[0][0]) or any(
        n.column in names for n in table.notes if n.kind == "filled_down"
    )


def _of_totals(
    bench: Bench,
    table: TableInfo,
    by: tuple[Column, str],
    figures: Sequence[Column],
    chart: ed.AddChart,
    is_live: bool,
) -> Plan:
    labels, period = by
    if unfit := [column.name for column in figures if not _adds_up(bench, table, column, labels)]:
        raise UserError(
            f"{listed(unfit)} can't simply be added up by {labels.name}. /chart draws it in the right way."
        )
    label = f"date_trunc('{period}', {labels.sql})::DATE" if period else labels.sql
    group = f"lower({label})" if labels.type == "text" else label
    sums = ", ".join(f"coalesce(sum({column.sql}), 0)" for column in figures)
    rows: list[Any] = bench.tables.query(
        f"SELECT min({label}), {sums} FROM {table.sql} WHERE {labels.sql} IS NOT NULL GROUP BY {group} "
        f"ORDER BY {'2 DESC' if labels.type == 'text' else '1'}"
    ).rows
    if all(isinstance(row[0], str) and month_number(row[0]) for row in rows):
        rows.sort(key=lambda row: month_number(row[0]) or 0)
    if len(rows) > _MOST_LABELS:
        raise UserError(
            f"{labels.name} has {len(rows):,} values, and a chart can be read with {_MOST_LABELS}."
        )
    taken = {name.casefold() for name in bench.outline.sheets}
    name = next(
        n for n in (f"Chart {k}".removesuffix(" 1") for k in itertools.count(1)) if n.casefold() not in taken
    )
    last, header = len(rows) + 1, [period.title() or labels.name, *(column.name for column in figures)]
    edits: list[ed.Edit] = [ed.AddSheet(name, [header, *rows])]
    # SUMIFS takes these signs in a label for a comparison or a wildcard, and digits for a number.
    is_live &= not any(
        isinstance(row[0], str) and re.search(r"^[<>=]|[*?~]|^[\d\W]+$", row[0]) for row in rows
    )
    series = [
        f"{column_letter(position)}2:{column_letter(position)}{last}" for position in range(1, len(header))
    ]
    for cells, column in zip(series, figures, strict=True):
        edits += [ed.SetCells(name, cells, _sum_formula(table, column, labels, period))] if is_live else []
        edits.append(
            ed.FormatCells(
                name, cells, fitting_format("", Written(f"={column.letter}1", [column], False)) or "#,##0"
            )
        )
    edits += (
        [ed.FormatCells(name, f"A2:A{last}", "mmm yyyy" if period == "month" else "yyyy")] if period else []
    )
    edits.append(replace(chart, sheet=name, labels=f"A2:A{last}", series=series))
    details = [
        "The chart's totals are formulas over the rows."
        if is_live
        else "The chart's totals are fixed values, as of now."
    ]
    notes = [f"{counted(labels.nulls, 'row')} with no {labels.name} are not in it."] if labels.nulls else []
    return Plan(
        edits,
        f"Added a {chart.kind} chart of {listed(header[1:])} by {header[0]} on the new sheet {name}",
        notes,
        details,
    )


def _sum_formula(table: TableInfo, figure: Column, labels: Column, period: str) -> str:
    first, last = rows_spanned(table.data_range)
    sheet = "'" + (table.sheet or "").replace("'", "''") + "'"
    figures, keys = (f"{sheet}!${c.letter}${first}:${c.letter}${last}" for c in (figure, labels))
    if not period:
        return f"=SUMIFS({figures},{keys},$A2)"
    return f'=SUMIFS({figures},{keys},">="&$A2,{keys},"<"&EDATE($A2,{1 if period == "month" else 12}))'


def _adds_up(bench: Bench, table: TableInfo, figure: Column, labels: Column) -> bool:
    """Not a price, a balance, mixed currencies, or rows that an All or a World among them repeats."""
    meaning = meaning_of(bench.tables, table)
    measure = meaning.figure_of(figure)
    if measure is None:
        return not (figure.percent or figure.mixed_units)
    if any(apart.column.name != labels.name for apart in measure.apart) or meaning.wholes:
        return False
    return measure.adds_up and not (measure.once or measure.latest or measure.averaged_where)
