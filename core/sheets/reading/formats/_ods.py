"""OpenDocument spreadsheets.

One pass over the XML gives values, errors, currencies, merges and hidden rows. calamine gives only the first
of these, and holds each sheet as a full rectangle.
"""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import IO, Any

from lxml import etree

from core.sheets._address import Area, column_index
from core.sheets.reading.cells._sheet import COLUMN_SUM, STYLED_ROWS, ColumnSum, Facts, Look, Row
from core.sheets.reading.cells._words import UNCALCULATED

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_FO = "{urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0}"
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_DURATION = re.compile(r"PT(\d+)H(\d+)M([\d.]+)S")
_MAX_COLUMNS = 16_384


def ods_sheets(content: IO[bytes], check_room: Callable[[int], None]) -> Iterator[tuple[list[Row], Facts]]:
    hidden_styles = set()
    looks: dict[str, Look] = {}
    rows: list[Row] = []
    facts, number, cells = Facts(), 1, 0
    tags = (f"{_TABLE}table-row", f"{_TABLE}table", f"{_STYLE}table-properties", f"{_STYLE}style")
    for _, element in etree.iterparse(content, tag=tags, resolve_entities=False, huge_tree=True):
        if element.tag == tags[0]:
            repeats = int(element.get(f"{_TABLE}number-rows-repeated", 1))
            if values := _row_values(element, number, facts):
                cells += repeats * (len(values) - values.count(""))
                check_room(cells)
                if number <= STYLED_ROWS:
                    _see_looks_and_sums(element, number, facts, looks)
                rows += [(number + step, values) for step in range(repeats)]
                if element.get(f"{_TABLE}visibility") in ("collapse", "filter"):
                    facts.hidden_rows += range(number, number + repeats)
            number += repeats
            element.clear()
        elif element.tag == tags[1]:
            if rows and rows[-1][0] > STYLED_ROWS:
                facts.looks, facts.sums = {}, {}
            facts.name = element.get(f"{_TABLE}name", "Sheet")
            facts.hidden = element.get(f"{_TABLE}style-name") in hidden_styles
            facts.hidden_columns += _hidden_columns(element)
            yield rows, facts
            rows, facts, number, cells = [], Facts(), 1, 0
            element.clear()
        elif element.tag == tags[3]:
            if any(look := _look(element)):
                looks[element.get(f"{_STYLE}name")] = look
        elif element.get(f"{_TABLE}display") == "false":
            hidden_styles.add(element.getparent().get(f"{_STYLE}name"))


def _look(style: Any) -> Look:
    given = {key: value for part in style for key, value in part.items()}
    margin = re.match(r"[\d.]+", given.get(f"{_FO}margin-left", ""))
    # Only the order of indents matters, so their unit doesn't.
    return Look(given.get(f"{_FO}font-weight") == "bold", round(float(margin[0]) * 10) if margin else 0)


def _see_looks_and_sums(row: Any, number: int, facts: Facts, looks: dict[str, Look]) -> None:
    formulas, column = {}, 0
    for cell in row:
        if look := looks.get(cell.get(f"{_TABLE}style-name")):
            facts.looks[number, column] = look
        if formula := cell.get(f"{_TABLE}formula"):
            formulas[column] = re.sub(r"^\w+:=|[][.]", "", formula).replace(";", ",")
        column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
    for column, formula in formulas.items():
        if (match := re.fullmatch(COLUMN_SUM, formula)) and column_index(match[1]) == column:
            facts.sums[number] = ColumnSum.parse(formula, frozenset(formulas))
            break


def _hidden_columns(table: Any) -> Iterator[int]:
    first = 0
    for column in table.iter(f"{_TABLE}table-column"):
        end = min(first + int(column.get(f"{_TABLE}number-columns-repeated", 1)), _MAX_COLUMNS)
        yield from range(first, end) if column.get(f"{_TABLE}visibility") == "collapse" else ()
        first = end


def _row_values(row: Any, number: int, facts: Facts) -> list[object]:
    values: list[object] = []
    column = 0
    for cell in row:
        attributes = dict(cell.items())
        repeats = min(int(attributes.get(f"{_TABLE}number-columns-repeated", 1)), _MAX_COLUMNS)
        value = _value(cell, attributes)
        if value != "":
            values += [""] * (column - len(values)) + [value] * repeats
            if isinstance(value, float):
                for step in range(repeats):
                    facts.see_format(number, column + step, _number_format(attributes))
            down = int(attributes.get(f"{_TABLE}number-rows-spanned", 1))
            across = int(attributes.get(f"{_TABLE}number-columns-spanned", 1))
            if down > 1 or across > 1:
                facts.merges.append(Area(number, column, number + down - 1, column + across - 1))
        column += repeats
    return values


def _value(cell: Any, attributes: dict[str, str]) -> object:
    kind = "" if attributes.get(_CALC_TYPE) == "error" else attributes.get(f"{_OFFICE}value-type")
    if kind in ("float", "percentage", "currency"):
        return float(attributes[f"{_OFFICE}value"])
    if kind == "date":
        return datetime.fromisoformat(attributes[f"{_OFFICE}date-value"]).replace(tzinfo=None)
    if kind == "boolean":
        return attributes[f"{_OFFICE}boolean-value"] == "true"
    if kind == "time" and (match := _DURATION.fullmatch(attributes[f"{_OFFICE}time-value"])):
        return timedelta(hours=int(match[1]), minutes=int(match[2]), seconds=float(match[3]))
    if not len(cell):
        uncalculated = kind is None and f"{_TABLE}formula" in attributes
        return UNCALCULATED if uncalculated else attributes.get(f"{_OFFICE}string-value", "")
    return "\n".join(_text(paragraph) for paragraph in cell if paragraph.tag == f"{_TEXT}p")


def _text(element: Any) -> str:
    if element.tag == f"{_TEXT}s":
        return " " * min(int(element.get(f"{_TEXT}c", 1)), 100)
    if element.tag in (f"{_TEXT}tab", f"{_TEXT}line-break"):
        return "\t" if element.tag.endswith("tab") else "\n"
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)


def _number_format(attributes: dict[str, str]) -> str:
    if currency := attributes.get(f"{_OFFICE}currency"):
        return f"[${currency}] #,##0.00"
    return "0.0%" if attributes[f"{_OFFICE}value-type"] == "percentage" else "General"
