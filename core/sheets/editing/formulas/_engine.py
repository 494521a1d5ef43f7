"""Running chosen formulas through formualizer.

The engine refuses macros, slicers and much else that has no bearing on a result, and it writes the whole
package. So it gets a bare copy, in which only the chosen formulas are still formulas, and only values
come back from it.
"""

import copy
import io
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from xml.sax.saxutils import quoteattr

from core.sheets.editing.package._book import Book, Formula
from core.sheets.editing.package._box import qualified
from core.sheets.editing.package._cell_xml import XmlCell, escape
from core.sheets.editing.package._formula import Template, function_name, parse_formula
from core.sheets.editing.package._package import Element, to_xml
from core.sheets.editing.package._references import References
from core.sheets.editing.package._sheet import Sheet
from core.sheets.editing.package._tables import ExcelTable

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"
_FOREIGN_ATTRIBUTE = re.compile(rb' (?!xml:)\w+:\w+="[^"]*"(?=[^<>]*>)')

DYNAMIC_ARRAY_METADATA = (
    '<metadata xmlns="{}" xmlns:xda="http://schemas.microsoft.com/office/spreadsheetml/2017/dynamicarray">'
    '<metadataTypes count="1"><metadataType name="XLDAPR" minSupportedVersion="120000" copy="1" pasteAll="1"'
    ' pasteValues="1" merge="1" splitFirst="1" rowColShift="1" clearFormats="1" clearComments="1" assign="1"'
    ' coerce="1" cellMeta="1"/></metadataTypes><futureMetadata name="XLDAPR" count="1"><bk><extLst>'
    '<ext uri="{{bdbb8cdc-fa1e-496e-a857-3c3f30c029c3}}">'
    '<xda:dynamicArrayProperties fDynamic="1" fCollapsed="0"/>'
    '</ext></extLst></bk></futureMetadata><cellMetadata count="1"><bk><rc t="1" v="0"/></bk></cellMetadata>'
    "</metadata>"
)


class EngineRefusedError(Exception):
    """Its message is the engine's reason."""


@dataclass(frozen=True)
class Results:
    book: Book
    """The bare copy, with the results in its cells."""
    unknown_functions: tuple[str, ...]

    def cell(self, sheet: str, row: int, column: int) -> XmlCell:
        return self.book.sheet(sheet).get(row, column)


def calculate(book: Book, live: Sequence[Formula], sheets_read: Collection[str]) -> Results:
    """Work out `live`. Every other formula counts as its stored value, and other sheets as empty."""
    import formualizer

    try:
        outcome = formualizer.recalculate_xlsx_bytes(_bare_copy(book, live, sheets_read))
    except (OSError, ValueError, RuntimeError) as error:
        raise EngineRefusedError(str(error)) from error
    return Results(Book(outcome["bytes"]), _unknown_functions(book, live))


def _unknown_functions(book: Book, live: Sequence[Formula]) -> tuple[str, ...]:
    """The engine's own report misses those that IFERROR swallows, so call each one on its own."""
    import formualizer

    templates = [*{formula.template for formula in live}]
    templates += [definition for *_, definition in _names_in_use(book, live)]
    called = {token.text for template in templates for token in template.tokens if token.kind == "function"}
    defined = {word for _, word in book.names}
    probe = formualizer.Workbook()
    probe.add_sheet("Probe")
    unknown = []
    for name in sorted(called):
        if name.lower() not in defined and not name.startswith("_xlpm."):
            probe.set_formula("Probe", 1, 1, f"={name}()")
            if probe.evaluate_cell("Probe", 1, 1) == {"type": "Error", "kind": "Name"}:
                unknown.append(function_name(name))
    return tuple(unknown)


def _bare_copy(book: Book, live: Sequence[Formula], sheets_read: Collection[str]) -> bytes:
    wanted = {*sheets_read, *(formula.sheet for formula in live)}
    tables = [table for table in book.tables if table.sheet in wanted]
    parts = {"metadata.xml": ("sheetMetadata", DYNAMIC_ARRAY_METADATA.format(_MAIN).encode())}
    for part in book.package.linked(book.part, "sharedStrings"):
        parts["sharedStrings.xml"] = "sharedStrings", _transitional(book, book.package.read(part))
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for number, tab in enumerate(book.worksheets, 1):
            own = {f"table{n}.xml": table for n, table in enumerate(tables, 1) if table.sheet == tab.name}
            sheet = _with_only(live, book.sheet(tab.name), References(book)) if tab.name in wanted else None
            parts[f"sheet{number}.xml"] = "worksheet", _bare_sheet(sheet, own)
            archive.writestr(f"xl/_rels/sheet{number}.xml.rels", _links(("table", name) for name in own))
        archive.writestr("_rels/.rels", _links([("officeDocument", "xl/workbook.xml")]))
        archive.writestr("xl/_rels/workbook.xml.rels", _links((kind, n) for n, (kind, _) in parts.items()))
        parts |= {f"table{n}.xml": ("table", _bare_table(book, table)) for n, table in enumerate(tables, 1)}
        parts["workbook.xml"] = "sheet.main", _bare_workbook(book, live)
        archive.writestr("[Content_Types].xml", _content_types((kind, n) for n, (kind, _) in parts.items()))
        for name, (_, data) in parts.items():
            archive.writestr(f"xl/{name}", data)
    return output.getvalue()


def _with_only(live: Sequence[Formula], original: Sheet, references: References) -> Sheet:
    sheet = original.copy()
    own = {(formula.row, formula.column): formula for formula in live if formula.sheet == sheet.name}
    for row, column, cell in sheet.find(f"<{sheet.prefix}f"):
        if formula := own.get((row, column)):
            array = {"t": "array", "ref": str(formula.array)} if formula.array else {}
            dynamic = {"cm": "1"} if array and "cm" in cell.attributes else {}
            sheet.put(row, column, XmlCell(dynamic, None, _in_plain_references(references, formula), array))
        else:
            sheet.put(row, column, XmlCell().with_result(cell.type, cell.value))
    return sheet


def _bare_sheet(sheet: Sheet | None, tables: Collection[str]) -> bytes:
    rows = b"".join(sheet.rows_xml()) if sheet else b""
    filtered = ""
    if sheet:
        if sheet.prefix:
            rows = re.sub(rb"<(/?)%b" % sheet.prefix.encode(), rb"<\1", rows)
        if (area := sheet.frame.find("{*}autoFilter")) is not None:
            filtered = f"<autoFilter ref={quoteattr(area.get('ref', ''))}/>"
    listed = "".join(f'<tablePart r:id="{name}"/>' for name in tables)
    table_parts = f'<tableParts count="{len(tables)}">{listed}</tableParts>' if tables else ""
    head = f'<worksheet xmlns="{_MAIN}" xmlns:r="{_LINKS}"><sheetData>'
    tail = f"</sheetData>{filtered}{table_parts}</worksheet>"
    return b"".join([head.encode(), _FOREIGN_ATTRIBUTE.sub(b"", rows), tail.encode()])


def _bare_table(book: Book, table: ExcelTable) -> bytes:
    tree = copy.deepcopy(table.tree)
    tree[:] = [*tree.findall("{*}autoFilter"), *tree.findall("{*}tableColumns")]
    _keep_attributes(tree, ("id", "name", "displayName", "ref", "headerRowCount", "totalsRowCount"))
    for column in tree.iterfind("{*}tableColumns/{*}tableColumn"):
        column[:] = []
        _keep_attributes(column, ("id", "name"))
    return _transitional(book, to_xml(tree))


def _keep_attributes(element: Element, names: Collection[str]) -> None:
    for name in set(element.keys()) - set(names):
        del element.attrib[name]


def _bare_workbook(book: Book, live: Sequence[Formula]) -> bytes:
    positions = {tab.name: position for position, tab in enumerate(book.worksheets)}
    sheets = "".join(
        f'<sheet name={quoteattr(name)} sheetId="{position + 1}" r:id="sheet{position + 1}.xml"/>'
        for name, position in positions.items()
    )
    names = ""
    for scope, name, definition in _names_in_use(book, live):
        local = f' localSheetId="{positions[scope]}"' if scope in positions else ""
        text = _in_plain_references(References(book), Formula("", 1, 0, definition, None))
        names += f"<definedName name={quoteattr(name)}{local}>{escape(text)}</definedName>"
    return (
        f'<workbook xmlns="{_MAIN}" xmlns:r="{_LINKS}"><workbookPr date1904="{int(book.date1904)}"/>'
        f"<sheets>{sheets}</sheets>{f'<definedNames>{names}</definedNames>' if names else ''}</workbook>"
    ).encode()


def _names_in_use(book: Book, live: Sequence[Formula]) -> Iterator[tuple[str, str, Template]]:
    """Old workbooks are full of dead names, any of which could make the engine give up."""
    templates = list({formula.template for formula in live})
    unused = dict(book.names)
    for template in templates:
        words = {token.text.lower() for token in template.tokens if token.kind in ("name", "function")}
        if "indirect" in words:
            words |= {word for (_, word), name in unused.items() if not re.search(r"[#\[]", name.text or "#")}
        for scope, word in [key for key in unused if key[1] in words]:
            name = unused.pop((scope, word))
            templates.append(parse_formula(name.text or "", 1, 0))
            yield scope, name.get("name", ""), templates[-1]


def _in_plain_references(references: References, formula: Formula) -> str:
    """The engine takes only some uses of Sales[Cost], and none of Jan:Dec!B2."""
    pieces = []
    for token in formula.template.tokens:
        text = token.render(formula.row, formula.column)
        # A defined name has no row of its own.
        placeable = token.kind == "table" and (formula.sheet or "#this row" not in text.lower())
        if placeable and not token.is_external and (place := references.table_place(token.text, formula)):
            text = qualified(place.sheet, re.sub(r"[A-Z]+|[0-9]+", r"$\g<0>", str(place.box)))
        elif ":" in token.sheet and (sheets := references.sheets(token.sheet_name)):
            text = ",".join(qualified(sheet, text.removeprefix(token.sheet)) for sheet in sheets)
        pieces.append(text)
    return "".join(pieces)


def _transitional(book: Book, xml: bytes) -> bytes:
    return xml if book.namespace == _MAIN else xml.replace(book.namespace.encode(), _MAIN.encode())


def _links(targets: Iterable[tuple[str, str]]) -> str:
    listed = "".join(
        f'<Relationship Id="{name.replace("/", "")}" Type="{_LINKS}/{kind}" Target="{name}"/>'
        for kind, name in targets
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'


def _content_types(parts: Iterable[tuple[str, str]]) -> str:
    listed = "".join(
        f'<Override PartName="/xl/{name}" ContentType="{_TYPE.format(kind)}"/>' for kind, name in parts
    )
    links = (
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    )
    return f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">{links}{listed}</Types>'
