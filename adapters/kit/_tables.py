"""Tables for a phone, where a wide one would wrap into a jumble. No cell is ever shortened."""

import unicodedata
from collections.abc import Iterator, Sequence

from core.chat import Table, Text

_PHONE_WIDTH = 40
_NARROWEST_LABEL = 14
_CONTINUED = "↳"


def phone_lines(table: Table) -> list[str]:
    """Aligned lines, with the first column wrapped if need be; none if they can't be made to fit."""
    lines = table.lines()
    excess = max(map(_width, lines)) - _PHONE_WIDTH
    if excess > 0:
        room = max((_width(row[0]) for row in table.rows if row), default=0) - excess
        if room < _NARROWEST_LABEL:
            return []
        lines = Table(table.columns, [line for row in table.rows for line in _wrapped(row, room)]).lines()
    return lines if max(map(_width, lines)) <= _PHONE_WIDTH else []


def records(table: Table) -> Iterator[Text]:
    """Each row as a heading and its labelled values."""
    if not table.rows:
        yield Text(" · ".join(table.columns), "bold")
    for row in table.rows:
        names = [*table.columns, *[""] * len(row)]
        cells = [(name, " ".join(cell.split())) for name, cell in zip(names, row, strict=False)]
        fields = [f"{name}: {cell}" if name else cell for name, cell in cells if cell]
        if fields:
            yield Text(fields[0], "bold")
        if fields[1:]:
            yield Text(" · ".join(fields[1:]))


def is_figures(cells: Sequence[str]) -> bool:
    """Whether a column is better aligned to the right."""
    return all(sum(map(str.isdigit, cell)) >= sum(map(str.isalpha, cell)) for cell in cells)


def _wrapped(row: Sequence[str], room: int) -> list[Sequence[str]]:
    """The row, and a further one for each line of its label. Words are never broken."""
    label, *values = row or [""]
    first, *words = label.split() or [""]
    lines = [first]
    for word in words:
        if _width(f"{lines[-1]} {word}") <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(f"{_CONTINUED} {word}")
    return [[lines[0], *values], *([line] for line in lines[1:])]


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(char) in "WF" for char in text)
