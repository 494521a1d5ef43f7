"""Editing, whatever the file's format."""

from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from core.errors import UserError
from core.sheets.editing import _types as types
from core.sheets.editing._source import format_of, open_books
from core.sheets.editing._types import (
    AddChart,
    Edit,
    EditReport,
    FillColumn,
    RenameSheet,
    Reshaping,
    SetWidths,
    TransformCells,
    WouldLoseError,
)
from core.sheets.editing.cells._add import add_sheet, fill_column
from core.sheets.editing.cells._cautions import note_pivots
from core.sheets.editing.cells._draft import CHANGES_LISTED, Draft
from core.sheets.editing.cells._leftovers import refresh_charts
from core.sheets.editing.cells._replace import replace_text
from core.sheets.editing.cells._set import set_cells
from core.sheets.editing.cells._transform import put_values, transform_cells
from core.sheets.editing.formulas._recalculate import Outcome, recalculate
from core.sheets.editing.looks._chart import add_chart
from core.sheets.editing.looks._format import format_cells, freeze_panes, set_widths
from core.sheets.editing.looks._rules import add_rule
from core.sheets.editing.package._book import Book
from core.sheets.editing.package._box import qualified
from core.sheets.editing.package._calc_chain import prune_calc_chain
from core.sheets.editing.reshape._rows import insert_filled_column, reorder_rows, shift_lines
from core.sheets.editing.reshape._sheets import remove_sheet, rename_sheet
from core.sheets.editing.text._edits import edit_text
from core.sheets.editing.text._file import TextFile

_EDITORS: dict[type, Callable[[Draft, Any], str]] = {
    types.SetCells: set_cells,
    types.FillColumn: fill_column,
    types.PutValues: put_values,
    types.TransformCells: transform_cells,
    types.ReplaceText: replace_text,
    types.FormatCells: format_cells,
    types.SetWidths: set_widths,
    types.FreezePanes: freeze_panes,
    types.AddRule: add_rule,
    types.AddChart: add_chart,
    types.InsertRows: shift_lines,
    types.InsertColumns: shift_lines,
    types.DeleteRows: shift_lines,
    types.DeleteColumns: shift_lines,
    types.MoveColumn: shift_lines,
    types.ReorderRows: reorder_rows,
    types.AddSheet: add_sheet,
    types.RenameSheet: rename_sheet,
    types.RemoveSheet: remove_sheet,
}


def edit_workbook(
    source: Path, target: Path, edits: Sequence[Edit], *, accept_losses: bool = False, encoding: str = ""
) -> EditReport:
    """Write an edited copy of `source`; if any edit fails, write nothing.

    Raises `WouldLoseError` where something can't be kept, unless `accept_losses`.
    """
    if not edits:
        raise UserError("There is nothing to change.")
    kind = format_of(source)
    if kind == "text":
        file = TextFile(source, encoding)
        report = edit_text(file, edits)
        target.write_bytes(file.to_bytes())
        return report
    report = EditReport(())
    with open_books(source, 2) as (original, book):
        for number, stage in enumerate(_stages(edits)):
            if number:
                original = Book(book.to_bytes())
                book = Book(original.package.data)
            draft = Draft(book, accept_losses)
            summaries = tuple(_apply(draft, edit) for edit in stage)
            if kind != "xlsx":
                _risk_conversion(draft, kind)
            if any(link.kind == "origin" for link in book.package.links("")):
                draft.risk("The workbook is digitally signed, and any edit makes its signature invalid.")
            report = report.then(_report(draft, summaries, _settle(original, draft)), moves_cells(stage[0]))
        try:
            book.save(target)
        except BaseException:
            target.unlink(missing_ok=True)
            raise
    return report


def moves_cells(edit: Edit) -> bool:
    return isinstance(edit, Reshaping) or (isinstance(edit, FillColumn) and bool(edit.before))


def _stages(edits: Sequence[Edit]) -> list[list[Edit]]:
    """An edit that moves cells or reads results starts from a workbook that is calculated and whole."""
    stages: list[list[Edit]] = []
    for edit in edits:
        reads_results = isinstance(edit, TransformCells | AddChart | SetWidths)
        if not stages or moves_cells(edit) or reads_results or isinstance(stages[-1][0], RenameSheet):
            stages.append([])
        stages[-1].append(edit)
    return stages


def _apply(draft: Draft, edit: Edit) -> str:
    if isinstance(edit, FillColumn) and edit.before:
        return insert_filled_column(draft, edit)
    return _EDITORS[type(edit)](draft, edit)


def _settle(original: Book, draft: Draft) -> Outcome:
    """Bring all that follows from the cells up to date."""
    book, outcome = draft.book, Outcome()
    if draft.edited or draft.disturbed:
        # A new name changes no result, so the renamed workbook is its own check.
        before = book if draft.renamed else original
        outcome = recalculate(before, book, draft.edited, disturbed=draft.disturbed, origin=draft.origin)
    note_pivots(draft, original, [*draft.edited, *draft.reshaped, *outcome.places])
    prune_calc_chain(book, draft.edited)
    refresh_charts(draft, [*draft.edited, *outcome.places])
    if draft.deleted_cells or book.overwrote_text:
        book.forget_unused_strings()
    return outcome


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
