"""Rows that repeat others although nothing in their labels says so."""

from collections.abc import Iterator, Mapping, Sequence

from core.sheets._address import column_index
from core.sheets._countries import groups_among_countries
from core.sheets._model import ROW, Note
from core.sheets.language import first_few
from core.sheets.reading.cells._lines import Line, kind_of, lines_at
from core.sheets.reading.cells._sheet import ColumnSum
from core.sheets.reading.cells._stage import Grid, Stage
from core.sheets.reading.cells._wording import quoted
from core.sheets.reading.cells._words import PLACE_HEADER
from core.sheets.reading.columns._plan import Plan
from core.sheets.reading.layout._hierarchy import subtotal_rows
from core.sheets.reading.layout._sums import Entry

_FEWEST_ROWS, _MOST_ROWS = 6, 5000
_MOST_PLACES = 500


def hidden_totals(
    stage: Stage, grid: Grid, target: str, span: range, plans: Sequence[Plan], measures: Sequence[int]
) -> tuple[list[Line], dict[int, int]]:
    """Totals by their formulas, or else by the table's shape; and the last row that each one adds up."""
    if not measures:
        return [], {}
    figures = {column_index(plans[index].column.letter) for index in measures}
    if lines := _summing(stage, grid, span, figures):
        ends: dict[int, int] = {}
        for line in reversed(lines):  # the last member may head a group of its own
            bottom = max(last for _, last, _ in grid.facts.sums[line.number].spans)
            ends[line.number] = ends.get(bottom, bottom)
        return lines, ends
    ends = _by_shape(stage, target, span, plans, measures)
    return lines_at(stage, grid, ends), ends


def group_titles(ends: Mapping[int, int], names: Mapping[int, str]) -> list[tuple[int, str]]:
    """Totals that head their groups are also titles. Gives each with the row after which it holds."""
    heads = {row: end for row, end in ends.items() if end > row}
    titles, entered = [], list[int]()
    for at in sorted({*heads, *heads.values()}):
        entered = [row for row in entered if heads[row] > at] + [at] * (at in heads)
        titles.append((at, " › ".join(names[row] for row in entered)))
    return titles


def _summing(stage: Stage, grid: Grid, span: range, figures: set[int]) -> list[Line]:
    sums = {
        row: found
        for row, found in grid.facts.sums.items()
        if row in span and found.column in figures and all(a in span and b in span for a, b, _ in found.spans)
    }
    lines = lines_at(stage, grid, sums) if 2 * len(sums) <= len(span) else []
    return [line for line in lines if _is_total(line, sums[line.number], figures)]


def _is_total(line: Line, found: ColumnSum, figures: set[int]) -> bool:
    """A dated row is an entry of its own, such as the payment of the invoices above it."""
    dated = any(kind_of(cell) == "date" for cell in line.cells.values())
    mostly_formulas = 2 * len(figures & found.formulas) >= len(figures & line.cells.keys())
    return isinstance(line.cells.get(found.column), float) and mostly_formulas and not dated


def _by_shape(
    stage: Stage, target: str, span: range, plans: Sequence[Plan], measures: Sequence[int]
) -> dict[int, int]:
    types = {plan.column.type for plan in plans}
    # In a ledger, a payment adds up its invoices and is still data.
    if not _FEWEST_ROWS <= len(span) <= _MOST_ROWS or "text" not in types or types & {"date", "datetime"}:
        return {}
    values = ", ".join(f"c{index}::DOUBLE" for index in measures)
    rows = stage.fetch(f"SELECT {ROW}, {values} FROM {target} ORDER BY 1")
    entries = [Entry(row, tuple(figures), 1, False, False) for row, *figures in rows]
    return subtotal_rows(entries, [10.0 ** -plans[index].scale for index in measures])


def country_group_notes(stage: Stage, target: str, plans: Sequence[Plan]) -> Iterator[Note]:
    for index, plan in enumerate(plans if any(plan.column.numeric for plan in plans) else ()):
        column, field = plan.column, f"c{index}"
        if column.type == "text" and PLACE_HEADER.search(column.name):
            places = f"SELECT {field} FROM {target} WHERE {field} IS NOT NULL GROUP BY 1 ORDER BY min({ROW})"
            labels = [label for (label,) in stage.fetch(f"{places} LIMIT {_MOST_PLACES}")]
            if groups := groups_among_countries(labels):
                message = (
                    f"{column.name} has {first_few([quoted(group) for group in groups], most=2)} as well as "
                    "countries, so sums count those twice. Filter the groups out."
                )
                yield Note("overlapping_groups", message, column.name, count=len(groups), severity="warning")
