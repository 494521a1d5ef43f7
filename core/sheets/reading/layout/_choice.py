"""Picks a file's main table: the first that holds a good share of its figures."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath

from core.sheets.language import read_periods
from core.sheets.language.words import NUMBERED, POSITION, line_side, names_an_identifier, run_together
from core.sheets.reading.cells._lines import Line, cell_text, column_kinds
from core.sheets.reading.cells._words import (
    BOTTOM_LINE,
    PIVOT_HEADER,
    PURE_TOTAL,
    SUMMARY_SHEET,
    SUPERSEDED,
    SUPPORTING_SHEET,
    WORKINGS_SHEET,
)
from core.sheets.reading.layout._block import Block, figure_of, same_words

_CONTENDER_SHARE = 0.5
_SAMPLE_LINES, _LAST_LINES = 100, 4
# What a row counts for, beside one with figures.
_DATED, _WORDS_ONLY, _ZEROS_ONLY, _SUPPORTING = 0.4, 0.1, 0.05, 0.2
_FOREMOST = 3
_FEWEST_ENTRIES = 10
_MANY_ROWS = 50  # a list of words that is this long is no cover or lookup list


def choose(blocks: Sequence[Block], sheets: Sequence[str], file: str) -> int:
    """The position of the main one. `sheets` has the name of each one's sheet."""
    if len(blocks) == 1:
        return 0
    referred = {name for block in blocks if _holds_entries(block) for name in _headers(block)}
    weights = [
        _weight(block)
        * (_SUPPORTING if _is_superseded(sheet, sheets) else _standing(block, sheet, file, referred))
        for block, sheet in zip(blocks, sheets, strict=True)
    ]
    first = next(at for at, weight in enumerate(weights) if weight >= _CONTENDER_SHARE * max(weights))
    heaviest = weights.index(max(weights))
    # Of two like lists, the one that its author added up is what matters to them.
    added_up = _has_total(blocks[heaviest]) and not _has_total(blocks[first])
    ours, theirs = (
        {cell for line in blocks[at].header for cell in line.cells.values()} for at in (first, heaviest)
    )
    main = heaviest if added_up and 2 * len(ours & theirs) > len(theirs) else first
    summaries = (
        at for at, sheet in enumerate(sheets) if SUMMARY_SHEET.fullmatch(sheet) and _has_total(blocks[at])
    )
    summary = next(summaries, main)
    return (
        summary if _is_one_part(main, blocks, sheets) or _lists_the_sheets(blocks[summary], sheets) else main
    )


def _lists_the_sheets(summary: Block, sheets: Sequence[str]) -> bool:
    """Materials, Labour and Furniture are its rows, and each has a sheet. Months can be added without it."""
    labels = {run_together(cell_text(line.first)) for line in summary.entries[:_SAMPLE_LINES]}
    parts = {sheet for sheet in sheets if run_together(sheet) in labels}
    return len(parts) > 1 and not read_periods(list(parts))


def _is_superseded(sheet: str, sheets: Sequence[str]) -> bool:
    """Old Sales is, where another sheet is named Sales. Old Town, by itself, is only a place."""
    first, _, rest = sheet.casefold().partition(" ")
    namesake = first == "old" and run_together(rest) in map(run_together, sheets)
    return namesake or bool(SUPERSEDED.search(sheet))


def _standing(block: Block, sheet: str, file: str, referred: set[str]) -> float:
    """What its name and its kind do to its weight."""
    header = [cell_text(cell) for line in block.header for cell in line.cells.values()]
    supports = SUPPORTING_SHEET.fullmatch(sheet) or WORKINGS_SHEET.search(sheet)
    if supports or any(map(PIVOT_HEADER.match, header)) or _is_looked_up(block, sheet, referred):
        return _SUPPORTING
    namesake = run_together(sheet) == run_together(PurePath(file).stem)
    return _FOREMOST if namesake or _is_income_statement(block) else 1


def _is_income_statement(block: Block) -> bool:
    rows = [line for line in block.body[:_SAMPLE_LINES] if any(map(figure_of, line.cells.values()))]
    labels = [next((c for c in line.cells.values() if isinstance(c, str)), "") for line in rows]
    titles = [line.text for line in block.sections]
    earns = any(line_side(text) == "revenue" for text in (*labels[:_FEWEST_ENTRIES], *titles[:2]))
    return earns and any(map(BOTTOM_LINE.search, labels[len(labels) // 2 :]))


def _headers(block: Block) -> list[str]:
    return [run_together(cell_text(cell)) for line in block.header[-1:] for cell in line.cells.values()]


def _holds_entries(block: Block) -> bool:
    sample = block.body[:_SAMPLE_LINES]
    kinds = column_kinds(sample)
    varied = (values for values in _figure_columns(block, sample, kinds).values() if len(values) > 2)
    return len(sample) >= _FEWEST_ENTRIES and "date" in kinds.values() and any(varied)


def _is_looked_up(block: Block, sheet: str, referred: set[str]) -> bool:
    """An undated list of products or customers, each once, that a table of dated entries has a column for."""
    sample, thing = block.body[:_SAMPLE_LINES], run_together(sheet).removesuffix("s")
    first = [name for name in _headers(block)[:1] if not NUMBERED.is_all_of(name)]
    keyed = bool({*first, thing, f"{thing}id"} & referred)
    once = len({line.first for line in sample}) == len(sample) and len(block.entries) == len(block.body)
    return keyed and once and "date" not in column_kinds(sample).values()


def _has_total(block: Block) -> bool:
    lines = (*block.body[-_LAST_LINES:], *block.below)
    labels = (cell for line in lines if len(line.cells) > 1 for cell in line.cells.values())
    return any(isinstance(label, str) and PURE_TOTAL.fullmatch(label) for label in labels)


def _is_one_part(main: int, blocks: Sequence[Block], sheets: Sequence[str]) -> bool:
    """Several sheets have its header. Those named for periods can be added up, and need no summary."""
    header = blocks[main].header
    alike = [
        sheet
        for block, sheet in zip(blocks, sheets, strict=True)
        if header and block.header and same_words(block.header[-1], header[-1])
        if not SUMMARY_SHEET.fullmatch(sheet)
    ]
    return len(set(alike)) > 2 and not read_periods(alike)


def _weight(block: Block) -> float:
    """About how many cells it has, in rows that say something."""
    body = block.body
    rows = body[-1].number - body[0].number + 1 - sum(line.gap for line in body[1:]) - len(block.sections)
    sample = (block.entries or body)[:: max(1, len(body) // _SAMPLE_LINES)]
    skipped = sum(line.number < body[-1].number for line in (*block.unused, *block.details))
    rows = max(1, rows - skipped - (len(body) - len(block.entries)))
    kinds = column_kinds(sample)
    figures = _figure_columns(block, sample, kinds)
    # A template has the same rate on every row. A ledger may have the same amount.
    steady = len(sample) < 3 or "date" in kinds.values()
    telling = [column for column, values in figures.items() if len(values) > 1 or (steady and any(values))]
    if telling:
        shares = [1 if any(figure_of(line.cells.get(c)) for c in telling) else _ZEROS_ONLY for line in sample]
    elif any(values == {0} for values in figures.values()):
        shares = [_ZEROS_ONLY]
    else:
        shares = [_DATED if "date" in kinds.values() or figures else _WORDS_ONLY * (1 + (rows > _MANY_ROWS))]
    return rows * sum(len(line.cells) for line in sample) / len(sample) * sum(shares) / len(shares)


def _figure_columns(block: Block, sample: Sequence[Line], kinds: dict[int, str]) -> dict[int, set[float]]:
    """The different values of each column of numbers that are not codes."""
    names = {column: cell_text(cell) for line in block.header for column, cell in line.cells.items()}
    found = defaultdict[int, set[float]](set)
    for column in (column for column in kinds if kinds[column] == "number"):
        name = names.get(column, "")
        if not (
            names_an_identifier(name) or POSITION.is_singular(name) or counts_rows(sample, column, kinds)
        ):
            found[column] |= {f for line in sample if (f := figure_of(line.cells.get(column))) is not None}
    return found


def counts_rows(lines: Sequence[Line], column: int, kinds: dict[int, str]) -> bool:
    """Line numbers, or account codes in order before the names, whatever their header calls them."""
    numbers = [f for line in lines if (f := figure_of(line.cells.get(column))) is not None]
    if len(numbers) < max(4, 0.6 * len(lines)) or numbers[0] < 0 or numbers[0] == numbers[-1]:
        return False
    labels = [other for other in kinds if kinds[other] == "text"]
    leads = column < labels[0] if labels else column == min(kinds) and len(kinds) > 2
    steady = all(number % 1 == 0 for number in numbers) and numbers[-1] - numbers[0] < 2 * len(numbers)
    if leads:
        texts = [f"{number:.10g}" for number in numbers]
        alike = len(set(numbers)) > 5 and bool(labels) and max(numbers) < 1.05 * min(numbers)
        return numbers == sorted(numbers) or texts == sorted(texts) or alike
    return steady and numbers == sorted(set(numbers)) and sum(kind == "number" for kind in kinds.values()) > 1
