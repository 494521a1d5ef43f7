"""Which rows may be totals, going by their labels. Arithmetic then has the last word."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from core.sheets.reading.cells._lines import (
    SHORT_SHEET_ROWS,
    Cell,
    Line,
    cell_text,
    ends_in_subtotal,
    kind_of,
    standing_values,
)
from core.sheets.reading.cells._words import (
    BALANCE,
    BARE_BALANCE,
    ERRORS,
    PART,
    PURE_TOTAL,
    RESULT,
    STATISTIC,
    TOTAL_WORD,
)
from core.sheets.reading.layout._layout import Block

_USUALLY = 0.7
_MAX_LABEL_CHARS = 80
_MAX_ROWS_WITH_A_NAMED_WHOLE = 20_000  # longer tables list records, and checking them takes time
_FOOT_LINES = 4
_STARS = re.compile(r"\*{1,6}")  # SAP's only label for a subtotal, one star a level
_LETTER_SPACED = re.compile(r"(?:\w ){3,}\w")


class Label(Enum):
    TOTAL = auto()  # "Total", "Summe"
    NAMED = auto()  # "Total revenue", but also "Total Energies"
    RESULT = auto()  # "Gross profit"
    BALANCE = auto()  # "Opening balance"
    STATISTIC = auto()  # "Average"
    PART = auto()  # "of which food"
    BLANK = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Suspect:
    line: Line
    label: Label
    text: str
    described: bool  # its other descriptive cells are filled, as a data row's are
    bare: bool  # some of them are blank
    hollow: bool  # most of them are
    names_group: bool  # the rest of its label is a section title or a value above it


def find_suspects(block: Block, label_columns: Sequence[int]) -> dict[int, Suspect]:
    """By row number. Rows with an ordinary label are suspects too: all in a short table, or else its ends."""
    rows = block.body[-1].number - block.body[0].number
    ends = [block.body[0], *block.body[-_FOOT_LINES:]] if rows < _MAX_ROWS_WITH_A_NAMED_WHOLE else []
    standing = standing_values(block.body)
    labelled = [(line, *_label_of(line, standing)) for line in block.body]
    if balances := _bare_balances(block.body if rows < SHORT_SHEET_ROWS else block.body[-1:], standing):
        labelled = [
            (line, Label.BALANCE, balances[line.number]) if line.number in balances else (line, label, own)
            for line, label, own in labelled
        ]
    ordinary = [line for line, label, _ in labelled if label is Label.OTHER]
    filled = Counter(column for line in ordinary for column, cell in line.cells.items() if cell not in ERRORS)
    usual = [column for column in label_columns if filled[column] > _USUALLY * len(ordinary)]
    # A blank says nothing where the only words are occasional comments.
    mostly_labelled = 2 * sum(any(c in line.cells for c in label_columns) for line in block.body) > len(
        block.body
    )
    groups = {cell_text(line.first).lower().strip(" :") for line in block.sections}
    subtotalled = ends_in_subtotal(block.body, usual)
    suspects = {}
    for line, label, own in labelled:
        if label is Label.OTHER:
            groups.update(cell.lower() for cell in line.cells.values() if isinstance(cell, str))
            own = next((column for column in label_columns if column in line.cells), -1)
            if own < 0 and mostly_labelled:
                label = Label.BLANK
        others = [
            bool(cell_text(line.cells.get(column, "")).strip("-–")) for column in usual if column != own
        ]
        described = bool(others) and all(others)
        at_end = line is block.body[0] or line is block.body[-1]
        if label in (Label.OTHER, Label.RESULT, Label.STATISTIC) and described and not at_end:
            continue
        if described and label in (Label.RESULT, Label.STATISTIC):
            label = Label.OTHER
        if (
            label is not Label.OTHER
            or rows < SHORT_SHEET_ROWS
            or line in ends
            or (subtotalled and not all(others))
        ):
            text = cell_text(line.cells.get(own, ""))
            rest = TOTAL_WORD.sub("", text).lower().strip(" :-–").removeprefix("for ")
            bare, hollow = not all(others), others.count(False) > others.count(True)
            suspects[line.number] = Suspect(line, label, text, described, bare, hollow, rest in groups)
    return suspects


def plain_suspect(line: Line, label_columns: Sequence[int]) -> Suspect:
    """For a row that looks like any other."""
    texts = [cell_text(line.cells[column]) for column in label_columns if column in line.cells]
    name = next((text for text in texts if not any(map(str.isdigit, text))), texts[0] if texts else "")
    return Suspect(line, Label.OTHER, name, described=True, bare=False, hollow=False, names_group=False)


def _bare_balances(lines: Sequence[Line], standing: set[tuple[int, Cell]]) -> dict[int, int]:
    """The rows that say just "Saldo", each with that word's column, if the last row is one."""
    found = {
        line.number: column
        for line in lines
        for column, cell in line.cells.items()
        if isinstance(cell, str) and BARE_BALANCE.fullmatch(cell) and (column, cell) not in standing
    }
    return found if lines[-1].number in found else {}


def _label_of(line: Line, standing: set[tuple[int, Cell]]) -> tuple[Label, int]:
    """The strongest label on the line, and its column."""
    if _STARS.fullmatch(str(line.first)) and (min(line.cells), line.first) not in standing:
        return Label.BLANK, min(line.cells)
    texts = [
        (column, cell.replace(" ", "") if _LETTER_SPACED.fullmatch(cell) else cell)
        for column, cell in line.cells.items()
        if isinstance(cell, str) and len(cell) < _MAX_LABEL_CHARS and kind_of(cell) == "text"
        if (column, cell) not in standing
    ]
    for label, test, searched in (
        (Label.TOTAL, PURE_TOTAL.fullmatch, texts),
        (Label.BALANCE, BALANCE.fullmatch, texts),
        (Label.STATISTIC, STATISTIC.fullmatch, texts[:1]),
        (Label.PART, PART.match, texts[:2]),
        (Label.NAMED, TOTAL_WORD.search, texts[:3]),
        (Label.RESULT, RESULT.search, texts[:1]),
    ):
        for column, text in searched:
            if test(text):
                return label, column
    return Label.OTHER, -1
