"""Tells the lines in and around a table that are not its rows: notes, rules, page headers."""

import re

from core.sheets.reading.cells._lines import Line, cell_text, kind_of
from core.sheets.reading.cells._words import (
    NOTE_LABEL,
    PAGE_NUMBER,
    SERIES_FACT,
)
from core.sheets.reading.layout._headers import LOOK_AHEAD

FAR_BELOW = 20
_OUTLINE_CODE = re.compile(r"(?:[IVX]{1,4}|[A-Z]|[A-Z]{0,2}\d[\d.-]{0,7}|[一二三四五六七八九十])[.)、]?")
_RULE = re.compile(r"[-=_*+: ]{2,}")


def series_facts(lines: list[Line]) -> range:
    """The lines such as Unit, Frequency and Series ID between a time series' header and its values."""
    labels = [cell_text(line.first).rstrip(":") for line in lines[: 2 * LOOK_AHEAD]]
    start = end = next((index for index, label in enumerate(labels) if label[:1].isdigit()), 0)
    while start > 1 and SERIES_FACT.fullmatch(labels[start - 1]):
        start -= 1
    headed = end - start > 2 and len(lines[start - 1].cells) >= len(lines[end].cells) - 1
    return range(start, end) if headed else range(0)


def without_page(line: Line) -> str:
    return PAGE_NUMBER.sub("", line.text).strip(" -")


def is_page_furniture(line: Line, titles: set[str]) -> bool:
    if not titles and len(line.cells) > 1:
        return False
    text = without_page(line)
    return not text or text in titles


def is_lone(line: Line, kinds: dict[int, str]) -> bool:
    """A line of words alone, or a cell beside the table. A single figure in its column is not."""
    if len(line.cells) > 1:
        figures = any(kinds.get(c) == kind_of(cell) == "number" for c, cell in line.cells.items())
        labelled = isinstance(line.first, str) and NOTE_LABEL.match(line.first)
        ruled = all(isinstance(c, str) and _RULE.fullmatch(c) for c in line.cells.values())
        return bool(ruled or (labelled and (not figures or len(line.cells) < len(kinds))))
    [(column, cell)] = line.cells.items()
    return line.gap > FAR_BELOW or kinds.get(column, "text") == "text" or kind_of(cell) != kinds[column]


def is_coded_title(line: Line, following: Line, kinds: dict[int, str]) -> bool:
    """An account's code and name with no figures, set as a heading."""
    if len(line.cells) != 2 or len(following.cells) < 3 or max(line.cells) != min(line.cells) + 1:
        return False
    name = line.cells[max(line.cells)]
    capitals = str(name).isupper() and len(following.cells) > 4 and not following.text.isupper()
    set_off = (
        (line.bold and not following.bold)
        or line.indent < following.indent
        or str(name).endswith(":")
        or capitals
    )
    figures = any(kind == "number" for column, kind in kinds.items() if column > max(line.cells))
    return (
        set_off
        and figures
        and kind_of(name) == "text"
        and bool(_OUTLINE_CODE.fullmatch(cell_text(line.first)))
    )


def is_machine_line(line: Line) -> bool:
    """A line of JSON under a survey's header, for the program that may import it again."""
    return len(line.cells) > 1 and all(str(cell).startswith('{"') for cell in line.cells.values())


def is_out_of_place(line: Line, kinds: dict[int, str]) -> bool:
    """A short line that starts with words where rows have a date or a number, and has no value anywhere."""
    column = min(line.cells)
    if column != min(kinds, default=-1) or kinds[column] == "text" or len(line.cells) * 2 > len(kinds):
        return False
    values = any(kinds.get(c) == kind_of(cell) != "text" for c, cell in line.cells.items())
    return kind_of(line.first) == "text" and not values


def no_data_follows(lines: list[Line], index: int, kinds: dict[int, str]) -> bool:
    return all(is_lone(row, kinds) or is_out_of_place(row, kinds) for row in run_from(lines, index))


def run_from(lines: list[Line], index: int) -> list[Line]:
    """The next few lines, as far as a gap."""
    run = lines[index : index + LOOK_AHEAD]
    return run[: next((at for at, row in enumerate(run) if at and row.gap), None)]


def is_misfit(line: Line, kinds: dict[int, str]) -> bool:
    """A lone cell that can't be a data row with its other cells blank."""
    column, cell = next(iter(line.cells.items()))
    if len(line.cells) > 1 or column not in kinds:
        return True
    return kinds[column] != "text" and kind_of(cell) != "marker"
