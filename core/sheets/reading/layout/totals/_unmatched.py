"""Other ways in which a total may be right, all tried before the file is said to be wrong."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from math import log10

from core.sheets.language import spell_number
from core.sheets.reading.cells._lines import Line
from core.sheets.reading.layout.totals._sums import Entry, Sum, Values, compare, probes
from core.sheets.reading.layout.totals._suspects import unnamed

_FIGURE_IN_TEXT = re.compile(r"(?<![\w.,/-])-?\d[\d.,']*\d(?![\d/:-])")

Choice = tuple[Sequence[Entry], float]  # some rows, and what choosing them does to the evidence


@dataclass(frozen=True)
class Context:
    units: Sequence[float]  # each figure column's last digit
    titles: Mapping[int, str]
    hidden: Collection[int]
    categories: Callable[[], Sequence[Mapping[int, str]]]  # each text column's values by row, on demand


def explain(entry: Entry, group: Sequence[Entry], data: Sequence[Entry], context: Context) -> Sum | None:
    """The likeliest of the data rows' subsets that add up to `entry`. `group` is those it stands with."""
    found = []
    for column, figure, leeway in probes(entry, 2):
        for rows, fit in _subsets(entry, group, data, context, column, figure):
            figures = [row.values[column] or 0 for row in rows]
            # In books that balance, every row is the opposite of all those around it.
            amid = bool(rows) and rows[0].row < entry.row < rows[-1].row and min(figures) < 0 < max(figures)
            for sign in (1, 0) if amid else (1, -1, 0):  # 0 takes each as positive
                signs = [sign or (-1 if value < 0 else 1) for value in figures]
                if (
                    rows
                    and abs(sum(map(float.__mul__, map(float, signs), map(float, figures))) - figure)
                    <= leeway
                ):
                    terms = tuple(zip(rows, signs, strict=True))
                    found.append(compare(entry.values, terms, context.units, fit - (sign < 1) / 2))
    return max(found, key=lambda each: each.evidence, default=None)


def _subsets(
    entry: Entry, group: Sequence[Entry], data: Sequence[Entry], context: Context, column: int, figure: float
) -> Iterator[Choice]:
    above = [row for row in data if row.row < entry.row]
    for rows in {len(rows): rows for rows in (group, above, data) if rows}.values():
        yield rows, 1
        yield [row for row in rows if row.row not in context.hidden], 1
        yield [row for row in rows if (row.values[column] or 0) > 0], 0.5
        yield [row for row in rows if (row.values[column] or 0) < 0], 0.5
        for labels in context.categories():
            kinds = defaultdict(list)
            for row in rows:
                kinds[labels.get(row.row, "").lower()].append(row)
            named = {labels.get(entry.row, "").lower(), unnamed(entry.suspect.text)} - {""}
            for kind, alike in kinds.items():
                if kind in named or alike[1:]:
                    yield alike, 1 if kind in named else -log10(2 * len(kinds))
        missing = sum(row.values[column] or 0 for row in rows) - figure
        for row in [row for row in rows if abs((row.values[column] or 0) - missing) < 1e-6][-1:]:
            yield [other for other in rows if other is not row], -log10(len(rows)) * (row is not rows[-1])
    starts: dict[float, int] = {}
    for end, running in enumerate(accumulate((row.values[column] or 0 for row in data), initial=0.0)):
        if (start := starts.get(round(running - figure, 4), end)) < end - 1:
            yield data[start:end], -log10(len(data)) * (1 + (start > 0) / 2)
        starts[round(running, 4)] = end


def misplaced(line: Line, rows: Sequence[Entry], units: Sequence[float]) -> tuple[Values, Sum] | None:
    """A total typed beside its label, not in its column: its figures in their columns, and its terms."""
    figures = set(_figures_in(line))
    choices = [rows]
    for column in range(len(units)) if figures and all(row.count == 1 for row in rows) else ():
        signed = [[row for row in rows if sign * (row.values[column] or 0) > 0] for sign in (1, -1)]
        choices += signed if all(signed) else []
    for chosen in choices if figures else ():
        for sign in (1, -1):
            terms = tuple((row, sign) for row in chosen)
            sums = compare((None,) * len(units), terms, units).values
            printed = tuple(next((f for f in figures if f and abs(f - s) < 0.0051), None) for s in sums)
            if any(printed) and sum(row.count for row in rows) > 1:
                return printed, replace(compare(printed, terms, units), fit=float(chosen is rows))
    return None


def _figures_in(line: Line) -> Iterator[float]:
    for cell in line.cells.values():
        if isinstance(cell, float):
            yield cell
        elif isinstance(cell, str):
            texts = (
                [cell] if spell_number(cell) else _FIGURE_IN_TEXT.findall(re.sub(r"[^\0-\u2000]", " ", cell))
            )
            for spelling in filter(None, map(spell_number, texts)):
                yield from (float(spelling.value(mark)) for mark in spelling.marks)
