"""What an edit leaves for a person to know: pivot tables to refresh, and rules that a value breaks."""

import contextlib
import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from core.errors import UserError
from core.sheets._marks import STALE_PIVOT
from core.sheets.editing.cells._draft import Draft
from core.sheets.editing.cells._leftovers import empty_pivot_cache
from core.sheets.editing.package._book import Book, Formula, Stored
from core.sheets.editing.package._box import Box, Place, address, qualified
from core.sheets.editing.package._formula import parse_formula
from core.sheets.editing.package._package import Element, link_id
from core.sheets.editing.package._references import References
from core.sheets.editing.package._sheet import Sheet
from core.sheets.editing.package._values import show

_CHOICES_SHOWN = 8
_LONGEST_LIST = 10_000
_COMPARISONS = {
    "equal": operator.eq,
    "notEqual": operator.ne,
    "lessThan": operator.lt,
    "greaterThan": operator.gt,
    "lessThanOrEqual": operator.le,
    "greaterThanOrEqual": operator.ge,
}


class _Pivot(NamedTuple):
    words: str
    cache: str
    sources: list[Place]
    shown: list[Place]


def pivots_reading(book: Book, places: Sequence[Place]) -> str:
    """The pivot tables whose source meets these places, in words; empty if there is none."""
    return " and ".join(pivot.words for pivot in _pivots(book) if _reads(pivot, places))


def _reads(pivot: _Pivot, places: Sequence[Place]) -> bool:
    return any(source.meets(place) for source in pivot.sources for place in places)


def _pivots(book: Book) -> Iterator[_Pivot]:
    for sheet, part in _pivot_parts(book):
        tree = book.package.tree(part)
        shown = [Place(sheet, Box.parse(item.get("ref", ""))) for item in tree.iterfind("{*}location")]
        for cache in book.package.linked(part, "pivotCacheDefinition"):
            # A consolidation has several ranges, and a source with a link is in another workbook.
            sources = book.package.tree(cache).iter("{*}worksheetSource", "{*}rangeSet")
            written = [
                source.get("name") or qualified(source.get("sheet", ""), source.get("ref", ""))
                for source in sources
                if not link_id(source)
            ]
            reads = [read for text in written for read in _places(book, sheet, text)]
            yield _Pivot(f"the pivot table {tree.get('name')} on {sheet}", cache, reads, shown)


def note_pivots(draft: Draft, original: Book, changed: Sequence[Place]) -> None:
    book, pivots = draft.book, list(_pivots(draft.book))
    stale = [pivot for pivot in pivots if _reads(pivot, changed)]
    for pivot in stale:
        book.package.change(pivot.cache).attrib.update({"refreshOnLoad": "1", "refreshedBy": STALE_PIVOT})
    if stale:
        draft.note(
            f"The old figures stay in {' and '.join(dict.fromkeys(pivot.words for pivot in stale))} until "
            "the file is opened in Excel, which refreshes them once editing is enabled."
        )
    had_source = {pivot.cache for pivot in _pivots(original) if pivot.sources} if draft.deleted_cells else ()
    orphans = [pivot for pivot in pivots if pivot.cache in had_source and not pivot.sources]
    for cache, sources in {pivot.cache: pivot.sources for pivot in (*stale, *orphans)}.items():
        shown = [place for pivot in pivots if pivot.cache == cache for place in pivot.shown]
        empty_pivot_cache(book, cache, sources, shown)
    for place in (place for pivot in pivots for place in pivot.shown):
        if any(map(place.meets, draft.edited)):
            draft.risk(
                f"{place} is a pivot table's output, so Excel will overwrite this change at the next "
                "refresh. Its source is the place to change it."
            )


def _pivot_parts(book: Book) -> list[tuple[str, str]]:
    return [
        (tab.name, part) for tab in book.worksheets for part in book.package.linked(tab.part, "pivotTable")
    ]


def _places(book: Book, sheet: str, reference: str) -> list[Place]:
    formula = Formula(sheet, 1, 0, parse_formula(reference, 1, 0), None)
    return [read.place for read in References(book).reads(formula)]


def check_validation(draft: Draft, sheet: Sheet, cells: Iterable[tuple[int, int]]) -> None:
    """Excel checks only what is typed into it, so a value set here would pass unnoticed."""
    for row, column in cells:
        value = draft.book.stored(sheet.get(row, column))
        for rule in sheet.frame.iter("{*}dataValidation") if value is not None else ():
            # A rule that can't be understood must not stop an edit.
            with contextlib.suppress(UserError, ValueError, IndexError):
                areas = (rule.get("sqref") or rule.findtext("{*}sqref") or "").split()
                applies = any(Box.parse(area).holds(row, column) for area in areas)
                if applies and (allowed := _allowed_instead(draft.book, sheet.name, rule, value)):
                    draft.note(
                        f"This breaks the validation rule of {address(row, column)}, which allows {allowed}."
                    )
                    return


def _allowed_instead(book: Book, sheet: str, rule: Element, value: Stored) -> str:
    operands = ["".join(map(str, item.itertext())) for item in rule.iter("{*}formula1", "{*}formula2")]
    if rule.get("type") == "list":
        choices = _choices(book, sheet, operands[0])
        if not choices or _spelling(value).casefold() in map(str.casefold, choices):
            return ""
        return ", ".join(choices[:_CHOICES_SHOWN]) + ", …" * (len(choices) > _CHOICES_SHOWN)
    if rule.get("type") not in ("whole", "decimal"):
        return ""
    limits, comparison = list(map(float, operands)), rule.get("operator", "between")
    if isinstance(value, float) and (value.is_integer() or rule.get("type") == "decimal"):
        if comparison in _COMPARISONS:
            if _COMPARISONS[comparison](value, limits[0]):
                return ""
        elif (limits[0] <= value <= limits[1]) == (comparison == "between"):
            return ""
    words = "".join(f" {char.lower()}" if char.isupper() else char for char in comparison)
    return f"{'whole numbers' if rule.get('type') == 'whole' else 'numbers'} {words} {' and '.join(operands)}"


def _choices(book: Book, sheet: str, source: str) -> list[str]:
    if source.startswith('"'):
        return [choice.strip() for choice in source.strip('"').split(",")]
    places = [] if "(" in source else _places(book, sheet, source)
    if len(places) != 1 or places[0].box.size > _LONGEST_LIST:
        return []
    values = (book.stored(book.sheet(places[0].sheet).get(*at)) for at in places[0].box.cells())
    return [_spelling(value) for value in values if value is not None]


def _spelling(value: Stored) -> str:
    return value.strip() if isinstance(value, str) else show(value)
