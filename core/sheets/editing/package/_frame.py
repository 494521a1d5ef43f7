"""The part of a worksheet's XML that lies around its cells: its order, column widths and frozen panes."""

import copy

from core.sheets.editing.package._box import address
from core.sheets.editing.package._package import Element, local_name, new_child

DEFAULT_WIDTH = 8.43
# Excel calls a file corrupt if these come in any other order.
_ORDER = (
    *("sheetPr", "dimension", "sheetViews", "sheetFormatPr", "cols", "sheetData", "sheetCalcPr"),
    *("sheetProtection", "protectedRanges", "scenarios", "autoFilter", "sortState", "dataConsolidate"),
    *("customSheetViews", "mergeCells", "phoneticPr", "conditionalFormatting", "dataValidations"),
    *("hyperlinks", "printOptions", "pageMargins", "pageSetup", "headerFooter", "rowBreaks", "colBreaks"),
    *("customProperties", "cellWatches", "ignoredErrors", "smartTags", "drawing"),
)


def add_section(frame: Element, tag: str, /, **attributes: str) -> Element:
    """A new child of the worksheet, in its proper place and after any others of its kind."""
    earlier = _ORDER[: _ORDER.index(tag) + 1]
    position = max((i for i, item in enumerate(frame, 1) if local_name(item) in earlier), default=0)
    return new_child(frame, tag, position, **attributes)


def section(frame: Element, tag: str) -> Element:
    found = frame.find(f"{{*}}{tag}")
    return add_section(frame, tag) if found is None else found


def column_definition(frame: Element, column: int) -> Element | None:
    for item in frame.iterfind("{*}cols/{*}col"):
        if int(item.get("min", 0)) <= column + 1 <= int(item.get("max", 0)):
            return item
    return None


def column_width(frame: Element, column: int) -> float:
    own, usual = column_definition(frame, column), frame.find("{*}sheetFormatPr")
    default = DEFAULT_WIDTH if usual is None else usual.get("defaultColWidth", DEFAULT_WIDTH)
    return float(default if own is None else own.get("width", default))


def set_column_width(frame: Element, column: int, width: float) -> None:
    """A definition that the column shares with others is split."""
    number, columns = column + 1, section(frame, "cols")
    own = column_definition(frame, column)
    if own is None:
        own = new_child(columns, "col")
    else:
        for first, last in ((int(own.get("min", 0)), number - 1), (number + 1, int(own.get("max", 0)))):
            if first <= last:
                columns.append(other := copy.copy(own))
                other.attrib.update({"min": str(first), "max": str(last)})
    own.attrib.update({"min": str(number), "max": str(number), "width": f"{width:g}", "customWidth": "1"})
    columns[:] = sorted(columns, key=lambda item: int(item.get("min", 0)))


def freeze(view: Element, rows: int, columns: int) -> None:
    """A selection names the pane that it is in, so it goes with the old panes."""
    view[:] = [item for item in view if local_name(item) not in ("pane", "selection")]
    view.attrib.pop("topLeftCell", "")
    if rows or columns:
        splits = {name: str(count) for name, count in (("xSplit", columns), ("ySplit", rows)) if count}
        active = ("bottom" if rows else "top") + ("Right" if columns else "Left")
        corner = address(rows + 1, columns)
        new_child(view, "pane", 0, **splits, topLeftCell=corner, activePane=active, state="frozen")
