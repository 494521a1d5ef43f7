"""How much each row looks like a total, going by its label, blanks, type and formula."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from math import inf

from core.sheets.reading.cells._lines import SHORT_SHEET_ROWS, Cell, Line, cell_text, kind_of, standing_values
from core.sheets.reading.cells._sheet import ColumnSum
from core.sheets.reading.cells._words import (
    BALANCE,
    BARE_BALANCE,
    COMMON_TOTAL,
    ERRORS,
    EVERYTHING,
    PART,
    PROFIT,
    PURE_TOTAL,
    RESULT,
    RESULT_OR_NAME,
    STATISTIC,
    TOTAL_WORD,
)
from core.sheets.reading.layout._block import Block

MARKED = 4.0  # with no more doubt than this, a row is worth a wider search
_USUALLY = 0.6
_MOSTLY_BOLD = 0.75
_MAX_LABEL_CHARS = 80
_PARTICULARS = 8
_STRAY = 0.05
_NEIGHBOURS = 4  # rows apart
_CODE = re.compile(r"\d[\d.-]+")
_NAME_WORDS, _INITIALS = 5, 4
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
    line: Line | None = None  # most rows of a long table are never looked at
    label: Label = Label.OTHER
    text: str = ""
    filled: tuple[bool, ...] = ()  # its other descriptive cells, which a data row has
    names_group: bool = False  # the rest of its label is a section title or a value above it
    dated: bool = False
    bold: bool = False
    outdented: tuple[bool, bool] = (False, False)  # from the line above, and from the line below
    formula: ColumnSum | None = None
    annotated: bool = False  # it has words in a column of figures
    percent: bool = False  # all its figures are shown so
    plain: bool = False  # nothing could show it to be a total

    @property
    def indent(self) -> int:
        return self.line.indent if self.line else 0

    @property
    def described(self) -> bool:
        return bool(self.filled) and all(self.filled)

    @property
    def bare(self) -> bool:
        return not all(self.filled)

    @property
    def hollow(self) -> bool:
        return self.filled.count(False) > self.filled.count(True)

    @property
    def is_entry(self) -> bool:
        """With a date and some words, it is a record however many of its other cells are blank."""
        return self.dated and self.label is Label.OTHER and kind_of(self.text) == "text"

    @cached_property
    def doubt(self) -> float:
        """How many digits must agree before it is taken for a total."""
        if self.plain:
            return inf
        full = (3 if self.dated or self.filled[1:] else 1.5) * (self.described and not any(self.outdented))
        blanks = self.bare * (1 + (self.label is not Label.OTHER) / 2) + 1.5 * (
            self.hollow and not self.is_entry
        )
        return -5 if self.formula else self._doubt_in_label() + full - blanks - 2.5 * self.bold

    def _doubt_in_label(self) -> float:
        match self.label:
            case Label.TOTAL:
                return 0.5 if self.text.lower() == "total" else -1  # also a company
            case Label.NAMED:
                if (
                    len(self.text.split()) > _NAME_WORDS
                    and not TOTAL_WORD.match(self.text)
                    and not self.names_group
                ):
                    return 4  # a product or a remark with that word in it
                leads = self.text.lower().startswith("total ")
                return 2 + leads - 2 * (self.names_group or bool(COMMON_TOTAL.search(self.text)))
            case Label.RESULT:
                return 3 if RESULT_OR_NAME.match(self.text) else 1.5
            case Label.BLANK:
                return 4.5 - bool(self.line and self.line.gap)
        return 6.5

    @cached_property
    def is_total(self) -> bool:
        """By its looks alone, whatever its figures."""
        return self.label is Label.TOTAL and self.doubt < 0

    @cached_property
    def is_result(self) -> bool:
        """Unlike "Operating costs" or "Net sales", which may be lines like any other."""
        plain = not (RESULT_OR_NAME.match(self.text) or COMMON_TOTAL.search(self.text))
        return self.label is Label.RESULT and (plain or bool(PROFIT.search(self.text)))

    @property
    def may_be_wrong(self) -> bool:
        """Whether it could be a total that doesn't add up."""
        whole = self.label is Label.RESULT and bool(EVERYTHING.match(self.text))
        alone = self.label is Label.BLANK and bool(self.line and self.line.gap)
        return self.label in (Label.TOTAL, Label.NAMED) or whole or alone

    @cached_property
    def stands_out(self) -> bool:
        labelled = self.label in (Label.TOTAL, Label.NAMED, Label.RESULT, Label.BLANK)
        return labelled or (self.bare and not self.is_entry) or self.bold or any(self.outdented)

    @cached_property
    def shape(self) -> tuple[object, ...]:
        return self.label, self.filled, self.bold, any(self.outdented)


def find_suspects(
    block: Block, lines: Sequence[Line], label_columns: Sequence[int], formulas: Mapping[int, ColumnSum]
) -> dict[int, Suspect]:
    """By row number, for each of the table's `lines`."""
    short = lines[-1].number - lines[0].number < SHORT_SHEET_ROWS
    standing = standing_values(lines)
    # A remark or a little summary may stand to the right of a row.
    right = max((column for line in block.header for column in line.cells), default=inf)
    balances = _bare_balances(lines if short else lines[-1:], standing)
    labelled = [
        (line, Label.BALANCE, balances[line.number])
        if line.number in balances
        else (line, *_label_of(line, standing, right))
        for line in lines
    ]
    ordinary = [line for line, label, _ in labelled if label is Label.OTHER]
    filled = Counter(column for line in ordinary for column, cell in line.cells.items() if cell not in ERRORS)
    usual = [column for column in label_columns if filled[column] > _USUALLY * len(ordinary)]
    # A blank says nothing where the only words are occasional comments.
    mostly_labelled = 2 * sum(any(c in line.cells for c in label_columns) for line in lines) > len(lines)
    bold_tells = sum(line.bold for line in lines) < _MOSTLY_BOLD * len(lines)
    capitals_tell = (
        short and not any(line.bold for line in lines) and 2 * sum(map(_is_in_capitals, lines)) <= len(lines)
    )
    # Among dated entries, the odd one that was typed with a space in front is no level of an outline.
    indented = [line.indent for line in lines if line.indent]
    stray = set(indented) == {1} and len(indented) < _STRAY * len(lines)
    groups = {cell_text(line.first).lower().strip(" :") for line in block.sections}
    suspects = {}
    for at, (line, label, own) in enumerate(labelled):
        if label is Label.OTHER:
            groups.update(cell.lower() for cell in line.cells.values() if isinstance(cell, str))
            own = _name_column(line, label_columns)
            if own < 0 and mostly_labelled:
                label = Label.BLANK
        text = cell_text(line.cells.get(own, ""))
        suspect = Suspect(
            line,
            label,
            text,
            tuple(bool(cell_text(line.cells.get(c, "")).strip("-–")) for c in usual if c != own),
            label is Label.NAMED and unnamed(text) in groups,
            any(kind_of(line.cells[c]) == "date" for c in label_columns if c in line.cells),
            (bold_tells and line.bold) or (capitals_tell and _is_in_capitals(line)),
            (
                at > 0 and _is_deeper(lines[at - 1], line),
                at + 1 < len(lines) and _is_deeper(lines[at + 1], line),
            ),
            annotated=any(
                c <= right and c not in label_columns and kind_of(cell) == "text"
                for c, cell in line.cells.items()
            ),
        )
        # An entry named like any other may give Opening balance as its reference.
        if label is Label.BALANCE and not filled[own] and at == 0 and _is_named_like(line, ordinary, usual):
            suspect = replace(suspect, label=Label.OTHER)
        if stray and suspect.is_entry:
            suspect = replace(suspect, outdented=(False, False))
        if suspect.described and (suspect.dated or suspect.filled[2:]):
            remark = (
                label is Label.NAMED and suspect.dated and len(text.split()) > 2 and not suspect.names_group
            )
            if label in (Label.RESULT, Label.STATISTIC) or (remark and not TOTAL_WORD.match(text)):
                suspect = replace(suspect, label=Label.OTHER)
            record = suspect.dated
        else:
            record = own < 0
        # A total may stand at either end with a date, but not with a whole record's particulars.
        particular = suspect.dated and sum(suspect.filled) >= _PARTICULARS
        record = particular or (record and at not in (0, len(lines) - 1))
        if record and suspect.label is Label.OTHER and not (suspect.bold or line.gap):
            suspect = replace(suspect, plain=True)
        # A dated row is an entry of its own, such as the payment of the invoices above it.
        if (formula := formulas.get(line.number)) and not suspect.dated:
            unsaved = not (isinstance(line.cells[formula.column], float) or suspect.stands_out)
            suspect = suspect if unsaved else replace(suspect, formula=formula)
        suspects[line.number] = suspect
    return suspects


def _is_named_like(line: Line, others: Sequence[Line], usual: Sequence[int]) -> bool:
    """It has words of its own where each of the others has, and not just their date or their account."""
    if not all(column in line.cells and kind_of(line.cells[column]) != "date" for column in usual):
        return False
    return sum(2 * len({other.cells.get(column) for other in others}) > len(others) for column in usual) > 1


def _is_in_capitals(line: Line) -> bool:
    """As good as bold, in a text file. Short words may be initials."""
    return (
        isinstance(line.first, str)
        and line.first.isupper()
        and sum(map(str.isalpha, line.first)) > _INITIALS
        and not any(map(str.isdigit, line.first))
    )


def _is_deeper(line: Line, than: Line) -> bool:
    """By its indent, or by a code that extends the other's, as 50.01 does 50."""
    if abs(line.number - than.number) > _NEIGHBOURS:
        return False
    code, own = cell_text(than.first), cell_text(line.first)
    return line.indent > than.indent or (own != code and own.startswith(code) and bool(_CODE.fullmatch(own)))


def unnamed(text: str) -> str:
    """What a label says besides Total."""
    return TOTAL_WORD.sub("", text).lower().strip(" *:-–").removeprefix("for ")


def _name_column(line: Line, label_columns: Sequence[int]) -> int:
    """The first label with words in it, rather than a code or a date."""
    filled = [column for column in label_columns if column in line.cells]
    worded = (
        c
        for c in filled
        if kind_of(line.cells[c]) == "text" and sum(map(str.isalpha, str(line.cells[c]))) > 1
    )
    return next(worded, filled[0] if filled else -1)


def _bare_balances(lines: Sequence[Line], standing: set[tuple[int, Cell]]) -> dict[int, int]:
    """The rows that say just "Saldo", each with that word's column, if the last row is one."""
    found = {
        line.number: column
        for line in lines
        for column, cell in line.cells.items()
        if isinstance(cell, str) and BARE_BALANCE.fullmatch(cell) and (column, cell) not in standing
    }
    return found if lines[-1].number in found else {}


def _label_of(line: Line, standing: set[tuple[int, Cell]], right: float) -> tuple[Label, int]:
    """The strongest label on the line, and its column."""
    if _STARS.fullmatch(str(line.first)) and (min(line.cells), line.first) not in standing:
        return Label.BLANK, min(line.cells)
    texts = [
        (column, cell.replace(" ", "") if _LETTER_SPACED.fullmatch(cell) else cell)
        for column, cell in line.cells.items()
        if isinstance(cell, str) and len(cell) < _MAX_LABEL_CHARS and kind_of(cell) == "text"
        if (column, cell) not in standing and (column <= right or min(line.cells) > right)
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
