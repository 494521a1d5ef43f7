"""Making what floats over a sheet follow a move: charts, pictures, shapes, controls and comments."""

import re
from collections.abc import Callable
from functools import partial

from core.sheets.editing.package._book import Book, Tab
from core.sheets.editing.package._box import LAST_COLUMN, LAST_ROW, Box, address
from core.sheets.editing.package._package import Element, discard, is_on, local_name
from core.sheets.editing.reshape._moves import Move, Shift, TornError, moved_cell

_SHAPE = re.compile(r"<(\w+:)shape\s(?:[^>]*[^/>])?>.*?</\1shape>", re.DOTALL)
_OLD_ANCHOR = re.compile(r"(?<=:Anchor>)\s*\d+(?:\s*,\s*-?\d+){7}\s*(?=<)")
_NOTE_ROW, _NOTE_COLUMN = (re.compile(rf"(?<=:{tag}>)\s*\d+\s*(?=<)") for tag in ("Row", "Column"))


def follow_anchors(book: Book, tab: Tab, move: Move) -> None:
    package, sheet = book.package, book.sheet(tab.name)
    for anchor in sheet.frame.iter("{*}anchor"):
        _follow_anchor(anchor, move, sheet.change_frame)
    for part in package.linked(tab.part, "drawing"):
        for anchor in package.tree(part).iter("{*}twoCellAnchor", "{*}oneCellAnchor"):
            _follow_anchor(anchor, move, partial(package.change, part))
    for part in (*package.linked(tab.part, "comments"), *package.linked(tab.part, "threadedComment")):
        for comment in list(package.tree(part).iter("{*}comment", "{*}threadedComment")):
            old = Box.parse(comment.get("ref", "A1"))[:2]
            if (new := moved_cell(move, *old)) != old:
                package.change(part)
                comment.set("ref", address(*new or old))
            if new is None:
                discard(comment)
    for part in package.linked(tab.part, "vmlDrawing"):
        before = package.read(part).decode(errors="surrogateescape")
        after = _SHAPE.sub(lambda shape: _follow_old_shape(shape[0], move), before)
        if after != before:
            package.write(part, after.encode(errors="surrogateescape"))


def _steps(move: Move, box: Box, sizes: bool) -> tuple[int, int, int, int]:
    """How far the top, left, bottom and right of an object over `box` go."""
    try:
        new = move.box(box)
    except TornError:
        return 0, 0, 0, 0
    # An object is not squeezed out of sight because the rows behind it were deleted.
    if new and sizes and new.size * 2 >= box.size:
        return new.top - box.top, new.left - box.left, new.bottom - box.bottom, new.right - box.right
    if isinstance(move, Shift):
        first = move.ends(box)[0]
        step = move.nearest(first) - first if new != box else 0
        return (step, 0, step, 0) if move.axis == "rows" else (0, step, 0, step)
    step = new.top - box.top if new else 0
    return step, 0, step, 0


def _covered(top: int, left: int, bottom: int, right: int, down: int, across: int) -> Box:
    """Anchors count from 0, and end `down` and `across` into their last cell."""
    return Box(top + 1, left, max(top + 1, bottom + (down > 0)), max(left, right - (across <= 0)))


def _follow_anchor(anchor: Element, move: Move, changing: Callable[[], object]) -> None:
    behaviour = anchor.get("editAs", "twoCell")
    if local_name(anchor) == "anchor":
        sizes, moves = is_on(anchor.get("sizeWithCells")), is_on(anchor.get("moveWithCells"))
        behaviour = "twoCell" if sizes else "oneCell" if moves else "absolute"
    corners = [corner for tag in ("from", "to") for corner in anchor.iterfind(f"{{*}}{tag}")]
    if behaviour == "absolute" or not corners:
        return
    lines = [line for corner in corners for tag in ("row", "col") for line in corner.iterfind(f"{{*}}{tag}")]
    numbers = [int(line.text or 0) for line in lines]
    offsets = [int(corners[-1].findtext(f"{{*}}{tag}") or 0) for tag in ("rowOff", "colOff")]
    box = _covered(*numbers[:2], *numbers[-2:], *offsets)
    steps = _steps(move, box, sizes=behaviour == "twoCell" and len(corners) > 1)
    for line, number, step, last in zip(lines, numbers, steps, (LAST_ROW - 1, LAST_COLUMN) * 2, strict=False):
        if step:
            changing()
            line.text = str(min(number + step, last))


def _follow_old_shape(xml: str, move: Move) -> str:
    """A note's box goes with its cell, and a control with the cells under it."""
    row, column, anchor = (pattern.search(xml) for pattern in (_NOTE_ROW, _NOTE_COLUMN, _OLD_ANCHOR))
    numbers = [int(number) for number in anchor[0].split(",")] if anchor else [0] * 8
    left, _, top, _, right, across, bottom, down = numbers
    if row and column:
        old = int(row[0]) + 1, int(column[0])
        new = moved_cell(move, *old)
        if new is None or new == old:
            return xml if new else ""
        xml = _NOTE_COLUMN.sub(str(new[1]), _NOTE_ROW.sub(str(new[0] - 1), xml))
        steps = (max(new[0] - old[0], -top), max(new[1] - old[1], -left)) * 2
    elif ":MoveWithCells" in xml:  # Despite its name, this marks a control that stays in place.
        return xml
    else:
        steps = _steps(move, _covered(top, left, bottom, right, down, across), ":SizeWithCells" not in xml)
    numbers[0::2] = left + steps[1], top + steps[0], right + steps[3], bottom + steps[2]
    return _OLD_ANCHOR.sub(", ".join(map(str, numbers)), xml) if any(steps) else xml
