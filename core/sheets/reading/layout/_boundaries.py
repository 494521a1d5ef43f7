"""Whether a line starts another table, under the one being read."""

import re
from dataclasses import replace

from core.sheets.reading.cells._lines import Line, column_kinds, kind_of
from core.sheets.reading.cells._words import (
    TOTAL_WORD,
)
from core.sheets.reading.layout._asides import (
    FAR_BELOW,
    run_from,
)
from core.sheets.reading.layout._block import Block
from core.sheets.reading.layout._headers import LOOK_AHEAD, fit


def after_total(block: Block) -> bool:
    last = block.body[-1].cells.values() if block.body else ()
    return any(kind_of(cell) == "text" and TOTAL_WORD.search(str(cell)) for cell in last)


def restarts(block: Block, lone: list[Line], line: Line) -> bool:
    """Whether a repeat of the header starts another table, rather than another page."""
    titled = any(row.gap for row in lone) or (bool(lone) and bool(line.gap))
    new_page = bool(block.repeats) and block.repeats[-1].number > block.body[-1].number
    closed = after_total(block) and not re.search(r"page|sub", block.body[-1].text, re.IGNORECASE)
    return not new_page and (titled or (closed and bool(line.gap or lone)))


def starts_table(
    block: Block, lone: list[Line], lines: list[Line], index: int, kinds: dict[int, str]
) -> bool:
    line = lines[index]
    typed = {column for column, kind in kinds.items() if kind != "text"}
    parted = bool(line.gap or any(row.gap for row in lone))
    words = [column for column in typed if column in line.cells and kind_of(line.cells[column]) == "text"]
    if _echoes_header(block, line):
        return True
    if not (parted or len(words) > 1 or after_total(block)):
        return False
    if not (parted or words) and any(kind_of(line.cells[c]) == "number" for c in typed & line.cells.keys()):
        return False
    double_spaced = not lone and 0 < line.gap == block.body[-1].gap
    if double_spaced and not words and line.cells.keys() <= kinds.keys():
        return False
    match = fit(lines, index)
    if not (parted or after_total(block)):
        following = column_kinds(lines[index + 1 : index + LOOK_AHEAD])
        varied = len({line.cells[column] for column in words}) > 1  # unlike "closed | closed"
        worded = len(words) == len(typed) or (len(line.cells) > 2 and _is_all_words(line))
        return match.heads and not match.recurs and varied and worded and following != kinds
    if match.heads and not match.recurs:
        return True
    if words and _is_all_words(line) and _tops_a_header(lines, index):
        return True
    if not line.cells.keys() & kinds.keys() or line.gap > FAR_BELOW:
        return len(line.cells.keys() & kinds.keys()) * 2 < len(kinds)
    if not typed:
        return bool(lone) and parted and line.cells.keys() != block.body[-1].cells.keys()
    # Words where the table has figures, and no more figures before the next gap: notes or a table of text.
    run = run_from(lines, index)
    found = {kind_of(row.cells[column]) for row in run for column in typed & row.cells.keys()}
    if found == {"text", "marker"}:  # a legend, in which "not available" explains a marker
        return all(len(row.cells) <= 2 < len(kinds) for row in run)
    return found <= {"text"} and (bool(words) or not kinds.keys() - typed <= line.cells.keys())


def title_in_corner(block: Block, line: Line) -> Line | None:
    """The first cell of a line that otherwise repeats the header, such as each day's date."""
    header = block.header[-1].cells if block.header else {}
    if len(header) < 3 or line.cells.keys() != header.keys():
        return None
    corner, *others = header
    alike = all(line.cells[c] == header[c] and kind_of(header[c]) == "text" for c in others)
    return replace(line, cells={corner: line.cells[corner]}) if alike else None


def _tops_a_header(lines: list[Line], index: int) -> bool:
    """The names of groups of columns, right above those of the columns."""
    return index + 1 < len(lines) and not lines[index + 1].gap and fit(lines, index + 1).heads


def _is_all_words(line: Line) -> bool:
    return all(kind_of(cell) == "text" for cell in line.cells.values())


def _echoes_header(block: Block, line: Line) -> bool:
    """Another table's header may begin as this one's does, with a word that none of its rows has there."""
    if not block.header or len(line.cells) < 3 or len(block.header[-1].cells) < 3:
        return False
    start = list(block.header[-1].cells.items())[:2]
    shared = [column for column, cell in start if line.cells.get(column) == cell]
    own = any(
        all(row.cells.get(c) not in (None, line.cells[c]) for row in block.body[-LOOK_AHEAD:]) for c in shared
    )
    return own and _is_all_words(line) and not line.cells.items() <= block.header[-1].cells.items()
