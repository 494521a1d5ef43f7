"""Turns a header's lines into column names."""

from collections.abc import Sequence

from core.sheets._address import Area, column_letter
from core.sheets._model import ROW
from core.sheets.reading.cells._lines import Cell, Line, cell_text
from core.sheets.reading.cells._words import ANSWER


def is_numbering(line: Line) -> bool:
    texts = [cell_text(cell).strip("()[]-") for cell in line.cells.values()]
    return len(texts) > 2 and texts == [str(number) for number in range(1, len(texts) + 1)]


def _spread(header: Sequence[Line], index: int, merges: Sequence[Area]) -> dict[int, Cell]:
    """A header line's cells, each repeated over the columns it stands for."""
    line, lower = header[index], header[index + 1 :]
    cells = dict(line.cells)
    spans = [merge for merge in merges if merge.top == line.number and merge.left in cells]
    for merge in spans:
        cells |= dict.fromkeys(range(merge.left, merge.right + 1), cells[merge.left])
    if lower and not spans:
        named = {column for row in lower for column in row.cells}
        for column in sorted(named.difference(*(row.cells for row in header[:index]))):
            if column not in cells and column - 1 in cells and column - 1 in named:
                cells[column] = cells[column - 1]
    return cells


def joined(header: Sequence[Line], columns: Sequence[int], merges: Sequence[Area]) -> list[str]:
    if header[1:] and is_numbering(header[-1]) and min(header[-1].cells) <= min(header[0].cells):
        header = header[:-1]
    rows = [_spread(header, index, merges) for index in range(len(header))]
    parts = [dict.fromkeys(cell_text(row[column]) for row in rows if column in row) for column in columns]
    return [
        " ".join(
            part for part in each if part not in ("", "-") and not (len(each) > 1 and ANSWER.fullmatch(part))
        )
        for each in parts
    ]


def column_names(header: Sequence[Line], columns: Sequence[int], merges: Sequence[Area]) -> list[str]:
    """One name a column, none blank and no two alike, since SQL ignores case."""
    given = [name.replace("\0", "") for name in joined(header, columns, merges)]
    written, taken, names = {name.lower() for name in given}, {ROW}, []
    for column, text in zip(columns, given, strict=True):
        name = base = text or f"Column {column_letter(column)}"
        repeat = 1
        while name.lower() in taken or (name != text and name.lower() in written):
            repeat += 1
            name = f"{base} ({repeat})"
        taken.add(name.lower())
        names.append(name)
    return names
