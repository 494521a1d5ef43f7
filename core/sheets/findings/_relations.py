"""Finds arithmetic that holds between columns, such as Sales − COGS = Profit, and the rows that break it."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import median

from core.sheets import ROW, TableInfo
from core.sheets.findings._frame import Queries
from core.sheets.findings._model import Finding
from core.sheets.findings._profile import ColumnProfile
from core.sheets.findings._quality import MOST_CELLS
from core.sheets.language import counted, first_few, short

_MOST_COLUMNS = 14
_MOST_PARTS = 24
_PROBE_ROWS = 60
_FEWEST_ROWS = 5
_MOST_RELATIONS = 4
# Each side may have been rounded to the cent, and a product magnifies its factors' rounding.
_CENT = 0.0151
_PRODUCT_SLACK = 0.001

_Numbers = Sequence[float | None]


@dataclass(frozen=True)
class _Relation:
    parts: Sequence[ColumnProfile]
    sign: str
    whole: ColumnProfile
    whole_first: bool = False

    @property
    def result(self) -> ColumnProfile:
        """The column that was worked out from the others, which is taken to be the last."""
        return self.parts[-1] if self.whole_first else self.whole

    @property
    def text(self) -> str:
        names = [short(part.name, 24) for part in self.parts]
        if self.whole_first:
            taken = " − ".join(names[:-1]) if len(names) <= 3 else f"{names[0]} − …"
            return f"{short(self.whole.name, 24)} − {taken} = {names[-1]}"
        left = f" {self.sign} ".join(names) if len(names) <= 3 else f"{names[0]} + … + {names[-1]}"
        return f"{left} = {short(self.whole.name, 24)}"

    @property
    def gap_sql(self) -> str:
        left = f" {'*' if self.sign == '×' else '+'} ".join(f"{part.sql}::DOUBLE" for part in self.parts)
        return f"abs({left} - {self.whole.sql})"

    @property
    def broken_sql(self) -> str:
        slack = f" + {_PRODUCT_SLACK} * abs({self.whole.sql})" if self.sign == "×" else ""
        return f"{self.gap_sql} > {_CENT}{slack}"


def check_relations(
    ask: Queries, table: TableInfo, numbers: Sequence[ColumnProfile], leading: Collection[str]
) -> list[Finding]:
    """`leading` names the columns of the headline, whose relations matter most."""
    relations = sorted(_discover(numbers), key=lambda r: -sum(p.name in leading for p in (*r.parts, r.whole)))
    relations = relations[:_MOST_RELATIONS]
    if not relations:
        return []
    figures = [f"count({r.gap_sql}), count(*) FILTER ({r.broken_sql}), max({r.gap_sql})" for r in relations]
    [row] = ask(f"SELECT {', '.join(figures)} FROM {table.sql}")
    findings = [_judge(ask, table, r, *row[3 * index : 3 * index + 3]) for index, r in enumerate(relations)]
    broken = [finding for finding in findings if finding and finding.tone == "warning"]
    return broken or [finding for finding in findings if finding][:1]


def _judge(
    ask: Queries, table: TableInfo, relation: _Relation, tested: int, broken: int, widest: float
) -> Finding | None:
    sql = f"SELECT {ROW} FROM {table.source} WHERE {relation.broken_sql} ORDER BY 1"
    if not broken:
        where = "every row" if tested == table.rows else "every filled row"
        return Finding("relation", f"{relation.text} on {where}.", sql, 0.5, "check")
    rounding = _step(relation.whole) * len(relation.parts) / 2
    if broken > max(1, tested / 10) or (broken > 2 and widest <= rounding):
        return None
    column = relation.result.column
    cells = [f"{column.letter}{row}" for (row,) in ask(f"{sql} LIMIT {MOST_CELLS}")]
    text = f"{relation.text} fails on {counted(broken, 'row')}: {first_few(cells, count=broken)}."
    return Finding("relation", text, sql, 0.9, "warning", column.name, cells, broken)


def _step(profile: ColumnProfile) -> int:
    """What a column's figures were rounded to, such as 1 or 10."""
    return min(10, math.gcd(*map(int, profile.values))) if all(v == int(v) for v in profile.values) else 0


def _discover(numbers: Sequence[ColumnProfile]) -> Iterator[_Relation]:
    if not numbers:
        return
    step = max(1, len(numbers[0].sample) // _PROBE_ROWS)
    probes = {p.name: [None if v is None else float(v) for v in p.sample[::step]] for p in numbers}
    few = list(enumerate(numbers[:_MOST_COLUMNS]))
    for (first, a), (second, b) in combinations(few, 2):
        for third, whole in few:
            if third in (first, second):
                continue
            sides = probes[a.name], probes[b.name]
            if _holds(sides, probes[whole.name], sum, 0):
                yield _Relation((a, b), "+", whole, whole_first=third < second and third < first)
            elif _holds(sides, probes[whole.name], math.prod, _PRODUCT_SLACK):
                yield _Relation((a, b), "×", whole)
    yield from _row_totals(numbers, probes)
    # Gross pay, then what is taken off it, then what is left.
    for total in _row_totals(numbers[_MOST_COLUMNS - 1 :: -1], probes):
        yield _Relation(total.parts[::-1], "+", total.whole, whole_first=True)


def _row_totals(
    numbers: Sequence[ColumnProfile], probes: dict[str, list[float | None]]
) -> Iterator[_Relation]:
    """A column that sums the three or more before it."""
    sizes = [median(map(abs, profile.values)) for profile in numbers]
    for end in range(3, len(numbers)):
        for start in range(max(0, end - _MOST_PARTS), end - 2):
            parts = numbers[start:end]
            if sizes[end] >= max(sizes[start:end]) and _holds(
                [probes[part.name] for part in parts], probes[numbers[end].name], sum, 0
            ):
                yield _Relation(parts, "+", numbers[end])
                break


def _holds(
    parts: Sequence[_Numbers], wholes: _Numbers, combine: Callable[[list[float]], float], slack: float
) -> bool:
    """Rows where it is trivially true, such as x + 0 = x, are no evidence."""
    misses, telling = 0, set()
    allowed = max(1, len(wholes) // 8)
    for whole, *values in zip(wholes, *parts, strict=True):
        known = [value for value in values if value is not None]
        if whole is None or len(known) < len(values):
            continue
        if abs(combine(known) - whole) > _CENT + slack * abs(whole):
            misses += 1
            if misses > allowed:
                return False
        elif abs(whole) > 1 and all(abs(whole - value) > _CENT + slack * abs(whole) for value in known):
            telling.add(whole)
    return len(telling) >= max(_FEWEST_ROWS - 1, 4 * misses)
