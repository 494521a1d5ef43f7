"""A report's lines, with the file's own totals among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isclose

from core.sheets import ROW, Column, RowSum, TableInfo
from core.sheets.language import words as say
from core.sheets.meaning._measure import Measure, among
from core.sheets.meaning._model import Meaning, PrintedTotal
from core.sheets.meaning.evidence._profile import Evidence

_MOST_LINES = 2_000
_MOST_CLASSES = 15


@dataclass(frozen=True)
class Line:
    row: int
    label: str
    value: float
    """Of the main figure."""
    printed: bool
    """It was left out of the table, as it repeats other lines."""
    terms: tuple[tuple[int, int], ...] = ()
    """The row and the sign of each line that makes it, where they do make it."""
    titles: tuple[str, ...] = ()
    """Of the sections that it is in, the outermost first."""

    @property
    def section(self) -> str:
        return self.titles[-1] if self.titles else ""

    @property
    def is_total(self) -> bool:
        return self.printed or say.TOTAL.found_in(self.label)

    @property
    def is_a_sum(self) -> bool:
        """Of lines that all go one way."""
        return len({sign for _, sign in self.terms}) == 1

    @property
    def rows(self) -> set[int]:
        return {row for row, _ in self.terms}


def read_lines(seen: Evidence, plain: Meaning) -> list[Line]:
    """In the file's order. There are none for a table that is no report."""
    table, main = seen.table, plain.lead[0]
    if table.rows > _MOST_LINES or not main.adds_up or main.kind == "rows" or main.once or main.basis:
        return []
    texts = [p.column for p in seen.of_type("text")]
    if not texts:
        return []
    label = ", ".join(column.sql for column in sorted(texts, key=lambda column: column != plain.naming))
    tree = {node.row: node for node in table.tree if node.kind in ("total", "result")}
    classes = _account_classes(seen)
    relation = replace(plain, printed_rows=tuple(tree)).shaped_rows
    # A line that has only a budget so far still belongs to its side.
    found = seen.ask(
        f"SELECT {ROW}, any_value(coalesce({label}, '')), coalesce(sum({main.sql}), 0)::DOUBLE, "
        f"any_value({classes.sql if classes else 'NULL'}) FROM {relation} GROUP BY 1 ORDER BY 1"
    )
    values = {row: value for row, _, value, _ in found if row not in tree}
    lines = []
    for row, text, value, kind in found:
        node = tree.get(row)
        terms = _terms(node, values, value, plain.cells_in_a_line) if node else ()
        titles = (kind,) if kind else _titles(table, row)
        named = say.PROFIT.found_in(text) or say.TOTAL.found_in(text)  # and not only its section
        lines.append(
            Line(row, text if named else (node and node.label) or text, value, bool(node), terms, titles)
        )
    return lines


def _account_classes(seen: Evidence) -> Column | None:
    """A column that says Asset, Liability or Equity on each row, in place of sections with those titles."""
    few = (p for p in seen.of_type("text") if p.distinct <= min(_MOST_CLASSES, p.filled / 2))
    classes = [p for p in few if say.are_account_classes(p.labels)]
    return min(classes, key=lambda profile: profile.distinct).column if classes else None


def has_every_class(lines: Sequence[Line]) -> bool:
    """Whether they are of both statements, as the accounts of a trial balance are."""
    titles = {line.titles[0] for line in lines if line.titles}
    return {"revenue", "cost"} <= set(map(say.line_side, titles)) and say.are_account_classes(list(titles))


def _terms(node: RowSum, values: dict[int, float], value: float, cells: int) -> tuple[tuple[int, int], ...]:
    spans = [(span, 1) for span in node.added] + [(span, -1) for span in node.subtracted]
    terms = tuple((row, sign) for (a, b), sign in spans for row in range(a, b + 1) if row in values)
    return terms if agrees(sum(values[row] * sign for row, sign in terms), value, len(terms) * cells) else ()


def agrees(worked: float, printed: float, terms: int = 1) -> bool:
    """But for the rounding of so many terms."""
    unit = 1 if printed == round(printed) else 0.1 if printed == round(printed, 1) else 0.01
    return isclose(
        worked, printed, rel_tol=1e-9, abs_tol=min(unit * (terms + 1) / 2, 0.011 + abs(printed) / 200)
    )


def _titles(table: TableInfo, row: int) -> tuple[str, ...]:
    path = next((title for at, title in reversed(table.sections) if at < row), "")
    return tuple(filter(None, path.split(" › ")))


def measure_of(main: Measure, terms: Sequence[tuple[int, int]], **changes: object) -> Measure:
    """The main figure on the given rows, each with its sign."""
    measure = main.only(among([row for row, _ in terms]), shaped=True, **changes)
    if not (negative := [row for row, sign in terms if sign < 0]):
        return measure
    return measure.times("-1" if len(negative) == len(terms) else f"if({among(negative)}, -1, 1)")


def leading(plain: Meaning, reading: str, lines: Sequence[Line], lead: Sequence[Measure]) -> Meaning:
    """`lines` are those that the measures stand for. One that nothing adds up to is taken as printed."""
    printed = tuple(line.row for line in lines if line.printed and not line.terms)
    return replace(plain, reading=reading, lead=tuple(lead), printed_rows=printed)


def grand_totals(seen: Evidence) -> tuple[PrintedTotal, ...]:
    """The figures of the row that totals the whole table."""
    table = seen.table
    totals = [node for node in table.tree if node.kind == "total" and not node.subtracted and node.added]
    if not totals:
        return ()
    grand = max(totals, key=lambda node: (sum(b - a + 1 for a, b in node.added), len(node.columns), node.row))
    inside = " OR ".join(f"{ROW} BETWEEN {a} AND {b}" for a, b in grand.added[:_MOST_LINES])
    [(covered,)] = seen.ask(f"SELECT count(*) FROM {table.source} WHERE {inside}")
    columns = [p.column for p in seen.of_type("integer", "decimal")]
    if covered < table.rows or not columns:
        return ()
    names = ", ".join(column.sql for column in columns)
    return tuple(
        PrintedTotal(column.name, grand.row, value)
        for row in seen.ask(f"SELECT {names} FROM {seen.tables.totals(table)} WHERE {ROW} = {grand.row}")
        for column, value in zip(columns, row, strict=True)
        if value
    )
