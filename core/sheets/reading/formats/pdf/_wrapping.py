"""Joins each wrapped line to the row that it belongs to, or finds that it is a section's title."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from core.sheets.reading.formats.pdf._grid import Grid, Row, is_dated
from core.sheets.reading.formats.pdf._lines import Line, is_money, kind_of_text
from core.sheets.reading.formats.pdf._years import day_and_month

_WIDER = 1.12  # a gap between rows is at least this much wider than one within a row


def whole_rows(rows: Sequence[Row], grid: Grid) -> list[Row]:
    texts, dates = grid.of_kind("text"), grid.of_kind("date")[:1]
    wordiest = max(texts, key=lambda at: sum(len(row.cells.get(at, "")) for row in rows), default=None)
    anchors = [at for at, row in enumerate(rows) if _has_figures(row, grid)]
    anchors = _without_second_lines(rows, anchors, grid)
    anchors = sorted({*anchors, *_without_figures(rows, anchors, grid)})
    if not anchors:
        return []
    # Some banks print the figures on an entry's last line, and its date on the first.
    late = sum(
        not is_dated(rows[b], dates) and any(is_dated(row, dates) for row in rows[a + 1 : b])
        for a, b in pairwise([-1, *anchors])
    )
    centred = any(
        0 < b.line.y - a.line.y < 0.8 * a.line.size for a, b in pairwise(rows) if wordiest not in b.cells
    )
    style = _Style(dates, 10 * late > len(anchors), _pitch(rows, anchors), _is_ruled(rows, anchors), centred)
    joined: list[Row] = []
    for above, below in pairwise([-1, *anchors, len(rows)]):
        last, following = rows[above] if above >= 0 else None, rows[below] if below < len(rows) else None
        loose = rows[above + 1 : below]
        cut = _cut(last, loose, following, style)
        if following and not _is_numbered(following, grid):
            cut = min([cut, *(at for at, row in enumerate(loose) if _is_numbered(row, grid))])
        titled = next((at for at, row in enumerate(loose) if _is_title(row, last, following, style)), cut)
        for row in loose[: min(cut, titled)] if last else ():
            _absorb(last, row, grid, wordiest, after=True)
        sections = [row for row in loose[titled:] if _is_title(row, last, following, style)]
        joined += [Row({min(row.cells): row.line.text}, row.line, "section") for row in sections if following]
        for row in reversed(loose[max(cut, loose.index(sections[-1]) + 1 if sections else 0) :]):
            _absorb(following, row, grid, wordiest, after=False)
        joined += [following] if following else []
    return joined


@dataclass(frozen=True)
class _Style:
    dates: Sequence[int]
    figures_last: bool
    pitch: float
    """Between two rows of one line each, or 0 if there are none."""
    is_ruled: bool
    is_centred: bool


def _has_figures(row: Row, grid: Grid) -> bool:
    """A reference number on a wrapped line starts no row."""
    figures = grid.of_kind("money", "figure")
    if not figures:
        return 0 in row.cells and len(row.cells) > 1
    filled = [at for at in figures if at in row.cells and kind_of_text(row.cells[at]) in ("figure", "blank")]
    has_money = any(grid.kinds[at] == "money" for at in filled)
    if not filled and row.line.is_summary:
        return any(cell.is_money for cell in row.line.cells)
    return has_money or len(filled) > ("money" in grid.kinds)


def _without_second_lines(rows: Sequence[Row], anchors: Sequence[int], grid: Grid) -> list[int]:
    """An invoice's item may have two taxes, one under the other, and one number and one total."""
    money = grid.of_kind("money")
    if len(money) < 3 or "date" in grid.kinds or grid.kinds[0] != "figure":
        return list(anchors)

    def is_second(at: int) -> bool:
        row, beside = rows[at], [other for other in rows[max(0, at - 1) : at + 2] if other is not rows[at]]
        is_close = any(0 < abs(other.line.y - row.line.y) < 1.35 * row.line.size for other in beside)
        return is_close and not (0 in row.cells or money[-1] in row.cells or row.line.is_summary)

    return [at for at in anchors if not is_second(at)]


def _without_figures(rows: Sequence[Row], anchors: Sequence[int], grid: Grid) -> Iterator[int]:
    """Rows that are told by a number of their own, or by the rules above and below them."""
    is_ruled = len(anchors) > 2 and _is_ruled(rows, anchors)
    for above, below in pairwise(anchors):
        for at in range(above + 1, below):
            row = rows[at]
            if len(row.cells) < 2 or row.line.bold or rows[above].page != rows[below].page:
                continue
            is_boxed = (
                is_ruled
                and _rule_between(rows[at - 1].line, row.line)
                and _rule_between(row.line, rows[below].line)
            )
            if is_boxed or (_is_numbered(row, grid) and _is_numbered(rows[below], grid)):
                yield at


def _is_numbered(row: Row, grid: Grid) -> bool:
    return grid.kinds[0] == "figure" and kind_of_text(row.cells.get(0, "")) == "figure"


def _pitch(rows: Sequence[Row], anchors: Sequence[int]) -> float:
    gaps = [rows[b].line.y - rows[a].line.y for a, b in pairwise(anchors) if b == a + 1]
    return median([gap for gap in gaps if gap > 0] or [0])


def _rule_between(above: Line, below: Line) -> bool:
    middle = (below.cells[0].x0 + below.cells[0].x1) / 2
    return any(
        above.y < r.at < below.y - 0.4 * below.size and r.start < middle < r.end for r in below.page.levels
    )


def _is_ruled(rows: Sequence[Row], anchors: Sequence[int]) -> bool:
    pairs = [(rows[a].line, rows[b].line) for a, b in pairwise(anchors[:40]) if rows[a].page == rows[b].page]
    return sum(_rule_between(*pair) for pair in pairs) > 0.7 * len(pairs)


def _cut(last: Row | None, loose: Sequence[Row], following: Row | None, style: _Style) -> int:
    """How many of the lines between two rows' figures belong to the upper row."""
    if not loose or last is None or last.line.is_summary:
        return 0 if following is None or _may_lead(loose, following, style) else len(loose)
    if following is None:
        return next((at for at, row in enumerate(loose) if is_dated(row, style.dates)), len(loose))
    dated = [at for at, row in enumerate(loose) if is_dated(row, style.dates)]
    if (
        dated
        and not is_dated(following, style.dates)
        and (style.figures_last or len(loose[dated[0]].cells) > 1)
    ):
        return dated[0]
    lines = [row.line for row in (last, *loose, following)]
    if last.page != following.page:
        return (
            0
            if style.figures_last
            else sum(row.page == last.page for row in loose) + _spill(loose, following, style)
        )
    if style.is_ruled and (ruled := [at for at, pair in enumerate(pairwise(lines)) if _rule_between(*pair)]):
        return ruled[-1]
    gaps = [below.y - above.y for above, below in pairwise(lines)]
    wide = [at for at, gap in enumerate(gaps) if gap * _WIDER > max(gaps)]
    if len(wide) < len(gaps):
        return wide[0] if style.figures_last else wide[-1]
    if style.figures_last:
        return 0
    # In an even list, only the words tell: a label's second line starts small.
    starts_small = following.line.cells[0].text[0].islower() and not loose[-1].line.text[0].islower()
    return len(loose) - starts_small


def _spill(loose: Sequence[Row], following: Row, style: _Style) -> int:
    """How many lines at the top of a page end the last page's row."""
    return 0 if _may_lead(loose, following, style) else sum(row.page == following.page for row in loose)


def _may_lead(loose: Sequence[Row], following: Row, style: _Style) -> bool:
    """Whether these lines, with no row above them, start the next one."""
    if not loose:
        return True
    gap, size = following.line.y - loose[-1].line.y, following.line.size
    is_begun = any(is_dated(row, style.dates) for row in loose) and not is_dated(following, style.dates)
    is_close = 0 < gap < max(0.95 * size, min((style.pitch or 2 * size) / _WIDER, 1.4 * size))
    is_close = is_close or (
        bool(style.dates) and 0 < gap < 1.4 * size and not loose[-1].line.bold and style.is_centred
    )
    return is_begun or style.figures_last or is_close or following.line.cells[0].text[0].islower()


def _is_title(row: Row, last: Row | None, following: Row | None, style: _Style) -> bool:
    """Of a section."""
    line = row.line
    if following is None or (is_dated(row, style.dates) and len(row.cells) > 1):
        return False
    if len(line.cells) == 1 and line.cells[0].kind == "date" and not style.dates:
        return line.bold or not last or line.y - last.line.y > following.line.y - line.y
    if last is None or _is_total(last, style):
        return not _may_lead([row], following, style)
    after, before = following.line, last.line
    if _is_total(following, style):
        return False
    is_bold = line.bold and not (before.bold or after.bold)
    if style.dates or len(row.cells) > 1 or line.text[0].islower():
        return is_bold and 0 in row.cells and not style.figures_last
    is_outdented = line.cells[0].x0 < after.cells[0].x0 - 3 and after.cells[0].kind == "text"
    usual = max(style.pitch, 1.5 * line.size)
    is_set_off = _WIDER * max(usual, after.y - line.y) < line.y - before.y < 2 * usual
    return is_bold or ((is_outdented or is_set_off) and not _may_lead([row], following, style))


def _is_total(row: Row, style: _Style) -> bool:
    """Accounts often print a subtotal with no label."""
    is_bare = all(cell.kind in ("figure", "blank") for cell in row.line.cells) and 0 not in row.cells
    return row.line.is_summary or (is_bare and not (style.is_centred or style.dates))


def _absorb(row: Row | None, part: Row, grid: Grid, wordiest: int | None, after: bool) -> None:
    if row is None or (row.line.is_summary and after):
        return
    if part.line.cells[0].kind == "date":
        row.day = row.day or part.line.cells[0].text
    for at, text in part.cells.items() if after else reversed(part.cells.items()):
        held = row.cells.get(at, "")
        whole = _run_on(held, text) if after else _run_on(text, held)
        kind = "figure" if grid.kinds[at] == "money" else grid.kinds[at]
        is_second = bool(held) and kind_of_text(text) == kind_of_text(held) == kind
        completes = not is_second and kind_of_text(whole) in (kind, "date")
        if kind == "text" or completes or (kind == "date" and not held and day_and_month(text)):
            row.cells[at] = whole
        elif wordiest is not None and not (is_second and kind == "date"):
            if is_second and grid.kinds[at] == "money" and is_money(text):
                grid.doubled.setdefault(at, row.page)
            words = row.cells.get(wordiest, "")
            row.cells[wordiest] = _run_on(words, text) if after else _run_on(text, words)


def _run_on(first: str, second: str) -> str:
    """A line that is broken at a hyphen or a slash has lost no space."""
    return (
        first + second
        if re.search(r"\w[-/]$", first) and second[:1].isalnum()
        else f"{first} {second}".strip()
    )
