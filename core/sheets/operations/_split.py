"""A sheet or a file for each value of a column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, islice, pairwise
from typing import Any

from core.errors import UserError
from core.sheets import ROW, TableInfo
from core.sheets.language import counted
from core.sheets.operations._calendar import fiscal_note
from core.sheets.operations._currencies import with_units
from core.sheets.operations._grouping import BY, Dimension, parse_dimensions
from core.sheets.operations._groups import label, lookalike_warning
from core.sheets.operations._names import exact_column
from core.sheets.operations._output import FORMATS, QueryRows, save
from core.sheets.operations._roles import is_dated, main_dimension
from core.sheets.operations._task import Outcome, Preview, Task, caveats, provenance, source_of, stem_of
from core.sheets.operations._totals import Amount, Sums, Tally, column_list, combined, fields_of
from core.sheets.operations._words import Phrase
from core.sheets.writing import Sheet

MOST_SHEETS = 100
MOST_FILES = 1_000
_ROWS_SHOWN = 12
_AS_FILES = frozenset({"files", "file", "workbooks", "zip"})
_AS_SHEETS = frozenset({"sheets", "sheet", "tabs"})
_LEAD_INS = frozenset({"as", "into", "in", "to", "separate", "one", "a", ","})


@dataclass
class _Part:
    """What the source has for one value."""

    rows: int = 0
    sums: Sums = field(default_factory=dict)


@dataclass
class _Cursor:
    """One pass over the sorted rows serves every part, without holding them all."""

    query: QueryRows
    rows: Iterator[Sequence[Any]] | None = None
    position: int = 0

    def read(self, start: int, stop: int) -> Iterator[Sequence[Any]]:
        if self.rows is None or start < self.position:  # a file that came out too large is written again
            self.rows, self.position = iter(self.query), 0
        for row in islice(self.rows, stop - self.position):
            self.position += 1
            if self.position > start:
                yield row


@dataclass(frozen=True)
class _Stretch:
    cursor: _Cursor
    start: int
    stop: int

    def __iter__(self) -> Iterator[Sequence[Any]]:
        return self.cursor.read(self.start, self.stop)


def split(task: Task) -> Outcome:
    """`task.text` is such as `by Region`, `by month as files` or `by Region csv`."""
    tables = task.tables
    table = with_units(tables, tables.main)
    phrase, wishes = _take_wishes(table, task.phrase(table))
    dimensions = parse_dimensions(table, phrase.strip(BY | {"on"}), task.fiscal_start)
    if not dimensions:
        return _how_to(task, table)
    output = replace(task.output, format=next((w for w in wishes if w in FORMATS), task.output.format))
    by = ", ".join(dimension.name for dimension in dimensions)
    amount = Amount.of(tables, table)
    parts = _parts(task, table, dimensions, amount)
    apart = bool(wishes & _AS_FILES) or output.format != "xlsx" or len(parts) > MOST_SHEETS
    order = ", ".join([*(dimension.sql for dimension in dimensions), ROW])
    cursor = _Cursor(
        QueryRows(tables, f"SELECT {column_list(table.columns)} FROM {table.source} ORDER BY {order}")
    )
    bounds = pairwise(accumulate((part.rows for part in parts.values()), initial=0))
    written = [Tally(_Stretch(cursor, start, stop), table.columns, amount) for start, stop in bounds]
    sheets = [
        Sheet(
            " - ".join(map(label, dimensions, key)),
            fields_of(table.columns, amount, part.sums),
            rows,
            part.rows,
        )
        for (key, part), rows in zip(parts.items(), written, strict=True)
    ]
    saved = save(output, f"{stem_of(table)} by {by}", sheets, source_of(table), apart=apart)
    counts, sums = [rows.count for rows in written], [rows.sums for rows in written]
    notes = [fiscal_note(dimension.fiscal_start) for dimension in dimensions if dimension.fiscal][:1]
    notes.append(f"The parts hold {sum(counts):,} of the source's {counted(table.rows, 'row')}.")
    if amount:
        notes.append(amount.tie("the parts", combined(*sums), amount.in_source(tables, table)))
    lookalikes = [
        lookalike_warning(dimension, {key[i] for key in parts}) for i, dimension in enumerate(dimensions)
    ]
    used = [dimension.column for dimension in dimensions] + ([amount.column] if amount else [])
    made = counted(len(parts), "file" if apart else "sheet")
    return Outcome(
        f"Split {counted(table.rows, 'row')} by {by} into {made}.",
        preview=_preview(by, sheets, counts, amount, sums),
        warnings=[*filter(None, lookalikes), *caveats(table, used)],
        notes=[*notes, *provenance(tables, table, used)],
        saved=saved,
        data={"by": by, "parts": [{"name": s.name, "rows": n} for s, n in zip(sheets, counts, strict=True)]},
    )


def _take_wishes(table: TableInfo, phrase: Phrase) -> tuple[Phrase, set[str]]:
    """Words at either end that say what form the parts take."""
    wishes = {word for word in (*_AS_FILES, *_AS_SHEETS, *FORMATS) if not exact_column(table, word)}
    rest = phrase.strip(wishes | {word for word in _LEAD_INS if not exact_column(table, word)})
    return rest, wishes.intersection(phrase.words).difference(rest.words)


def _parts(
    task: Task, table: TableInfo, dimensions: Sequence[Dimension], amount: Amount | None
) -> dict[tuple[Any, ...], _Part]:
    keys = ", ".join(dimension.sql for dimension in dimensions)
    values = task.tables.query(f"SELECT DISTINCT {keys} FROM {table.sql}", max_rows=0)
    if values.row_count > MOST_FILES:
        by = ", ".join(dimension.name for dimension in dimensions)
        hint = "Try by month or by year." if is_dated(dimensions[0].column) else "Choose a column with fewer."
        raise UserError(
            f"{by} has {values.row_count:,} values, and a split makes at most {MOST_FILES:,} parts. {hint}"
        )
    if not values.row_count:
        raise UserError(f"{table.file} has no rows to split.")
    figures = f"{amount.currency_sql}, sum({amount.column.sql})" if amount else "'', NULL"
    parts: dict[tuple[Any, ...], _Part] = {}
    for *key, currency, total, count in task.tables.query(
        f"SELECT {keys}, {figures}, count(*) FROM {table.sql} GROUP BY ALL ORDER BY ALL"
    ).rows:
        part = parts.setdefault(tuple(key), _Part())
        part.rows += count
        part.sums = combined(part.sums, {currency: total})
    return parts


def _preview(
    by: str, sheets: Sequence[Sheet], counts: Sequence[int], amount: Amount | None, sums: Sequence[Sums]
) -> Preview:
    lines = list(zip((sheet.name for sheet in sheets), counts, sums, strict=True))
    if len(lines) > _ROWS_SHOWN:
        others = counted(len(lines) - _ROWS_SHOWN, "other")
        lines[_ROWS_SHOWN:] = [(others, sum(counts[_ROWS_SHOWN:]), combined(*sums[_ROWS_SHOWN:]))]
    lines.append(("Total", sum(counts), combined(*sums)))
    if amount is None or any(len(totals) > 1 for totals in sums):
        return Preview([by, "Rows"], [[name, f"{count:,}"] for name, count, _ in lines])
    rows = [
        [name, f"{count:,}", amount.shown(totals) if len(totals) < 2 else ""] for name, count, totals in lines
    ]
    return Preview([by, "Rows", amount.column.name], rows)


def _how_to(task: Task, table: TableInfo) -> Outcome:
    column = main_dimension(task.tables, table) or table.columns[0]
    by = f"by year of {column.name}" if is_dated(column) else f"by {column.name}"
    return Outcome(
        f"Say which column to split {table.file} by.",
        ["Each of its values gets a sheet, or with “as files” a file."],
        examples=[f"/split {by}", f"/split {by} as files"],
    )
