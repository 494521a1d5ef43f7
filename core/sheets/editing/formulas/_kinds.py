"""Whether a part of a formula is one value, a cell, a range or an array, as far as its text tells."""

from collections.abc import Sequence
from dataclasses import replace

from core.sheets.editing.formulas._functions import RETURN_ARRAYS
from core.sheets.editing.formulas._parameters import ONE_VALUE, REFUSE_RANGES
from core.sheets.editing.formulas._spelling import Term, mode_of
from core.sheets.editing.package._box import LAST_COLUMN, LAST_ROW, Box
from core.sheets.editing.package._formula import Token


def kind_of(token: Token, box: Box) -> str:
    """By how it is written, since a range such as C$2:C2 grows as it is copied."""
    if box.height == LAST_ROW or box.width > LAST_COLUMN:
        return "w"
    if token.kind == "area":
        return "c" if len(token.corners) == 1 else "r"
    return "c" if box.size == 1 else "r"


def kind_at(name: str, letter: str, argument: Term) -> str:
    if letter == "m":
        return mode_of(argument)
    if letter in ONE_VALUE and not (name in REFUSE_RANGES and argument.kind == "r"):
        return argument.as_one_value()
    return "v" if letter == "p" and argument.kind == "c" else argument.kind


def applied_to(term: Term, operands: Sequence[Term]) -> Term:
    arrays = [operand for operand in operands if operand.is_many]
    if not arrays:
        return term
    boxes = [operand.box for operand in arrays if operand.box]
    height, width = max((b.height for b in boxes), default=1), max((b.width for b in boxes), default=1)
    box = Box(1, 0, height, width - 1) if len(boxes) == len(arrays) else None
    return replace(term, kind="a", box=box, from_cells=any(operand.from_cells for operand in arrays))


def result_of(name: str, arguments: Sequence[Term], letters: str) -> Term:
    """Whether a call on single values gives one value, or may give several."""
    one, many = Term("", "v"), Term("", "a", from_cells=True)
    cell, cells = Term("", "c", from_cells=True), Term("", "r", from_cells=True)
    if name == "INDEX":
        source, *indexes = arguments
        given = [index.text not in ("", "0") for index in indexes]
        picks_one = all(given) and (len(given) == 2 or source.is_flat)
        if source.kind in "crw":
            line = source.box and len(given) == 2 and any(given)
            box = _line_of(source.box, given[0]) if line else None
            return cell if picks_one else replace(cells, box=box, kind="w" if source.kind == "w" else "r")
        return one if picks_one else replace(source, from_cells=False, reference=None)
    if name == "OFFSET":
        sizes = [size.text for size in arguments[3:] if size.text]
        return cell if set(sizes) <= {"1"} and (len(sizes) == 2 or arguments[0].kind == "c") else cells
    if name == "XLOOKUP":
        return one if len(arguments) > 2 and arguments[2].is_flat else many
    if name in ("ROW", "COLUMN"):
        if not arguments or arguments[0].kind == "c":
            return one
        return replace(many, box=_line_of(arguments[0].box, name != "ROW"))
    if name == "INDIRECT":
        return cells
    passed = any(letter == "p" and a.is_many for letter, a in zip(letters, arguments, strict=True))
    return many if passed or name in RETURN_ARRAYS else one


def _line_of(box: Box | None, across: bool) -> Box | None:
    return box and (box._replace(bottom=box.top) if across else box._replace(right=box.left))
