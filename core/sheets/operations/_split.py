"""A sheet or a file for each value of a column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice, pairwise
from typing import Any

from core.errors import UserError
from core.sheets import ROW, TableInfo
from core.sheets.language import counted, listed
from core.sheets.meaning import Meaning
from core.sheets.operations._labels import lookalike_warning
from core.sheets.operations._task import (
    Outcome,
    Preview,
    Task,
    caveats,
    provenance,
    source_of,
    stem_of,
    visible,
)
from core.sheets.operations._totals import columns_of, fields_of, totals, written_list
from core.sheets.operations.output._saving import FORMATS, QueryRows, save
from core.sheets.questions import (
    BY,
    Answer,
    Dimension,
    Phrase,
    exact_column,
    fiscal_note,
    is_dated,
    parse_dimensions,
)
from core.sheets.writing import Sheet

MOST_SHEETS = 100
MOST_FILES = 1_000
_ROWS_SHOWN = 12
_AS_FILES = frozenset({"files", "file", "workbooks", "zip"})
_AS_SHEETS = frozenset({"sheets", "sheet", "tabs"})
_LEAD_INS = frozenset({"as", "into", "in", "to", "separate", "one", "a", ","})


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
    tables, meaning = task.tables, task.meaning
    phrase, wishes = _take_wishes(meaning.table, task.phrase(meaning.table))
    dimensions = parse_dimensions(meaning, phrase.strip(BY | {"on"}), task.fiscal_start)
    if not dimensions:
        return _how_to(meaning)
    table, hidden = visible(meaning.table, [dimension.column for dimension in dimensions])
    output = replace(task.output, format=next((w for w in wishes if w in FORMATS), task.output.format))
    by = ", ".join(dimension.name for dimension in dimensions)
    parts, total = _parts(meaning, dimensions), totals(meaning, by=dimensions)
    apart = bool(wishes & _AS_FILES) or output.format != "xlsx" or len(parts) > MOST_SHEETS
    order = ", ".join([*(dimension.sql for dimension in dimensions), ROW])
    cursor = _Cursor(
        QueryRows(tables, f"SELECT {written_list(table.columns)} FROM {meaning.rows} ORDER BY {order}")
    )
    bounds = pairwise(accumulate(parts.values(), initial=0))
    # Split by its currency, each part has just one.
    one_each = total and total.question.groups == tuple(dimensions) and not meaning.wholes
    fields = fields_of(table.columns, replace(total, cautions=()) if total and one_each else None)
    sheets = [
        Sheet(
            " - ".join(map(Dimension.label, dimensions, key)),
            fields,
            _Stretch(cursor, start, stop),
            stop - start,
        )
        for key, (start, stop) in zip(parts, bounds, strict=True)
    ]
    saved = save(output, f"{stem_of(table)} by {by}", sheets, source_of(table), apart=apart)
    notes = [fiscal_note(dimension.fiscal_start) for dimension in dimensions if dimension.fiscal][:1]
    lookalikes = [
        lookalike_warning(dimension, {key[i] for key in parts}) for i, dimension in enumerate(dimensions)
    ]
    used = [*(dimension.column for dimension in dimensions), *columns_of(total)]
    return Outcome(
        f"Split {counted(table.rows, 'row')} by {by} into "
        f"{counted(len(parts), 'file' if apart else 'sheet')}.",
        preview=_preview(dimensions, parts, total),
        warnings=[
            *hidden,
            *(total.cautions if total else ()),
            *filter(None, lookalikes),
            *caveats(table, used),
        ],
        notes=[*notes, *(total.notes if total else ()), *provenance(tables, table, used)],
        saved=saved,
        data={"by": by, "parts": [{"name": sheet.name, "rows": sheet.row_count} for sheet in sheets]},
    )


def _take_wishes(table: TableInfo, phrase: Phrase) -> tuple[Phrase, set[str]]:
    """Words at either end that say what form the parts take."""
    wishes = {word for word in (*_AS_FILES, *_AS_SHEETS, *FORMATS) if not exact_column(table, word)}
    rest = phrase.strip(wishes | {word for word in _LEAD_INS if not exact_column(table, word)})
    return rest, wishes.intersection(phrase.words).difference(rest.words)


def _parts(meaning: Meaning, dimensions: Sequence[Dimension]) -> dict[tuple[Any, ...], int]:
    """The number of rows with each value."""
    keys = ", ".join(dimension.sql for dimension in dimensions)
    sql = f"SELECT {keys}, count(*) FROM {meaning.rows} GROUP BY ALL ORDER BY ALL"
    values = meaning.tables.query(sql, max_rows=MOST_FILES)
    if values.row_count > MOST_FILES:
        by = ", ".join(dimension.name for dimension in dimensions)
        hint = "Try by month or by year." if is_dated(dimensions[0].column) else "Choose a column with fewer."
        raise UserError(
            f"{by} has {values.row_count:,} values, and a split makes at most {MOST_FILES:,} parts. {hint}"
        )
    if not values.row_count:
        raise UserError(f"{meaning.table.file} has no rows to split.")
    return {row[:-1]: row[-1] for row in values.rows}


def _preview(
    dimensions: Sequence[Dimension], parts: dict[tuple[Any, ...], int], total: Answer | None
) -> Preview:
    shown: dict[tuple[Any, ...], list[str]] = {}
    for group in total.rows if total else ():
        if total and group.values[0] is not None:
            shown.setdefault(group.labels[-len(dimensions) :], []).append(total.shown(group))
    rows = [
        [" - ".join(map(Dimension.label, dimensions, key)), f"{count:,}", listed(shown.get(key, []))]
        for key, count in list(parts.items())[:_ROWS_SHOWN]
    ]
    if rest := list(parts.values())[_ROWS_SHOWN:]:
        rows.append([counted(len(rest), "other"), f"{sum(rest):,}", ""])
    rows.append(["Total", f"{sum(parts.values()):,}", total.total() if total and not total.apart else ""])
    headings = [", ".join(dimension.name for dimension in dimensions), "Rows"]
    if total is None or any(texts[1:] for texts in shown.values()):
        return Preview(headings, [row[:2] for row in rows])
    return Preview([*headings, total.question.figures[0].name], rows)


def _how_to(meaning: Meaning) -> Outcome:
    column = next(iter(meaning.labels), meaning.naming or meaning.table.columns[0])
    by = f"by year of {column.name}" if is_dated(column) else f"by {column.name}"
    return Outcome(
        f"Say which column to split {meaning.table.file} by.",
        ["Each of its values gets a sheet, or with “as files” a file."],
        examples=[f"/split {by}", f"/split {by} as files"],
    )
