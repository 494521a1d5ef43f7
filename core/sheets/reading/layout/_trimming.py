"""Takes out of a table's body the lines that only look like rows: spare ones, rates, details, workings."""

from collections import Counter
from itertools import groupby, islice, pairwise, takewhile
from statistics import median

from core.sheets.reading.cells._lines import SHORT_SHEET_ROWS, Line, cell_text, column_kinds, kind_of
from core.sheets.reading.cells._words import (
    BALANCE,
    COMMON_TOTAL,
    PURE_TOTAL,
    RESULT,
)
from core.sheets.reading.layout._block import Block, figure_of, is_summary
from core.sheets.reading.layout._headers import LOOK_AHEAD

_LONG_LIST = 30
_FEWEST_LISTED, _WIDE_LIST, _FEWEST_DETAILED = 5, 6, 2
_FAR_ABOVE_A_RATE = 20


def trim(block: Block) -> None:
    _set_aside_unused(block)
    _set_aside_prompts(block)
    _set_aside_opening(block)
    _set_aside_rates(block)
    _set_aside_details(block)
    _set_aside_scribbles(block)
    _set_aside_workings(block)
    _set_aside_captioned(block)


def _set_aside_unused(block: Block) -> None:
    """A template's spare rows have no label: only zeros, the next line number and the last balance again."""
    kinds = column_kinds(block.body[:LOOK_AHEAD])
    if not {"text", "date"} & set(kinds.values()):
        return
    spare = [False, *(_is_spare(line, before, min(kinds)) for before, line in pairwise(block.body))]
    for is_spare, run in groupby(zip(spare, block.body, strict=True), lambda pair: pair[0]):
        lines = [line for _, line in run]
        # One such row alone may be the subtotal of one line, or of lines that cancel out.
        if is_spare and (lines[1:] or not any(map(figure_of, lines[0].cells.values()))):
            block.unused += lines
    unused = {line.number for line in block.unused}
    block.body = [line for line in block.body if line.number not in unused]


def _set_aside_prompts(block: Block) -> None:
    """Spare rows at the end may all say the same, such as "(please choose)", and have no figure."""
    last = block.body[-1]
    spare = list(takewhile(lambda line: line.cells == last.cells, reversed(block.body)))[::-1]
    rows = block.body[: -len(spare)]
    worded = all(kind_of(cell) == "text" for cell in last.cells.values())
    if worded and spare[_FEWEST_LISTED:] and set(column_kinds(rows[:LOOK_AHEAD]).values()) - {"text"}:
        block.body, block.unused = rows, [*block.unused, *spare]


def _set_aside_opening(block: Block) -> None:
    """A statement may open with a line in columns of its own, such as the account and its first balance."""
    first, *rest = block.body
    if block.header and rest and len(first.cells) > 1 and "date" in column_kinds(rest[:LOOK_AHEAD]).values():
        shared = any(first.cells.keys() & line.cells.keys() for line in rest)
        block.above += [] if shared else [block.body.pop(0)]


def _set_aside_rates(block: Block) -> None:
    """The rates that a column is worked out by may stand right under its header, with nothing beside them."""
    first, *rest = block.body
    rates = [figure_of(cell) for cell in first.cells.values()]
    if block.header and rest[1:] and all(rate and 0 < rate < 1 for rate in rates):
        under = [
            figure_of(line.cells.get(column)) or 0 for line in rest[:LOOK_AHEAD] for column in first.cells
        ]
        if max(under) > _FAR_ABOVE_A_RATE and 2 * len(first.cells) < len(rest[0].cells):
            block.above.append(block.body.pop(0))


def _set_aside_details(block: Block) -> None:
    """Each invoice may have its items under it, with a header of their own. Its own row has their total."""
    body, left = block.body, min(block.body[0].cells)
    worded = (line for line in body if left not in line.cells and len(line.cells) > 2)
    headers = Counter(
        tuple(line.cells.items()) for line in worded if all(kind_of(c) == "text" for c in line.cells.values())
    )
    header, count = next(iter(headers.most_common(1)), ((), 0))
    if count < _FEWEST_DETAILED or _is_sampled(block):
        return
    for at, (entry, line) in enumerate(pairwise(body), 1):
        if tuple(line.cells.items()) == header and left in entry.cells:
            lines = list(takewhile(lambda row: left not in row.cells, islice(body, at, None)))
            sums = (sum(figure_of(row.cells.get(column)) or 0 for row in lines) for column, _ in header)
            if {round(size, 2) for size in sums if size} & set(map(figure_of, entry.cells.values())):
                block.details += lines
    details = {line.number for line in block.details}
    block.body = [line for line in body if line.number not in details]


def _set_aside_scribbles(block: Block) -> None:
    """Past a gap under a wide list, short lines with words where its rows have their number or date."""
    body = block.body
    kinds = column_kinds(body[:LOOK_AHEAD])
    end = next((at for at, line in enumerate(body) if line.gap and at >= _FEWEST_LISTED), len(body))
    left, rest = min(kinds, default=0), body[end:]
    if (
        len(kinds) < _WIDE_LIST
        or kinds[left] == "text"
        or not rest[2:]
        or PURE_TOTAL.fullmatch(cell_text(rest[0].first))
    ):
        return
    short = [line for line in rest if len(line.cells) <= 3 and kind_of(line.cells.get(left, 0.0)) == "text"]
    goes_on = any(
        2 * len(line.cells) > len(kinds) and kind_of(line.cells.get(left, "a")) == kinds[left]
        for line in rest
    )
    if 2 * len(short) > len(rest) and rest[0] in short and not goes_on and not _is_sampled(block):
        below = [*rest, *(line for line in block.sections if line.number > body[end - 1].number)]
        block.below[:0] = sorted(below, key=lambda line: line.number)
        block.sections = [line for line in block.sections if line not in below]
        del body[end:]


def _set_aside_workings(block: Block) -> None:
    """Under the total of a long list, people work out further figures, each a label and a number."""
    if len(block.body) < _LONG_LIST:
        return
    width = median(len(line.cells) for line in block.body[:_LONG_LIST])
    tail = list(takewhile(lambda line: len(line.cells) == 2 < width / 2, reversed(block.body)))[::-1]
    if not (tail[1:] and is_summary(tail[0])) or len(tail) > LOOK_AHEAD:
        return
    # An invoice goes on from its subtotal to a total, and a statement to its result.
    labels = [cell_text(line.first) for line in tail[1:]]
    if not any(
        PURE_TOTAL.fullmatch(s) or RESULT.search(s) or BALANCE.fullmatch(s) or COMMON_TOTAL.search(s)
        for s in labels
    ):
        block.below[:0] = tail[1:]
        del block.body[1 - len(tail) :]


def _set_aside_captioned(block: Block) -> None:
    """Past a gap, figures may have their captions right beside them, in what is a column of numbers."""
    kinds = column_kinds(block.body[:LOOK_AHEAD])

    def is_captioned(line: Line) -> bool:
        caption = min(line.cells)
        paired = list(line.cells) == [caption, caption + 1] and kind_of(line.cells[caption + 1]) == "number"
        return paired and kinds.get(caption) == "number" and kind_of(line.first) == "text"

    tail = list(takewhile(is_captioned, reversed(block.body)))[::-1]
    # After a subtotal come the tax and the total, which are the table's own.
    if tail and tail[0].gap and block.body[len(tail) + _FEWEST_LISTED :] and not is_summary(tail[0]):
        block.below[:0] = tail
        del block.body[-len(tail) :]


def _is_sampled(block: Block) -> bool:
    """Of a long sheet, only some lines are here to be judged."""
    return block.body[-1].number - block.body[0].number > SHORT_SHEET_ROWS


def _is_spare(line: Line, before: Line, left: int) -> bool:
    figures = 0
    for column, cell in line.cells.items():
        if kind_of(cell) not in ("number", "marker"):
            return False
        figure, above = figure_of(cell), figure_of(before.cells.get(column))
        if figure and not (above and (figure == above or (column == left and figure == above + 1))):
            return False
        figures += bool(figure) and column != left
    return figures < 2
