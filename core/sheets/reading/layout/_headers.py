"""Finds a table's header among titles and notes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from core.sheets._address import Area
from core.sheets.language._numbers import SUPERSCRIPTS
from core.sheets.language.words import DATE, PRIOR, THIS_PERIOD
from core.sheets.reading.cells._lines import Line, cell_text, column_kinds, kind_of
from core.sheets.reading.cells._words import ANSWER, TOTAL_WORD, UNIT_LABEL
from core.sheets.reading.layout._names import is_numbering, joined

LOOK_AHEAD = 14
_SEARCHED_LINES = 60
_MAX_HEADER_LINES = 4
_MAX_WIDE_TITLES = 3
_MAX_GROUP_LABEL = 60
_MAX_GAP_IN_HEADER = 2
_YEAR = re.compile(r"(?:19|20)\d\d")
_CODE = re.compile(r"(?!19|20)\d{3,}(?:\.\d+){2,}")  # 5001.01.02, among 5001 and 5001.01
_PLACEHOLDER = re.compile(r"(?:Column|Spalte|Colonne|Columna|Coluna|Colonna|Kolom|Столбец|列|Unnamed:) ?\d+")
_FOOTNOTE_MARK = re.compile(rf"(?<=\d{{4}}) ?(?:[*†‡{SUPERSCRIPTS}]+|\([a-z]\)|\[[a-z]+(?: \d+)?\]|[epr])$")


@dataclass(frozen=True)
class Fit:
    """How a line compares with the rows below it."""

    labels: int  # labels above columns of numbers or dates
    values: int  # cells of the same kind as such a column
    wide: bool
    recurs: bool  # one of its words comes again in the same column

    @property
    def heads(self) -> bool:
        return self.wide and self.labels > 4 * self.values


def fit(lines: Sequence[Line], index: int, *, eager: bool = False) -> Fit:
    """`eager` takes weaker signs that numbers are labels, for when no other header is in sight."""
    line = lines[index]
    below = _rows_below(lines, index)
    if not below:
        return Fit(0, 0, False, False)
    kinds = column_kinds(below)
    periods = _period_columns(line, below, eager)
    labels = values = 0
    for column, cell in line.cells.items():
        kind, usual = kind_of(cell), kinds.get(column, "text")
        if usual == "number" and kind != "number" and _is_garbled_number(cell_text(cell), kind):
            values += 1
        elif usual != "text" and (kind == "text" or column in periods or (kind, usual) == ("date", "number")):
            labels += 1
        elif kind not in ("text", "marker") and column not in periods and column in kinds:
            values += 1
    width = sorted(len(row.cells) for row in below)[len(below) // 2]
    # Where one file holds several tables, each line may start with its table's name.
    prefix = min(line.cells) if all(row.first == line.first for row in below[:2]) else -1
    recurs = any(
        kind_of(cell) == "text" and row.cells.get(column) == cell and row.cells != line.cells
        for row in below
        for column, cell in line.cells.items()
        if not (column == prefix and len(line.cells) > 3)
    )
    corner = len(line.cells) == 1 and width == 2 and min(line.cells) > min(below[0].cells)
    return Fit(labels, values, corner or len(line.cells) >= max(2, width / 2), recurs)


def _is_garbled_number(text: str, kind: str) -> bool:
    return bool(_CODE.fullmatch(text)) or (kind == "text" and not text.strip("0123456789.,"))


def _rows_below(lines: Sequence[Line], index: int) -> list[Line]:
    """Up to a gap, past which another table may start."""
    rows: list[Line] = []
    for line in lines[index + 1 : index + LOOK_AHEAD]:
        if line.gap and len(rows) > 1:
            break
        if len(line.cells) > 1:
            rows.append(line)
    return rows


def _period_columns(line: Line, below: list[Line], eager: bool) -> set[int]:
    """Columns whose number is a label: years, or months and weeks counted off."""
    figures = {c: cell_text(cell) for c, cell in line.cells.items() if kind_of(cell) == "number"}
    texts = {column: _FOOTNOTE_MARK.sub("", text) for column, text in figures.items()}
    if not texts or not all(text.isdecimal() and len(text) < 9 for text in texts.values()):
        return set()
    numbers = [int(text) for text in texts.values()]
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    indented = min(line.cells) > min(below[0].cells)
    if all(_YEAR.fullmatch(text) for text in texts.values()):
        under = [cell_text(row.cells[column]) for row in below for column in texts if column in row.cells]
        if under and all(_YEAR.fullmatch(text) for text in under):
            return set()
        rising = bool(line.gap and steps) and 0 < min(steps) <= max(steps) <= 10
        in_order = bool(steps & {1, -1}) or (len(numbers) > 2 and (rising or steps in ({5}, {10})))
        return set(texts) if eager or in_order or (indented and steps) else set()
    counted = steps == {1} and len(numbers) >= (4 if eager else 6) and min(texts) > min(below[0].cells)
    no_corner = indented and bool(steps) and min(steps) > 0
    return set(texts) if counted or (eager and no_corner) else set()


def find_header(lines: Sequence[Line], merges: Sequence[Area]) -> range:
    """The positions of the header's lines. Without a header the range is empty, at the first data line."""
    last = _labelled_line(lines)
    if last is None:
        last = _first_wide_line(lines)
        match = fit(lines, last, eager=True)
        typed = [cell for cell in lines[last].cells.values() if kind_of(cell) not in ("text", "marker")]
        mostly_values = match.values > match.labels and match.labels < 2
        if mostly_values or (typed and not match.labels and len(lines) == last + 1):
            return range(last, last)
    while _continues_below(lines, last, merges):
        last += 1
    first = last
    while first and last - first + 1 < _MAX_HEADER_LINES and _continues_above(lines, first, last, merges):
        first -= 1
    return range(first, last + 1 + _numbers_columns(lines, last + 1))


def _numbers_columns(lines: Sequence[Line], index: int) -> bool:
    """Official tables put 1, 2, 3 under the header, even over the column of names."""
    if index + 1 >= len(lines) or not is_numbering(lines[index]):
        return False
    return column_kinds(_rows_below(lines, index)).get(min(lines[index].cells)) in ("text", "date")


def _labelled_line(lines: Sequence[Line]) -> int | None:
    """The line whose words stand above numbers or dates."""
    best, best_fit = None, Fit(0, 0, False, False)
    for index, line in enumerate(lines[:_SEARCHED_LINES]):
        if best is not None:
            between = lines[best + 1 : index]
            # Pairs such as "Account | 1234" above a wider line are a preamble, not a table.
            if len(between) > LOOK_AHEAD or sum(len(row.cells) > 2 for row in between) > 1:
                break
            rows = [row for row in between if len(row.cells) > 1]
            widest = max(len(row.cells) for row in lines[best:index])
            if rows and (len(line.cells) <= widest or any(TOTAL_WORD.search(row.text) for row in rows)):
                continue
            if len(rows) > 1 and not _is_preamble(lines[best:index]):
                continue
        match = fit(lines, index, eager=best is None)
        if not match.heads:
            continue
        if best is None:
            wide = [row for row in lines[:index] if len(row.cells) >= max(2, 0.8 * len(line.cells))]
            in_run = index > 0 and not line.gap and _is_twin(lines[index - 1], line)
            if len(wide) > _MAX_WIDE_TITLES or in_run or (len(wide) > 1 and match.recurs):
                return None
        elif match.recurs or match.labels < min(best_fit.labels, 2) or _is_row_under(line, lines[best]):
            continue
        best, best_fit = index, match
    return best


def _is_preamble(lines: Sequence[Line]) -> bool:
    """Labels with their values, which unlike a column are of several kinds."""
    pairs = [list(line.cells.values()) for line in lines if len(line.cells) > 1]
    kinds = {kind_of(pair[1]) for pair in pairs[1:]}
    return kinds != {"number"} or any(str(pair[0]).endswith(":") for pair in pairs)


def _is_twin(upper: Line, line: Line) -> bool:
    """Words in the very same columns."""
    return upper.cells.keys() == line.cells.keys() and all(kind_of(c) == "text" for c in upper.cells.values())


def _is_row_under(line: Line, header: Line) -> bool:
    """Data that passes for a header, such as "Leeds | closed | not yet open" or "Rent | 2000 | 2001"."""
    complete = header.cells.keys() == line.cells.keys() and len(set(header.cells.values())) == len(line.cells)
    if line.gap or not complete or len(line.cells) < 2:
        return False
    rest = [cell_text(cell) for cell in line.cells.values()][1:]
    prose = rest[-1][0].islower() and cell_text(header.cells[max(header.cells)])[0].isupper()
    repeated = len(rest) > 1 and len(set(rest)) == 1
    return prose or repeated or (len(rest) < 4 and all(text[0].isdecimal() for text in rest))


def _first_wide_line(lines: Sequence[Line]) -> int:
    widths = [len(line.cells) for line in lines[:_SEARCHED_LINES]]
    several = sorted(width for width in widths if width > 1) or [1]
    usual = several[len(several) // 2]
    wide = [index for index, width in enumerate(widths) if width >= min(usual, max(2, 0.6 * usual))]

    def is_title(index: int) -> bool:
        set_off = any(line.gap for line in lines[index + 1 : index + 2])
        return widths[index] < max(widths) and (set_off or cell_text(lines[index].first).endswith(":"))

    return next((index for index in wide[:LOOK_AHEAD] if not is_title(index)), wide[0])


def _continues_below(lines: Sequence[Line], index: int, merges: Sequence[Area]) -> bool:
    if index + 2 >= len(lines) or lines[index + 1].gap:
        return False
    upper, lower = lines[index], lines[index + 1]
    match = fit(lines, index + 1)
    if _is_units(lower) and min(lower.cells) > min(upper.cells):
        return True
    left = min(min(line.cells) for line in (upper, lines[index + 2]))
    if match.values or match.recurs:
        return False
    if any(merge.top <= upper.number < merge.bottom for merge in merges):
        return True
    if match.labels:
        return min(lower.cells) > left or _is_units(lower)
    # A survey says "Response" under each question, and nothing under the respondent's number.
    rows = _rows_below(lines, index + 1)
    keyed = all(left in row.cells for row in rows) and column_kinds(rows).get(left) in ("number", "date")
    alike = len(set(lower.cells.values())) < len(lower.cells) or any(
        map(ANSWER.fullmatch, map(cell_text, lower.cells.values()))
    )
    return keyed and alike and min(lower.cells) > left


def _is_units(line: Line) -> bool:
    texts = [cell_text(cell) for cell in line.cells.values()]
    if texts[0].lower().rstrip("s:") == "unit":  # also a name for a column, as of flats or departments
        return all(text.islower() or "/" in text or UNIT_LABEL.fullmatch(text) for text in texts[1:])
    return all(map(UNIT_LABEL.fullmatch, texts[len(texts) > 2 :]))


def _is_year(text: str) -> bool:
    return bool(_YEAR.fullmatch(_FOOTNOTE_MARK.sub("", text)))


def _names_a_period(text: str) -> bool:
    return _is_year(text) or PRIOR.is_all_of(text) or THIS_PERIOD.is_all_of(text)


def _is_upper_half(lines: Sequence[Line], index: int) -> bool:
    """A full row of short labels on top of another: names that wrap, or a header in two languages."""
    upper, lower = lines[index : index + 2]
    if len(upper.cells) < 3 or not (_is_twin(upper, lower) and _is_twin(lower, upper)):
        return False
    stacked = index > 0 and not upper.gap and _is_twin(lines[index - 1], upper)
    texts = [cell_text(cell) for cell in upper.cells.values()]
    if all(text.isupper() for text in texts[1:]) and not lower.text.isupper():
        return False  # the codes of the series named below
    return not stacked and all(
        len(text) <= _MAX_GROUP_LABEL and not re.search(r"[\d:：]", text) for text in texts
    )


def _is_one_fact(line: Line) -> bool:
    """Date, and then the date, as at the top of a form. Dates that head groups of columns are several."""
    return (
        DATE.is_all_of(cell_text(line.first)) and sum(kind_of(c) == "date" for c in line.cells.values()) == 1
    )


def is_placeholder(line: Line) -> bool:
    """Column1, Column2 or 0, 1, 2, which Excel or a data frame puts above a range that had no header."""
    texts = [cell_text(cell) for cell in line.cells.values()]
    named = sum(bool(_PLACEHOLDER.fullmatch(text)) for text in texts) >= len(texts) - 1
    return len(texts) > 2 and (named or texts == [str(number) for number in range(len(texts))])


def _continues_above(lines: Sequence[Line], first: int, last: int, merges: Sequence[Area]) -> bool:
    upper, header = lines[first - 1], lines[first : last + 1]
    texts = [cell_text(cell) for cell in upper.cells.values()]
    numbers = [text for text in texts if kind_of(text) == "number" and not _is_year(text)]
    if header[0].gap > _MAX_GAP_IN_HEADER or numbers or texts[0].endswith(":"):
        return False
    if [kind_of(cell) for cell in upper.cells.values()][:2] == ["text", "date"] and _is_one_fact(upper):
        return False
    columns = sorted({column for line in lines[first : last + LOOK_AHEAD] for column in line.cells})
    unnamed = set(columns).difference(*(line.cells for line in header))
    if header[0].gap:
        return len(unnamed & upper.cells.keys()) > 1 and len(texts) > 2
    spans = [merge for merge in merges if merge.top <= upper.number <= merge.bottom]
    at_edge = min(upper.cells) <= columns[0]
    if any(merge.bottom > upper.number for merge in spans):
        return True
    if at_edge and (len(texts) == 1 or len(texts[0]) > _MAX_GROUP_LABEL):
        return False
    if at_edge and list(upper.cells)[1:] == columns[-1:] and columns[-1] not in unnamed and columns[2:]:
        return False  # a caption, with the unit in the far corner
    if upper.cells.keys() == header[0].cells.keys() and 1 < len(set(texts[at_edge:])) < len(texts[at_edge:]):
        return True  # a group's label, typed over each of its columns
    if not at_edge and len(set(texts)) == 1 < len(texts) and len(texts[0]) <= _MAX_GROUP_LABEL:
        return True  # the same, with a single group
    if list(upper.cells) == columns[1:] and texts[1:] and all(map(_names_a_period, texts)):
        return True
    if first == last and _is_upper_half(lines, first - 1):
        return True
    before, after = (joined(rows, columns, merges) for rows in (header, [upper, *header]))
    if len({name for name in after if name}) > len({name for name in before if name}):
        return True
    if not at_edge and first > 1 and not upper.gap and _continues_above(lines, first - 1, last, merges):
        return True  # between two of the header's lines
    spaced = len(texts) > 1 and all(right - left > 1 for left, right in pairwise(upper.cells))
    groups = [merge for merge in spans if merge.left > columns[0]]
    return _is_units(header[0]) or bool(groups and len(texts[0]) < 25) or (spaced and not at_edge)
