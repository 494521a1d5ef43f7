"""The edits that make sense for a file of values alone."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from itertools import islice

from core.errors import UserError
from core.sheets.editing._source import typed_copy
from core.sheets.editing._types import (
    Change,
    DeleteColumns,
    DeleteRows,
    Edit,
    EditReport,
    FillColumn,
    InsertColumns,
    LineEdit,
    PutValues,
    ReorderRows,
    ReplaceText,
    SetCells,
    TransformCells,
    Typed,
    Value,
)
from core.sheets.editing.cells._draft import CHANGES_LISTED, limited
from core.sheets.editing.cells._replace import replacements, summary_of_replacing
from core.sheets.editing.cells._set import fit_grid, meaning_of, summary_of_set
from core.sheets.editing.cells._table_edits import require_usable_header
from core.sheets.editing.cells._transform import (
    TEXT_CHANGES,
    box_of,
    computed,
    summary_of_change,
    unknown_change,
)
from core.sheets.editing.cells._typed import Meaning
from core.sheets.editing.cells._write import Values
from core.sheets.editing.package._box import Box, address, index_of
from core.sheets.editing.package._formula import parse_formula
from core.sheets.editing.package._styles import FormatKind, format_kind, number_format_code
from core.sheets.editing.package._values import from_serial, number_text, show
from core.sheets.editing.reshape._moves import Transfer
from core.sheets.editing.reshape._rows import new_rows_of, only_empty_rows, shift_of, summary_of_shift
from core.sheets.editing.text._file import TextFile

# A spreadsheet would run such text as a formula.
_RUNS = re.compile(r"\s*(?:[=@]|[-+].*[A-Za-z(])")
_ONLY_VALUES = (
    "A CSV file holds only values: no formulas, formats or further sheets. Run /convert xlsx first."
)


def edit_text(file: TextFile, edits: Sequence[Edit]) -> EditReport:
    report = EditReport(())
    for edit in edits:
        report = report.then(_apply(file, edit), isinstance(edit, LineEdit | ReorderRows))
    return report


def _apply(file: TextFile, edit: Edit) -> EditReport:
    match edit:
        case SetCells():
            return _set(file, edit)
        case FillColumn():
            return _fill_column(file, edit)
        case PutValues():
            box = box_of(edit)
            report = _write(file, {(row, box.left): value for row, value in edit.values.items()})
            return replace(report, summaries=(summary_of_change("", box, report.changed),))
        case TransformCells():
            box = _area(file, edit.range)
            report = _write(file, _transformed(file, limited(box), edit))
            return replace(report, summaries=(summary_of_change("", box, report.changed),))
        case ReplaceText():
            return _replace(file, edit)
        case ReorderRows():
            return EditReport((_reorder(file, edit),))
    if isinstance(edit, LineEdit):
        return EditReport((_shift(file, edit),))
    raise UserError(_ONLY_VALUES)


def _area(file: TextFile, text: str) -> Box:
    used = Box(1, 0, file.height, file.width - 1)
    return Box.parse(text.rpartition("!")[2]).within(used) if text else used


def _cells(file: TextFile, box: Box) -> Iterator[tuple[tuple[int, int], str]]:
    for row in range(box.top, min(box.bottom, file.height) + 1):
        for column, text in enumerate(file.values(row)[box.left : box.right + 1], box.left):
            yield (row, column), text


def _set(file: TextFile, edit: SetCells) -> EditReport:
    box, grid = fit_grid(edit.value, limited(_area(file, edit.range)))
    values: dict[tuple[int, int], Value | Typed] = {}
    for row, column in box.cells():
        value = grid[(row - box.top) % len(grid)][(column - box.left) % len(grid[0])]
        text = value.text.strip() if isinstance(value, Typed) else value
        if isinstance(text, str) and text.startswith("="):
            raise UserError(_ONLY_VALUES)
        values[row, column] = value.removeprefix("'") if isinstance(value, str) else value
    listed = list(islice(values, CHANGES_LISTED))
    before = [show(file.get(*at) or None) for at in listed]
    notes = _write(file, values).notes
    after = [show(file.get(*at) or None) for at in listed]
    changes = tuple(Change("", address(*at), *pair) for at, *pair in zip(listed, before, after, strict=True))
    return EditReport((summary_of_set("", box, before[0], after),), changes, changed=box.size, notes=notes)


def _fill_column(file: TextFile, edit: FillColumn) -> EditReport:
    last = next((row for row in range(file.height, 1, -1) if any(file.values(row))), 2)
    data, content = Box.parse(edit.data_range or f"2:{last}"), edit.formula_or_values
    if data.top == 1:
        raise UserError("The rows start at the top of the file, so there is no place for a header.")
    top = edit.header_row or data.top - 1
    require_usable_header(edit.header, file.values(top))
    column = max(len(file.fields(row)) for row in range(top, data.bottom + 1))
    rows = list(edit.rows) or [row for row in range(data.top, data.bottom + 1) if any(file.values(row))]
    new, notes = Box(data.top, column, data.bottom, column), []
    values: dict[int, Value | Typed]
    if isinstance(content, str):
        kind = format_kind(number_format_code(edit.number_format or "General"))
        results = _computed(file, new, content, rows)
        values = {row: _as_kind(value, kind) for (row, _), value in results.items()}
        notes.append("A CSV file holds no formulas, so the column holds their results.")
    elif isinstance(content, Typed):
        values = dict.fromkeys(rows, content)
    elif len(content) == data.height:
        values = dict(enumerate(content, data.top))
    else:
        raise UserError(f"There are {len(content):,} values for {data.height:,} rows under a header.")
    if edit.before:
        _shift(file, InsertColumns("", edit.before))
        column = index_of(edit.before)
    # Every record gets the field, so that all stay equally long.
    blanks = {row: None for row in range(data.top, file.height + 1) if len(file.fields(row)) == column}
    report = _write(file, {(r, column): v for r, v in (blanks | values | {top: edit.header}).items()})
    summary = f"Added the column {edit.header} in {Box(top, column, data.bottom, column)}"
    return EditReport((summary,), changed=len(values), notes=(*report.notes, *notes))


def _computed(file: TextFile, box: Box, formula: str, rows: list[int]) -> Values:
    template = parse_formula(formula.removeprefix("="), box.top, box.left)
    areas = [token.box(box.top, box.left) for token in template.tokens if token.corners]
    read = {c for area in areas for c in range(area.left, min(area.right + box.width, file.width + 1))}
    return computed(typed_copy(file, read), "", box, formula, rows)


def _as_kind(value: Value | Typed, kind: FormatKind) -> Value | Typed:
    return from_serial(float(value), kind, False) if isinstance(value, Decimal) and kind == "date" else value


def _transformed(file: TextFile, box: Box, edit: TransformCells) -> Values:
    how, rows = edit.how.strip(), set(edit.rows or range(box.top, box.bottom + 1))
    if how.startswith("="):
        kinds = {c: _kind_of_column(file, c) for c in range(box.left, box.right + 1)}
        results = _computed(file, box, how, sorted(rows))
        return {at: _as_kind(value, kinds[at[1]]) for at, value in results.items()}
    values: dict[tuple[int, int], Value] = {}
    above: dict[int, str] = {}
    for (row, column), text in _cells(file, box):
        if how in TEXT_CHANGES:
            new = TEXT_CHANGES[how](text)
        elif how == "fill_down":
            new = above[column] = text or above.get(column, "")
        else:
            raise UserError(_ONLY_VALUES) if how in ("text", "values") else unknown_change(how)
        if row in rows and new != text and any(file.values(row)):
            values[row, column] = new
    return values


def _kind_of_column(file: TextFile, column: int) -> FormatKind:
    """Only a column of dates needs a formula's numbers turned back into what it holds."""
    pattern, dated = file.date_format(column), 0
    for text in (sample := file.sample(column)):
        with suppress(ValueError):
            dated += bool(datetime.strptime(text[:10], pattern))
    return "date" if dated * 2 >= len(sample) > 0 else "general"


def _replace(file: TextFile, edit: ReplaceText) -> EditReport:
    box = _area(file, edit.range)
    found, remark = replacements(edit, lambda: _cells(file, box))
    if not found:
        raise UserError(f"No cell of {box if edit.range else 'the file'} holds “{edit.find}”.")
    # A field is text in any case, so it gets exactly what was typed.
    texts = {at: new.text.removeprefix("'") if isinstance(new, Typed) else new for at, new in found.items()}
    report = _write(file, texts)
    summary = summary_of_replacing(edit, report.changed, str(box) if edit.range else "")
    return replace(report, summaries=(summary,), notes=(remark,) * bool(remark))


def _reorder(file: TextFile, edit: ReorderRows) -> str:
    old_rows = {new: old for old, new in new_rows_of(edit).items()}
    _require_rows(file, max(edit.order, default=1))
    if not old_rows:
        return "The rows were already in that order"
    _require_one_table(file, edit.data_range, old_rows)
    file.arrange_rows([old_rows.get(row, row) for row in range(1, file.height + 1)])
    return f"Sorted {len(edit.order):,} rows"


def _shift(file: TextFile, edit: LineEdit) -> str:
    if isinstance(edit, DeleteRows) and edit.only_empty:
        edit = only_empty_rows(edit, lambda row: any(map(str.strip, file.values(row))))
    move = shift_of("", edit)
    at, gone, rows = move.lines[0], set(move.lines), range(1, file.height + 1)
    if isinstance(move, Transfer):
        if (last := max(at, move.to)) >= file.width:
            raise UserError(f"The file has only {file.width} columns.")
        order = [move.origin(1, column)[1] for column in range(last + 1)]
        file.arrange_columns(lambda f: [*(f[c] if c < len(f) else "" for c in order), *f[last + 1 :]])
    elif move.axis == "rows" and move.inserted:
        _require_rows(file, at - 1)
        file.arrange_rows([*rows[: at - 1], *[None] * move.inserted, *rows[at - 1 :]])
    elif isinstance(edit, DeleteRows):
        _require_rows(file, at)
        _require_one_table(file, edit.data_range, gone)
        file.arrange_rows([row for row in rows if row not in gone])
    elif isinstance(edit, DeleteColumns):
        if at >= file.width or gone >= set(range(file.width)):
            raise UserError(f"The file has {file.width} columns, and one must stay.")
        file.arrange_columns(lambda fields: [f for column, f in enumerate(fields) if column not in gone])
    else:
        file.arrange_columns(lambda f: [*f[:at], *[""] * move.inserted, *f[at:]] if at <= len(f) else f)
    return summary_of_shift(move)


def _require_rows(file: TextFile, row: int) -> None:
    if row > file.height:
        raise UserError(f"The file has only {file.height:,} rows.")


def _require_one_table(file: TextFile, data_range: str, rows: Collection[int]) -> None:
    """Whole lines move, which would take along a second table that stands beyond an empty column."""
    data = _area(file, data_range)
    if data.width < file.width:
        filled = {column for row in rows for column, text in enumerate(file.values(row)) if text.strip()}
        span = {*filled, *range(data.left, data.right + 1)}
        if len(span) <= max(span) - min(span):
            raise UserError("These lines also hold cells beside the table. Run /convert xlsx first.")


def _write(file: TextFile, values: Values) -> EditReport:
    dialect = cache(lambda column: (file.decimal_mark(column), file.date_format(column)))
    changes: list[Change] = []
    changed, doubts = 0, set()
    for (row, column), value in values.items():
        mark, dates = dialect(column)
        if isinstance(value, Typed) and not value.dates and not dates.startswith("%Y"):
            value = Typed(value.text, value.decimal, "dmy" if dates.startswith("%d") else "mdy")
        meaning = meaning_of(value) if isinstance(value, Typed) else Meaning(value)
        doubts.add(meaning.doubt)
        before, after = file.get(row, column), _spelled(meaning.value, meaning.number_format, mark, dates)
        if isinstance(meaning.value, str) and _RUNS.match(after) and not _RUNS.match(before):
            after = f"'{after}"
        file.put(row, column, after)
        changed += before != after
        if before != after and len(changes) < CHANGES_LISTED:
            changes.append(Change("", address(row, column), show(before or None), show(after or None)))
    return EditReport((), tuple(changes), changed=changed, notes=tuple(sorted(doubts - {""})))


def _spelled(value: Value, number_format: str, mark: str, dates: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        percent = number_format.endswith("%")
        number = Decimal(number_text(value)).scaleb(2 * percent)
        return f"{number:f}".replace(".", mark) + "%" * percent
    if isinstance(value, date):
        return value.strftime(dates + " %H:%M:%S" * isinstance(value, datetime))
    return "" if value is None else show(value)
