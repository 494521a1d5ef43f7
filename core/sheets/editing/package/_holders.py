"""Every formula of a workbook that is not in a cell: names, rules, charts, links, controls, pivot sources."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal
from urllib.parse import unquote

from core.sheets.editing.package._book import Book, Formula, Tab
from core.sheets.editing.package._box import Box, qualified
from core.sheets.editing.package._cell_xml import escape, unescape
from core.sheets.editing.package._formula import parse_formula
from core.sheets.editing.package._package import Element, link_id, links_part, local_name

Kind = Literal["plain", "name", "setting", "rule", "link", "source"]
"""A `setting` is a name that Excel keeps for itself, such as the print area."""

_RULES = {"conditionalFormatting": "conditional format", "dataValidation": "validation rule"}
_CONTROL_LINKS = ("fmlaLink", "fmlaRange", "fmlaTxbx", "fmlaGroup", "linkedCell", "listFillRange")
_OLD_CONTROL_LINK = re.compile(r"(<\w+:Fmla(?:Link|Range|Txbx|Group|Pict)>)([^<]+)")


@dataclass(frozen=True)
class Holder:
    what: str
    """For a message, such as `a chart on Plan`."""
    kind: Kind
    sheet: str
    """The sheet that it is on or belongs to, if any."""
    text: str
    write: Callable[[str], None]
    cells: tuple[Box, ...] = ()
    """What it applies to. A rule is written for the first of these cells."""
    element: Element | None = None

    @property
    def formula(self) -> Formula:
        row, column = self.cells[0][:2] if self.cells else (1, 0)
        return Formula(self.sheet, row, column, parse_formula(self.text, row, column), None)


def holders(book: Book) -> list[Holder]:
    found = [*_names(book), *_table_formulas(book), *_pivot_sources(book)]
    for tab in book.tabs:
        found += _on_sheet(book, tab) if tab.part else ()
        found += drawn_holders(book, tab)
    return [holder for holder in found if holder.text]


def areas_in(text: str | None) -> list[Box]:
    return [Box.parse(area) for area in (text or "").split() if "#" not in area]


def drawn_parts(book: Book, tab: Tab) -> Iterator[tuple[str, str]]:
    """A sheet's drawings, its charts, and the shapes drawn on those, each with its kind."""
    pending = [tab.part or book.link_of(tab).target]
    for owner in pending:
        for link in book.package.links(owner) if owner else ():
            is_drawn = link.kind in ("drawing", "chart", "chartEx", "chartUserShapes")
            if is_drawn and link.target in book.package and link.target not in pending:
                pending.append(link.target)
                yield link.kind, link.target


def _writer(changing: Callable[[], object], element: Element, key: str = "") -> Callable[[str], None]:
    def write(text: str) -> None:
        changing()
        if key:
            element.set(key, text)
        else:
            element.text = text

    return write


def _names(book: Book) -> Iterator[Holder]:
    for (scope, word), element in book.names.items():
        write = _writer(partial(book.package.change, book.part), element)
        what = "a chart" if word.startswith("_xlchart.") else f"the name {element.get('name')}"
        kind: Kind = "setting" if word.startswith("_xlnm.") or ".wvu." in word else "name"
        yield Holder(what, kind, scope, element.text or "", write, element=element)


def _table_formulas(book: Book) -> Iterator[Holder]:
    for table in book.tables:
        box, changing = table.body, partial(book.package.change, table.part)
        for column, definition in enumerate(table.columns, box.left):
            what = f"the column {table.headers[column - box.left]} of the table {table.name}"
            for tag, cells in (
                ("calculatedColumnFormula", box._replace(left=column, right=column)),
                ("totalsRowFormula", Box.at(table.box.bottom, column)),
            ):
                for item in definition.iterfind(f"{{*}}{tag}"):
                    yield Holder(
                        what, "rule", table.sheet, item.text or "", _writer(changing, item), (cells,)
                    )


def _pivot_sources(book: Book) -> Iterator[Holder]:
    for part in book.package.linked(book.part, "pivotCacheDefinition"):
        for source in book.package.tree(part).iter("{*}worksheetSource", "{*}rangeSet"):
            yield from _source("the source of a pivot table", source, partial(book.package.change, part), "")


def _source(what: str, element: Element, changing: Callable[[], object], sheet: str) -> Iterator[Holder]:
    """A reference whose sheet and cells are separate attributes."""
    key = "ref" if element.get("ref") else "name"

    def write(text: str) -> None:
        if "#REF!" not in text:
            changing()
            token = parse_formula(text, 1, 0).tokens[0]
            element.set(key, text.removeprefix(token.sheet))
            if token.sheet:
                element.set("sheet", token.sheet_name)

    if not link_id(element) and element.get(key):
        yield Holder(what, "source", sheet, qualified(element.get("sheet", ""), element.get(key)), write)


def _on_sheet(book: Book, tab: Tab) -> Iterator[Holder]:
    sheet = book.sheet(tab.name)
    frame, changing = sheet.frame, sheet.change_frame
    for owner in frame.iter(*(f"{{*}}{tag}" for tag in (*_RULES, "sparkline"))):
        cells = tuple(areas_in(owner.get("sqref") or owner.findtext("{*}sqref")))
        name = _RULES.get(local_name(owner), "sparkline")
        what = f"the {name} of {qualified(tab.name, cells[0]) if cells else tab.name}"
        kind: Kind = "plain" if name == "sparkline" else "rule"
        for item in owner.iter("{*}formula", "{*}formula1", "{*}formula2", "{*}f", "{*}cfvo"):
            key = "val" if local_name(item) == "cfvo" else ""
            text = (item.get(key) if key else item.text) or ""
            yield Holder(what, kind, tab.name, text.strip(), _writer(changing, item, key), cells)
    for item in frame.iterfind(".//{*}sparklineGroup/{*}f"):
        yield Holder(f"sparklines on {tab.name}", "plain", tab.name, item.text or "", _writer(changing, item))
    for item in frame.iter("{*}hyperlink"):
        if not link_id(item):
            write = _writer(changing, item, "location")
            yield Holder(f"a link on {tab.name}", "link", tab.name, item.get("location", ""), write)
    for item in frame.iter("{*}dataRef"):
        yield from _source(f"the consolidation on {tab.name}", item, changing, tab.name)
    controls: list[tuple[Element, Callable[[], object]]] = [(c, changing) for c in frame.iter("{*}controlPr")]
    for part in book.package.linked(tab.part, "ctrlProp"):
        controls.append((book.package.tree(part), partial(book.package.change, part)))
    for control, changing_control in controls:
        for key in _CONTROL_LINKS:
            write = _writer(changing_control, control, key)
            yield Holder(f"a control on {tab.name}", "plain", tab.name, control.get(key, ""), write)
    for part in book.package.linked(tab.part, "vmlDrawing"):
        yield from _old_controls(book, tab, part)
    yield from _inward_links(book, tab, tab.part)


def _old_controls(book: Book, tab: Tab, part: str) -> Iterator[Holder]:
    """Excel's VML is often not well-formed XML, so it is changed as text."""
    pieces = _OLD_CONTROL_LINK.split(book.package.read(part).decode(errors="surrogateescape"))

    def write(position: int, text: str) -> None:
        pieces[position] = escape(text)
        book.package.write(part, "".join(pieces).encode(errors="surrogateescape"))

    for position in range(2, len(pieces), 3):
        text = unescape(pieces[position]).strip()
        yield Holder(f"a control on {tab.name}", "plain", tab.name, text, partial(write, position))


def drawn_holders(book: Book, tab: Tab) -> Iterator[Holder]:
    for kind, part in drawn_parts(book, tab):
        tree, changing = book.package.tree(part), partial(book.package.change, part)
        what = f"a {'chart' if kind in ('chart', 'chartEx') else 'shape'} on {tab.name}"
        for item in tree.iter("{*}f", "{*}nf", "{*}sqref"):
            yield Holder(what, "plain", tab.name, item.text or "", _writer(changing, item), element=item)
        for item in tree.iter("{*}sp", "{*}cameraTool"):
            key = "textlink" if local_name(item) == "sp" else "cellRange"
            yield Holder(what, "plain", tab.name, item.get(key, ""), _writer(changing, item, key))
        yield from _inward_links(book, tab, part)


def _inward_links(book: Book, tab: Tab, part: str) -> Iterator[Holder]:
    """A shape's link to a cell is a relationship such as #Plan!A1."""

    def write(item: Element, text: str) -> None:
        book.package.change(links_part(part))
        item.set("Target", "#" + text.replace("%", "%25").replace(" ", "%20"))

    for item in book.package.tree(links_part(part)) if links_part(part) in book.package else ():
        if (target := item.get("Target", "")).startswith("#"):
            yield Holder(f"a link on {tab.name}", "link", tab.name, unquote(target[1:]), partial(write, item))
