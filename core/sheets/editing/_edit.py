"""Editing, reading and evaluating, whatever the file's format."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from core.errors import UserError
from core.sheets.editing._source import format_of, open_books
from core.sheets.editing._text_file import TextFile, edit_text
from core.sheets.editing._types import (
    AddSheet,
    Cell,
    Edit,
    EditReport,
    FillColumn,
    FormatCells,
    SetCells,
    Value,
    WouldLoseError,
)
from core.sheets.editing.cells._add import add_sheet, fill_column
from core.sheets.editing.cells._cautions import note_pivots
from core.sheets.editing.cells._draft import CHANGES_LISTED, Draft
from core.sheets.editing.cells._set import format_cells, set_cells
from core.sheets.editing.formulas._recalculate import Outcome, recalculate
from core.sheets.editing.package._book import Book
from core.sheets.editing.package._box import Box, Place, address, qualified
from core.sheets.editing.package._calc_chain import prune_calc_chain
from core.sheets.editing.package._formula import as_shown


def edit_workbook(
    source: Path, target: Path, edits: Sequence[Edit], *, accept_losses: bool = False
) -> EditReport:
    """Write an edited copy of `source`; if any edit fails, write nothing.

    Raises `WouldLoseError` where something can't be kept, unless `accept_losses`.
    """
    if not edits:
        raise UserError("There is nothing to change.")
    kind = format_of(source)
    if kind == "text":
        file = TextFile(source)
        report = edit_text(file, edits)
        target.write_bytes(file.to_bytes())
        return report
    with open_books(source, 2) as (original, book):
        draft = Draft(book, accept_losses)
        summaries = tuple(_apply(draft, edit) for edit in edits)
        if kind != "xlsx":
            _risk_conversion(draft, kind)
        if any(link.kind == "origin" for link in book.package.links("")):
            draft.risk("The workbook is digitally signed, and any edit makes its signature invalid.")
        outcome = recalculate(original, book, draft.edited) if draft.edited else Outcome()
        note_pivots(draft, [*draft.edited, *outcome.places])
        prune_calc_chain(book, draft.edited)
        try:
            book.save(target)
        except BaseException:
            target.unlink(missing_ok=True)
            raise
    return _report(draft, summaries, outcome)


def _apply(draft: Draft, edit: Edit) -> str:
    match edit:
        case SetCells():
            return set_cells(draft, edit)
        case FillColumn():
            return fill_column(draft, edit)
        case FormatCells():
            return format_cells(draft, edit)
        case AddSheet():
            return add_sheet(draft, edit)


def _risk_conversion(draft: Draft, kind: str) -> None:
    kept = "only values: formulas become their results, and formatting, charts, pivots and macros are lost."
    if not draft.accept_losses:
        raise WouldLoseError(
            f"An .{kind} file can't be edited in place. An edited .xlsx copy would keep {kept} "
            "To keep them, save it as .xlsx or .xlsm yourself and share that."
        )
    draft.note(f"This .xlsx copy of the .{kind} file keeps {kept}")


def _report(draft: Draft, summaries: tuple[str, ...], outcome: Outcome) -> EditReport:
    if outcome.stale:
        formulas = "1 formula" if outcome.stale == 1 else f"{outcome.stale:,} formulas"
        draft.note(
            f"Values refresh on opening the file in Excel. Until it is saved there, {formulas} will look "
            f"empty in previews and to me, because {outcome.reason}."
        )
    errors = [e for e in outcome.effects.values() if e.after.startswith("#") and not e.before.startswith("#")]
    if errors:
        more = f", and {len(errors) - 1:,} more cells show errors" if len(errors) > 1 else ""
        draft.note(f"{qualified(errors[0].sheet, errors[0].address)} now shows {errors[0].after}{more}.")
    return EditReport(
        summaries,
        changes=tuple(draft.changes[:CHANGES_LISTED]),
        effects=tuple(islice(outcome.effects.values(), CHANGES_LISTED)),
        changed=draft.changed,
        recalculated=len(outcome.effects),
        stale=outcome.stale,
        notes=tuple(draft.notes),
    )


def read_range(source: Path, sheet: str | None, range: str) -> list[Cell]:
    """The cells that hold something, row by row. A formula with no stored result has the value None."""
    with open_books(source) as (book,):
        worksheet, box = Draft(book).area(_sheet_name(source, sheet), range)
        formulas = {(f.row, f.column): f for f in book.formulas(worksheet) if box.holds(f.row, f.column)}
        cells = []
        for at in box.cells():
            if not (cell := worksheet.get(*at)).is_empty:
                formula = as_shown(formulas[at].text) if at in formulas else ""
                cells.append(
                    Cell(address(*at), book.value(cell), formula, book.styles.number_format(cell.style))
                )
        return cells


def evaluate_formula(
    source: Path, sheet: str | None, formula: str, cell: str = ""
) -> Value | list[list[Value]]:
    """What a formula would give in `cell`, by default a free one beside the first data row.

    An error is its text, such as `#N/A`; a formula that spills gives rows.
    """
    with open_books(source, 2) as (original, book):
        worksheet = book.sheet(_sheet_name(source, sheet))
        box = (
            Box.parse(cell)
            if cell
            else Box.at(_first_data_row(book, worksheet.name), worksheet.used().right + 2)
        )
        draft = Draft(book, accept_losses=True)
        worksheet.put(box.top, box.left, worksheet.get(box.top, box.left).with_style(0))
        set_cells(draft, SetCells(worksheet.name, address(*box[:2]), "=" + formula.strip().removeprefix("=")))
        outcome = recalculate(original, book, draft.edited, only_new=True)
        if outcome.stale:
            raise UserError(f"The formula can't be checked here, because {outcome.reason}.")
        filled = next(p.box for p in outcome.places if p.meets(Place(worksheet.name, Box.at(*box[:2]))))
        values = [book.value(worksheet.get(*at)) for at in filled.cells()]
    if filled.size == 1:
        return values[0]
    return [values[start : start + filled.width] for start in range(0, filled.size, filled.width)]


def _first_data_row(book: Book, sheet: str) -> int:
    return next((table.body.top for table in book.tables if table.sheet == sheet), 2)


def _sheet_name(source: Path, sheet: str | None) -> str:
    return "" if format_of(source) == "text" else sheet or ""
