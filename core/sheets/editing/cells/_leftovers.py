"""The copies of cells that a workbook keeps out of sight. What an edit removes must not stay in them."""

import itertools
from collections.abc import Iterable, Sequence

from core.sheets.editing.cells._draft import Draft
from core.sheets.editing.package._book import Book
from core.sheets.editing.package._box import Place
from core.sheets.editing.package._cell_xml import decode_text, encode_text
from core.sheets.editing.package._holders import Holder, drawn_holders
from core.sheets.editing.package._package import Element, discard, local_name, new_child
from core.sheets.editing.package._references import References
from core.sheets.editing.package._values import number_text

_MOST_POINTS = 320_000
_FLAT_CACHES = ("numCache", "strCache")
_PLACEHOLDER = "(removed {number})"


def refresh_charts(draft: Draft, changed: Sequence[Place]) -> None:
    """A chart keeps a copy of its points. If one of them has gone, all are copied again, to stay in step."""
    book, references = draft.book, References(draft.book)
    for tab in book.tabs if changed or draft.redrawn or draft.deleted_cells else ():
        for _, holders in itertools.groupby(drawn_holders(book, tab), key=_drawing_of):
            copies = [
                (holder, cache, [read.place for read in references.reads(holder.formula)])
                for holder in holders
                if (cache := _cache_of(holder)) is not None
            ]
            if any(_is_outdated(draft, changed, *copy) for copy in copies):
                for holder, cache, places in copies:
                    if places or "#REF!" in holder.text:
                        holder.write(holder.text)
                        _copy_points(book, cache, places)


def _drawing_of(holder: Holder) -> Element | None:
    return None if holder.element is None else holder.element.getroottree().getroot()


def _cache_of(holder: Holder) -> Element | None:
    cache = None if holder.element is None else holder.element.getnext()
    is_cache = cache is not None and local_name(cache) in (*_FLAT_CACHES, "multiLvlStrCache")
    return cache if is_cache and holder.text else None


def _is_outdated(
    draft: Draft, changed: Sequence[Place], holder: Holder, cache: Element, places: Sequence[Place]
) -> bool:
    if "#REF!" in holder.text:
        return draft.deleted_cells and cache.find(".//{*}pt") is not None
    count = cache.find("{*}ptCount")
    is_resized = count is not None and count.get("val") != str(sum(place.box.size for place in places))
    if is_resized and holder.element in draft.redrawn:
        return True
    if not any(place.meets(other) for place in places for other in changed):
        return False
    points = cache.findall(".//{*}pt")
    if local_name(cache) == "numCache":
        return len(points) > sum(1 for name, box in places for _ in draft.book.sheet(name).cells(box))
    return bool(_gone_from(draft.book, places, map(_text_of, points)))


def _text_of(point: Element) -> str:
    return decode_text(point.findtext("{*}v") or "").casefold()


def _copy_points(book: Book, cache: Element, places: Sequence[Place]) -> None:
    size, count = sum(place.box.size for place in places), cache.find("{*}ptCount")
    if local_name(cache) not in _FLAT_CACHES:
        points = cache.findall("{*}lvl/{*}pt")
        gone = _gone_from(book, places, map(_text_of, points))
        for point in points:
            if _text_of(point) in gone:
                discard(point)
        return
    cache[:] = [item for item in cache if local_name(item) in ("formatCode", "ptCount")]
    if count is None or size > _MOST_POINTS:
        return
    count.set("val", str(size))
    values = (book.stored(book.sheet(name).get(*at)) for name, box in places for at in box.cells())
    for index, value in enumerate(values):
        if isinstance(value, float) or (value and local_name(cache) == "strCache"):
            text = number_text(value) if isinstance(value, float) else encode_text(str(value))
            new_child(new_child(cache, "pt", idx=str(index)), "v").text = text


def empty_pivot_cache(book: Book, cache: str, sources: Sequence[Place], shown: Sequence[Place]) -> None:
    """It holds a copy of the source's rows, and a list of each column's labels. A refresh fills it again.

    A label stays if it is still in the `sources`, or in the cells that the pivot tables have `shown`.
    """
    definition = book.package.change(cache)
    # Otherwise Excel keeps a label in its filters for ever, whether or not a row has it.
    definition.set("missingItemsLimit", "0")
    namespace = str(definition.tag).partition("}")[0].lstrip("{")
    for records in book.package.linked(cache, "pivotCacheRecords"):
        book.package.write(records, f'<pivotCacheRecords xmlns="{namespace}" count="0"/>'.encode())
        definition.set("recordCount", "0")
    labels = definition.findall("{*}cacheFields/{*}cacheField/{*}sharedItems/{*}s")
    texts = [decode_text(label.get("v", "")).casefold() for label in labels]
    gone, taken = _gone_from(book, [*shown, *sources], texts), set(texts)
    # Pivot tables and slicers know a label by its position, so each keeps its place under a new name.
    names = (_PLACEHOLDER.format(number=number) for number in itertools.count(1))
    free = (name for name in names if name not in taken)
    for label, text in zip(labels, texts, strict=True):
        if text in gone:
            label.set("v", next(free))


def _gone_from(book: Book, places: Iterable[Place], texts: Iterable[str]) -> set[str]:
    """Those of the texts, in folded case, that no cell there holds."""
    missing = set(texts) - {""}
    for *_, cell in (each for name, box in places for each in book.sheet(name).cells(box)):
        if not missing:
            break
        value = book.stored(cell)
        missing.discard(number_text(value) if isinstance(value, float) else str(value).casefold())
    return missing
