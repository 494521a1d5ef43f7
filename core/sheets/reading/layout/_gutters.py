"""Finds where a sheet holds tables side by side."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from core.sheets._address import LAST_ROW, Area
from core.sheets.language.words import names_an_identifier
from core.sheets.reading.cells._lines import (
    SHORT_SHEET_ROWS,
    Line,
    cell_text,
    column_kinds,
    keep_columns,
    kind_of,
)
from core.sheets.reading.layout._block import is_summary
from core.sheets.reading.layout._headers import find_header

_ALIGNED, _SAME, _OFTEN = 0.8, 0.9, 0.2
_LONG_CODE = re.compile(r"0\d+|\d{11,}")
_FEWEST_ROWS, _LONG_LIST = 4, 30
_SAMPLE_LINES = 200


def find_gutter(lines: list[Line], merges: Sequence[Area]) -> int | None:
    """An empty column with a table on each side. One that only spaces out a table doesn't count."""
    used = sorted({column for line in lines if len(line.cells) > 1 for column in line.cells})
    for gutter in (before + 1 for before, after in pairwise(used) if after - before > 1):
        sides = [keep_columns(lines, side) for side in (gutter.__gt__, gutter.__lt__)]
        left, right = ([line for line in side if len(line.cells) > 1] for side in sides)
        if len(left) < 2 or len(right) < 2:
            continue
        heads = [find_header(side, merges) for side in (left, right)]
        if not all(heads):
            if _are_two_lists(left, right):
                return gutter
            continue
        left, right = (side[head[-1] :] for side, head in zip((left, right), heads, strict=True))
        if not _needs_other_side(left, right, sides[0]) and _stand_apart(left, right):
            return gutter
    return None


def find_seam(lines: list[Line], merges: Sequence[Area]) -> int | None:
    """Where a second list starts with no empty column before it: costs, and right beside them revenues."""
    head = find_header(lines[:_SAMPLE_LINES], merges)
    if not head or lines[-1].number - lines[0].number > SHORT_SHEET_ROWS:
        return None
    names, body = lines[head[-1]].cells, [line for line in lines[head.stop :] if len(line.cells) > 1]
    kinds = column_kinds(body)
    for before, seam in pairwise(kinds):
        if (kinds[before], kinds[seam], kinds[min(kinds)]) != ("number", "text", "text"):
            continue
        repeated = before in names and names[before] == names.get(before + seam - min(kinds))
        rows = [{line.number for line in body if column in line.cells} for column in (min(kinds), seam)]
        figures = [
            {line.number for line in body if c in line.cells} for c in (before, before + seam - min(kinds))
        ]
        # Each list has figures just where it has labels, and one is longer.
        if (
            repeated
            and rows[0] != rows[1]
            and all(f and len(f ^ r) <= len(r) // 5 for f, r in zip(figures, rows, strict=True))
            and figures[0] != figures[1]
        ):
            return seam
    return None


def without_repeated_labels(lines: list[Line]) -> tuple[list[Line], set[int]]:
    """One statement for each year, side by side, is one table. Gives it, and the columns that it lost."""
    kinds = column_kinds(lines[:SHORT_SHEET_ROWS])
    first, *others = [
        column for column in kinds if kinds[column] == "text" and kinds.get(column + 1) == "number"
    ] or [0]
    rows = [line for line in lines if first in line.cells and len(line.cells) > 1]
    twins = {
        column
        for column in others
        if column - 1 not in kinds and len(rows) > 2
        if sum(_words(line, column) == _words(line, first) for line in rows) >= _SAME * len(rows)
        if not any(column in line.cells and first not in line.cells and len(line.cells) > 1 for line in lines)
    }
    if not twins or first != min(kinds) or lines[-1].number - lines[0].number > SHORT_SHEET_ROWS:
        return lines, set()
    top = next((at for at, line in enumerate(lines) if first + 1 in line.cells), 0)
    kept = []
    for at, line in enumerate(lines):
        # The title over each one's labels goes over its figures.
        shift = at < top and bool(twins & line.cells.keys())
        cells = {
            c + (shift and (c in twins or c == first)): cell
            for c, cell in line.cells.items()
            if shift or c not in twins
        }
        kept += [replace(line, cells=cells)] if cells else []
    return kept, twins


def _words(line: Line, column: int) -> str:
    return "".join(filter(str.isalpha, cell_text(line.cells.get(column, "")))).lower()


def _needs_other_side(left: list[Line], right: list[Line], all_left: list[Line]) -> bool:
    """Figures with no labels of their own, or dates and names with no figures, level with the rest."""
    # A letterhead may have passed for the left side's header.
    level = [line for line in left if line.number >= right[0].number]
    if (
        level[1:]
        and level[0].number == right[0].number
        and set(map(kind_of, level[0].cells.values())) == {"text"}
    ):
        left = level
    # A report's totals stand under its figures, with their labels on that side too.
    right = [right[0], *([line for line in right[1:] if not is_summary(line)] or right[1:])]
    rows = [{line.number for line in side if line.number > right[0].number} for side in (all_left, right)]
    kinds = [column_kinds(side[1:]) for side in (left, right)]
    if len(rows[0] & rows[1]) < _ALIGNED * len(rows[1]):
        return False
    names = [set(side[0].cells.values()) for side in (left, right)]
    unlike = names[0].isdisjoint(names[1]) and not all("date" in side.values() for side in kinds)
    # Two lists are seldom both long and of just the same length.
    as_long = len(rows[0] & rows[1]) >= max(_LONG_LIST, _SAME * len(rows[0] | rows[1]))
    if left[0].number == right[0].number and unlike and as_long:
        return True
    filled = Counter(column for line in right[1:] for column in line.cells)
    if {kind for column, kind in kinds[1].items() if filled[column] >= _OFTEN * len(right)} == {"number"}:
        covers = len(rows[0] & rows[1]) >= _ALIGNED * len(rows[0])
        return left[0].number == right[0].number or (covers and right[0].number <= left[1 % len(left)].number)
    figures = any(
        kind == "number" and not names_an_identifier(cell_text(left[0].cells.get(column, "")))
        for column, kind in kinds[0].items()
        if column in left[0].cells
        and not _LONG_CODE.fullmatch(cell_text(left[1 % len(left)].cells.get(column, "")))
    )
    abreast = left[0].number == right[0].number and left[0].first != right[0].first
    return abreast and not figures and "number" in kinds[1].values() and 2 * len(rows[1]) > len(rows[0])


def _are_two_lists(left: list[Line], right: list[Line]) -> bool:
    """Even with no header: each has its own labels and then figures, and they are not on the same rows."""
    rows = []
    for side in (left, right):
        kinds = column_kinds(side)
        label = next((column for column in kinds if kinds[column] == "text"), LAST_ROW)
        rows.append({line.number for line in side if _has_labelled_figure(line, label)})
    ours, theirs = rows
    return (
        min(len(ours), len(theirs)) >= _FEWEST_ROWS
        and bool(theirs - ours)
        and len(ours & theirs) < _ALIGNED * len(ours | theirs)
    )


def _has_labelled_figure(line: Line, label: int) -> bool:
    kinds = [kind_of(cell) for column, cell in line.cells.items() if column >= label]
    return kinds[:1] == ["text"] and "number" in kinds


def _stand_apart(left: list[Line], right: list[Line]) -> bool:
    """Each side starts with its header."""
    kinds = [list(column_kinds(side[1:]).values()) for side in (left, right)]
    if not all(kinds) or left[0].first == right[0].first:
        return all(kinds) and kinds[1][0] != "number"
    if left[0].number != right[0].number:
        return True
    labelled = kinds[1][0] != "number" and "number" in kinds[0] and "number" in kinds[1]
    if labelled and left[-1].number != right[-1].number:
        return True
    keys = [[line.first for line in side[1:]] for side in (left, right)]
    return labelled and kinds[0][-1] == "number" and all(len(set(key)) == len(key) for key in keys)
