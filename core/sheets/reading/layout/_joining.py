"""Joins the blocks of a sheet that are parts of one table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import isclose

from core.sheets.language import month_number
from core.sheets.reading.cells._lines import Line, cell_text, column_kinds, kind_of
from core.sheets.reading.cells._words import GRAND_TOTAL, SHORT_PERIOD
from core.sheets.reading.layout._block import Block, figure_of, same_words

_MAX_TABLES_WITH_ONE_HEADER = 6  # more are one report that repeats its header for each group
_MAX_SUMMARY_LINES = 12


def join_blocks(blocks: list[Block]) -> list[Block]:
    """`blocks` are one under another."""
    runs: list[list[Block]] = []
    for block in blocks:
        if runs and _share_header(runs[-1][0], block):
            runs[-1].append(block)
        else:
            runs.append([block])
    return _with_summaries([block for run in runs for block in _joined(run)])


def _share_header(first: Block, other: Block) -> bool:
    """The first cell may name each part: Housing, Planned, Actual; then Food, Planned, Actual."""
    if not (first.header and other.header):
        return False
    ours, theirs = first.header[-1], other.header[-1]
    corner = _corner([first, other])
    if corner is None or len(ours.cells) < 2 or column_kinds(other.body[:20]).get(corner) != "text":
        return same_words(ours, theirs)
    return same_words(ours, replace(theirs, cells=theirs.cells | {corner: ours.cells[corner]}))


def _corner(blocks: Sequence[Block]) -> int | None:
    """The column, among the first two, in which their headers differ."""
    lines = [block.header[-1] for block in blocks if block.header]
    columns = list(lines[0].cells)[:2] if lines else []
    return next(
        (
            c
            for c in columns
            if all(c in line.cells for line in lines) and len({line.cells[c] for line in lines}) > 1
        ),
        None,
    )


def _joined(run: list[Block]) -> list[Block]:
    named = _corner(run) is not None
    dated = "date" in column_kinds(run[0].body[:20]).values() and not run[0].is_numbered
    if not run[1:]:
        return run
    if (dated or len(run) > _MAX_TABLES_WITH_ONE_HEADER) and not named and not _list_the_same(run):
        return [_join(run, named)]
    totals = [_total(block) for block in run]
    # A summary has the others' totals for its rows, and another breakdown has the same total.
    summaries = [
        block
        for block, own in zip(run, totals, strict=True)
        if any(
            total
            and other is not block
            and other.entries[1:]
            and any(isclose(total, f) for f in _figures(block))
            for other, total in zip(run, totals, strict=True)
        )
    ]
    parts = [block for block in run if not any(block is summary for summary in summaries)]
    sums = [round(total, 2) for block, total in zip(run, totals, strict=True) if total and block in parts]
    together = parts[1:] and run[run.index(parts[0]) :][: len(parts)] == parts
    if not together or len(set(sums)) == 1 < len(sums) or not _are_parts(parts, named):
        return run
    return sorted([_join(parts, named), *summaries], key=lambda block: block.body[0].number)


def _list_the_same(run: list[Block]) -> bool:
    """A few tables of the same days or the same shops are not more rows of one."""
    keys = [[line.first for line in block.entries if not isinstance(line.first, float)] for block in run]
    few = len(run) <= _MAX_TABLES_WITH_ONE_HEADER
    return few and bool(keys[0][2:]) and all(each == keys[0] for each in keys)


def _figures(block: Block) -> list[float]:
    columns = [column for column, kind in column_kinds(block.entries[:20]).items() if kind == "number"]
    column = max(
        columns,
        key=lambda c: sum(abs(figure_of(line.cells.get(c)) or 0) for line in block.entries),
        default=-1,
    )
    return [figure_of(line.cells.get(column)) or 0 for line in block.entries]


def _total(block: Block) -> float:
    return sum(_figures(block))


def _are_parts(blocks: Sequence[Block], named: bool) -> bool:
    """Rather than the same things measured again, such as a budget and its actuals."""
    if any(block.is_numbered or GRAND_TOTAL.match(block.body[-1].text) for block in blocks[:-1]):
        return False
    titles = [block.above[-1].text if block.above else "" for block in blocks]
    if named and len(blocks) < 3 and not all(len(block.entries) < len(block.body) for block in blocks):
        return False
    if all(SHORT_PERIOD.search(title) or month_number(title.partition(" ")[0]) for title in titles):
        return True
    labels = [
        next((cell_text(c).lower() for c in line.cells.values() if kind_of(c) == "text"), line.first)
        for block in blocks
        for line in {line.first: line for line in block.entries}.values()
    ]
    return len(set(labels)) > 0.75 * len(labels)


def _join(blocks: list[Block], named: bool) -> Block:
    first, *others = blocks
    corner, titled = _corner(blocks) or min(first.header[-1].cells), any(block.above for block in others)
    for block in others:
        first.sections += [*first.below, *block.above, *block.sections]
        first.repeats += [*block.header[: len(block.header) - named], *block.repeats]
        first.sections += [_only(block.header[-1], corner)] * named
        first.body += block.body
        first.below = block.below
    if named:
        *upper, line = first.header
        first.sections.append(_only(line, corner))
        first.header = [*upper, replace(line, cells=line.cells | {corner: ""})]
    elif titled and first.above:
        first.sections.append(first.above.pop())
    first.sections.sort(key=lambda line: line.number)
    return first


def _only(line: Line, column: int) -> Line:
    return replace(line, cells={column: line.cells[column]})


def _with_summaries(blocks: list[Block]) -> list[Block]:
    """A letterhead, or a few lines of totals and balances, belongs to the table beside it."""
    kept: list[Block] = []
    for at, block in enumerate(blocks):
        lines = sorted(
            (*block.above, *block.header, *block.body, *block.sections, *block.repeats, *block.below),
            key=lambda line: line.number,
        )
        slight = len(block.body) <= _MAX_SUMMARY_LINES and 2 * len(block.entries) < len(block.body)
        if (
            (slight or _is_letterhead(block))
            and blocks[at + 1 :]
            and not kept
            and _width(blocks[at + 1]) > _width(block)
        ):
            blocks[at + 1].above[:0] = lines
        elif slight and kept and _width(kept[-1]) > _width(block):
            kept[-1].below += lines
        else:
            kept.append(block)
    return kept


def _is_letterhead(block: Block) -> bool:
    """The names, addresses and references at the top of a form, which make no column of figures."""
    numbers = Counter(c for line in block.body for c, cell in line.cells.items() if kind_of(cell) == "number")
    ragged = len({tuple(line.cells) for line in (*block.header, *block.body)}) > 1 or len(block.body) < 3
    return (
        len(block.body) <= _MAX_SUMMARY_LINES
        and ragged
        and all(2 * n <= len(block.body) for n in numbers.values())
    )


def _width(block: Block) -> int:
    return max(len(line.cells) for line in block.body[:20])
