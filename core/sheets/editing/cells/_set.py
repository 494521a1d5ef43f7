"""Setting and formatting cells."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice

from core.errors import UserError
from core.sheets.editing._types import Change, SetCells, Typed, Value
from core.sheets.editing.cells._cautions import check_validation
from core.sheets.editing.cells._draft import CHANGES_LISTED, Draft, limited
from core.sheets.editing.cells._table_edits import follow_cells
from core.sheets.editing.cells._typed import Meaning, interpret
from core.sheets.editing.formulas._formula_input import prepare_formula
from core.sheets.editing.package._book import Book, Formula
from core.sheets.editing.package._box import Box, Place, address, qualified
from core.sheets.editing.package._formula import as_shown
from core.sheets.editing.package._sheet import Sheet
from core.sheets.editing.package._styles import FormatKind, format_kind
from core.sheets.editing.package._values import show

Writer = Callable[[int, int], None]


def set_cells(draft: Draft, edit: SetCells) -> str:
    sheet, box = draft.area(edit.sheet, edit.range)
    box, grid = fit_grid(edit.value, box)
    hidden = hidden_by_merges(sheet, box)
    if chosen := set(edit.rows):
        hidden |= {at for at in box.cells() if at[0] not in chosen}
    draft.require_unlocked(sheet, box)
    formulas = {(formula.row, formula.column): formula for formula in draft.book.formulas(sheet)}
    listed = list(islice((at for at in box.cells() if at not in hidden), CHANGES_LISTED))
    before = [describe_cell(draft.book, sheet, *at, formulas.get(at)) for at in listed]
    replaced = release_formulas(draft, sheet, box, formulas)

    writer = None if len(grid) * len(grid[0]) > 1 else _writer(draft, sheet, box.top, box.left, grid[0][0])
    for row, column in box.cells():
        if (row, column) not in hidden:
            write = writer or _writer(draft, sheet, row, column, grid[row - box.top][column - box.left])
            write(row, column)
    follow_cells(draft, sheet, box)
    draft.edited.append(Place(sheet.name, box))
    draft.changed += box.size - len(hidden)
    after = [describe_cell(draft.book, sheet, *at) for at in listed]
    draft.changes += map(Change, [sheet.name] * len(listed), [address(*at) for at in listed], before, after)
    if lost := sum(sheet.get(*at).formula is None for at in replaced):
        draft.note("This replaced a formula." if lost == 1 else f"This replaced {lost:,} formulas.")
    check_validation(draft, sheet, listed)
    return summary_of_set(sheet.name, box, before[0], after)


def fit_grid(
    value: Value | Typed | Sequence[Sequence[Value | Typed]], box: Box
) -> tuple[Box, Sequence[Sequence[Value | Typed]]]:
    """One value as a grid of one; a real grid may be given just its first cell."""
    if isinstance(value, str) or not isinstance(value, Sequence):
        return box, [[value]]
    widths = {len(row) if isinstance(row, list | tuple) else 0 for row in value}
    if len(widths) != 1 or 0 in widths:
        raise UserError("Give the values as rows that all have the same length.")
    shape = Box(box.top, box.left, box.top + len(value) - 1, box.left + widths.pop() - 1)
    if box.size > 1 and box != shape:
        raise UserError(
            f"{box} is {box.height} × {box.width}, but the values are {shape.height} × {shape.width}."
        )
    return limited(Box.parse(str(shape))), value


def summary_of_set(sheet: str, box: Box, before: str, after: Sequence[str]) -> str:
    if len(after) == 1:
        return f"{qualified(sheet, box)}: {before} → {after[0]}"
    return f"{qualified(sheet, box)} set to {after[0]}{'' if len(set(after)) == 1 else ' and so on'}"


def _writer(draft: Draft, sheet: Sheet, row: int, column: int, value: Value | Typed) -> Writer:
    text = value.text.strip() if isinstance(value, Typed) else value
    if isinstance(text, str) and text.startswith("="):
        template, array = prepare_formula(draft.book, sheet.name, row, column, text)
        return lambda row, column: draft.put_formula(sheet, row, column, template, array)
    meaning = meaning_of(value)

    def write(row: int, column: int) -> None:
        kind = format_kind(draft.book.styles.number_format(sheet.style_at(row, column)))
        if kind == "text" and isinstance(value, Typed) and not isinstance(meaning.value, str | None):
            draft.note("The cell is formatted as text, so this was stored as text, as Excel would.")
            draft.put_value(sheet, row, column, text)
            return
        draft.note(meaning.doubt)
        if isinstance(meaning.value, Decimal) and isinstance(value, Typed):
            draft.note(_disguise(value.text.strip(), meaning.value, kind))
        draft.put_value(sheet, row, column, meaning.value, meaning.number_format)

    return write


def _disguise(typed: str, number: Decimal, kind: FormatKind) -> str:
    """A warning where the cell's format makes a number look like something else."""
    if kind == "percent" and abs(number) > 1 and "%" not in typed:
        return f"The cell shows percentages. If you meant {typed}%, set it again with the % sign."
    return f"The cell is formatted for {kind}s, so {typed} shows as one." if kind in ("date", "time") else ""


def meaning_of(value: Value | Typed) -> Meaning:
    text = value.text if isinstance(value, Typed) else value
    if isinstance(text, str) and text.startswith("'"):
        return Meaning(text[1:] or None)
    return interpret(value) if isinstance(value, Typed) else Meaning(None if value == "" else value)


def hidden_by_merges(sheet: Sheet, box: Box) -> set[tuple[int, int]]:
    """A merged area shows only its first cell; a value in another would be counted but never seen."""
    hidden = set()
    for merged in sheet.merged:
        if merged.meets(box):
            if not box.holds(merged.top, merged.left):
                first = address(merged.top, merged.left)
                raise UserError(f"{merged} is merged and shows only {first}. Set {first} instead.")
            hidden |= {at for at in box.cells() if merged.holds(*at)} - {(merged.top, merged.left)}
    return hidden


def release_formulas(
    draft: Draft, sheet: Sheet, box: Box, formulas: Mapping[tuple[int, int], Formula]
) -> list[tuple[int, int]]:
    """Free the formulas in `box` from the cells that rely on their XML, and say where they are."""
    for formula in formulas.values():
        if formula.array and formula.array.meets(box) and not box.covers(formula.array):
            _clear_spill(draft, sheet, box, formula, formula.array)
    inside = [at for at in formulas if box.holds(*at)]
    groups = {cell.formula_attributes.get("si") for at in inside if (cell := sheet.get(*at)).formula} - {None}
    for at, formula in formulas.items() if groups else ():
        # Only the first cell of a shared formula holds its text.
        if (cell := sheet.get(*at)).formula_attributes.get("si") in groups:
            sheet.put(*at, replace(cell, formula=formula.text, formula_attributes={}))
    return inside


def _clear_spill(draft: Draft, sheet: Sheet, box: Box, formula: Formula, filled: Box) -> None:
    first = address(formula.row, formula.column)
    spills = "cm" in sheet.get(formula.row, formula.column).attributes
    if not (spills and box.holds(formula.row, formula.column)):
        raise UserError(
            f"{filled} is filled by one array formula in {first}, so part of it can't be changed. "
            f"Set {first if spills else f'all of {filled}'}, or the cells that it reads."
        )
    for at in filled.cells():
        sheet.put(*at, sheet.get(*at).with_result("n", None))
    draft.edited.append(Place(sheet.name, filled))


def describe_cell(book: Book, sheet: Sheet, row: int, column: int, formula: Formula | None = None) -> str:
    cell = sheet.get(row, column)
    if text := formula.text if formula else cell.formula:
        return show(as_shown(text))
    return show(book.value(cell), book.styles.number_format(cell.style))
