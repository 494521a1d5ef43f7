"""Puts a table's lines into its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median

from core.sheets.reading.cells._words import DATE_HEADER
from core.sheets.reading.formats.pdf._column import Column
from core.sheets.reading.formats.pdf._columns import columns_of, place
from core.sheets.reading.formats.pdf._grid import Grid, Row
from core.sheets.reading.formats.pdf._joining import Table
from core.sheets.reading.formats.pdf._lines import Line, is_money, kind_of_text, overlap
from core.sheets.reading.formats.pdf._runs import Run
from core.sheets.reading.formats.pdf._wrapping import whole_rows
from core.sheets.reading.formats.pdf._years import DOTTED

_SAME_PLACE = 4
_PROSE_WORDS = 6
_DAY = re.compile(r"valeur|valuta|wert|buchung|\btag\b|jour", re.IGNORECASE)


def grid_of(table: Table) -> Grid:
    """Where the columns move from page to page, each layout is cut by itself and they are paired by name."""
    grid, keys = Grid(), list[tuple[str, int]]()
    middles: dict[int, float] = {}
    placed: list[tuple[Run, list[Column], list[int]]] = []
    for runs in _by_layout(table):
        columns, seen = columns_of(runs), Counter[str]()
        positions = []
        for column in columns:
            seen[name := "".join(column.name.lower().split())] += 1
            if (name, seen[name]) not in keys:
                keys.append((name, seen[name]))
                grid.names.append(column.name)
            positions.append(at := keys.index((name, seen[name])))
            grid.listed |= {at} if column.is_listed else set()
            middles.setdefault(at, (column.x0 + column.x1) / 2)
        placed += [(run, columns, positions) for run in runs if columns]
    placed.sort(key=lambda each: (each[0].page, each[0].lines[0].y))
    rows = [row for run, columns, at in placed for line in run.lines if (row := _row_of(line, columns, at))]
    records = {line for run in table for line in run.entries}
    full = [row for row in rows if row.line in records or row.line.cells[0].kind == "date"] or rows
    grid.kinds = [_kind([row.cells[at] for row in full if at in row.cells]) for at in range(len(keys))]
    for at, name in enumerate(grid.names):
        # Under another heading, 02.07 is an item's number.
        if _are_dotted(full, at):
            grid.kinds[at] = "date" if not name or DATE_HEADER.search(name) or _DAY.search(name) else "text"
    grid.rows = [row for row in whole_rows(_without_prose(rows, grid), grid) if not _is_unfilled(row)]
    for at in grid.of_kind("text", "figure"):  # A narrow column breaks its dates in two.
        if _kind([row.cells[at] for row in grid.rows if at in row.cells]) == "date":
            grid.kinds[at] = "date"
    for at in (at for at in grid.of_kind("text", "date") if at < 2):
        _spread_merged_cells(grid.entries, at, middles[at])
    return grid


def _without_prose(rows: list[Row], grid: Grid) -> list[Row]:
    """On a page of two columns, the text beside a table looks like a column with a sentence on top."""
    for at in {0, len(grid.names) - 1} if len(grid.names) > 2 else ():
        lengths = [len(row.cells[at].split()) for row in rows if at in row.cells]
        if len(grid.names[at].split()) > _PROSE_WORDS and lengths and median(lengths) > _PROSE_WORDS:
            grid.listed.discard(at)
            for row in rows:
                row.cells.pop(at, "")
    return [row for row in rows if row.cells]


def _is_unfilled(row: Row) -> bool:
    """A template's spare line."""
    return all(
        kind_of_text(text) == "blank" or re.fullmatch(r"\W*0[0.,]*\W*", text) for text in row.cells.values()
    )


def _spread_merged_cells(rows: Sequence[Row], at: int, x: float) -> None:
    """A ruled cell that stands beside several rows holds for each, wherever in it the text is."""
    if all(at in row.cells for row in rows):
        return
    groups, unruled = [[rows[0]]], 0
    for above, below in pairwise(rows):
        rules = [rule for rule in below.line.page.levels if above.line.y < rule.at < below.line.y]
        unruled += not rules
        if rules and above.page == below.page and not any(rule.start < x < rule.end for rule in rules):
            groups[-1].append(below)
        else:
            groups.append([below])
    for group in groups if 5 * unruled < len(rows) and groups[1:] else ():
        texts = [row.cells[at] for row in group if at in row.cells]
        for row in group if 0 < len(texts) < len(group) else ():
            row.cells[at] = " ".join(texts)


def _by_layout(table: Table) -> list[list[Run]]:
    layouts: list[list[Run]] = []
    current: list[Run] = []
    for run in table:
        if run.header or not current:
            current = next((each for each in layouts if _is_laid_out_alike(each[0], run)), [])
        if not current:
            layouts.append(current)
        current.append(run)
    return layouts


def _is_laid_out_alike(one: Run, other: Run) -> bool:
    ours, theirs = ([cell.x0 for line in run.header for cell in line.cells] for run in (one, other))
    return len(ours) == len(theirs) and all(
        abs(a - b) < _SAME_PLACE for a, b in zip(ours, theirs, strict=True)
    )


def _row_of(line: Line, columns: Sequence[Column], positions: Sequence[int]) -> Row | None:
    cells: dict[int, str] = {}
    for cell in line.cells:
        column = place(cell, columns)
        if cell.kind == "text" and (line.is_summary or not line.figures):
            column = next((each for each in columns if overlap(cell, each) > 0), column)
        if column:
            at = positions[columns.index(column)]
            cells[at] = f"{cells[at]} {cell.text}" if at in cells else cell.text
    return Row(cells, line) if cells else None


def _kind(texts: Sequence[str]) -> str:
    kinds = Counter(map(kind_of_text, texts))
    usual = next((kind for kind, _ in kinds.most_common() if kind != "blank"), "figure" if kinds else "text")
    usual = "date" if 3 * kinds["date"] > len(texts) else usual
    return "money" if usual == "figure" and 2 * sum(map(is_money, texts)) > kinds["figure"] else usual


def _are_dotted(rows: Sequence[Row], at: int) -> bool:
    firsts = {cell.text for row in rows for cell in row.line.cells[:2] if cell.kind == "date"}
    texts = [row.cells[at] for row in rows if at in row.cells]
    return 2 * sum(bool(DOTTED.fullmatch(text)) and text in firsts for text in texts) > len(texts)


def with_wrapped_dates(grid: Grid) -> None:
    """Some print an entry's date on the line under its description."""
    entries = [row for row in grid.entries if not row.line.is_summary]
    if "date" not in grid.kinds and entries[1:] and all(row.day for row in entries):
        for row in entries:
            row.cells[len(grid.names)] = row.day
        grid.names.append("")
        grid.kinds.append("date")


def with_section_dates(grid: Grid) -> None:
    """Some apps print each day's date as a title above its entries."""
    days = {row for row in grid.rows if row.role == "section" and kind_of_text(row.line.text) == "date"}
    if not days or "date" in grid.kinds:
        return
    day = ""
    for is_day, rows in groupby(grid.rows, days.__contains__):
        for row in rows:
            day = row.line.text if is_day else day
            row.cells = {at + 1: text for at, text in row.cells.items()}
            row.cells |= {0: day} if day and not row.line.is_summary else {}
    grid.rows = [row for row in grid.rows if row not in days]
    grid.names.insert(0, "")
    grid.kinds.insert(0, "date")
    grid.listed = {at + 1 for at in grid.listed}
    grid.doubled = {at + 1: page for at, page in grid.doubled.items()}
