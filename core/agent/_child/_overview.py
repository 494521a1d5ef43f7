"""The tables as the first prompt describes them, in a fixed size whatever the file's."""

from collections.abc import Sequence
from dataclasses import asdict

from core.agent._child._query import line_of
from core.agent._figures import Evidence, labels_in, values_in, years_in
from core.agent._types import Json
from core.runs import Context
from core.sheets import Column, Note, TableInfo

OVERVIEW_CHARS = 2_800
_MOST_DESCRIBED = 6
_SMALLEST_SHARE = 300
_LIST_CHARS = 300
_SAMPLE_ROWS = 3
_SAMPLE_CELL_CHARS = 30
_NAME_CHARS = 80
_NOTE_CHARS = 180
_MOST_DATE_COLUMNS = 5
_LONGEST_SPAN_YEARS = 60


def overview(ctx: Context, payload: Json) -> Json:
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
        blocks.append(_describe(ctx, table, notes, spans if payload["samples"] else None, share - 1))
        room -= len(blocks[-1]) + 1
        evidence += _evidence(table, notes, spans)
    evidence += Evidence(counts=[len(tables)])
    return {"text": "\n".join([*blocks, more]).strip(), "evidence": asdict(evidence)}


def _describe(
    ctx: Context, table: TableInfo, notes: Sequence[Note], spans: dict[str, str] | None, room: int
) -> str:
    """`spans` is None when no cell's value may be sent."""
    # Only `data` still means the same table in next month's file.
    name = "data" if table == ctx.tables.main else table.sql
    place = f"file {_quoted(table.file)}" + (f", sheet {_quoted(table.sheet)}" if table.sheet else "")
    title = f", titled {_quoted(table.title)}" if table.title and spans is not None else ""
    lines = [
        f"Table {name}: {table.rows} rows; {place}, range {table.range}{title}; source view {table.source}"
    ]
    columns = [_column(column, (spans or {}).get(column.name, "")) for column in table.columns]
    lines.append(
        _columns_line(columns, name, (room - len(lines[0])) * 3 // 4 if notes else room - len(lines[0]) - 1)
    )
    for note in sorted(notes, key=lambda each: each.severity != "warning"):
        # A note's wording may quote a cell.
        said = note.message if spans is not None else f"{note.kind} {note.column} {' '.join(note.cells[:3])}"
        lines.append(f"{note.severity.capitalize()}: {_quoted(said.strip(), _NOTE_CHARS)}")
    if spans is not None:
        rows = ctx.tables.query(f"SELECT * FROM {table.sql} LIMIT {_SAMPLE_ROWS}").rows
        samples = [f"Sample: {line_of(row, _SAMPLE_CELL_CHARS)}" for row in rows]
        first_info = 2 + sum(note.severity == "warning" for note in notes)
        lines[first_info:first_info] = samples
    kept = lines[:2]
    for line in lines[2:]:
        if sum(len(each) + 1 for each in kept) + len(line) <= room:
            kept.append(line)
    return "\n".join(kept)[:room]


def _quoted(text: str, chars: int = _NAME_CHARS) -> str:
    return line_of([text], chars)[1:-1]


def _column(column: Column, span: str) -> str:
    traits = [
        column.currency,
        column.unit,
        "fraction shown as %" * column.percent,
        "mixed units: don't sum" * bool(column.mixed_units),
        f"{column.nulls} null" * bool(column.nulls),
        span,
    ]
    details = ", ".join(filter(None, traits))
    return f"{column.letter} {_quoted(column.name)} {column.type}" + (f" ({details})" if details else "")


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
