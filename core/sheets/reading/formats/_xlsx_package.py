"""The parts of an xlsx file that calamine doesn't expose: where each sheet is, and the number formats."""

import posixpath
from dataclasses import dataclass
from xml.etree import ElementTree
from zipfile import ZipFile

from core.sheets.reading.cells._sheet import Look

BUILT_IN_FORMATS = {
    # Dates and times are shown in the reader's own style, so only their kind matters.
    **dict.fromkeys((14, 15, 16, 17, 22), "yyyy-mm-dd"),
    **dict.fromkeys((18, 19, 20, 21, *range(27, 37), *range(50, 59)), "h:mm"),
    **dict.fromkeys((45, 46, 47), "[h]:mm:ss"),
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    49: "@",
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
}


@dataclass(frozen=True)
class SheetPart:
    name: str
    path: str
    hidden: bool


@dataclass(frozen=True)
class Book:
    sheets: list[SheetPart]
    formats: list[str]  # by cell style
    dates_1904: bool
    looks: dict[int, Look]  # the cell styles that are bold or indented


def related_parts(package: ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """For each relationship's id: the last word of its type, and the member of the zip it points to."""
    members = {name.replace("\\", "/").lower(): name for name in package.namelist()}
    folder, name = posixpath.split(part.replace("\\", "/"))
    listing = package.read(members[posixpath.join(folder, "_rels", f"{name}.rels").lower()])
    parts = {}
    for link in ElementTree.fromstring(listing):
        path = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
        parts[link.get("Id", "")] = (link.get("Type", "").rpartition("/")[2], members.get(path.lower(), ""))
    return parts


def read_book(package: ZipFile) -> Book:
    main = next(path for kind, path in related_parts(package, "").values() if kind == "officeDocument")
    parts = related_parts(package, main)
    root = ElementTree.fromstring(package.read(main))
    sheets = []
    for sheet in root.iterfind("{*}sheets/{*}sheet"):
        link = next((value for key, value in sheet.attrib.items() if key.endswith("}id")), "")
        kind, path = parts.get(link, ("", ""))
        if kind == "worksheet":
            sheets.append(SheetPart(sheet.get("name", ""), path, sheet.get("state", "visible") != "visible"))
    styles = next((path for kind, path in parts.values() if kind == "styles"), "")
    dates_1904 = any(found.get("date1904") in ("1", "true") for found in root.iterfind("{*}workbookPr"))
    style_sheet = ElementTree.fromstring(package.read(styles) if styles else "<styleSheet/>")
    return Book(sheets, _number_formats(style_sheet), dates_1904, _looks(style_sheet))


def _looks(root: ElementTree.Element) -> dict[int, Look]:
    bold = {
        str(index)
        for index, font in enumerate(root.iterfind("{*}fonts/{*}font"))
        if any(flag.get("val") not in ("0", "false") for flag in font.iterfind("{*}b"))
    }
    looks = {}
    for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        indent = next((found.get("indent", "") for found in style.iterfind("{*}alignment")), "")
        looks[index] = Look(style.get("fontId") in bold, int(indent) if indent.isdecimal() else 0)
    return {index: look for index, look in looks.items() if any(look)}


def _number_formats(root: ElementTree.Element) -> list[str]:
    own = {int(f.get("numFmtId", 0)): f.get("formatCode", "") for f in root.iterfind("{*}numFmts/{*}numFmt")}
    codes = BUILT_IN_FORMATS | own
    return [
        codes.get(int(style.get("numFmtId", 0)), "General") for style in root.iterfind("{*}cellXfs/{*}xf")
    ]
