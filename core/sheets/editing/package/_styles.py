"""Cell styles. A change adds a style to the end of the list, so no other cell's look can shift."""

import copy
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from core.errors import UserError
from core.sheets.editing.package._package import Element, Package, is_on, local_name, new_child, to_xml

FormatKind = Literal["general", "number", "percent", "date", "time", "text"]

_BUILT_IN_FORMATS = {
    0: "General",
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    14: "mm-dd-yy",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: "m/d/yy h:mm",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mmss.0",
    48: "##0.0E+0",
    49: "@",
}
_EAST_ASIAN_DATES = frozenset((*range(27, 32), 36, *range(50, 59)))
_FIRST_CUSTOM_FORMAT = 164
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]', re.IGNORECASE)
_FORMAT_NAMES = {
    "general": "General",
    "text": "@",
    "number": "#,##0.00",
    "integer": "#,##0",
    "percent": "0.0%",
    "date": "yyyy-mm-dd",
    "time": "hh:mm",
}
_COLOURS = {
    "yellow": "FFF2A8",
    "green": "C6EFCE",
    "red": "FFC7CE",
    "orange": "FCD5A5",
    "blue": "CFE2F7",
    "purple": "E1D5F0",
    "pink": "FAD9E6",
    "grey": "E0E0E0",
    "gray": "E0E0E0",
    "black": "000000",
    "white": "FFFFFF",
    "none": "",
}
_PLAIN_STYLES = (
    '<styleSheet xmlns="{}"><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill><fill>'
    '<patternFill patternType="gray125"/></fill></fills><borders count="1"><border/></borders>'
    '<cellStyleXfs count="1"><xf/></cellStyleXfs>'
    '<cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs></styleSheet>'
)
_SECTIONS = ("numFmts", "fonts", "fills", "borders", "cellStyleXfs", "cellXfs", "cellStyles", "dxfs")
_FONT_ORDER = ("b", "i", "strike", "condense", "extend", "outline", "shadow", "u", "vertAlign", "sz", "color")
# The pale colours that suit a fill can't be read as text.
_INKS = {
    "yellow": "9C6500",
    "green": "00703C",
    "red": "C00000",
    "orange": "C55A11",
    "blue": "1F4E9E",
    "purple": "7030A0",
    "pink": "C2185B",
    "grey": "6B6B6B",
    "gray": "6B6B6B",
    "black": "000000",
    "white": "FFFFFF",
}


@dataclass(frozen=True)
class Look:
    """What to change in a style. None, or nothing, leaves that part as it is."""

    number_format: str = ""
    fill: str | None = None
    bold: bool | None = None
    italic: bool | None = None
    ink: str = ""
    align: str = ""
    wrap: bool | None = None


def format_kind(code: str) -> FormatKind:
    bare = _LITERALS.sub("", code).lower()
    if "general" in bare or not code:
        return "general"
    if bare == "@":
        return "text"
    if re.search(r"[dy]|mmm", bare):
        return "date"
    if re.search(r"[hs]", bare):
        return "time"
    return "percent" if "%" in bare else "number"


def number_format_code(text: str) -> str:
    """A format's code from its code or its plain name. Excel would call a file with a bad one corrupt."""
    code = _FORMAT_NAMES.get(text.strip().lower(), text)
    bare = re.sub(r"(?i)general|am/pm|a/p|e[+-]", "0", _LITERALS.sub("", code))
    stray = re.search(r'(?i)(?![ymdhs])[a-z"]', bare) or bare.count("[") != bare.count("]")
    mixed = re.search(r"(?i)[ydh]", bare) and "#" in bare
    if stray or mixed or bare.count(";") > 3 or len(code) > 255 or not code.isprintable():
        raise UserError(
            f"“{text}” is not a number format. Use a code such as #,##0.00, 0.0% or yyyy-mm-dd, "
            'with any words in double quotes: 0 "kg".'
        )
    return code


def colour_code(text: str) -> str:
    """Six hex digits, or nothing for no fill."""
    code = _COLOURS.get(text.strip().lower(), text.strip().removeprefix("#").upper())
    if not re.fullmatch(r"(?:[0-9A-F]{6})?", code):
        raise UserError(f"“{text}” is not a colour. Use {', '.join(_COLOURS)}, or one such as FFF2CC.")
    return code


def ink_code(text: str) -> str:
    """A colour for text."""
    return _INKS.get(text.strip().lower()) or colour_code(text) or _INKS["black"]


class Styles:
    def __init__(self, package: Package, workbook_part: str, namespace: str) -> None:
        self._package = package
        self._workbook_part = workbook_part
        self._namespace = namespace
        self._part = next(iter(package.linked(workbook_part, "styles")), "")
        self._derived: dict[tuple[int, Look], int] = {}

    @cached_property
    def _cell_styles(self) -> list[Element]:
        return self._package.tree(self._part).findall("{*}cellXfs/{*}xf") if self._part else []

    @cached_property
    def _formats(self) -> dict[int, str]:
        custom = self._package.tree(self._part).findall("{*}numFmts/{*}numFmt") if self._part else []
        return _BUILT_IN_FORMATS | {
            int(item.get("numFmtId", 0)): item.get("formatCode", "") for item in custom
        }

    def number_format(self, style: int) -> str:
        number = int(self._cell_styles[style].get("numFmtId", 0)) if style < len(self._cell_styles) else 0
        # The remaining built-in formats depend on the reader's locale.
        return self._formats.get(number, "yyyy-mm-dd" if number in _EAST_ASIAN_DATES else "#,##0.00")

    def magnification(self, style: int) -> float:
        """How much larger its font is than the one by which columns are measured."""
        fonts = self._package.tree(self._part).findall("{*}fonts/{*}font") if self._part else []
        own = int(self._cell_styles[style].get("fontId", 0)) if style < len(self._cell_styles) else 0
        sizes = [
            float(size.get("val", 0))
            for at in (own, 0)
            for f in fonts[at : at + 1]
            for size in f.iterfind("{*}sz")
        ]
        return sizes[0] / sizes[1] if len(sizes) == 2 and all(sizes) else 1

    def wraps(self, style: int) -> bool:
        return any(is_on(item.get("wrapText")) for xf in self._cell_styles[style : style + 1] for item in xf)

    def locked(self, style: int) -> bool:
        protection = (
            self._cell_styles[style].find("{*}protection") if style < len(self._cell_styles) else None
        )
        return protection is None or protection.get("locked") not in ("0", "false")

    def derive(self, style: int, number_format: str = "", fill: str | None = None, bold: bool = False) -> int:
        return self.with_look(style, Look(number_format, fill, bold or None))

    def with_look(self, style: int, look: Look) -> int:
        """The style that differs from `style` in just these ways."""
        if (style, look) not in self._derived:
            styles = self._section("cellXfs")
            new = copy.deepcopy(styles[style]) if style < len(styles) else self._loose("xf")
            if look.number_format:
                new.attrib.update({"numFmtId": self._format_id(look.number_format), "applyNumberFormat": "1"})
            if look.fill is not None:
                new.attrib.update({"fillId": self._fill_id(look.fill), "applyFill": "1"})
            if look.bold is not None or look.italic is not None or look.ink:
                new.attrib.update({"fontId": self._font_id(new.get("fontId", "0"), look), "applyFont": "1"})
            if look.align or look.wrap is not None:
                _set_alignment(new, look)
            self._derived[style, look] = self._enlist("cellXfs", new)
            self.__dict__.pop("_cell_styles", None)
        return self._derived[style, look]

    def conditional(self, look: Look) -> int:
        """The number by which a conditional format names this look."""
        style = self._loose("dxf")
        if look.bold or look.italic or look.ink:
            _set_font(new_child(style, "font"), look)
        if look.fill:
            new_child(new_child(new_child(style, "fill"), "patternFill"), "bgColor", rgb=f"FF{look.fill}")
        return self._enlist("dxfs", style)

    def _format_id(self, code: str) -> str:
        number = next((number for number, known in self._formats.items() if known == code), None)
        if number is None:
            used = [int(item.get("numFmtId", 0)) for item in self._root().iter("{*}numFmt")]
            number = max(_FIRST_CUSTOM_FORMAT - 1, *self._formats, *used) + 1
            self._formats[number] = code
            self._enlist("numFmts", self._loose("numFmt", numFmtId=str(number), formatCode=code))
        return str(number)

    def _fill_id(self, colour: str) -> str:
        # Excel reserves the first two fills, whatever the file says they are.
        while len(fills := self._section("fills")) < 2:
            new_child(
                new_child(fills, "fill"), "patternFill", patternType=("none", "gray125")[len(fills) - 1]
            )
        fill = self._loose("fill")
        pattern = new_child(fill, "patternFill", patternType="solid" if colour else "none")
        if colour:
            new_child(pattern, "fgColor", rgb=f"FF{colour}")
        return str(self._enlist("fills", fill))

    def _font_id(self, font_id: str, look: Look) -> str:
        fonts = self._section("fonts")
        font = copy.deepcopy(fonts[int(font_id)]) if int(font_id) < len(fonts) else self._loose("font")
        _set_font(font, look)
        return str(self._enlist("fonts", font))

    def _enlist(self, name: str, item: Element) -> int:
        """The position of `item` in a list, to which it is added unless an equal one is there."""
        section = self._section(name)
        section.append(item)
        position = [to_xml(other) for other in section].index(to_xml(item))
        if position < len(section) - 1:
            section.remove(item)
        section.set("count", str(len(section)))
        return position

    def _loose(self, tag: str, **attributes: str) -> Element:
        return self._root().makeelement(f"{{{self._namespace}}}{tag}", attributes)

    def _section(self, name: str) -> Element:
        root = self._root()
        if (section := root.find(f"{{*}}{name}")) is not None:
            return section
        earlier = _SECTIONS[: _SECTIONS.index(name)]
        return new_child(root, name, sum(local_name(item) in earlier for item in root))

    def _root(self) -> Element:
        if not self._part:
            plain = _PLAIN_STYLES.format(self._namespace).encode()
            self._part = self._package.add(self._workbook_part, "styles.xml", "styles", plain).target
        return self._package.change(self._part)


def _set_font(font: Element, look: Look) -> None:
    for tag, wanted in (("b", look.bold), ("i", look.italic), ("color", look.ink or None)):
        if wanted is not None:
            font[:] = [item for item in font if local_name(item) != tag]
        if wanted:
            position = sum(local_name(item) in _FONT_ORDER[: _FONT_ORDER.index(tag)] for item in font)
            new_child(font, tag, position, **({"rgb": f"FF{look.ink}"} if tag == "color" else {}))


def _set_alignment(style: Element, look: Look) -> None:
    alignment = style.find("{*}alignment")
    if alignment is None:
        alignment = new_child(style, "alignment", 0)
    if look.align:
        alignment.set("horizontal", look.align)
    if look.wrap is not None:
        alignment.set("wrapText", str(int(look.wrap)))
    style.set("applyAlignment", "1")
