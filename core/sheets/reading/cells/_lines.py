"""The rows that the layout is worked out from.

A short sheet gives all its rows. A long one gives both ends, an even sample, and each row that the engine
finds irregular, with its neighbours; the rows in between can only be data.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from itertools import islice

from core.sheets._sql import literal
from core.sheets.language import read_clock, read_date, spell_number
from core.sheets.reading.cells._sheet import Look
from core.sheets.reading.cells._stage import PADDING, Grid, Stage, any_filled
from core.sheets.reading.cells._words import BALANCE, MARKER, PURE_TOTAL, SUMMARY_HINT, TOTAL_WORD

SHORT_SHEET_ROWS = 400
_HEAD_ROWS, _TAIL_ROWS, _SAMPLE_ROWS = 80, 30, 60
_ROWS_BEFORE, _ROWS_AFTER = 2, 6
_LABEL_COLUMNS_SEARCHED = 4
_NEARLY_ALL = 0.75
_OFTEN, _FEW_HEADS = 0.05, 0.2
_TWO_LETTERS = r"^\s*[A-Za-z\x{C0}-\x{1FFF}\x{3040}-\x{D7FF}]{2}"  # roughly, as \pL is slow to compile
_PLAIN_NUMBER = re.compile(r"-?[1-9][0-9]{0,14}(?:\.[0-9]+)?")
_THOUSANDS = re.compile(r"[^\d.,]+000\)?|000 ?[^\d.,]+")  # the unit £000, not the amount

Cell = str | float | datetime


@dataclass(frozen=True)
class Line:
    number: int
    cells: dict[int, Cell]  # filled cells only, left to right
    gap: int = 0  # blank rows just above
    looks: Mapping[int, Look] = field(default_factory=dict)  # leading spaces count as an indent

    @property
    def bold(self) -> bool:
        """Going by its label, which may follow a code."""
        return bool(self.looks) and any(self.looks[c].bold for c in self._labels() if c in self.looks)

    @property
    def indent(self) -> int:
        return sum(self.looks[c].indent for c in self._labels() if c in self.looks) if self.looks else 0

    def _labels(self) -> list[int]:
        start = list(islice(self.cells, 2))
        return [column for column in start if kind_of(self.cells[column]) == "text"] or start[:1]

    @property
    def first(self) -> Cell:
        return next(iter(self.cells.values()))

    @property
    def text(self) -> str:
        return " ".join(cell_text(cell) for cell in self.cells.values())


def cell_text(cell: Cell) -> str:
    if isinstance(cell, datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if cell.isprintable():
        return cell.strip()
    return " ".join(part.strip() for part in cell.splitlines() if part.strip())


@lru_cache(maxsize=2**18)  # the layout asks about each sampled cell a dozen times
def kind_of(cell: Cell) -> str:
    """number, date, clock, boolean, marker or text."""
    if isinstance(cell, str):
        return "number" if _PLAIN_NUMBER.fullmatch(cell) else _kind_of_text(cell)
    return "date" if isinstance(cell, datetime) else "number"


def _kind_of_text(text: str) -> str:
    if spell_number(text):
        return "text" if _THOUSANDS.fullmatch(text) else "number"
    if MARKER.fullmatch(text):
        return "marker"
    if not any(map(str.isdigit, text)):
        return "boolean" if text.lower() in ("true", "false") else "text"
    if read_date(text):
        return "date"
    return "text" if read_clock(text) is None else "clock"


def column_kinds(lines: Iterable[Line]) -> dict[int, str]:
    """The usual kind of each column, markers aside."""
    seen: dict[int, Counter[str]] = defaultdict(Counter)
    # Most lines are alike, so they are counted whole.
    shapes = Counter((tuple(line.cells), tuple(map(kind_of, line.cells.values()))) for line in lines)
    for (columns, kinds), count in shapes.items():
        for column, kind in zip(columns, kinds, strict=True):
            if kind != "marker":
                seen[column][kind] += count
    return {column: _usual_kind(kinds) for column, kinds in sorted(seen.items())}


def _usual_kind(kinds: Counter[str]) -> str:
    return max(kinds, key=lambda kind: (kinds[kind], kind != "text"))


def keep_columns(lines: Sequence[Line], wanted: Callable[[int], bool]) -> list[Line]:
    kept, blank = [], 0
    for line in lines:
        cells = {column: cell for column, cell in line.cells.items() if wanted(column)}
        if cells:
            kept.append(replace(line, cells=cells, gap=line.gap + blank))
        blank = 0 if cells else blank + line.gap + 1
    return kept


def read_lines(stage: Stage, grid: Grid, also: Sequence[int] = ()) -> list[Line]:
    if not grid.fields:
        return []
    filled = f"(FROM {grid.relation} WHERE {any_filled(grid.fields)})"
    [(rows, first, last)] = stage.fetch(f"SELECT count(*), min(r), max(r) FROM {filled}")
    if not rows:
        return []
    gaps: dict[int, int] = {}
    if rows <= last - first:
        steps = f"SELECT r, r - lag(r) OVER (ORDER BY r) - 1 AS gap FROM {filled}"
        gaps = dict(stage.fetch(f"FROM ({steps}) WHERE gap > 0"))
    if rows <= SHORT_SHEET_ROWS:
        return _fetch(stage, grid, "true", gaps)
    sample = range(first, last, max(1, (last - first) // _SAMPLE_ROWS))
    wanted = {*range(first, first + _HEAD_ROWS), *range(last - _TAIL_ROWS, last + 1), *sample}
    lines = _fetch(stage, grid, among("r", wanted), gaps)
    irregular = [r for (r,) in stage.fetch(f"SELECT r FROM {filled} WHERE {_irregular(grid, lines)}")]
    marks = {*also, *irregular, *gaps, *(row - gap - 1 for row, gap in gaps.items())}
    more = {row for mark in marks for row in range(mark - _ROWS_BEFORE, mark + _ROWS_AFTER)} - wanted
    if more := {row for row in more if first <= row <= last}:
        lines += _fetch(stage, grid, among("r", more), gaps)
    return sorted(lines, key=lambda line: line.number)


def lines_at(stage: Stage, grid: Grid, numbers: Collection[int]) -> list[Line]:
    return _fetch(stage, grid, among("r", numbers), {}) if numbers else []


def number_list(numbers: Iterable[int]) -> str:
    """As one string, which the engine parses far faster than thousands of literals."""
    return f"'{sorted(numbers)}'::BIGINT[]"


def among(field: str, numbers: Iterable[int]) -> str:
    return f"{field} IN (SELECT unnest({number_list(numbers)}))"


def _fetch(stage: Stage, grid: Grid, condition: str, gaps: dict[int, int]) -> list[Line]:
    fields = grid.fields_of(grid.columns)
    columns = [int(field[1:]) for field in fields]
    lines, styled = [], grid.facts.looks
    for number, *values in stage.fetch(
        f"SELECT r, {', '.join(fields)} FROM {grid.relation} WHERE {condition}"
    ):
        # Between words, a space that doesn't break is a space like any other.
        trimmed = (v.strip().strip(PADDING).replace("\xa0", " ") if isinstance(v, str) else v for v in values)
        cells = {c: value for c, value in zip(columns, trimmed, strict=True) if value not in (None, "")}
        if cells:
            looks = {c: look for c in cells if (look := styled.get((number, c)))} if styled else {}
            for column, value in zip(columns, values, strict=True):
                if isinstance(value, str) and value[:1].isspace() and column in cells:
                    bold, indent = looks.get(column, Look())
                    looks[column] = Look(bold, indent + len(value) - len(value.lstrip()))
            lines.append(Line(number, cells, gaps.get(number, 0), looks))
    return sorted(lines, key=lambda line: line.number)


def standing_values(lines: Sequence[Line]) -> set[tuple[int, Cell]]:
    """Cells that nearly every row shares, such as Total under Sex in an extract. They mark out no row."""
    seen = Counter(item for line in lines for item in line.cells.items())
    return {item for item, count in seen.items() if count > max(2, _NEARLY_ALL * len(lines))}


def ends_in_subtotal(lines: Sequence[Line], described: Sequence[int]) -> bool:
    """Whether the last row may be a subtotal that keeps its group's name, drops the rest and has no label."""
    rows = [line for line in lines[-_TAIL_ROWS:] if len(line.cells) > 1 and not TOTAL_WORD.search(line.text)]
    partial = [not all(column in line.cells for column in described) for line in rows]
    # A grand total may follow it, but blanks all over the place are only missing values.
    return any(partial[-1:]) and sum(partial) * 2 <= len(partial)


def _lacked_by_heads(sample: Sequence[Line], kinds: Mapping[int, str], described: Sequence[int]) -> list[int]:
    """If the first row of figures may be its group's subtotal, the descriptive columns that it leaves out."""
    figures = [column for column in kinds if kinds[column] == "number"]
    rows = [line for line in sample if any(kind_of(line.cells.get(c, "-")) == "number" for c in figures)]
    lacked = [column for column in described if rows and column not in rows[0].cells]
    alike = sum(line.cells.keys().isdisjoint(lacked) for line in rows)
    return lacked if alike < _FEW_HEADS * len(rows) else []


def _except_categories(field: str, sample: list[Line], full: list[Line]) -> str:
    """Passes over names like "Population, total" that full rows often have, or every row would be fetched."""
    column = int(field[1:])
    seen = Counter(line.cells.get(column) for line in full)
    names = [
        literal(text)
        for text, count in seen.items()
        if isinstance(text, str) and count > _OFTEN * len(sample) and SUMMARY_HINT.search(text)
        if not (PURE_TOTAL.fullmatch(text) or BALANCE.fullmatch(text))
        or (column, text) in standing_values(sample)
    ]
    return f"CASE WHEN {field} NOT IN ({', '.join(names)}) THEN {field} END" if names else field


def _irregular(grid: Grid, sample: list[Line]) -> str:
    """SQL for a row that may be a title, a header or a total."""
    kinds = column_kinds(sample)
    rows = [line for line in sample if len(line.cells) > 1] or sample
    filled = Counter(column for line in rows for column in line.cells)
    usual = [column for column in kinds if filled[column] > 0.8 * len(rows)]
    labels = [column for column in kinds if kinds[column] != "number"][:_LABEL_COLUMNS_SEARCHED]
    described = [column for column in usual if kinds[column] != "number"]
    fields = [field for field in grid.fields_of({*labels, grid.columns[0]}) if field[0] == "t"]
    full = [line for line in sample if described[1:] and all(c in line.cells for c in described)]
    texts = ", ".join(_except_categories(field, sample, full) for field in fields)
    # Joined, as the engine takes longer to compile the pattern than to run it over thousands of rows.
    tests = (
        [f"regexp_matches(concat_ws(chr(10), {texts}), {literal(SUMMARY_HINT.pattern)})"] if fields else []
    )
    if ends_in_subtotal(sample, described):
        tests += [" AND ".join(f"{field} IS NULL" for field in grid.fields_of([c])) for c in described]
    for key in filter(None, (described[:2], _lacked_by_heads(sample, kinds, described))):
        tests.append(" AND ".join(f"{field} IS NULL" for field in grid.fields_of(key)))
    typed = [column for column in kinds if kinds[column] in ("number", "date")][:3]
    if typed and all(f"t{column}" in grid.fields for column in typed):
        tests.append(" AND ".join(f"regexp_matches(t{column}, '{_TWO_LETTERS}')" for column in typed))
    # The header of another table may begin as the first one's does.
    header = next((line for line in sample if len(line.cells) > 2), sample[0])
    for column, cell in islice(header.cells.items(), 2):
        rare = sum(line.cells.get(column) == cell for line in sample) < _OFTEN * len(sample)
        if rare and isinstance(cell, str) and kind_of(cell) == "text" and "\0" not in cell:
            tests.append(f"t{column} = {literal(cell)}")
    if len(usual) > 1:  # a row of one cell has nothing in the later columns
        # In a CASE the engine stops at the first true test. Under IS NOT TRUE it would trim every row.
        tests.append(f"CASE WHEN {any_filled(grid.fields_of(usual[1:][-3:]))} THEN false ELSE true END")
    return " OR ".join(f"({test})" for test in tests) or "false"
