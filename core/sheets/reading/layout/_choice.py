"""Picks a file's main table: the first that holds a good share of its figures."""

from collections import defaultdict
from collections.abc import Sequence

from core.sheets.language.words import POSITION, names_an_identifier
from core.sheets.reading.cells._lines import Line, cell_text, column_kinds
from core.sheets.reading.cells._words import SUPPORTING_SHEET
from core.sheets.reading.layout._block import Block, figure_of

_CONTENDER_SHARE = 0.5
_SAMPLE_LINES = 100
# What a row counts for, beside one with figures.
_DATED, _WORDS_ONLY, _ZEROS_ONLY, _SUPPORTING = 0.4, 0.1, 0.05, 0.2
_MANY_ROWS = 50  # a list of words that is this long is no cover or lookup list


def choose(blocks: Sequence[Block], sheets: Sequence[str]) -> int:
    """The position of the main one. `sheets` has the name of each one's sheet."""
    if len(blocks) == 1:
        return 0
    weights = [
        _weight(block) * (_SUPPORTING if SUPPORTING_SHEET.fullmatch(sheet) else 1)
        for block, sheet in zip(blocks, sheets, strict=True)
    ]
    return next(at for at, weight in enumerate(weights) if weight >= _CONTENDER_SHARE * max(weights))


def _weight(block: Block) -> float:
    """About how many cells it has, in rows that say something."""
    body = block.body
    rows = body[-1].number - body[0].number + 1 - sum(line.gap for line in body[1:]) - len(block.sections)
    sample = (block.entries or body)[:: max(1, len(body) // _SAMPLE_LINES)]
    rows = max(1, rows - len(block.unused) - (len(body) - len(block.entries)))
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
