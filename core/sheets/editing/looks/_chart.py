"""A native chart in the person's own workbook. XlsxWriter draws it in a scratch one, and it is moved over."""

import io
import re
import zipfile
from collections.abc import Sequence
from typing import Any

from core.errors import UserError
from core.sheets.editing._types import AddChart
from core.sheets.editing.cells._draft import Draft
from core.sheets.editing.package._book import Book
from core.sheets.editing.package._box import Box, address, qualified
from core.sheets.editing.package._frame import add_section, column_width
from core.sheets.editing.package._package import Element, local_name, new_child, parse_xml, to_xml
from core.sheets.editing.package._sheet import Sheet

_KINDS = ("column", "bar", "line", "area", "pie", "scatter")
_MOST_POINTS, _MOST_SERIES = 32_000, 20
_SIZE = {"width": 640, "height": 360}
_COLUMNS_COVERED, _ROWS_COVERED = 10, 19
_USUAL_NAMESPACES = (
    b"http://schemas.openxmlformats.org/drawingml/2006",
    b"http://schemas.openxmlformats.org/officeDocument/2006",
)
_STRICT_NAMESPACES = (b"http://purl.oclc.org/ooxml/drawingml", b"http://purl.oclc.org/ooxml/officeDocument")
# Where a setting belongs, and what it must come before.
_UNSTATED = (
    (".", "roundedCorners", ("chart",)),
    (".//{*}title", "overlay", ("spPr", "txPr")),
    (".//{*}legend", "overlay", ("spPr", "txPr")),
    (".//{*}ser/..", "varyColors", ("ser",)),
    (".//{*}barChart/{*}ser", "invertIfNegative", ("cat",)),
    (".//{*}lineChart/{*}ser", "smooth", ()),
    (".//{*}scatterChart/{*}ser", "smooth", ()),
    (".//{*}axPos/..", "delete", ("axPos",)),
    *(
        (".//{*}dLbls", f"show{label}", ("showPercent",))
        for label in ("LegendKey", "Val", "CatName", "SerName")
    ),
    (".//{*}dLbls", "showBubbleSize", ()),
)


def add_chart(draft: Draft, edit: AddChart) -> str:
    book, sheet = draft.book, draft.book.sheet(edit.sheet)
    if edit.kind not in _KINDS:
        raise UserError(f"There is no {edit.kind} chart here. The kinds are: {', '.join(_KINDS)}.")
    labels, *series = (draft.any_area(sheet.name, cells) for cells in (edit.labels, *edit.series))
    _require_drawable(book, edit.kind, labels[1], series)
    if sheet.protected:
        draft.risk(f"The sheet {sheet.name} is protected, and its author locked its layout against changes.")
    corner = Box.parse(edit.at)[:2] if edit.at else _free_corner(book, sheet)
    chart, drawing = _drawn(book, sheet, edit, [labels, *series], corner)
    _attach(book, sheet, chart, parse_xml(drawing))
    names = [str(book.value(own.get(*at))) for own, box in series if (at := _name_cell(book, own, box))]
    subject = ", ".join(names) or ", ".join(str(box) for _, box in series)
    kind = f"{'an' if edit.kind == 'area' else 'a'} {edit.kind}"
    return f"Added {kind} chart of {subject} at {qualified(sheet.name, address(*corner))}"


def _require_drawable(book: Book, kind: str, labels: Box, series: Sequence[tuple[Sheet, Box]]) -> None:
    if not 0 < len(series) <= (1 if kind == "pie" else _MOST_SERIES):
        raise UserError(f"A pie shows one series of figures, and another chart up to {_MOST_SERIES}.")
    if labels.size > _MOST_POINTS:
        raise UserError(f"A chart can show {_MOST_POINTS:,} points, and {labels} is {labels.size:,}.")
    for sheet, box in series:
        if min(box.width, box.height) > 1 or min(labels.width, labels.height) > 1 or box.size != labels.size:
            raise UserError(
                f"The labels {labels} and the figures {box} must be single lines of equal length."
            )
        if not any(c.formula is not None or isinstance(book.stored(c), float) for *_, c in sheet.cells(box)):
            raise UserError(f"{qualified(sheet.name, box)} holds no numbers to draw.")


def _name_cell(book: Book, sheet: Sheet, box: Box) -> tuple[int, int] | None:
    row, column = (box.top - 1, box.left) if box.width == 1 else (box.top, box.left - 1)
    return (row, column) if row and column >= 0 and book.value(sheet.get(row, column)) is not None else None


def _free_corner(book: Book, sheet: Sheet) -> tuple[int, int]:
    """Right of the cells, and below whatever is drawn there."""
    row, column = 2, sheet.last_column() + 2
    drawn = sorted(
        _covered(anchor)
        for part in book.package.linked(book.tab(sheet.name).part, "drawing")
        for anchor in book.package.tree(part).iter("{*}twoCellAnchor", "{*}oneCellAnchor")
    )
    for box in drawn:
        if box.meets(Box(row, column, row + _ROWS_COVERED, column + _COLUMNS_COVERED)):
            row = box.bottom + 2
    return row, column


def _covered(anchor: Element) -> Box:
    top, left = (int(anchor.findtext(f"{{*}}from/{{*}}{tag}") or 0) for tag in ("row", "col"))
    bottom = int(anchor.findtext("{*}to/{*}row") or top + _ROWS_COVERED)
    return Box(top + 1, left, bottom + 1, int(anchor.findtext("{*}to/{*}col") or left + _COLUMNS_COVERED))


def _drawn(
    book: Book, on: Sheet, edit: AddChart, lines: Sequence[tuple[Sheet, Box]], corner: tuple[int, int]
) -> tuple[bytes, bytes]:
    """The XML of the chart, with a copy of its points, and of a drawing that holds it."""
    import xlsxwriter

    output = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(output, options) as scratch:
        pages = {name: scratch.add_worksheet(name) for name in {on.name, *(s.name for s, _ in lines)}}
        chart = scratch.add_chart({"type": edit.kind})
        references: list[dict[str, Any]] = []
        for sheet, box in lines:
            name = _name_cell(book, sheet, box)
            for row, column in [*box.cells(), *filter(None, [name])]:
                pages[sheet.name].write(row - 1, column, book.stored(sheet.get(row, column)))
            cells = [sheet.name, box.top - 1, box.left, box.bottom - 1, box.right]
            references.append(
                {"values": cells} | ({"name": [sheet.name, name[0] - 1, name[1]]} if name else {})
            )
        labels, *series = references
        shares = {"data_labels": {"percentage": True}} if edit.kind == "pie" else {}
        for each in series:
            chart.add_series({**each, **shares, "categories": labels["values"], "gap": 60})
        _style(chart, edit, [book.styles.number_format(s.get(b.top, b.left).style) for s, b in lines])
        for column in range(corner[1], corner[1] + 3 * _COLUMNS_COVERED):
            pages[on.name].set_column(column, column, column_width(on.frame, column))
        pages[on.name].insert_chart(corner[0] - 1, corner[1], chart, {"object_position": 2})
    with zipfile.ZipFile(output) as archive:
        drawn, drawing = archive.read("xl/charts/chart1.xml"), archive.read("xl/drawings/drawing1.xml")
    drawn = to_xml(_with_defaults_stated(parse_xml(drawn)))
    for usual, strict in zip(_USUAL_NAMESPACES, _STRICT_NAMESPACES, strict=True):
        if "purl.oclc.org" in book.namespace:
            drawn, drawing = drawn.replace(usual, strict), drawing.replace(usual, strict)
    return drawn, drawing


def _style(chart: Any, edit: AddChart, formats: Sequence[str]) -> None:
    """`formats` are those of the labels and of each series."""
    chart.set_size(_SIZE)
    # XlsxWriter takes a title such as Plan!A1 for a reference.
    title = re.sub(r"!(?=\$?[A-Z])", "!\u2060", " ".join(edit.title.split()))
    chart.set_title({"name": title, "name_font": {"size": 13}} if title else {})
    chart.set_legend({"position": "bottom"} if len(formats) > 2 or edit.kind == "pie" else {"none": True})
    grid = {"major_gridlines": {"visible": True, "line": {"color": "#E0E0E0"}}}
    ticks = {"major_tick_mark": "none", "minor_tick_mark": "none"}
    figures = {"num_format": formats[1], **grid, **ticks}
    labels = {"num_format": formats[0], "label_position": "low", **ticks}
    if edit.kind == "bar":
        chart.set_y_axis({**labels, "reverse": True})
        chart.set_x_axis(figures)
    elif edit.kind != "pie":
        chart.set_x_axis(labels)
        chart.set_y_axis(figures)


def _with_defaults_stated(chart: Element) -> Element:
    """XlsxWriter leaves out what Excel 2007 assumes. In a later workbook, lines would then be curves."""
    for path, tag, before in _UNSTATED:
        for owner in chart.findall(path):
            if owner.find(f"{{*}}{tag}") is None:
                position = next((at for at, item in enumerate(owner) if local_name(item) in before), None)
                new_child(owner, tag, position, val="0")
    return chart


def _attach(book: Book, sheet: Sheet, chart: bytes, drawing: Element) -> None:
    package, part, anchor = book.package, book.tab(sheet.name).part, drawing[0]
    link_attribute = f"{{{package.link_namespace}}}id"
    if not package.linked(part, "drawing"):
        drawing.remove(anchor)
        link = package.add(
            part, package.free_name(part, "../drawings/drawing{}.xml"), "drawing", to_xml(drawing)
        )
        add_section(sheet.change_frame(), "drawing").set(link_attribute, link.id)
    owner = package.linked(part, "drawing")[0]
    link = package.add(owner, package.free_name(owner, "../charts/chart{}.xml"), "chart", chart)
    tree = package.change(owner)
    number = max((int(item.get("id", 0)) for item in tree.iter("{*}cNvPr")), default=1) + 1
    for item in anchor.iter("{*}cNvPr"):
        item.attrib.update({"id": str(number), "name": f"Chart {number}"})
    for item in anchor.iter("{*}chart"):
        item.set(link_attribute, link.id)
    tree.append(anchor)
