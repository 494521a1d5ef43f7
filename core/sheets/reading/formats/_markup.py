"""What web systems save as .xls: HTML tables, web archives and Excel 2003 XML."""

import email
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from lxml import etree

from core.sheets._address import Area
from core.sheets.language._numbers import SUPERSCRIPTS
from core.sheets.reading.cells._sheet import Facts, Row
from core.sheets.reading.cells._stage import Grid, Stage
from core.sheets.reading.cells._words import UNCALCULATED
from core.sheets.reading.formats._workbooks import damaged

_SPREADSHEET = "urn:schemas-microsoft-com:office:spreadsheet"
_SS = f"{{{_SPREADSHEET}}}"
_MAX_SPAN = 1000
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_RAISED = str.maketrans("0123456789", SUPERSCRIPTS)


def load_markup(stage: Stage, path: Path) -> list[Grid]:
    content = path.read_bytes().lstrip()
    if content[:13].lower() == b"mime-version:":
        parts = [
            part for part in email.message_from_bytes(content).walk() if part.get_content_subtype() == "html"
        ]
        pages = [(part.get_payload(decode=True), part.get_content_charset("utf-8")) for part in parts]
        content = "".join(
            p.decode(charset, "replace") for p, charset in pages if isinstance(p, bytes)
        ).encode()
    # The file is UTF-8 by now, whatever it declares.
    content = re.sub(rb"^<\?xml[^>]*>", b"", content)
    if _SPREADSHEET.encode() in content[:4096] and re.search(rb"<(\w+:)?Workbook", content[:4096]):
        return _load_excel_xml(stage, content)
    root = etree.fromstring(content or b"<p/>", etree.HTMLParser(encoding="utf-8", huge_tree=True))
    facts = Facts()
    rows = list(_html_rows(root, facts)) if root is not None else []
    return [stage.admit(stage.load_rows(rows, facts))] if rows else []


def _as_shown(root: Any) -> None:
    """Keeps a cell's text from running into sort keys, footnote numbers and the next line."""
    for element in root.iter("span"):
        if _HIDDEN.search(element.get("style", "")):
            element.tag = "script"
    etree.strip_elements(root, "script", "style", with_tail=False)
    for element in root.iter("br", "p", "div"):
        element.tail = " " + (element.tail or "")
    for element in root.iter("sup"):
        for part in element.iter("*"):
            part.text = (part.text or "").translate(_RAISED)
    for table in root.xpath("//table[.//table]"):
        inner = table.findall(".//table")
        if len(table.xpath("tr | */tr")) > 1 and all(len(box.xpath(".//td | .//th")) < 2 for box in inner):
            for box in inner:  # a table of one cell only styles the cell that it is in
                for element in list(box.iter("table", "tr")):
                    element.tag = "span"


def _html_rows(root: Any, facts: Facts) -> Iterator[Row]:
    """The tables one under another, as Excel shows them. A table that holds tables only lays out the page."""
    _as_shown(root)
    number = 0
    for table in root.iter("table"):
        if table.find(".//table") is not None:
            continue
        covered: set[tuple[int, int]] = set()
        lines = table.xpath("caption | thead/tr") + table.xpath(".//tr[not(parent::thead or parent::tfoot)]")
        for line in lines + table.xpath("tfoot/tr"):
            number += 1
            cells = [line] if line.tag == "caption" else line.xpath("td | th")
            yield number, _html_cells(cells, number, covered, facts)
        number += 1


def _html_cells(cells: list[Any], number: int, covered: set[tuple[int, int]], facts: Facts) -> list[str]:
    values: list[str] = []
    for cell in cells:
        while (number, len(values)) in covered:
            values.append("")
        column, (down, across) = len(values), (_span(cell.get(name)) for name in ("rowspan", "colspan"))
        values += [" ".join("".join(cell.itertext()).split()), *[""] * (across - 1)]
        if down > 1 or across > 1:
            facts.merges.append(Area(number, column, number + down - 1, column + across - 1))
            covered.update((number + r, column + c) for r in range(1, down) for c in range(across))
    return values


def _span(text: str | None) -> int:
    return min(_MAX_SPAN, max(1, int(text))) if text and text.strip().isdecimal() else 1


def _load_excel_xml(stage: Stage, content: bytes) -> list[Grid]:
    try:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, huge_tree=True))
        styles = {
            style.get(f"{_SS}ID"): found.get(f"{_SS}Format", "").replace("Percent", "0.00%")
            for style in root.iter(f"{_SS}Style")
            for found in style.iter(f"{_SS}NumberFormat")
        }
        grids = []
        for sheet in root.iter(f"{_SS}Worksheet"):
            hidden = any("Hidden" in (flag.text or "") for flag in sheet.iter("{*}Visible"))
            facts = Facts(sheet.get(f"{_SS}Name", "Sheet"), hidden)
            grids.append(stage.admit(stage.load_rows(list(_xml_rows(sheet, styles, facts)), facts)))
    except (etree.XMLSyntaxError, ValueError) as error:
        raise damaged(stage) from error
    return grids


def _xml_rows(sheet: Any, styles: dict[Any, str], facts: Facts) -> Iterator[Row]:
    column = 0
    for element in sheet.iter(f"{_SS}Column"):
        first = int(element.get(f"{_SS}Index", column + 1)) - 1
        column = first + min(int(element.get(f"{_SS}Span", 0)), _MAX_SPAN) + 1
        facts.hidden_columns += range(first, column) if element.get(f"{_SS}Hidden") == "1" else ()
    number = 0
    for row in sheet.iter(f"{_SS}Row"):
        number = int(row.get(f"{_SS}Index", number + 1))
        if row.get(f"{_SS}Hidden") == "1":
            facts.hidden_rows.append(number)
        values: list[object] = []
        for cell in row.iter(f"{_SS}Cell"):
            column = int(cell.get(f"{_SS}Index", len(values) + 1)) - 1
            across, down = (int(cell.get(f"{_SS}Merge{way}", 0)) for way in ("Across", "Down"))
            value = _xml_value(cell)
            values += [*[""] * (column - len(values)), value, *[""] * across]
            if across or down:
                facts.merges.append(Area(number, column, number + down, column + across))
            if isinstance(value, float):
                number_format = styles.get(cell.get(f"{_SS}StyleID"), "")
                facts.see_format(number, column, number_format if "0" in number_format else "General")
        yield number, values


def _xml_value(cell: Any) -> object:
    data = cell.find(f"{_SS}Data")
    if data is None:
        return UNCALCULATED if cell.get(f"{_SS}Formula") else ""
    text = "".join(data.itertext())
    try:
        match data.get(f"{_SS}Type"):
            case "Number":
                return float(text)
            case "DateTime":
                return datetime.fromisoformat(text)
            case "Boolean":
                return text == "1"
    except ValueError:
        pass  # mislabelled by the program that wrote it: the text may still convert
    return text
