"""Writing values into scattered cells, with the checks that a range gets when it is set."""

from bisect import bisect
from collections.abc import Collection, Mapping
from decimal import Decimal
from itertools import islice

from core.errors import UserError
from core.sheets.editing._types import Change, Typed, Value
from core.sheets.editing.cells._cautions import check_validation
from core.sheets.editing.cells._draft import CHANGES_LISTED, MOST_CELLS, Draft
from core.sheets.editing.cells._set import describe_cell, meaning_of, release_formulas
from core.sheets.editing.cells._table_edits import follow_cells
from core.sheets.editing.cells._typed import Meaning
from core.sheets.editing.package._box import Box, Place, address
from core.sheets.editing.package._cell_xml import XmlCell
from core.sheets.editing.package._sheet import Sheet
from core.sheets.editing.package._styles import format_kind

Values = Mapping[tuple[int, int], Value | Typed]


def write_values(draft: Draft, sheet: Sheet, values: Values, number_format: str = "") -> int:
    """Returns how many cells now hold something else."""
    book, changed = draft.book, {}
    for at, value in values.items():
        meaning = meaning_of(value) if isinstance(value, Typed) else Meaning(None if value == "" else value)
        cell = sheet.get(*at)
        if cell.formula is not None or not _same(book.value(cell), meaning.value):
            changed[at] = meaning
    if not changed:
        return 0
    if len(changed) > MOST_CELLS:
        raise UserError(f"That is {len(changed):,} cells. One edit can change up to {MOST_CELLS:,}.")
    rows, columns = zip(*changed, strict=True)
    box = Box(min(rows), min(columns), max(rows), max(columns))
    require_free(draft, sheet, box, changed)
    listed = list(islice(changed, CHANGES_LISTED))
    before = [describe_cell(book, sheet, *at) for at in listed]
    if lost := sum(sheet.get(*at).formula is not None for at in changed):
        draft.note("This replaced a formula." if lost == 1 else f"This replaced {lost:,} formulas.")
    for at, meaning in changed.items():
        style = sheet.style_at(*at)
        if (
            not isinstance(meaning.value, str | None)
            and format_kind(book.styles.number_format(style)) == "text"
        ):
            sheet.put(*at, XmlCell().with_style(book.styles.derive(style, "General")))
        draft.note(meaning.doubt)
        draft.put_value(sheet, *at, meaning.value, meaning.number_format or number_format)
    for table in book.tables:
        whole = table.box
        for at in changed if table.sheet == sheet.name and whole.meets(box) else ():
            if at[0] in (whole.top, whole.bottom) and whole.holds(*at):
                follow_cells(draft, sheet, Box.at(*at))
    draft.edited += _places(sheet, changed)
    draft.changed += len(changed)
    after = [describe_cell(book, sheet, *at) for at in listed]
    draft.changes += map(Change, [sheet.name] * len(listed), [address(*at) for at in listed], before, after)
    check_validation(draft, sheet, listed)
    return len(changed)


def _places(sheet: Sheet, cells: Collection[tuple[int, int]]) -> list[Place]:
    """Few places that cover these cells and no formula, as a formula in one would count as new."""
    formulas: dict[int, list[int]] = {}
    for row, column, _ in sheet.find(f"<{sheet.prefix}f"):
        formulas.setdefault(column, []).append(row)
    boxes: dict[tuple[int, int], Box] = {}
    for row, column in cells:
        stretch, cell = (column, bisect(formulas.get(column, ()), row)), Box.at(row, column)
        boxes[stretch] = cell.around(boxes.get(stretch, cell))
    return [Place(sheet.name, box) for box in boxes.values()]


def require_free(draft: Draft, sheet: Sheet, box: Box, cells: Collection[tuple[int, int]]) -> None:
    if sheet.protected and any(draft.book.styles.locked(sheet.style_at(*at)) for at in cells):
        draft.require_unlocked(sheet, box)
    for merged in filter(box.meets, sheet.merged):
        if any(at in cells for at in islice(merged.cells(), 1, None)):
            first = address(merged.top, merged.left)
            raise UserError(f"{merged} is merged and shows only {first}. Unmerge it in Excel first.")
    formulas = {
        (formula.row, formula.column): formula
        for formula in draft.book.formulas(sheet)
        if not formula.array or any(at in cells for at in formula.array.cells())
    }
    for formula in formulas.values():
        if formula.array and not all(at in cells for at in formula.array.cells()):
            raise UserError(
                f"{formula.array} is filled by one array formula, so part of it can't be changed."
            )
    if any(at in cells for at in formulas):
        release_formulas(draft, sheet, box, formulas)


def _same(old: Value, new: Value) -> bool:
    if isinstance(new, Decimal | float | int) and not isinstance(new, bool):
        return isinstance(old, float | int) and not isinstance(old, bool) and old == float(new)
    return type(old) is type(new) and old == new
