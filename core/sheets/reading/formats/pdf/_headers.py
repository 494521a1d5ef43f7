"""The lines above a table's first figures that name its columns."""

import re
from collections.abc import Sequence

from core.sheets.reading.cells._words import AMOUNT
from core.sheets.reading.formats.pdf._lines import Cell, Line, overlap

# These are shares of the font's size, from baseline to baseline.
_WRAPPED, _STACKED, _HEADER_REACH = 1.3, 1.65, 7
_LINES_UNDER_A_HEADER, _LINES_IN_A_HEADER = 7, 9
_LONGEST_HEADING_WORDS = 9
# An account's number, an amount, or a label with its value.
_PARTICULARS = re.compile(r"\d{6}|(?<![\d./])\d+[.,]\d\d\b(?! ?%|[./])|: (?:\w+ )?\d")
CONTINUED = re.compile(r"\W*\b(?:continued|cont'?d?|suite|fortsetzung|continuaci[oó]n|vervolg)\b.*", re.I)


def words_of(lines: Sequence[Line]) -> tuple[str, ...]:
    return tuple(sorted(word for line in lines for word in CONTINUED.sub("", line.text).lower().split()))


def header_among(lines: Sequence[Line], first: int, at: int, within: tuple[str, ...] | None) -> range | None:
    """The header of the record at `at`. It takes a plain one to end a run, whose heading `within` gives."""
    record, is_free = lines[at], within is None
    for index in range(at - 1, max(first, at - _LINES_UNDER_A_HEADER) - 1, -1):
        line = lines[index]
        if lines[index + 1].y - line.y > _HEADER_REACH * record.size:
            break
        if _is_labels(line) and _stands_over(line, record):
            head = _stack(lines, first, index, at)
            cells = max(len(each.cells) for each in lines[head.start : head.stop])
            is_plain = cells >= min(3, len(record.cells)) and lines[head.start].cells[0].kind != "date"
            repeats = words_of(lines[head.start : head.stop]) == within
            if cells == 1 and is_free and len(record.cells) > 2 and AMOUNT.fullmatch(line.text):
                return range(index, index + 1)
            if cells > 1 and (is_plain or repeats or is_free) and 3 * cells > len(record.figures):
                return head
    return _tall_header(lines, first, at) if is_free else None


def _tall_header(lines: Sequence[Line], first: int, at: int) -> range | None:
    """One whose headings are turned on their sides, or float in the middle of a ruled box."""
    record = lines[at]
    turned = [word.y for word in record.page.sideways if 0 < record.y - word.y < _HEADER_REACH * record.size]
    top = _ruled_top(record, record) or (
        min(turned) - _HEADER_REACH * record.size if turned[1:] else record.y
    )
    start = next(index for index in range(first, at + 1) if lines[index].y >= top)
    above = lines[start:at]
    has_columns = len(turned) + sum(len(line.cells) for line in above) > len(record.figures)
    return range(start, at) if above and has_columns and all(map(_is_labels, above)) else None


def _is_labels(line: Line) -> bool:
    figures = [cell for cell in line.figures if cell.kind == "figure"]
    # A heading may hold a rate or a year, but no amount.
    has_few = not figures or (len(line.cells) > 3 * len(figures) and all(map(_is_rate_or_year, figures)))
    is_terse = all(len(cell.words) <= _LONGEST_HEADING_WORDS for cell in line.cells) or len(line.cells) > 2
    return has_few and is_terse and not _PARTICULARS.search(line.text) and len(figures) == len(line.figures)


def _is_rate_or_year(cell: Cell) -> bool:
    return bool(re.fullmatch(r"(?:19|20)\d\d|\d\d?(?:[.,]\d)? ?%", cell.text))


def _stands_over(line: Line, record: Line) -> bool:
    """Whether it has a word above the record's last figure. A heading may be aligned the other way."""
    last, words = record.figures[-1], [cell for cell in record.cells if cell.kind == "text"]
    return any(
        overlap(cell, last) > 0
        or (overlap(cell, last) > -6 * record.size and all(overlap(cell, other) < 0 for other in words))
        for cell in line.cells[len(line.cells) > 1 and last is not record.cells[0] :]
        if cell.x1 - cell.x0 < 25 * record.size
    )


def _stack(lines: Sequence[Line], first: int, index: int, at: int) -> range:
    """The lines that make one header with the line at `index`."""
    start, stop, record = index, index + 1, lines[at]
    box = _ruled_top(record, lines[index])
    while start > first and stop - start < _LINES_IN_A_HEADER:
        above = lines[start - 1]
        in_box = box is not None and box < above.y and not any(cell.is_money for cell in above.cells)
        if not (in_box or _heads_too(above, lines[start:stop])):
            break
        start -= 1
    while stop < at and _is_labels(lines[stop]) and _ends_header(lines[stop], lines[start:stop]):
        stop += 1
    return range(start, stop)


def _ruled_top(record: Line, header: Line) -> float | None:
    """Where the rules between the columns begin."""
    left, right = record.cells[0].x1, record.cells[-1].x0
    inner = [r for r in record.page.uprights if left - 1 < r.at < right + 1 and r.start < header.y < r.end]
    return min(rule.start for rule in inner) if len(inner) > 1 else None


def _is_underlined(above: Line, below: Sequence[Line]) -> bool:
    """By a rule as wide as the table."""
    left, right = min(line.cells[0].x0 for line in below), max(line.cells[-1].x1 for line in below)
    left = min(left, above.cells[0].x0)
    rules = (rule for rule in above.page.levels if above.y < rule.at < below[0].y - 0.5 * below[0].size)
    return any(rule.start < left + 5 and rule.end > right - 5 for rule in rules)


def _heads_too(line: Line, below: Sequence[Line]) -> bool:
    gap, under = (below[0].y - line.y) / below[0].size, [cell for each in below for cell in each.cells]
    has_columns = max(len(each.cells) for each in below) > 1
    are_years = all(re.fullmatch(r"(?:19|20)\d\d", cell.text) for cell in line.cells)
    if not (_is_labels(line) or are_years) or any(":" in cell.text for cell in line.cells):
        return False
    if below[0].is_numbering or not has_columns:
        return gap < 2.5
    if gap < 0.95:
        return True
    if abs(line.size - below[0].size) > 0.15 * line.size or _is_underlined(line, below):
        return False
    leftmost = min(under, key=lambda cell: cell.x0)
    if len(line.cells) > 1:
        is_sentence = (
            sum(overlap(line.cells[0], cell) > 0 for cell in under) > 1
            and overlap(line.cells[0], leftmost) > 0
        )
        return gap < (_STACKED if overlap(line.cells[0], leftmost) > 0 else 2.2) and not is_sentence
    if (
        gap < _WRAPPED
        and line.bold == below[0].bold
        and sum(overlap(line.cells[0], c) > 0 for c in below[0].cells) == 1
    ):
        return line.cells[0].x1 - line.cells[0].x0 < 8 * line.size or line.cells[0].x0 > leftmost.x1
    # A title starts at the left, or is centred over it all.
    cell = line.cells[0]
    width = max(each.x1 for each in under) - leftmost.x0
    return (
        gap < _STACKED
        and cell.x0 > leftmost.x1
        and cell.x1 - cell.x0 < width / 3
        and line.bold == below[0].bold
    )


def _ends_header(line: Line, above: Sequence[Line]) -> bool:
    gap = (line.y - above[-1].y) / line.size
    if line.cells[0].kind == "date" or _is_underlined(above[-1], [line]):
        return False
    return gap < (1.5 if above[-1].is_numbering else 0.95) or (
        gap < 1.3 and line.bold and above[-1].bold and len(line.cells) > 1
    )
