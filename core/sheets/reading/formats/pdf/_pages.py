"""The words and ruled lines of each page, turned upright. Distances are in points, and y grows downwards."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import copysign
from pathlib import Path
from typing import NamedTuple

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar, LTComponent, LTCurve, LTFigure, LTImage, LTPage, LTRect
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage

from core.errors import UserError

MOST_PAGES = 500
_THIN = 2.5
_SLANT = 0.1  # beyond this, text is a watermark or a stamp
# These are shares of the font's size.
_LETTER_GAP, _WORD_GAP, _SAME_LINE = 0.15, 0.8, 0.1
_MOSTLY_PICTURE, _WORDS_ON_A_SCAN = 0.3, 15
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\xad": "-", "\0": None})

Box = tuple[float, float, float, float]


@dataclass(slots=True)
class Word:
    text: str
    x0: float
    x1: float
    y: float  # its baseline
    size: float
    bold: bool = False
    after_space: bool = False


class Rule(NamedTuple):
    at: float
    start: float
    end: float


@dataclass
class Page:
    number: int
    top: float = 0
    bottom: float = 0
    words: list[Word] = field(default_factory=list)
    sideways: list[Word] = field(default_factory=list)  # headings that read up or down, in reading order
    uprights: list[Rule] = field(default_factory=list)
    levels: list[Rule] = field(default_factory=list)
    is_picture: bool = False
    is_garbled: bool = False


def read_pages(source: Path, name: str) -> Iterator[Page]:
    logging.getLogger("pdfminer").setLevel(logging.CRITICAL)  # It reports every oddity of a font.
    try:
        with source.open("rb") as stream:
            pages, fonts = list(PDFPage.get_pages(stream)), PDFResourceManager()
            if len(pages) > MOST_PAGES:
                raise UserError(
                    f"{name} has {len(pages):,} pages, and the limit is {MOST_PAGES}. Send a part of it."
                )
            for number, page in enumerate(pages, 1):
                device = PDFPageAggregator(fonts, number)
                PDFPageInterpreter(fonts, device).process_page(page)
                yield _page_of(number, device.get_result())
    except (UserError, MemoryError):
        raise
    except Exception as error:  # The parser meets damage with every kind of exception.
        if isinstance(error, PDFEncryptionError):
            raise UserError(
                f"{name} is locked with a password. Open it, print it to a new PDF, and send that."
            ) from error
        raise UserError(f"{name} is a damaged or incomplete PDF. Download it again and resend it.") from error


def _page_of(number: int, layout: LTPage) -> Page:
    items = list(_flattened(layout))
    chars = [(turn, c) for c in items if isinstance(c, LTChar) and (turn := _turn_of(c)) is not None]
    upright = max(Counter(turn for turn, _ in chars).items(), key=lambda pair: pair[1], default=(0, 0))[0]
    left, top, right, bottom = _turned(layout.bbox, upright)
    page = Page(number, top, bottom)
    words = _words((char for turn, char in chars if turn == upright), upright, _LETTER_GAP)
    page.words = [word for word in words if left <= word.x0 <= right and top <= word.y <= bottom]
    for turn in ((upright + 1) % 4, (upright + 3) % 4):
        for word in sorted(_words((c for t, c in chars if t == turn), turn, _WORD_GAP), key=lambda w: w.y):
            own = (word.x0, word.y - 0.7 * word.size, word.x1, word.y)
            x0, _, x1, foot = _turned(_turned(own, turn), upright)
            page.sideways.append(Word(word.text, x0, x1, foot, word.size, word.bold))
    _add_rules(page, (item for item in items if isinstance(item, LTCurve)), upright)
    pictured = sum(item.width * item.height for item in items if isinstance(item, LTImage))
    page.is_picture = (
        pictured > _MOSTLY_PICTURE * layout.width * layout.height and len(page.words) < _WORDS_ON_A_SCAN
    )
    page.is_garbled = 2 * sum("(cid:" in word.text for word in page.words) > len(page.words)
    return page


def _flattened(container: LTPage | LTFigure) -> Iterator[LTComponent]:
    for item in container:
        if isinstance(item, LTFigure):
            yield from _flattened(item)
        else:
            yield item


def _turn_of(char: LTChar) -> int | None:
    """Quarter turns to the left."""
    sign = copysign(1, char.adv)
    across, up = char.matrix[0] * sign, char.matrix[1] * sign
    if abs(up) < _SLANT * abs(across):
        return 0 if across > 0 else 2
    return (1 if up > 0 else 3) if abs(across) < _SLANT * abs(up) else None


def _turned(box: Box, turn: int) -> Box:
    """Each of these is a reflection, and so undoes itself."""
    x0, y0, x1, y1 = box
    return ((x0, -y1, x1, -y0), (y0, x0, y1, x1), (-x1, y0, -x0, y1), (-y1, -x1, -y0, -x0))[turn]


def _words(chars: Iterable[LTChar], turn: int, widest_gap: float) -> list[Word]:
    """In the order in which they were drawn, so that texts which overlap stay apart."""
    words: list[Word] = []
    word, space = None, ""
    for char in chars:
        text = char.get_text().translate(_LIGATURES)
        if not text.strip():
            space = " " if text else space
            continue
        x0, top, x1, bottom = _turned(char.bbox, turn)
        y, size = _turned(char.matrix[4:] * 2, turn)[1], max(bottom - top, 0.9 * (x1 - x0) / len(text), 1)
        y = y if top - size < y < bottom + 0.1 * size else bottom - 0.2 * size
        if word and abs(y - word.y) < _SAME_LINE * size and -0.3 * size < x0 - word.x1 < widest_gap * size:
            gap = space or " " * (x0 - word.x1 > _LETTER_GAP * size)
            if abs(size - word.size) < 0.15 * size and (not gap or widest_gap > _LETTER_GAP):
                word.text, word.x1, space = word.text + gap + text, x1, ""
                continue
        font = str(char.fontname).lower()
        word = Word(text, x0, x1, y, size, "bold" in font or "black" in font, bool(space))
        words.append(word)
        space = ""
    return words


def _add_rules(page: Page, shapes: Iterable[LTCurve], turn: int) -> None:
    uprights, levels = [], []
    for shape in shapes:
        x0, top, x1, bottom = _turned(shape.bbox, turn)
        if x1 - x0 < _THIN < bottom - top:
            uprights.append(Rule((x0 + x1) / 2, top, bottom))
        elif bottom - top < _THIN < x1 - x0:
            levels.append(Rule((top + bottom) / 2, x0, x1))
        elif isinstance(shape, LTRect) and shape.stroke and x1 - x0 > _THIN:
            uprights += [Rule(x0, top, bottom), Rule(x1, top, bottom)]
            levels += [Rule(top, x0, x1), Rule(bottom, x0, x1)]
    page.uprights, page.levels = _continuous(uprights), _continuous(levels)


def _continuous(pieces: list[Rule]) -> list[Rule]:
    """A table's rules are often drawn cell by cell."""
    placed: list[Rule] = []
    for piece in sorted(pieces):
        placed.append(
            piece._replace(at=placed[-1].at) if placed and piece.at - placed[-1].at < 1.5 else piece
        )
    rules: list[Rule] = []
    for piece in sorted(placed):
        if rules and piece.at == rules[-1].at and piece.start < rules[-1].end + _THIN:
            rules[-1] = rules[-1]._replace(end=max(piece.end, rules[-1].end))
        else:
            rules.append(piece)
    return rules
