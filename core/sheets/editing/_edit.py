"""Editing, whatever the file's format."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from core.errors import UserError
from core.sheets.editing._source import format_of, open_books
from core.sheets.editing._text_file import TextFile, edit_text
from core.sheets.editing._types import (
    AddSheet,
    Edit,
    EditReport,
    FillColumn,
    FormatCells,
    SetCells,
    WouldLoseError,
)
from core.sheets.editing.cells._add import add_sheet, fill_column
from core.sheets.editing.cells._cautions import note_pivots
from core.sheets.editing.cells._draft import CHANGES_LISTED, Draft
from core.sheets.editing.cells._set import format_cells, set_cells
from core.sheets.editing.formulas._recalculate import Outcome, recalculate
from core.sheets.editing.package._box import qualified
from core.sheets.editing.package._calc_chain import prune_calc_chain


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
