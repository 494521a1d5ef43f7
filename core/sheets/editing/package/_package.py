"""The zip that holds a workbook. A part that is not written to is copied as it is."""

import codecs
import io
import itertools
import posixpath
import re
import shutil
import zipfile
import zlib
from pathlib import Path
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote

from lxml import etree

from core.errors import UserError
from core.sheets import ReadLimits

Element = etree._Element

_CONTENT_TYPES = "[Content_Types].xml"
_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.{}+xml"
_OTHER_CONTENT = {"drawing": "drawing", "chart": "drawingml.chart"}
_NO_LINKS = b'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>'
_PARSER = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True, remove_comments=True)
_DECLARATION = re.compile(rb"\A(?:\xef\xbb\xbf)?<\?xml[^>]*?encoding=[\"']([\w-]+)[^>]*>")
_COMPRESSION_LEVEL = 4
_MAY_BE_EMPTY = ("autoFilter", "commentList", "customSheetView", "nsvFilter", "namedSheetView")


class DamagedError(UserError):
    def __init__(self, cause: object) -> None:
        super().__init__(f"The workbook is damaged ({cause}). Open it in Excel, save it and share it again.")


class Link(NamedTuple):
    id: str
    kind: str
    """The last word of the relationship's type, such as `worksheet`."""
    target: str


def parse_xml(data: bytes) -> Element:
    try:
        return etree.fromstring(data, _PARSER)
    except etree.XMLSyntaxError as error:
        raise DamagedError(error.msg) from error


def new_child(parent: Element, tag: str, index: int | None = None, /, **attributes: str) -> Element:
    """A child in its parent's namespace, whichever prefix and edition of the format the file uses."""
    child = etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag).text, attributes)
    if index is not None:
        parent.insert(index, child)
    return child


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def discard(element: Element) -> None:
    """Take an element out, and with it each list that it leaves empty, which Excel would not accept."""
    parent = element.getparent()
    if parent is None:
        return
    parent.remove(element)
    if "count" in parent.attrib:
        parent.set("count", str(len(parent)))
    if local_name(parent) == "sparklines" and not len(parent):
        parent = next(parent.iterancestors())
        parent[:] = []
    if not len(parent) and local_name(parent) not in _MAY_BE_EMPTY:
        discard(parent)


def link_id(element: Element) -> str:
    return next((str(value) for key, value in element.attrib.items() if str(key).endswith("}id")), "")


def is_on(value: str | None) -> bool:
    return value in ("1", "true")


class Package:
    def __init__(self, data: bytes) -> None:
        self.data = data
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(data))
        except zipfile.BadZipFile as error:
            raise DamagedError("its zip is cut short") from error
        self._members = {_key(member.filename): member for member in self._archive.infolist()}
        self._written: dict[str, tuple[str, bytes | Element | None]] = {}
        self._trees: dict[str, Element] = {}
        if sum(member.file_size for member in self._members.values()) > ReadLimits().max_unpacked_bytes:
            raise UserError("The workbook unpacks to more than can be edited or audited. Split it up.")

    def __contains__(self, part: str) -> bool:
        key = _key(part)
        return self._written[key][1] is not None if key in self._written else key in self._members

    def read(self, part: str) -> bytes:
        """An XML part as it was stored, in UTF-8."""
        if isinstance(written := self._written.get(_key(part), (part, None))[1], bytes):
            return written
        try:
            return _as_utf8(self._archive.read(self._members[_key(part)]))
        except KeyError:
            raise DamagedError(f"{part} is missing") from None
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, LookupError) as error:
            raise DamagedError(error) from error

    def tree(self, part: str) -> Element:
        if _key(part) not in self._trees:
            self._trees[_key(part)] = parse_xml(self.read(part))
        return self._trees[_key(part)]

    def change(self, part: str) -> Element:
        """The part's tree, which will be saved with whatever is done to it."""
        tree = self.tree(part)
        self._written[_key(part)] = part, tree
        return tree

    def write(self, part: str, data: bytes) -> None:
        self._written[_key(part)] = part, data

    def links(self, part: str) -> list[Link]:
        if links_part(part) not in self:
            return []
        return [
            Link(item.get("Id", ""), item.get("Type", "").rpartition("/")[2], _target(part, item))
            for item in self.tree(links_part(part))
        ]

    def linked(self, part: str, kind: str) -> list[str]:
        return [link.target for link in self.links(part) if link.kind == kind and link.target in self]

    @property
    def link_namespace(self) -> str:
        """The format has two editions, which name their relationships differently."""
        kinds = (item.get("Type", "") for item in self.tree(links_part("")))
        return next(kind for kind in kinds if kind.endswith("/officeDocument")).rpartition("/")[0]

    def free_name(self, owner: str, pattern: str) -> str:
        """The first name such as `../charts/chart{}.xml` that no part has."""
        folder = posixpath.dirname(owner)
        names = map(pattern.format, itertools.count(1))
        return next(name for name in names if posixpath.normpath(posixpath.join(folder, name)) not in self)

    def add(self, owner: str, name: str, kind: str, data: bytes) -> Link:
        """Add a part, named from where `owner` is, with its relationship and its content type."""
        part = posixpath.normpath(posixpath.join(posixpath.dirname(owner), name))
        if links_part(owner) not in self:
            self.write(links_part(owner), _NO_LINKS)
        links = self.change(links_part(owner))
        taken = {item.get("Id") for item in links}
        new_id = next(f"rId{number}" for number in range(1, len(taken) + 2) if f"rId{number}" not in taken)
        new_child(links, "Relationship", Id=new_id, Type=f"{self.link_namespace}/{kind}", Target=name)
        content = _CONTENT_TYPE.format(_OTHER_CONTENT.get(kind, f"spreadsheetml.{kind}"))
        new_child(self.change(_CONTENT_TYPES), "Override", PartName=f"/{part}", ContentType=content)
        self.write(part, data)
        return Link(new_id, kind, part)

    def remove(self, owner: str, part: str) -> None:
        """Cut the link from `owner`, and drop each part that nothing leads to any more."""
        before = self._reachable()
        links, types = self.change(links_part(owner)), self.change(_CONTENT_TYPES)
        links[:] = [item for item in links if _target(owner, item) != part]
        for key in before - self._reachable():
            types[:] = [item for item in types if _key(item.get("PartName", "")) != key]
            for gone in (key, links_part(key)):
                self._written[gone] = gone, None
                self._trees.pop(gone, None)

    def _reachable(self) -> set[str]:
        found, pending = set(), [""]
        while pending:
            for link in self.links(pending.pop()):
                if link.target in self and _key(link.target) not in found:
                    found.add(_key(link.target))
                    pending.append(link.target)
        return found

    def save(self, target: Path | BinaryIO, compress: bool = True) -> None:
        method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
        with zipfile.ZipFile(target, "w", method, compresslevel=_COMPRESSION_LEVEL) as output:
            for key in {**self._members, **self._written}:
                if key not in self._written:
                    self._copy(self._members[key], output)
                    continue
                name, content = self._written[key]
                if content is not None:
                    name = self._members[key].filename if key in self._members else name
                    output.writestr(name, content if isinstance(content, bytes) else to_xml(content))

    def _copy(self, member: zipfile.ZipInfo, output: zipfile.ZipFile) -> None:
        try:
            with self._archive.open(member) as stored, output.open(member.filename, "w") as copy:
                shutil.copyfileobj(stored, copy, 2**20)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise DamagedError(error) from error


def to_xml(tree: Element) -> bytes:
    return b'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\r\n' + etree.tostring(
        tree, encoding="utf-8"
    )


def _key(part: str) -> str:
    return unquote(part).replace("\\", "/").lstrip("/").lower()


def links_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _target(owner: str, link: Element) -> str:
    target = link.get("Target", "")
    if link.get("TargetMode") == "External":
        return unquote(target)
    return posixpath.normpath(posixpath.join(posixpath.dirname(owner), target)).lstrip("/")


def _as_utf8(data: bytes) -> bytes:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return _DECLARATION.sub(b"", data.decode("utf-16").encode())
    declared = _DECLARATION.match(data)
    if declared and declared[1].lower() != b"utf-8":
        return data[declared.end() :].decode(declared[1].decode()).encode()
    return data
