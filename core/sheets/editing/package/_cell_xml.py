"""One `<c>` element, to and from text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_USUAL_CELL = re.compile(r'<c r="\w+"(?: s="(\d+)")?>(?:<f>([^<]+)</f>)?(?:<v>([^<&]+)</v>)?</c>')
_FORMULA = re.compile(r"<(?:\w+:)?f(\s[^>]*?)?(?:/>|>([^<]*)</[^>]+>)")
_VALUE = re.compile(r"<(?:\w+:)?v(?:\s[^>]*?)?(?:/>|>([^<]*)<)")
_INLINE = re.compile(r"<((?:\w+:)?)is[\s>].*</\1is>", re.DOTALL)
_TEXT = re.compile(r"<(?:\w+:)?rPh\b.*?rPh>|<(?:\w+:)?t(?:\s[^>]*)?>([^<]*)", re.DOTALL)
_ENTITY = re.compile(r"&(#?\w+);")
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
# Excel writes characters that XML can't hold as _x000D_, and protects a literal `_x000D_` likewise.
_CODED = re.compile(r"_x([0-9A-Fa-f]{4})_")
_NEEDS_CODING = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def unescape(text: str) -> str:
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    if name.startswith("#"):
        return chr(int(name[2:], 16) if name[1] in "xX" else int(name[1:]))
    return _ENTITIES.get(name, entity[0])


def encode_text(text: str) -> str:
    return _NEEDS_CODING.sub(lambda char: f"_x{ord(char[0]):04X}_", text)


def decode_text(text: str) -> str:
    if "_x" not in text:
        return text
    halves = _CODED.sub(lambda code: chr(int(code[1], 16)), text)
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def rich_text(xml: str) -> str:
    """The characters of a shared or inline string, without its phonetic guide."""
    return decode_text(unescape("".join(_TEXT.findall(xml))))


def parse_attributes(tag: str) -> dict[str, str]:
    """Values stay escaped, so that they are written back as they were."""
    return {name: double or single for name, double, single in _ATTRIBUTE.findall(tag)}


def format_attributes(attributes: Mapping[str, str]) -> str:
    return "".join([f' {name}="{value}"' for name, value in attributes.items()])


@dataclass(frozen=True, slots=True)
class XmlCell:
    attributes: Mapping[str, str] = field(default_factory=dict)
    """Without `r`, the address."""
    value: str | None = None
    """The text of `<v>`, or the whole `<is>` element of an inline string."""
    formula: str | None = None
    """Empty for a cell that shares another's formula."""
    formula_attributes: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, xml: str) -> Self:
        if usual := _USUAL_CELL.fullmatch(xml):
            style, formula_text, number = usual.groups()
            return cls({"s": style} if style else {}, number, formula_text and unescape(formula_text), {})
        tag, _, inside = xml.partition(">")
        attributes = parse_attributes(tag)
        attributes.pop("r", None)
        value = None
        if attributes.get("t") == "inlineStr" and (inline := _INLINE.search(inside)):
            value = inline[0]
        elif stored := _VALUE.search(inside):
            if attributes.get("t") == "inlineStr":
                attributes["t"] = "str"
            value = unescape(stored[1] or "") or ("" if attributes.get("t") == "str" else None)
        if formula := _FORMULA.search(inside):
            return cls(attributes, value, unescape(formula[2] or ""), parse_attributes(formula[1] or ""))
        return cls(attributes, value)

    @property
    def type(self) -> str:
        return self.attributes.get("t", "n")

    @property
    def style(self) -> int:
        return int(self.attributes.get("s", 0))

    @property
    def is_empty(self) -> bool:
        return self.value is None and self.formula is None

    def with_style(self, style: int) -> Self:
        return replace(self, attributes={**self.attributes, "s": str(style)})

    def with_result(self, kind: str, value: str | None) -> Self:
        """The same formula and style with another stored value."""
        attributes = {name: text for name, text in self.attributes.items() if name not in ("t", "vm")}
        if kind != "n" and value is not None:
            attributes["t"] = kind
        return type(self)(attributes, value, self.formula, self.formula_attributes)

    def to_xml(self, address: str, prefix: str) -> str:
        inside = ""
        if self.formula is not None:
            ending = f">{escape(self.formula)}</{prefix}f>" if self.formula else "/>"
            inside = f"<{prefix}f{format_attributes(self.formula_attributes)}{ending}"
        if self.value is not None:
            inside += (
                self.value if self.type == "inlineStr" else f"<{prefix}v>{escape(self.value)}</{prefix}v>"
            )
        tag = f'<{prefix}c r="{address}"{format_attributes(self.attributes)}'
        return f"{tag}>{inside}</{prefix}c>" if inside else f"{tag}/>"


def inline_string(text: str, prefix: str) -> str:
    return f'<{prefix}is><{prefix}t xml:space="preserve">{escape(encode_text(text))}</{prefix}t></{prefix}is>'
