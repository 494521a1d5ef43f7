"""Rows that repeat others although nothing in their labels says so."""

from collections.abc import Sequence

from core.sheets._address import column_index
from core.sheets._model import ROW, Note
from core.sheets._sql import literal
from core.sheets.reading._hierarchy import subtotal_rows
from core.sheets.reading._lines import Line, kind_of, lines_at
from core.sheets.reading._plan import Plan
from core.sheets.reading._sheet import ColumnSum
from core.sheets.reading._stage import Grid, Stage
from core.sheets.reading._sums import Entry
from core.sheets.reading._wording import listed, quoted
from core.sheets.reading._words import PLACE_HEADER

_FEWEST_ROWS, _MOST_ROWS = 6, 5000
_EUROPE = ("France", "Germany", "Italy")
# A few members are enough to show that a column holds both.
_GROUPS_OF_COUNTRIES = {
    ("World", "World total"): (*_EUROPE, "China", "India", "Brazil", "Kenya", "Japan", "Canada"),
    (
        "Euro area",
        "Euro Area",
        "Eurozone",
        "European Union",
        "EU",
        "EU27",
        "EU-27",
        "EU28",
        "Europe",
    ): _EUROPE,
    ("OECD", "OECD members", "OECD - Total", "G7", "G20", "High income"): (*_EUROPE, "Japan", "Canada"),
    ("Asia", "East Asia & Pacific"): ("China", "Japan"),
    ("Africa", "Sub-Saharan Africa"): ("Kenya", "Nigeria"),
    ("Latin America & Caribbean", "South America"): ("Brazil", "Chile"),
    ("North America",): ("Canada", "United States"),
}
# Eurostat adds the members and the years: "Euro area - 20 countries (from 2023)".
_WITHOUT_EDITION = r" (\(.*|[-–] \d+ countries.*)$"


def hidden_totals(
    stage: Stage, grid: Grid, target: str, span: range, plans: Sequence[Plan], measures: Sequence[int]
) -> list[Line]:
    """Totals by their formulas, or else by the shape of the whole table."""
    if not measures:
        return []
    figures = {column_index(plans[index].column.letter) for index in measures}
    return _summing(stage, grid, span, figures) or lines_at(
        stage, grid, _by_shape(stage, target, span, plans, measures)
    )


def _summing(stage: Stage, grid: Grid, span: range, figures: set[int]) -> list[Line]:
    sums = {
        row: found
        for row, found in grid.facts.sums.items()
        if row in span and found.column in figures and found.top in span and found.bottom in span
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
) -> set[int]:
    types = {plan.column.type for plan in plans}
    # In a ledger, a payment adds up its invoices and is still data.
    if not _FEWEST_ROWS <= len(span) <= _MOST_ROWS or "text" not in types or types & {"date", "datetime"}:
        return set()
    values = ", ".join(f"c{index}::DOUBLE" for index in measures)
    rows = stage.fetch(f"SELECT {ROW}, {values} FROM {target} ORDER BY 1")
    entries = [Entry(row, tuple(figures), 1, False, False) for row, *figures in rows]
    return subtotal_rows(entries, [10.0 ** -plans[index].scale for index in measures])


def country_group_notes(stage: Stage, target: str, plans: Sequence[Plan]) -> list[Note]:
    """Statistical tables list "World" and "Euro area" among the countries, in no order that sums can find."""
    texts = [index for index, plan in enumerate(plans) if plan.column.type == "text"]
    places = [index for index in texts if PLACE_HEADER.search(plans[index].column.name)]
    for index in places or texts[:1] if any(plan.column.numeric for plan in plans) else ():
        column = plans[index].column
        if groups := _groups_beside_members(stage, target, f"c{index}"):
            message = (
                f"{column.name} has {listed([quoted(group) for group in groups], shown=2)} as well as "
                "countries, so sums count those twice. Filter the groups out."
            )
            return [Note("overlapping_groups", message, column.name, count=len(groups), severity="warning")]
    return []


def _groups_beside_members(stage: Stage, target: str, field: str) -> list[str]:
    members = ", ".join(
        map(literal, sorted({name for names in _GROUPS_OF_COUNTRIES.values() for name in names}))
    )
    found = {
        name for (name,) in stage.fetch(f"SELECT DISTINCT {field} FROM {target} WHERE {field} IN ({members})")
    }
    groups = [
        name for names, own in _GROUPS_OF_COUNTRIES.items() if found.intersection(own) for name in names
    ]
    if not groups:
        return []
    plain = f"regexp_replace(name, {literal(_WITHOUT_EDITION)}, '')"
    names = f"SELECT DISTINCT {plain} AS name FROM (SELECT DISTINCT {field} AS name FROM {target})"
    present = {
        name for (name,) in stage.fetch(f"FROM ({names}) WHERE name IN ({', '.join(map(literal, groups))})")
    }
    return [name for name in groups if name in present]
