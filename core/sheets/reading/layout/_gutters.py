"""Finds where a sheet holds tables side by side."""

from collections.abc import Sequence
from itertools import pairwise

from core.sheets._address import Area
from core.sheets.reading.cells._lines import Line, column_kinds, keep_columns
from core.sheets.reading.layout._headers import find_header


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
            continue
        left, right = (side[head[-1] :] for side, head in zip((left, right), heads, strict=True))
        if _stand_apart(left, right):
            return gutter
    return None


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
