"""Making a sheet's own settings follow a move: merges, rules, filters, links, widths, panes and breaks."""

import copy
from collections.abc import Callable
from contextlib import suppress

from core.errors import UserError
from core.sheets.editing.package._box import LAST_COLUMN, Box, Place, address
from core.sheets.editing.package._frame import freeze
from core.sheets.editing.package._holders import areas_in
from core.sheets.editing.package._package import Element, discard, local_name
from core.sheets.editing.package._sheet import Sheet
from core.sheets.editing.reshape._moves import Move, Reorder, Shift, TornError, Transfer, moved_cell

_ONE_AREA = {"hyperlink": "ref", "cellWatch": "r", "inputCells": "r", "cellSmartTags": "r"}


def follow_areas(sheet: Sheet, move: Move) -> None:
    frame, changing = sheet.frame, sheet.change_frame
    for item in list(frame.iter("{*}mergeCell")):
        _follow_merge(sheet, move, item)
    for item in list(frame.iter()):
        tag = local_name(item)
        if tag == "sqref" and (owner := item.getparent()) is not None:
            if (text := _followed(move, item.text)) != item.text:
                changing()
                item.text = text
                if not text:
                    discard(owner)
        elif key := _ONE_AREA.get(tag) or ("sqref" if "sqref" in item.attrib and tag != "selection" else ""):
            _follow_attribute(move, item, key, changing)
    follow_filters(frame, move, changing)
    if isinstance(move, Transfer):
        _transfer_layout(changing(), move)
    elif isinstance(move, Shift) and move.within.width > LAST_COLUMN:
        _follow_layout(changing(), move)


def follow_filters(root: Element, move: Move, changing: Callable[[], object]) -> None:
    """The filters and remembered sorts of a sheet, a table or a sheet's saved views."""
    for item in list(root.iter("{*}sortCondition", "{*}sortState", "{*}autoFilter", "{*}nsvFilter")):
        for old in areas_in(item.get("ref")):
            is_filter = not local_name(item).startswith("sort")
            if isinstance(move, Reorder):
                new = old if is_filter or not old.meets(move.within) else None
            else:
                new = _whole(move, old)
                lost_header = move.axis == "rows" and not moved_cell(move, old.top, old.left)
                new = None if is_filter and lost_header else new
            if new != old:
                changing()
                item.set("ref", str(new))
            if new is None:
                discard(item)
            elif is_filter and isinstance(move, Shift) and move.axis == "columns" and move.disturbs(old):
                _follow_filter_columns(item, move, old.left, new.left)


def _follow_filter_columns(item: Element, move: Shift, old_left: int, new_left: int) -> None:
    for column in [each for each in item.iter() if "colId" in each.attrib]:
        line = move.line(old_left + int(column.get("colId", 0)))
        if line is None:
            discard(column)
        else:
            column.set("colId", str(line - new_left))


def _whole(move: Move, box: Box) -> Box | None:
    """An area that the move would tear stays where it is."""
    with suppress(TornError):
        return move.box(box)
    return box


def _followed(move: Move, text: str | None) -> str | None:
    old = areas_in(text)
    new = [piece for box in old for piece in move.pieces(box)]
    return text if new == old else " ".join(map(str, new))


def _follow_attribute(move: Move, item: Element, key: str, changing: Callable[[], object]) -> None:
    if (text := _followed(move, item.get(key))) == item.get(key):
        return
    changing()
    if not text:
        discard(item)
        return
    first, *others = [text] if key == "sqref" else text.split()
    item.set(key, first)
    for other in others:
        item.addnext(twin := copy.copy(item))
        twin.set(key, other)


def _follow_merge(sheet: Sheet, move: Move, item: Element) -> None:
    old = Box.parse(item.get("ref", ""))
    try:
        new = move.box(old)
        if isinstance(move, Reorder) and move.disturbs(old):
            raise TornError
    except TornError:
        raise UserError(
            f"{Place(sheet.name, old)} is merged, and this would pull it apart. Unmerge it in Excel first."
        ) from None
    is_led_by_another = isinstance(move, Transfer) and new and move.line(old.left) != new.left
    if new == old and not is_led_by_another:
        return
    if new and (is_led_by_another or not moved_cell(move, old.top, old.left)):
        # What a merged area shows is held by its first cell.
        shown = sheet.get(old.top, old.left)
        if shown.formula is not None:
            raise UserError(
                f"{Place(sheet.name, old)} is merged and shows the formula in {address(old.top, old.left)}, "
                "which this would take from its place. Unmerge it in Excel first."
            )
        heir = move.origin(new.top, new.left)
        if is_led_by_another:
            sheet.put(old.top, old.left, sheet.get(*heir))
        sheet.put(*heir, shown)
    sheet.change_frame()
    item.set("ref", str(new))
    if new is None or new.size == 1:
        discard(item)


def _follow_layout(frame: Element, move: Shift) -> None:
    by_rows = move.axis == "rows"
    for item in frame.iterfind("{*}dimension"):
        with suppress(UserError):
            item.set("ref", str(move.box(Box.parse(item.get("ref", ""))) or "A1"))
    for view in frame.iter("{*}sheetView", "{*}customSheetView"):
        _follow_pane(view, move)
    for breaks in list(frame.iter("{*}rowBreaks" if by_rows else "{*}colBreaks")):
        _follow_breaks(breaks, move)
    for item in [] if by_rows else frame.findall("{*}cols/{*}col"):
        first, last = int(item.get("min", 1)) - 1, min(int(item.get("max", 1)) - 1, LAST_COLUMN)
        span = move.span(first, last)
        if span is None:
            discard(item)
            continue
        # New columns are as wide as the one on their left.
        inherits = move.inserted and move.lines[0] == last + 1 and item.get("hidden") not in ("1", "true")
        right = min(span[1] + move.inserted, LAST_COLUMN) if inherits else span[1]
        item.attrib.update({"min": str(span[0] + 1), "max": str(right + 1)})


def _transfer_layout(frame: Element, move: Transfer) -> None:
    """A column takes its width and its look with it. Panes and page breaks stay."""
    for item in frame.iterfind("{*}dimension"):
        with suppress(UserError):
            pieces = move.pieces(Box.parse(item.get("ref", "")))
            item.set("ref", str(pieces[0].around(pieces[-1])))
    for columns in frame.iterfind("{*}cols"):
        moved = []
        for item in columns:
            first, last = int(item.get("min", 1)) - 1, min(int(item.get("max", 1)) - 1, LAST_COLUMN)
            for piece in move.pieces(Box(1, first, 1, last)):
                moved.append(twin := copy.copy(item))
                twin.attrib.update({"min": str(piece.left + 1), "max": str(piece.right + 1)})
        columns[:] = sorted(moved, key=lambda item: int(item.get("min", 0)))


def _follow_pane(view: Element, move: Shift) -> None:
    pane = view.find("{*}pane")
    if pane is None or not pane.get("state", "").startswith("frozen"):
        return
    rows, columns = (int(float(pane.get(key, 0))) for key in ("ySplit", "xSplit"))
    count = rows if move.axis == "rows" else columns
    start = move.ends(Box.at(1, 0))[0]
    span = move.span(start, start + count - 1) if count else None
    if (new := span[1] - start + 1 if span else 0) != count:
        freeze(view, *((new, columns) if move.axis == "rows" else (rows, new)))


def _follow_breaks(breaks: Element, move: Shift) -> None:
    """A break is known by how many lines come before it."""
    start, taken = move.ends(Box.at(1, 0))[0], {0}
    for item in list(breaks):
        before = move.nearest(int(item.get("id", 0)) + start) - start
        item.set("id", str(before))
        if before in taken:
            discard(item)
        taken.add(before)
    if "manualBreakCount" in breaks.attrib:
        breaks.set("manualBreakCount", str(sum(item.get("man") in ("1", "true") for item in breaks)))
