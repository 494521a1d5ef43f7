"""A page's words as lines of cells, where a cell is words that stand close together."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Literal, Protocol

from core.sheets.language import is_currency, spell_number
from core.sheets.language._numbers import SUPERSCRIPTS
from core.sheets.reading.cells._lines import kind_of
from core.sheets.reading.cells._words import BALANCE, COMMON_TOTAL, PAGE_NUMBER, PURE_TOTAL, TOTAL_WORD
from core.sheets.reading.formats.pdf._pages import Page, Word
from core.sheets.reading.formats.pdf._years import DOTTED, day_and_month, is_day

Kind = Literal["figure", "date", "blank", "text"]

# These are shares of the font's size.
_SAME_LINE, _RAISED, _TOUCHING, _SPACE, _WIDEST_SPACE = 0.45, 0.15, 0.1, 0.5, 0.7
_NEAR_SIGN, _NEAR_SIDE = 0.9, 1.6
_MARGIN = 0.12  # of the page's height
_LONGEST_DATE_WORDS = 4
_TO_RAISED = str.maketrans("0123456789", SUPERSCRIPTS)
_CODE = re.compile(r"0\d+|\d{11,}")
_CENTS = re.compile(r"\d[.,]\d\d(?![\d.,]*\d)(?! ?%)")
_YEAR = re.compile(r"(?:19|20)\d\d")
_SIDE = re.compile(r"[CD][Rr]\.?|DB|OD|[SHCD]|[%)*]")
_OF_WHAT = re.compile(
    r"\b(?:for|of|this|new|page|account|activity|invoice|tax|vat|net|gross|[ie][nx]cl?|ht|ttc|des?|à|a)\b|[:(]",
    re.I,
)
_LEADER = re.compile(r"(?:\. ?){4,}|…{2,}|_{4,}|[-=]{5,}")
_BLANK = re.compile(r"[^\w\s]{0,2} ?[-–—−.…*]{1,3}|n\.?/?a\.?|nil|n\.d\.", re.IGNORECASE)


class Extent(Protocol):
    @property
    def x0(self) -> float: ...

    @property
    def x1(self) -> float: ...


def overlap(one: Extent, other: Extent) -> float:
    """Negative for the distance between them."""
    return min(one.x1, other.x1) - max(one.x0, other.x0)


@dataclass
class Cell:
    words: Sequence[Word]

    def __post_init__(self) -> None:
        self.text = " ".join(word.text for word in self.words)
        self.x0, self.x1 = self.words[0].x0, max(word.x1 for word in self.words)
        self.kind = kind_of_text(self.text)

    @property
    def is_money(self) -> bool:
        return self.kind == "figure" and is_money(self.text)


@dataclass(eq=False)
class Line:
    page: Page = field(repr=False)
    y: float
    size: float
    cells: list[Cell]
    is_furniture: bool = False

    @cached_property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    @property
    def bold(self) -> bool:
        return all(word.bold for word in self.cells[0].words)

    @cached_property
    def figures(self) -> list[Cell]:
        """Its figures and the dashes that stand for some. Years side by side, or 1 2 3 4, are labels."""
        found = [cell for cell in self.cells if cell.kind in ("figure", "blank")]
        years = [int(cell.text) for cell in found if _YEAR.fullmatch(cell.text)]
        are_years = len(years) == len(found) > 1 and all(abs(a - b) <= 10 for a, b in pairwise(years))
        return [] if are_years or self.is_numbering else found

    @cached_property
    def is_numbering(self) -> bool:
        numbers = [re.match(r"\(?(\d{0,2})(?![.,]?\d)", cell.text) for cell in self.cells]
        counted = [int(n[1]) - at for at, n in enumerate(numbers) if n and n[1]]
        return len(counted) > 3 and len(counted) >= 0.8 * len(numbers) and set(counted) in ({0}, {1})

    @cached_property
    def label(self) -> str:
        return " ".join(cell.text for cell in self.cells if cell.kind == "text")

    @cached_property
    def says_total(self) -> bool:
        is_dated = any(cell.kind == "date" for cell in self.cells[:2])
        return not is_dated and any(TOTAL_WORD.search(c.text) for c in self.cells if len(c.words) < 9)

    @cached_property
    def is_summary(self) -> bool:
        """A total or a balance beyond doubt, which a payment to Total Energies is not."""
        if BALANCE.match(self.label):
            return True
        labels = [cell.text for cell in self.cells if TOTAL_WORD.search(cell.text)] if self.says_total else []
        is_plain = any(
            PURE_TOTAL.fullmatch(t) or COMMON_TOTAL.search(t) or _OF_WHAT.search(t) for t in labels
        )
        return is_plain or (bool(labels) and self.bold)


@lru_cache(maxsize=8192)
def kind_of_text(text: str) -> Kind:
    if _BLANK.fullmatch(text):
        return "blank"
    if not any(map(str.isdigit, text)) or len(text) > 40 or _CODE.fullmatch(text):
        return "text"
    if is_day(text):
        return "date"
    return "figure" if kind_of(text) == "number" else "text"


@lru_cache(maxsize=8192)
def is_money(text: str) -> bool:
    spelling = spell_number(text)
    return bool(spelling and (spelling.currency or _CENTS.search(text)))


def is_carried(line: Line) -> bool:
    """Whether a summary is one that goes from one page to the next."""
    return bool(re.search(r"forward|carried|page|[bc]/f|übertrag|report|suma y sigue", line.label, re.I))


def lines_of(page: Page) -> list[Line]:
    groups: list[list[Word]] = []
    for word in sorted(page.words, key=lambda word: word.y):
        last = groups[-1] if groups else []
        near = last and word.y - last[-1].y < _SAME_LINE * min(max(word.size, last[-1].size), 12)
        if near and word.y - last[0].y < 0.7 * word.size:
            last.append(word)
        else:
            groups.append([word])
    lines = []
    for group in groups:
        usual = sorted(group, key=lambda word: word.size)[len(group) // 2]
        rules = sorted(
            rule.at for rule in page.uprights if rule.start < usual.y - 0.3 * usual.size < rule.end
        )
        if words := list(_whole_words(sorted(group, key=lambda word: word.x0), rules)):
            lines.append(Line(page, usual.y, usual.size, _with_marks(_cells(words, rules), rules)))
    _find_dotted_dates(lines)
    page.words = []
    return lines


def _find_dotted_dates(lines: Sequence[Line]) -> None:
    """02.07 is a date at the start of lines, unless a figure in that place can't be one."""
    leading = [
        (line, at, cell) for line in lines for at, cell in enumerate(line.cells[:2]) if cell.kind == "figure"
    ]
    dotted = [each for each in leading if DOTTED.fullmatch(each[2].text) and day_and_month(each[2].text)]
    others = [cell for _, _, cell in leading if cell.is_money and not day_and_month(cell.text)]
    for line, at, cell in dotted:
        if (not at or line.cells[0].kind == "date") and all(overlap(cell, other) < 0 for other in others):
            cell.kind = "date" if at == 0 or line.cells[2:] else cell.kind


def _is_ruled_off(left: Extent, right: Extent, rules: Sequence[float]) -> bool:
    return bool(rules) and bisect(rules, left.x1 - 1) != bisect(rules, right.x0 + 1)


def _whole_words(pieces: Sequence[Word], rules: Sequence[float]) -> Iterator[Word]:
    """Without leaders, or the second copy that makes a text look bold."""
    words: list[Word] = []
    last = None
    for piece in pieces:
        if (
            last
            and piece.text == last.text
            and piece.x0 - last.x0 < 0.2 * (last.x1 - last.x0) / len(last.text) + 0.3
        ):
            words[-1].bold = True
            continue
        last, word = piece, words[-1] if words else None
        gap = piece.x0 - word.x1 if word else 0
        if word and piece.size < 0.85 * word.size and word.y - piece.y > _RAISED * word.size > gap - 1:
            mark = piece.text.translate(_TO_RAISED) if piece.text.isdecimal() else piece.text
            word.text += "" if word.text[-1].isdigit() and mark.isalpha() and len(mark) == 1 else mark
        elif (
            word
            and not piece.after_space
            and -0.3 * word.size < gap < _TOUCHING * word.size
            and not _is_ruled_off(word, piece, rules)
        ):
            word.text, word.x1 = word.text + piece.text, piece.x1
        else:
            words.append(replace(piece))
    for at, word in enumerate(words):
        if not (
            word.text == "."
            and any(other.text == "." for other in words[max(0, at - 1) : at + 2] if other is not word)
        ):
            yield from _without_leaders(word)


def _without_leaders(word: Word) -> Iterator[Word]:
    if not (leader := _LEADER.search(word.text)):
        yield word
        return
    before, after = word.text[: leader.start()], word.text[leader.end() :]
    width = min(0.55 * word.size, (word.x1 - word.x0) / (len(before + after) + 2))
    if before:
        yield replace(word, text=before, x1=word.x0 + width * len(before))
    if after:
        yield replace(word, text=after, x0=word.x1 - width * len(after))


def _cells(words: Sequence[Word], rules: Sequence[float]) -> list[Cell]:
    phrases = [[words[0]]]
    for last, word in pairwise(words):
        size = max(last.size, word.size)
        # In a typewriter's font, a space is as wide as a letter.
        widths = [(each.x1 - each.x0) / len(each.text) for each in (last, word)]
        is_fixed = abs(widths[0] - widths[1]) < 0.002 * size and widths[0] > 0.58 * size
        space = (_WIDEST_SPACE if is_fixed else _SPACE) * size
        if -0.5 * size < word.x0 - last.x1 < space and not _is_ruled_off(last, word, rules):
            phrases[-1].append(word)
        else:
            phrases.append([word])
    cells: list[Cell] = []
    for phrase in phrases:
        while all(cell.kind != "text" for cell in cells) and (count := _leading_date(phrase)):
            cells.append(Cell(phrase[:count]))
            phrase = phrase[count:]
        cells += _figures_apart(Cell(phrase))
    return [*cells[:-1], *_amount_apart(cells[-1], is_alone=len(cells) == 1)]


def _amount_apart(cell: Cell, is_alone: bool) -> list[Cell]:
    """A row's last figure may come within a space of a long description, or of the word Total."""
    if cell.kind != "text" or (is_alone and not (len(cell.words) < 8 and TOTAL_WORD.search(cell.text))):
        return [cell]
    for at in range(max(1, len(cell.words) - 3), len(cell.words)):
        if (amount := Cell(cell.words[at:])).is_money and _CENTS.search(amount.text):
            label = Cell(cell.words[:at])
            is_long = label.x1 - label.x0 > 12 * cell.words[0].size
            return [label, amount] if is_long or TOTAL_WORD.search(label.text) else [cell]
    return [cell]


def _leading_date(words: Sequence[Word]) -> int:
    """How many of the words are a date that others follow."""
    if not any(char.isdigit() for word in words[:2] for char in word.text):
        return 0
    for count in range(min(len(words), _LONGEST_DATE_WORDS), 0, -1):
        if Cell(words[:count]).kind == "date":
            return count if count < len(words) and words[count].text not in ("-", "–", "to") else 0
    return 0


def _figures_apart(cell: Cell) -> list[Cell]:
    """In narrow columns, only a space lies between two figures."""
    if cell.kind != "text" or len(cell.words) < 2:
        return [cell]
    parts = _with_marks([Cell([word]) for word in cell.words], ())
    is_figures = all(part.kind in ("figure", "blank") for part in parts)
    return parts if is_figures and any(re.search(r"\d[.,]\d", part.text) for part in parts) else [cell]


def _with_marks(cells: Sequence[Cell], rules: Sequence[float]) -> list[Cell]:
    """A currency, a sign, or a mark of debit or credit may stand apart from its figure."""
    joined: list[Cell] = []
    for cell in cells:
        last = joined[-1] if joined else None
        if last and not _is_ruled_off(last, cell, rules):
            gap = (cell.x0 - last.x1) / cell.words[0].size
            leads = cell.kind in ("figure", "blank") and (
                _is_symbol(last.text) or (last.text in ("-", "−", "+", "(") and gap < _SPACE)
            )
            trails = last.kind == "figure" and (
                (gap < _NEAR_SIDE and _SIDE.fullmatch(cell.text))
                or (gap < _NEAR_SIGN and last.is_money and cell.text in ("-", "+", "€") and cell is cells[-1])
            )
            if (leads or trails) and (whole := Cell([*last.words, *cell.words])).kind != "text":
                joined[-1] = whole
                continue
        joined.append(cell)
    return joined


def _is_symbol(text: str) -> bool:
    sign = text.strip("-( ")
    return 0 < len(sign) < 4 and not sign.isalpha() and is_currency(sign)


def mark_furniture(pages: Sequence[Sequence[Line]]) -> None:
    """Page numbers, and what most pages repeat in the same place near an edge."""

    def key(line: Line) -> tuple[str, int]:
        return line.text if line.figures[1:] else re.sub(r"\d+", "0", line.text), round(line.y / 4)

    def in_margin(line: Line) -> bool:
        margin = _MARGIN * (line.page.bottom - line.page.top)
        return not line.page.top + margin < line.y < line.page.bottom - margin

    counts = Counter(key(line) for lines in pages for line in lines if in_margin(line))
    for lines in pages:
        for line in filter(in_margin, lines):
            is_row = any(cell.is_money for cell in line.cells) or len(line.figures) > 1
            recurs = counts[key(line)] > max(1, len(pages) / 3)
            line.is_furniture = not is_row and (recurs or bool(PAGE_NUMBER.search(line.text)))
