"""Making every formula follow a move, and telling which of them may now give another result."""

import re
from collections.abc import Callable, Container
from dataclasses import replace
from functools import cache, cached_property

from core.errors import UserError
from core.sheets.editing.cells._draft import Draft
from core.sheets.editing.package._book import Book, Formula
from core.sheets.editing.package._box import WHOLE_SHEET, Box, Place, address
from core.sheets.editing.package._formula import Corner, Template
from core.sheets.editing.package._holders import Holder, holders
from core.sheets.editing.package._package import discard
from core.sheets.editing.package._sheet import Sheet
from core.sheets.editing.reshape._copies import Copies
from core.sheets.editing.reshape._losses import Losses
from core.sheets.editing.reshape._moves import Move, Reorder, Shift, TornError, moved_cell
from core.sheets.editing.reshape._rewriting import BROKEN, TOTALS, Rewriter, Rewritten, Role, reads_own_row

_TELL_POSITIONS = frozenset({"ROW", "COLUMN", "CELL", "FORMULATEXT"})


def rewrite_cells(
    book: Book, sheet: Sheet, new_text: Callable[[Formula], tuple[str, bool]], done: Container[int] = ()
) -> None:
    """`new_text` gives a formula's text, and whether its cell is about to move or go."""
    untouched, broken_up = [], set()
    for formula in book.formulas(sheet, done):
        text, moves = new_text(formula)
        cell = sheet.get(formula.row, formula.column)
        if cell.formula_attributes.get("t") != "shared":
            if cell.formula and text != cell.formula:
                sheet.put(formula.row, formula.column, replace(cell, formula=text))
        elif moves or text != formula.text:
            broken_up.add(cell.formula_attributes.get("si"))
            sheet.put(formula.row, formula.column, replace(cell, formula=text, formula_attributes={}))
        else:
            untouched.append((cell.formula_attributes.get("si"), formula))
    # Cells that share one text must all stay alike, so each gets its own once any of them differs.
    for group, formula in untouched:
        if group in broken_up:
            cell = sheet.get(formula.row, formula.column)
            sheet.put(formula.row, formula.column, replace(cell, formula=formula.text, formula_attributes={}))


def follow_formulas(draft: Draft, move: Move, losses: Losses) -> None:
    """Call before any cell, name or table has moved."""
    book, rewriter = draft.book, Rewriter(draft.book, move)
    follower = _CellFollower(draft, rewriter, losses)
    for tab in book.worksheets:
        sheet, done = book.sheet(tab.name), set()
        if (
            tab.name == move.sheet
            and isinstance(move, Shift)
            and (move.axis, move.within) == ("rows", WHOLE_SHEET)
        ):
            done = Copies(sheet, move, follower.harmless_text).follow()
        rewrite_cells(book, sheet, follower.new_text, done)
    for formula in follower.arrays:
        _follow_array(book.sheet(move.sheet), move, formula, losses)
    for holder, (text, fault) in [(each, _rewritten(rewriter, each)) for each in holders(book)]:
        if holder.kind in ("link", "setting") and fault:
            _keep_what_is_left(book, holder, text)
        else:
            losses.add(fault, holder.what)
            if text != holder.text:
                holder.write(text)
                draft.redrawn.add(holder.element)


class _CellFollower:
    def __init__(self, draft: Draft, rewriter: Rewriter, losses: Losses) -> None:
        self._draft, self._rewriter, self._move, self._losses = draft, rewriter, rewriter.move, losses
        self._reads_ranges = cache(_reads_ranges)
        self.arrays: list[Formula] = []

    def new_text(self, formula: Formula) -> tuple[str, bool]:
        move, old = self._move, (formula.row, formula.column)
        here = formula.sheet == move.sheet
        at = moved_cell(move, *old) if here else old
        if here and formula.array:
            self.arrays.append(formula)
        if at is None:
            return formula.text, True
        if here and isinstance(move, Reorder) and formula.column in move.staying and move.within.holds(*old):
            self._draft.disturbed.add((formula.sheet, *at))
            return formula.text, True
        text, fault = self._rewriter.rewrite(formula)
        if fault or self._is_disturbed(formula, at != old):
            self._draft.disturbed.add((formula.sheet, *at))
        if fault == "broken" and here and (relinked := self._relinked(formula)):
            text, fault = relinked
            self._draft.note("Running formulas now carry on from the row above each deleted one.")
        self._losses.add(fault, formula.place)
        return text, at != old

    def harmless_text(self, formula: Formula) -> str | None:
        text, fault = self._rewriter.rewrite(formula)
        return None if fault or self._is_disturbed(formula, moved=True) else text

    def _is_disturbed(self, formula: Formula, moved: bool) -> bool:
        move, references, template = self._move, self._rewriter.references, formula.template
        if references.traits(template, formula.sheet).opaque:
            return True
        by_position = not template.functions.isdisjoint(_TELL_POSITIONS)
        if by_position and moved:
            return True
        beside = isinstance(move, Reorder) and formula.sheet == move.sheet and not moved
        if not (by_position or beside or self._reads_ranges(template)):
            return False
        keeps_cells = isinstance(move, Reorder) or move.inserted
        for (sheet, box), use in references.reads(formula):
            # Where one value is wanted, Excel takes the cell of a range that is in line with the formula.
            in_line = box.size > 1 and not use.function and "SUMPRODUCT" not in template.functions
            if in_line and not formula.array and (moved or sheet == move.sheet):
                return True
            if sheet != move.sheet:
                continue
            if by_position or (isinstance(move, Reorder) and beside and reads_own_row(move, formula, box)):
                return True
            if move.disturbs(box) and not (keeps_cells and use.function in TOTALS and not use.in_operation):
                return True
        return False

    def _relinked(self, formula: Formula) -> Rewritten | None:
        """A balance whose row above is deleted takes that row's formula, and so its link upwards."""
        move, row, column = self._move, formula.row, formula.column
        if not isinstance(move, Shift) or move.axis != "rows" or move.line(row - 1) is not None:
            return None
        first = row - 1
        while first > 1 and move.line(first - 1) is None:
            first -= 1
        above = [self._templates.get((each, column)) for each in range(first, row)]
        shape, taken = formula.template.shape, above[0]
        if taken is None or any(other is None or other.shape != shape for other in above[1:]):
            return None
        # The first row of a balance has no row above, and so a formula of its own over the same columns.
        starts_alike = _own_row(taken) & _own_row(formula.template) and not self._reads_ranges(taken)
        if taken.shape != shape and not starts_alike:
            return None
        tokens = [
            token._replace(corners=tuple(_from_further_down(corner, row - first) for corner in token.corners))
            for token in taken.tokens
        ]
        result = self._rewriter.rewrite(formula._replace(template=replace(taken, tokens=tuple(tokens))))
        return None if result.fault else result

    @cached_property
    def _templates(self) -> dict[tuple[int, int], Template]:
        before = Book(self._draft.book.package.data)
        return {(f.row, f.column): f.template for f in before.formulas(before.sheet(self._move.sheet))}


def _from_further_down(corner: Corner, rows: int) -> Corner:
    """A reference to another row keeps its target, and one to the formula's own row goes with it."""
    return corner._replace(row=corner.row - rows) if corner.row and not corner.row_fixed else corner


def _own_row(template: Template) -> set[Corner]:
    corners = (token.corners[0] for token in template.tokens if token.corners and not token.sheet)
    return {corner for corner in corners if corner.row == 0}


def _reads_ranges(template: Template) -> bool:
    return any(len(use.token.corners) != 1 for use in template.uses)


def _follow_array(sheet: Sheet, move: Move, formula: Formula, losses: Losses) -> None:
    old, cell = formula.place.box, sheet.get(formula.row, formula.column)
    spills = "cm" in cell.attributes and isinstance(move, Shift) and moved_cell(move, *old[:2])
    try:
        new = move.box(old)
        if new and move.disturbs(old) and not spills:
            raise TornError
    except TornError:
        raise UserError(
            f"{Place(sheet.name, old)} is filled by one array formula, which this would split. "
            "Change the cells that it reads, or replace it with its values first."
        ) from None
    attributes = {**cell.formula_attributes, "ref": str(new)}
    for key in {"r1", "r2"} & attributes.keys() if new else ():
        at = moved_cell(move, *Box.parse(attributes[key])[:2])
        attributes |= {key: address(*at)} if at else {f"del{key[1]}": "1"}
        losses.add(None if at else "broken", f"the what-if table in {formula.place}")
    if new and attributes != cell.formula_attributes:
        sheet.put(formula.row, formula.column, replace(cell, formula_attributes=attributes))


def _rewritten(rewriter: Rewriter, holder: Holder) -> Rewritten:
    move, formula = rewriter.move, holder.formula
    if holder.cells and holder.sheet == move.sheet:
        pieces = [piece for box in holder.cells for piece in move.pieces(box)]
        if not pieces:
            return Rewritten(holder.text)
        if holder.kind == "rule":
            # It is now written for whichever of its cells comes first.
            row, column = pieces[0][:2] if isinstance(move, Reorder) else move.origin(*pieces[0][:2])
            formula = formula._replace(row=row, column=column)
    roles: dict[str, Role] = {"rule": "rule", "name": "name"}
    return rewriter.rewrite(formula, roles.get(holder.kind, "plain"))


def _keep_what_is_left(book: Book, holder: Holder, text: str) -> None:
    """A link to a deleted cell leads to the one in its place; a print area loses what was deleted."""
    if holder.element is None:
        return
    if left := ",".join(area for area in re.findall(r"(?:'[^']*'|[^,'])+", text) if BROKEN not in area):
        holder.write(left)
    else:
        book.package.change(book.part)
        discard(holder.element)
