"""Which table, columns and rows a step means."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from core.errors import UserError
from core.sheets import ROW, Column, ReadOptions, Result, TableInfo, column_index, column_letter
from core.sheets import editing as ed
from core.sheets.language import listed
from core.sheets.operations import match_column, parse_condition
from core.sheets.revising._bench import Bench
from core.sheets.revising._step import Step

Found = TypeVar("Found")

MOST_ROWS = 1_000_000
_LETTERS = re.compile(r"(?:col(?:umn)?\s+)?([A-Za-z]{1,3})", re.IGNORECASE)
_COLUMNS_PAST_TABLE = 26


class Rows(NamedTuple):
    table: TableInfo
    numbers: list[int]
    description: str
    columns: Sequence[Column] = ()


def place_of(bench: Bench, step: Step) -> tuple[str, str]:
    """The step's sheet, and its range without one."""
    named, _, cells = step.range.rpartition("!")
    return bench.sheet(named.strip("'").replace("''", "'") or step.sheet), cells


def in_table(bench: Bench, step: Step, find: Callable[[TableInfo], Found]) -> tuple[TableInfo, Found]:
    """The first table of the step's sheet in which `find` succeeds."""
    sheet, cells = place_of(bench, step)
    if bench.is_pasted(sheet):
        raise UserError(f"Each row of {sheet} is one cell. Run /convert xlsx, and edit that copy's columns.")
    tables, errors = bench.tables_on(sheet), []
    for table in [each for each in tables if cells and _meets(each, cells)] or tables:
        try:
            return table, find(table)
        except UserError as error:
            errors.append(error)
    raise errors[0] if errors else UserError(f"I found no table on {sheet}. Name the cells, such as A2:F90.")


def columns_of(bench: Bench, step: Step, names: Sequence[str]) -> tuple[TableInfo, list[Column]]:
    """A table that has these very names comes before one that has names like them."""
    bench.catch_up()
    with suppress(UserError):
        return in_table(bench, step, lambda table: [column_of(table, name, exact=True) for name in names])
    return in_table(bench, step, lambda table: [column_of(table, name) for name in names])


def column_of(table: TableInfo, typed: str, exact: bool = False) -> Column:
    typed = unquoted(typed)
    for column in table.columns:
        if column.name.casefold().split() == typed.casefold().split():
            return column
    if letters := _LETTERS.fullmatch(typed):
        for column in table.columns:
            if column.letter == letters[1].upper():
                return column
    if exact or re.fullmatch("[A-Za-z]", typed):
        raise UserError(f"The table in {table.range} has no column {typed}.")
    return match_column(table, typed)


def letters_of(bench: Bench, step: Step, names: Sequence[str]) -> dict[str, str]:
    """Each column's letter, with its name if it has one. A letter needn't be in any table."""
    found: dict[str, str] = {}
    for name in names:
        ends = re.fullmatch(r"([A-Za-z]{1,3})\s*(?::|-|–|\sto\s|\sthrough\s)\s*([A-Za-z]{1,3})", name)
        if ends and not _is_header(bench, step, name):
            first, last = sorted(column_index(_letter_of(bench, step, end)[0]) for end in ends.groups())
            found |= dict.fromkeys(map(column_letter, range(first, last + 1)), "")
        else:
            found.update([_letter_of(bench, step, name)])
    return found


def _letter_of(bench: Bench, step: Step, name: str) -> tuple[str, str]:
    letters, tables = _LETTERS.fullmatch(name), _tables_if_any(bench, step)
    if letters and not _is_header(bench, step, name):
        widest = max((column_index(table.columns[-1].letter) for table in tables), default=0)
        if column_index(letters[1]) <= widest + _COLUMNS_PAST_TABLE and (
            len(letters[1]) == 1 or name.isupper()
        ):
            named = (c.name for table in tables for c in table.columns if c.letter == letters[1].upper())
            return letters[1].upper(), next(named, "")
    _, (column,) = columns_of(bench, step, [name])
    return column.letter, column.name


def _is_header(bench: Bench, step: Step, name: str) -> bool:
    return any(c.name.casefold() == name.casefold() for t in _tables_if_any(bench, step) for c in t.columns)


def _tables_if_any(bench: Bench, step: Step) -> Sequence[TableInfo]:
    bench.catch_up()  # A fault in an earlier step must not pass for a file with no table.
    with suppress(UserError):
        return bench.tables_on(place_of(bench, step)[0])
    return ()


def rows_where(bench: Bench, step: Step, table: TableInfo | None = None, may_be_none: bool = False) -> Rows:
    """The records that meet the step's condition, or that its query lists."""

    def condition_in(table: TableInfo) -> Any:
        fiscal_start = int(bench.original.preferences.get("fiscal_start") or 1)
        return parse_condition(bench.tables, table, step.where, fiscal_start)

    if step.where:
        table, condition = (table, condition_in(table)) if table else in_table(bench, step, condition_in)
        require_results(table, condition.columns)
        rows = Rows(table, records(bench, table, condition.sql), condition.description, condition.columns)
        if not rows.numbers and not may_be_none:
            raise UserError(f"No row has {rows.description}, so nothing was changed.")
        return rows
    table = table or in_table(bench, step, bool)[0]
    return Rows(table, sorted(by_row(bench, table, step.sql, 1)), "the query picked them")


def by_row(bench: Bench, table: TableInfo, sql: str, width: int) -> dict[int, Any]:
    """A query's last column by its first, which is the row's number in the sheet."""
    result = queried(bench, sql)
    if result.columns[0] != ROW or len(result.columns) != width:
        then = ", then the value" if width > 1 else " alone"
        raise UserError(f"The query must give {ROW}{then}, as in SELECT {ROW} FROM {table.source}.")
    values = {row[0]: row[-1] for row in result.rows}
    if width > 1 and len(values) < len(result.rows):
        raise UserError("The query gives some rows more than one value. Does a join match twice?")
    if not values or values.keys() - set(records(bench, table)):
        raise UserError(f"The query must give one or more rows of {table.source}, and no others.")
    return values


def queried(bench: Bench, sql: str) -> Result:
    tables = bench.tables
    try:
        result = tables.query(sql, max_rows=MOST_ROWS)
    except UserError as error:
        if bench.is_as_shared or not str(error).startswith("There is no table"):
            raise
        raise UserError(f"{error} Other files can be queried only before this one is changed.") from error
    if result.row_count * len(result.columns) > MOST_ROWS * 2:
        raise UserError(f"The query gives {result.row_count:,} rows, which is too many for one edit.")
    return result


def records(bench: Bench, table: TableInfo, condition: str = "true") -> list[int]:
    sql = f"SELECT {ROW} FROM {table.source} WHERE {condition} ORDER BY 1"
    return [row for (row,) in bench.tables.query(sql).rows]


def dividers(bench: Bench, table: TableInfo) -> list[int]:
    """The subtotals and section titles that stand between its records."""
    first, last = rows_spanned(table.data_range)
    with bench.tables.groundwork():
        totals = [
            row for (row,) in bench.tables.query(f"SELECT {ROW} FROM {bench.tables.totals(table)}").rows
        ]
    return sorted(row for row in {*totals, *(row for row, _ in table.sections)} if first <= row < last)


def require_results(table: TableInfo, columns: Sequence[Column]) -> None:
    """A formula with no stored result reads as empty, which would pick or order the wrong rows."""
    noted = {note.column for note in table.notes if note.kind == "uncalculated"}
    if names := [c.name for c in columns if c.name in noted or ("" in noted and c.unusable)]:
        raise UserError(
            f"The file holds no results for the formulas in {listed(names)}. Save it in Excel first."
        )


def header_row(bench: Bench, table: TableInfo) -> int:
    """The last row of its header, or 0."""
    top, first = rows_spanned(table.range)[0], rows_spanned(table.data_range)[0]
    if first - top < 2:
        return top if top < first else 0
    left, right = table.columns[0].letter, table.columns[-1].letter
    cells = ed.read_range(bench.path, table.sheet, f"{left}{top}:{right}{first - 1}")
    texts = Counter(rows_spanned(cell.address)[0] for cell in cells if isinstance(cell.value, str))
    return max((row for row in texts if texts[row] * 2 > max(texts.values())), default=top)


def cells_of(table: TableInfo, column: Column) -> str:
    first, last = rows_spanned(table.data_range)
    return f"{column.letter}{first}:{column.letter}{last}"


def rows_spanned(cells: str) -> tuple[int, int]:
    numbers = [int(number) for number in re.findall(r"\d+", cells)]
    return min(numbers), max(numbers)


def unquoted(text: str) -> str:
    quoted = re.fullmatch(r"""\s*(?:["“”„](.*)["“”]|['‘](.*)['’]|\[(.*)\])\s*""", text, re.DOTALL)
    return next(group for group in quoted.groups() if group is not None) if quoted else text.strip()


def _meets(table: TableInfo, cells: str) -> bool:
    ours, theirs = ReadOptions(range=table.range).area, None
    with suppress(UserError):
        theirs = ReadOptions(range=cells).area
    if not (ours and theirs):
        return False
    return ours.left <= theirs.right and theirs.left <= ours.right and theirs.top <= ours.bottom
