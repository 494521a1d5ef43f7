"""Pivot tables that still show the figures from before an edit of their source."""

import re
from collections.abc import Iterator
from contextlib import suppress
from xml.etree import ElementTree
from zipfile import ZipFile

from core.sheets._address import Area, parse_area
from core.sheets._marks import STALE_PIVOT
from core.sheets._model import Note
from core.sheets.reading.formats._xlsx_package import SheetPart, related_parts

_MARK = re.compile(rf"""refreshedBy=["']{re.escape(STALE_PIVOT)}""".encode())
_OPENING_BYTES = 4096


def stale_pivots(package: ZipFile, sheet: SheetPart) -> Iterator[tuple[Area, Note]]:
    for part in _linked(package, sheet.path, "pivotTable"):
        if any(_is_marked(package, cache) for cache in _linked(package, part, "pivotCacheDefinition")):
            pivot = ElementTree.fromstring(package.read(part))
            message = (
                f"The pivot table {pivot.get('name')} on {sheet.name} is out of date: it shows the figures "
                "from before its source was edited. Open the file in Excel, which refreshes it, save it and "
                "share it again, or ask about the source's sheet."
            )
            for location in pivot.iterfind("{*}location"):
                corners = location.get("ref", "").split(":")
                if area := parse_area(f"{corners[0]}:{corners[-1]}"):
                    yield area, Note("stale_pivot", message, severity="warning")


def _linked(package: ZipFile, part: str, wanted: str) -> list[str]:
    with suppress(KeyError):  # It has no links.
        return [path for kind, path in related_parts(package, part).values() if kind == wanted and path]
    return []


def _is_marked(package: ZipFile, cache: str) -> bool:
    with package.open(cache) as xml:
        return bool(_MARK.search(xml.read(_OPENING_BYTES)))
