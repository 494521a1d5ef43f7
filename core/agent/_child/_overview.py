"""The tables as the first prompt describes them, in a fixed size whatever the file's."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from core.agent._child._meaning import (
    duplicates_in,
    evidence_of,
    formulas_in,
    labels_of,
    quoted,
    remarks_on,
    traits_of,
    without_options,
)
from core.agent._child._query import line_of
from core.agent._figures import Evidence, labels_in, values_in, years_in
from core.agent._types import Json
from core.runs import Context
from core.sheets import Column, Note, TableInfo
from core.sheets.meaning import meaning_of

OVERVIEW_CHARS = 2_800
_MOST_DESCRIBED = 6
_SMALLEST_SHARE = 300
_LIST_CHARS = 300
_SAMPLE_ROWS = 2
_SAMPLE_CELL_CHARS = 30
_NOTE_CHARS = 180
_MOST_DATE_COLUMNS = 5
_LONGEST_SPAN_YEARS = 60


@dataclass(frozen=True)
class _Details:
    traits: Mapping[str, Sequence[str]]
    remarks: Sequence[str]
    samples: bool
    """Whether the values of cells may be sent."""


def overview(ctx: Context, payload: Json) -> Json:
    with ctx.tables.unrecorded():
        return _overview(ctx, payload["samples"])


def _overview(ctx: Context, samples: bool) -> Json:
    tables = list(ctx.tables)
    described, rest = tables[:_MOST_DESCRIBED], tables[_MOST_DESCRIBED:]
    more = (
        f"{len(rest)} more tables (SHOW TABLES): {', '.join(each.sql for each in rest)}"[:_LIST_CHARS]
        if rest
        else ""
    )
    room = OVERVIEW_CHARS - len(more)
    blocks = []
    evidence = Evidence()
    for index, table in enumerate(described):
        share = room - _SMALLEST_SHARE * (len(described) - index - 1)
        spans = _date_spans(ctx, table)
        notes = [
            *table.notes,
            *(ctx.tables.notes(table.file) if ctx.tables.of_file(table.file)[0] == table else ()),
        ]
        meaning, duplicates = meaning_of(ctx.tables, table), duplicates_in(ctx, table)
        labels = labels_of(meaning)
        # A formula may quote a cell's text.
        formulas = formulas_in(ctx, table) if not index else {}
        formulas = {
            key: text if samples else re.sub(r'"[^"]*"', '"…"', text) for key, text in formulas.items()
        }
        traits = {
            column.name: [
                *traits_of(meaning, column, labels if samples else None),
                spans.get(column.name, "") * samples,
            ]
            for column in table.columns
        }
        remarks = [*remarks_on(meaning, formulas, duplicates)]
        blocks.append(_describe(ctx, table, notes, _Details(traits, remarks, samples), share - 1))
        room -= len(blocks[-1]) + 1
        evidence += _evidence(table, notes, spans) + evidence_of(meaning, labels, duplicates)
    evidence += Evidence(counts=[len(tables)])
    return {"text": "\n".join([*blocks, more]).strip(), "evidence": asdict(evidence)}


def _describe(ctx: Context, table: TableInfo, notes: Sequence[Note], details: _Details, room: int) -> str:
    # Only `data` still means the same table in next month's file.
    name = "data" if table == ctx.tables.main else table.sql
    place = f"file {quoted(table.file)}" + (f", sheet {quoted(table.sheet)}" if table.sheet else "")
    title = f", titled {quoted(table.title)}" if table.title and details.samples else ""
    lines = [
        f"Table {name}: {table.rows} rows; {place}, range {table.range}{title}; source view {table.source}"
    ]
    for_columns = (room - len(lines[0])) * 3 // 4 if notes else room - len(lines[0]) - 1
    columns = [_column(column, details.traits[column.name]) for column in table.columns]
    if sum(len(each) + 2 for each in columns) > for_columns:  # Names matter more than values.
        columns = [re.sub(r" values: .*(?=\)$)", " values", each) for each in columns]
    lines.append(_columns_line(columns, name, for_columns))
    said = {note: without_options(note.message) if details.samples else _in_brief(note) for note in notes}
    lines += [
        f"Warning: {quoted(text, _NOTE_CHARS)}" for note, text in said.items() if note.severity == "warning"
    ]
    lines += details.remarks
    if details.samples:
        rows = ctx.tables.query(f"SELECT * FROM {table.sql} LIMIT {_SAMPLE_ROWS}").rows
        lines += [f"Sample: {line_of(row, _SAMPLE_CELL_CHARS)}" for row in rows]
    lesser = [text for note, text in said.items() if note.severity != "warning" and note.kind != "titles"]
    lines += [f"Info: {quoted(text, _NOTE_CHARS)}" for text in lesser]
    kept = lines[:2]
    for line in lines[2:]:
        if sum(len(each) + 1 for each in kept) + len(line) <= room:
            kept.append(line)
    return "\n".join(kept)[:room]


def _in_brief(note: Note) -> str:
    """Its wording may quote a cell."""
    return f"{note.kind} {note.column} {' '.join(note.cells[:3])}".strip()


def _column(column: Column, meant: Sequence[str]) -> str:
    traits = [
        column.currency,
        column.unit,
        "fraction shown as %" * column.percent,
        f"{column.nulls} null" * bool(column.nulls),
        *meant,
    ]
    details = ", ".join(filter(None, traits))
    return f"{column.letter} {quoted(column.name)} {column.type}" + (f" ({details})" if details else "")


def _columns_line(columns: Sequence[str], table: str, room: int) -> str:
    line = "Columns: "
    for index, column in enumerate(columns):
        rest = f"and {len(columns) - index} more (DESCRIBE {table})"
        if len(line) + len(column) + len(rest) + 2 > room:
            return line + rest
        line += column + "; "
    return line.removesuffix("; ")


def _date_spans(ctx: Context, table: TableInfo) -> dict[str, str]:
    dates = [column for column in table.columns if column.type in ("date", "datetime")][:_MOST_DATE_COLUMNS]
    if not dates:
        return {}
    spans = ", ".join(f"min({each.sql})::DATE || ' to ' || max({each.sql})::DATE" for each in dates)
    [row] = ctx.tables.query(f"SELECT {spans} FROM {table.sql}").rows
    return {column.name: span for column, span in zip(dates, row, strict=True) if span}


def _evidence(table: TableInfo, notes: Sequence[Note], spans: dict[str, str]) -> Evidence:
    """Sample rows are left out: a cell that happens to be in view must not vouch for a total."""
    names = [table.file, table.sheet or "", table.title, *(column.name for column in table.columns)]
    years = years_in(" ".join(names))
    for ends in map(years_in, spans.values()):
        years.update(list(range(min(ends), max(ends) + 1))[-_LONGEST_SPAN_YEARS:] if ends else ())
    counts = [table.rows, len(table.columns), *(column.nulls for column in table.columns if column.nulls)]
    noted = [value for note in notes for value in (*values_in(note.message, "."), note.count) if value]
    labels = labels_in(name for name in names if any(map(str.isdigit, name)))
    return Evidence(counts=[*counts, *noted], labels=labels, years=sorted(years))
