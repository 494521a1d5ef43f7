"""Cuts a sheet into tables, and each table into header, data and the lines that are neither."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from core.sheets._address import LAST_ROW, Area
from core.sheets._options import ReadOptions
from core.sheets.reading.cells._lines import Line, cell_text, column_kinds, keep_columns, kind_of
from core.sheets.reading.cells._sheet import Facts
from core.sheets.reading.cells._words import (
    BALANCE_WORD,
    NOTE_LABEL,
    NOTE_START,
    NOTES_HEADING,
    RESULT,
    TOTAL_WORD,
)
from core.sheets.reading.layout._asides import (
    FAR_BELOW,
    is_coded_title,
    is_lone,
    is_machine_line,
    is_misfit,
    is_out_of_place,
    is_page_furniture,
    no_data_follows,
    run_from,
    series_facts,
    without_page,
)
from core.sheets.reading.layout._block import Block, is_summary, same_words
from core.sheets.reading.layout._boundaries import after_total, restarts, starts_table, title_in_corner
from core.sheets.reading.layout._gutters import find_gutter, find_seam, without_repeated_labels
from core.sheets.reading.layout._headers import LOOK_AHEAD, find_header, fit, is_placeholder
from core.sheets.reading.layout._joining import join_blocks
from core.sheets.reading.layout._trimming import trim

_ALL_COLUMNS = range(LAST_ROW)
_WINDOW = 200  # lines that are enough to find a header in
_SENTENCE_WORDS = 6


def find_blocks(lines: list[Line], facts: Facts, options: ReadOptions) -> list[Block]:
    if not lines:
        return []
    if facts.records and not (options.range or options.header):
        return [Block(_ALL_COLUMNS, [], lines[:1], lines[1:])] if lines[1:] else []
    if options.range or options.header:
        block, _ = _take_block(lines, _ALL_COLUMNS, _given_header(lines, facts, options), bool(options.range))
        return [block] if block.body else []
    index: set[int] = set()
    if lines[2:] and is_placeholder(lines[0]):
        index = _index_column(lines)
        rest = keep_columns(lines[1:], lambda column: column not in index)
        lines, index = (rest, index) if rest and find_header(rest[:_WINDOW], facts.merges) else (lines, set())
    listed = series_facts(lines)
    kept, dropped = without_repeated_labels(lines[: listed.start] + lines[listed.stop :])
    machine = [line for line in kept[1:3] if is_machine_line(line) and not is_machine_line(kept[-1])]
    blocks = _cut([line for line in kept if line not in machine], _ALL_COLUMNS, facts.merges)
    blocks.sort(key=lambda block: ((block.header or block.body)[0].number, block.span.start))
    for block in blocks[:1]:
        block.above += lines[listed.start : listed.stop] + machine
    for block in blocks:
        block.dropped = dropped
        block.span = range(max(block.span.start, *(column + 1 for column in index), 0), block.span.stop)
        trim(block)
        _take_first_title(block)
    return blocks


def _index_column(lines: list[Line]) -> set[int]:
    """A data frame numbers its rows too, from 0, even the one that was meant for the header."""
    left = min(lines[1].cells)
    numbered = left not in lines[0].cells and [cell_text(line.first) for line in lines[1:3]] == ["0", "1"]
    return {left} if numbered else set()


def _take_first_title(block: Block) -> None:
    """With no header to end them, the titles of a statement run on into that of its first section."""
    if block.sections and block.above and not block.header:
        title = block.above[-1]
        if title.cells.keys() == block.sections[0].cells.keys() and not block.body[0].gap:
            block.sections.insert(0, block.above.pop())


def _given_header(lines: list[Line], facts: Facts, options: ReadOptions) -> range:
    if rows := options.header_rows:
        return range(*(sum(line.number < edge for line in lines) for edge in (rows[0], rows[-1] + 1)))
    found = _header_of(lines, facts.merges)
    return range(found.start, found.start) if options.header == "none" else found


def _cut(lines: list[Line], span: range, merges: Sequence[Area]) -> list[Block]:
    """Tables side by side are parted first, then those stacked."""
    if lines and (gutter := find_gutter(lines, merges) or find_seam(lines, merges)) is not None:
        sides = (range(span.start, gutter), range(gutter, span.stop))
        return [b for side in sides for b in _cut(keep_columns(lines, side.__contains__), side, merges)]
    blocks: list[Block] = []
    while lines:
        block, rest = _take_block(lines, span, _header_of(lines, merges), whole=False)
        own = lines[: len(lines) - len(rest)]
        if (blocks or rest) and find_gutter(own, merges) is not None:
            blocks += _cut(own, span, merges)
        elif blocks and _is_remark(block):
            blocks[-1].below += own
        elif block.body:
            blocks.append(block)
        lines = rest
    return join_blocks(blocks)


def _is_list(lines: Sequence[Line]) -> bool:
    """A single column."""
    wide = [len(line.cells) > 1 for line in lines[:_WINDOW]]
    return not any(a and b for a, b in pairwise(wide)) and sum(wide) <= len(wide) // 3


def _header_of(lines: list[Line], merges: Sequence[Area]) -> range:
    if not _is_list(lines):
        return find_header(lines[:_WINDOW], merges)
    kinds = [kind_of(line.first) for line in lines[:LOOK_AHEAD]]
    first_value = next((index for index, kind in enumerate(kinds) if kind not in ("text", "marker")), None)
    if first_value is not None and kinds[first_value:].count("text") * 2 < len(kinds[first_value:]):
        return range(max(0, first_value - 1), first_value)
    start = next((index for index in (2, 1) if len(lines) > index + 1 and lines[index].gap), 0)
    return range(start, start + 1)


def _take_block(lines: list[Line], span: range, head: range, whole: bool) -> tuple[Block, list[Line]]:
    """The table at `head`, and the lines left for the next one. With `whole`, no other table starts."""
    block = Block(span, lines[: head.start], lines[head.start : head.stop])
    if _is_list(lines[head.start :]):
        rest = lines[head.stop :]
        end = next((i for i, line in enumerate(rest) if i and line.gap > FAR_BELOW and not whole), len(rest))
        last = end
        while last > 1 and NOTE_LABEL.match(rest[last - 1].text):
            last -= 1
        block.body, block.below = rest[:last], rest[last:end]
        return block, rest[end:]
    kinds = _opening_kinds(block.header, lines[head.stop : head.stop + LOOK_AHEAD])
    furniture = {without_page(line) for line in block.above if not is_summary(line)}
    lone: list[Line] = []
    grouped = len(kinds) > 2 or any(_hints_at_groups(line) for line in lines[head.stop : _WINDOW])
    statement, ledger = _is_statement(lines[head.stop : _WINDOW]), _ledger_edges(block)
    for index in range(head.stop, len(lines)):
        line = _without_opening_balance(lines[index], *ledger) if ledger else lines[index]
        if any(same_words(line, row) for row in block.header):
            if not whole and block.body and restarts(block, lone, line):
                return block, _close(block, lone, kinds, followed=True) + lines[index:]
            block.repeats.append(line)
        elif is_page_furniture(line, furniture):
            block.repeats.append(line)
        elif (
            _titles_a_part(block, lines, index, kinds)
            or is_lone(line, kinds)
            or (lone and _continues_notes(block, lone, lines, index))
        ):
            lone.append(line)
        elif not whole and block.body and starts_table(block, lone, lines, index, kinds):
            return block, _close(block, lone, kinds, followed=True) + lines[index:]
        elif block.body and (title := title_in_corner(block, line)):
            block.sections += [*lone, title]
            lone = []
        elif is_out_of_place(line, kinds) and block.body and no_data_follows(lines, index, kinds):
            lone.append(line)
        else:
            after = lines[index : index + _WINDOW] if lone else []
            _place_between(block, lone, after, kinds, statement or (grouped and not block.body))
            block.body.append(line)
            lone = []
    _close(block, lone, kinds, followed=False)
    return block, []


def _is_statement(lines: list[Line]) -> bool:
    """In one, any label that stands alone is a title."""
    return sum(bool(RESULT.search(str(line.first))) for line in lines if len(line.cells) > 1) > 1


def _without_opening_balance(line: Line, left: int, right: int) -> Line:
    """An account's title stands left of a ledger's columns, and may have a figure in the last of them."""
    title = [cell_text(cell) for column, cell in line.cells.items() if column < left]
    within = [column for column in line.cells if left <= column <= right]
    if title and within == [right] and not is_summary(line):
        return replace(line, cells={min(line.cells): " ".join(title)})
    return line


def _ledger_edges(block: Block) -> list[int]:
    """Its first and last columns, if the last is a balance."""
    cells = block.header[-1].cells if block.header else {}
    return [min(cells), max(cells)] if cells and BALANCE_WORD.fullmatch(cell_text(cells[max(cells)])) else []


def _opening_kinds(header: list[Line], lines: list[Line]) -> dict[int, str]:
    """The kinds of a table's columns, going most by its rows before the first gap."""
    rows = [line for line in lines if len(line.cells) > 1] or lines
    gaps = [line.number for line in lines if line.gap and line.number > rows[0].number]
    # Past a gap, columns to the right of the header are those of a wider table below.
    edge = max((max(line.cells) for line in header), default=LAST_ROW)
    later = {column: kind for column, kind in column_kinds(rows).items() if column <= edge}
    return later | column_kinds(row for row in rows if not gaps or row.number < gaps[0])


def _titles_a_part(block: Block, lines: list[Line], index: int, kinds: dict[int, str]) -> bool:
    """A title of several cells: a code and a name, or an account's particulars above the header's repeat."""
    line, after = lines[index], lines[index + 1 : index + 3]
    if after and is_coded_title(line, after[0], kinds):
        return True
    if after and line.gap and after_total(block) and _is_wide_title(lines, index):
        return True
    if not (line.gap and block.header and any(same_words(row, block.header[-1]) for row in after)):
        return False
    words = any(kinds.get(c, "text") != "text" and kind_of(cell) == "text" for c, cell in line.cells.items())
    dated = len(line.cells) == 1 and kind_of(line.first) == "date" and same_words(after[0], block.header[-1])
    return (words or dated) and not is_summary(line)


def _is_wide_title(lines: list[Line], index: int) -> bool:
    """Two captions above the next table's header."""
    line, header = lines[index : index + 2]
    worded = all(kind_of(cell) == "text" for cell in line.cells.values())
    return worded and len(line.cells) == 2 and len(header.cells) > 4 and fit(lines, index + 1).heads


def _continues_notes(block: Block, lone: list[Line], lines: list[Line], index: int) -> bool:
    """Under "Notes" or "Source:", short lines are notes, whatever figures they hold."""
    if not block.body or (lines[index].gap and not NOTES_HEADING.fullmatch(lone[-1].text)):
        return False
    latest = lone[max((at for at, row in enumerate(lone) if row.gap), default=0) :]
    begun = len(lone[-1].cells) == 2
    if not (begun or any(NOTES_HEADING.fullmatch(row.text) or NOTE_LABEL.match(row.text) for row in latest)):
        return False
    usual = max(len(row.cells) for row in block.body[-LOOK_AHEAD:])
    return all(len(row.cells) < min(usual, 3) for row in run_from(lines, index))


def _hints_at_groups(line: Line) -> bool:
    return bool(TOTAL_WORD.search(line.text) or (line.gap and len(line.cells) == 1))


def _place_between(
    block: Block, lone: list[Line], after: list[Line], kinds: dict[int, str], expected: bool
) -> None:
    """Lone cells with data after them are section titles, if the table shows signs of having sections."""
    for line in lone:
        set_off = line.gap or cell_text(line.first).endswith(":") or after_total(block)
        titles = set_off or block.sections or expected or _heads(line, after)
        if (titles and "number" in kinds.values()) or is_misfit(line, kinds):
            block.sections.append(line)
        else:
            block.body.append(line)


def _heads(line: Line, after: list[Line]) -> bool:
    """Whether a label is set above the rows `after` it, or comes back in the label of their total."""
    name = line.text.lower().strip(" :")
    if (line.bold and not after[0].bold) or line.indent < after[0].indent:
        return True
    return len(name) > 2 and any(
        name in cell_text(row.first).lower() for row in after[2:] if len(row.cells) > 1
    )


def _close(block: Block, lone: list[Line], kinds: dict[int, str], followed: bool) -> list[Line]:
    """Sorts the lone cells after the last full row. Returns those that are the next table's titles."""
    for index, line in enumerate(lone):
        text = cell_text(line.first)
        remark = bool(NOTE_START.match(text) or NOTES_HEADING.fullmatch(text))
        if followed and not remark and (line.gap or index == len(lone) - 1):
            return lone[index:]
        wordy = len(text.split()) >= _SENTENCE_WORDS
        if block.below or line.gap or remark or wordy or after_total(block) or is_misfit(line, kinds):
            block.below.append(line)
        else:
            block.body.append(line)
    return []


def _is_remark(block: Block) -> bool:
    """Lines after a table that are too slight to be another."""
    if block.above and NOTE_LABEL.fullmatch(block.above[-1].text.rstrip(":") + ":"):
        return True
    if len(block.body) < 3 and NOTE_START.match((block.header or block.body)[0].text):
        return True
    has_figures = any(kind != "text" for kind in column_kinds(block.body).values())
    if all(len(line.cells) == 1 for line in block.body):
        return len(block.body) < 3 or not has_figures
    return len(block.body) < (1 if block.header and has_figures else 2)
