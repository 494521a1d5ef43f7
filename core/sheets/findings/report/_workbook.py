"""An analysis as a workbook for people, and as JSON for programs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from core.sheets import TableInfo, to_json
from core.sheets.findings._analysis import Analysis
from core.sheets.findings._exhibits import number_format
from core.sheets.findings.report._summary import all_notes, place
from core.sheets.language import counted, first_few
from core.sheets.meaning import counts_exactly, extremes
from core.sheets.writing import Field, Figure, Page, Sheet

_MOST_ADDRESSES = 20
_TONES = {"insight": "Finding", "warning": "Warning", "check": "Check passed", "note": "Note"}


def report_sheets(analysis: Analysis, page: Page) -> list[Sheet]:
    """What a manager reads comes first, and what an analyst checks it by comes last."""
    sheets = [Sheet("Summary", [], [], page=page)]
    if analysis.exhibits:
        first, *rest = (exhibit.sheet for exhibit in analysis.exhibits)
        sheets.append(replace(first, name="Breakdowns", title="Breakdowns", heading=first.name, below=rest))
    return [*sheets, _findings(analysis), _issues(analysis), _columns(analysis), _queries(analysis)]


def _findings(analysis: Analysis) -> Sheet:
    table = analysis.table
    figures = [
        (h.label or h.measure.name, Figure(h.value, number_format(h.measure, [h.value])))
        for h in analysis.leading
    ]
    rows = [*figures, ("Rows", Figure(table.rows, "#,##0"))]
    told = [(f.text, _TONES[f.tone]) for tone in _TONES for f in analysis.of_tone(tone) if f.kind != "blanks"]
    below = [Sheet("What stands out", [Field("Finding", wrap=True), Field("Kind")], told)] if told else []
    if others := [other for other in analysis.meaning.tables.of_file(table.file) if other.name != table.name]:
        fields = [Field("Table"), Field("Rows", "integer", "#,##0")]
        below.append(Sheet("Other tables, not included", fields, [(place(t), t.rows) for t in others]))
    fields = [Field("Figure", wrap=True), Field("Value", "decimal")]
    note = " · ".join(filter(None, [counted(table.rows, "row"), analysis.period]))
    return Sheet("Findings", fields, rows, title="Findings", note=note, heading="Headline", below=below)


def _columns(analysis: Analysis) -> Sheet:
    meaning, rows = analysis.meaning, []
    for column, own in zip(meaning.table.columns, meaning.columns, strict=True):
        if column.hidden or not column.letter:
            continue
        figure = meaning.figure_of(column)
        # A column's plain sum misleads where its rows had to be kept apart, or counted once.
        plain = (
            figure and figure.adds_up and not (figure.apart or figure.once or figure.latest or meaning.wholes)
        )
        pattern = Field.of(column, total=True).number_format or (
            "#,##0" if plain and column.type == "integer" else ""
        )
        figures = (Figure(value, pattern) for value in (own.sum if plain else None, own.min, own.max))
        counts = meaning.table.rows - column.nulls, column.nulls, own.distinct
        rows.append((column.name, column.letter, column.type, own.role.capitalize(), *counts, *figures))
    distinct = "Distinct" if counts_exactly(analysis.table) else "Distinct (estimate)"
    fields = [
        *map(Field, ("Column", "Letter", "Type", "Read as")),
        *(Field(name, "integer", "#,##0") for name in ("Filled", "Blank or unusable", distinct)),
        *(Field(name, "decimal") for name in ("Sum", "Lowest", "Highest")),
    ]
    return Sheet("Columns", fields, rows, title="Columns")


def _issues(analysis: Analysis) -> Sheet:
    notes = all_notes(analysis.table, analysis.meaning.tables)
    hidden = [column.name for column in analysis.table.columns if column.hidden]
    found = [
        (n.severity == "warning", n.message, n.column, n.count, list(n.cells))
        for n in notes
        if n.column not in hidden
    ]
    found += [(True, f.text, f.column, f.count, list(f.cells)) for f in analysis.of_tone("warning")]
    rows = [
        (
            "Warning" if grave else "Note",
            text,
            column or None,
            count or None,
            first_few(cells, count, _MOST_ADDRESSES) if cells else None,
        )
        for grave, text, column, count, cells in sorted(found, key=lambda issue: not issue[0])
    ]
    fields = [
        Field("Level"),
        Field("Issue", wrap=True),
        Field("Column"),
        Field("Count", "integer", "#,##0"),
        Field("Cells", wrap=True),
    ]
    return Sheet("Issues", fields, rows or [("Note", "No problems found.", None, None, None)], title="Issues")


def _queries(analysis: Analysis) -> Sheet:
    shared = groupby(analysis.leading, lambda headline: headline.sql)
    rows = [(" · ".join(h.text(compact=False) for h in headlines), sql) for sql, headlines in shared]
    rows += [(finding.text, finding.sql) for finding in analysis.findings if finding.sql]
    note = "Send any of these after /sql to see the figures behind a finding."
    return Sheet(
        "SQL", [Field("Finding", wrap=True), Field("Query", wrap=True)], rows, title="SQL", note=note
    )


def report_data(analysis: Analysis) -> dict[str, Any]:
    main, tables = analysis.table, analysis.meaning.tables
    described = [_table_data(main, [(own.sum, own.min, own.max) for own in analysis.meaning.columns])]
    described += [_table_data(table, extremes(tables, table)) for table in tables if table.name != main.name]
    warnings = [note.message for note in all_notes(main, tables)]
    return {
        "reading": analysis.meaning.reading,
        "tables": described,
        "headlines": [
            {"label": h.label, "value": h.value, "currency": h.measure.currency} for h in analysis.leading
        ],
        "findings": [
            {
                "kind": f.kind,
                "tone": f.tone,
                "text": f.text,
                "sql": f.sql,
                "column": f.column,
                "cells": list(f.cells),
            }
            for f in analysis.findings
        ],
        "warnings": warnings + [finding.text for finding in analysis.of_tone("warning")],
    }


def _table_data(table: TableInfo, figures: Sequence[Sequence[Any]]) -> dict[str, Any]:
    columns = [
        {
            "name": column.name,
            "type": column.type,
            "nulls": column.nulls,
            "sum": to_json(total or 0) if column.numeric else None,
            "min": to_json(low),
            "max": to_json(high),
        }
        for column, (total, low, high, *_) in zip(table.columns, figures, strict=True)
        if column.letter
    ]
    where = {"file": table.file, "sheet": table.sheet, "range": table.range, "data_range": table.data_range}
    return {"name": table.name, **where, "rows": table.rows, "columns": columns}
