"""Problems in the data: blanks, duplicates, outliers, stray dates and labels that are nearly the same."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise

from core.sheets import ROW, Column, TableInfo, literal
from core.sheets.findings._frame import Frame, Group, Queries
from core.sheets.findings._model import Finding
from core.sheets.findings._series import Series
from core.sheets.findings._vocabulary import words_of
from core.sheets.findings._wording import counted, listed, noun, percent, short

MOST_CELLS = 20
_MOST_BLANK_COLUMNS = 30
_FEWEST_FOR_OUTLIERS = 12
_MOST_OUTLIERS = 3
_OUTLIER_GAP = 4
_OUTLIER_TIMES_USUAL = 10
_MOST_LABELS_COMPARED = 200
_SHORTEST_MISSPELLING = 5
_RARE = 0.2


def find_blanks(ask: Queries, table: TableInfo) -> list[Finding]:
    """One for each column. Markers and error cells are not blanks: the reader reports those."""
    columns = [column for column in table.columns if column.nulls > column.unusable]
    partly = [column for column in columns if column.nulls < table.rows][:_MOST_BLANK_COLUMNS]
    addresses = {}
    if partly:
        firsts = [f"min({ROW}, {MOST_CELLS}) FILTER ({_is_blank(ask, table, c)})" for c in partly]
        [rows] = ask(f"SELECT {', '.join(firsts)} FROM {table.source}")
        addresses = {
            c.name: [f"{c.letter}{row}" for row in found or ()] for c, found in zip(partly, rows, strict=True)
        }
    findings = []
    for column in columns:
        count, cells = column.nulls - column.unusable, addresses.get(column.name, [])
        text = f"{short(column.name)} " + (
            "is empty." if count == table.rows else f"has {counted(count, 'blank')}."
        )
        sql = f"SELECT {ROW} FROM {table.source} WHERE {_is_blank(ask, table, column)}"
        findings.append(Finding("blanks", text, sql, 0.3, "warning", column.name, cells, count))
    return findings


def _is_blank(ask: Queries, table: TableInfo, column: Column) -> str:
    if not column.unusable:
        return f"{column.sql} IS NULL"
    marked = f'SELECT "row" FROM {ask.tables.changes(table)} WHERE "column" = {literal(column.name)}'
    return f"{column.sql} IS NULL AND {ROW} NOT IN ({marked})"


def find_duplicates(frame: Frame) -> Finding | None:
    table, main = frame.table, frame.main
    names = ", ".join(column.sql for column in table.columns)
    # Comparing hashes first spares grouping by every column where, as usual, nothing repeats.
    repeated = f"SELECT hash({names}) FROM {table.sql} GROUP BY 1 HAVING count(*) > 1"
    if not frame.ask(f"{repeated} LIMIT 1"):
        return None
    valued = main.column is not None and main.adds_up and not frame.conditions
    copies = (
        f"SELECT {ROW}, min({ROW}) OVER (PARTITION BY {names}) AS first_row, {main.sql if valued else 0} AS amount "
        f"FROM {table.source} WHERE hash({names}) IN ({repeated}) QUALIFY {ROW} > first_row"
    )
    sql = f"SELECT {ROW}, first_row, count(*) OVER (), sum(amount) OVER () FROM ({copies}) ORDER BY 1 LIMIT {MOST_CELLS}"
    rows = frame.ask(sql)
    if not rows:
        return None
    row, first, count, amount = rows[0]
    worth = f", worth {main.show(amount)}" if amount else ""
    subject = f"Row {row} repeats row {first}{worth}. It is"
    if count > 1:
        subject = f"{count:,} rows repeat an earlier row{worth} (first: row {row} = row {first}). They are"
    cells = [f"{table.columns[0].letter}{row}:{table.columns[-1].letter}{row}" for row, *_ in rows]
    # With few columns and no amounts, as in a survey, equal rows are to be expected.
    return Finding(
        "duplicates", f"{subject} counted.", sql, 0.8 if valued else 0.35, "warning", "", cells, count
    )


def find_outliers(frame: Frame) -> Finding | None:
    """The few values that stand far apart from all the others, not merely the tail of a skewed column."""
    main = frame.main
    if main.column is None or frame.table.rows < _FEWEST_FOR_OUTLIERS:
        return None
    rows = replace(frame, relation=frame.table.source).where(f"{main.sql} <> 0")
    sql = rows.select([ROW, main.sql], f"ORDER BY abs({main.sql}) DESC, 1 LIMIT {_MOST_OUTLIERS + 1}")
    top = frame.ask(sql)
    gaps = [n for n, (a, b) in enumerate(pairwise(top), 1) if abs(a[1]) >= _OUTLIER_GAP * abs(b[1])]
    if not gaps:
        return None
    [(usual, count)] = frame.ask(rows.select([f"median(abs({main.sql})::DOUBLE)", "count(*)"]))
    found = top[: gaps[-1]]
    if count < _FEWEST_FOR_OUTLIERS or abs(found[-1][1]) < _OUTLIER_TIMES_USUAL * usual:
        return None
    cells = [f"{main.column.letter}{row}" for row, _ in found]
    value, total = found[0][1], frame.totals()[0] or 0
    text = f"{cells[0]} is {main.show(value)}, {abs(value) / usual:,.0f} times the usual {noun(main.name)}"
    if main.adds_up and 0 < value < total:
        text += f" and {percent(value / total)} of the total"
    if cells[1:]:
        text += f". See also {listed(cells[1:])}"
    return Finding("outlier", text + ".", sql, 0.85, "warning", main.column.name, cells, len(cells))


def find_stray_dates(frame: Frame, series: Series, column: Column | None) -> Finding | None:
    if not series.strays or column is None or frame.unpivoted:
        return None
    usual = (
        f"{series.timeline.sql} BETWEEN {literal(series.days[0].start)} AND {literal(series.days[-1].start)}"
    )
    sql = f"SELECT {ROW}, {series.timeline.sql} FROM {frame.table.source} WHERE NOT ({usual}) ORDER BY 1"
    rows = frame.ask(f"{sql} LIMIT {MOST_CELLS}")
    count, cells = sum(day.rows for day in series.strays), [f"{column.letter}{row}" for row, _ in rows]
    text = f"{counted(count, 'date')} far from the rest, such as {rows[0][1]} in {cells[0]}: in the totals, not the trend."
    return Finding("outlier", text, sql, 0.75, "warning", column.name, cells, count)


def find_near_duplicates(frame: Frame, dimension: Column) -> Finding | None:
    groups = sorted((g for g in frame.groups(dimension) if isinstance(g.key, str)), key=lambda g: -g.rows)
    pairs = list(_alike(groups))
    if not pairs:
        return None
    odd = ", ".join(literal(rare.key) for rare, _ in pairs[:MOST_CELLS])
    sql = (
        f"SELECT {ROW}, {dimension.sql} FROM {frame.table.source} WHERE {dimension.sql} IN ({odd}) ORDER BY 1"
    )
    cells = [f"{dimension.letter}{row}" for row, _ in frame.ask(f"{sql} LIMIT {MOST_CELLS}")]
    shown = listed([f"“{short(rare.key, 24)}” and “{short(usual.key, 24)}”" for rare, usual in pairs], most=1)
    text = f"{short(dimension.name)} has labels that look alike and are counted apart: {shown}."
    return Finding(
        "near duplicates", text, sql, 0.7, "warning", dimension.name, cells, sum(r.rows for r, _ in pairs)
    )


def _alike(groups: Sequence[Group]) -> Iterator[tuple[Group, Group]]:
    """Pairs of a label and the commoner one that it probably means."""
    seen: dict[str, Group] = {}
    for group in groups:
        # A+ and A- are different grades, and 1.5 is not 15.
        marks = "".join(char for char in group.key if char in "+<>" or char.isdigit() and "." in group.key)
        folded = "".join(words_of(group.key)) + marks + ("-" if group.key.endswith("-") else "")
        usual = seen.get(folded)
        if usual is None and len(groups) <= _MOST_LABELS_COMPARED:
            commoner = (other for other in seen.items() if group.rows <= _RARE * other[1].rows)
            usual = next((other for spelling, other in commoner if _one_slip(folded, spelling)), None)
        if usual and folded:
            yield group, usual
        else:
            seen[folded] = group


def _one_slip(a: str, b: str) -> bool:
    """One letter missing, added, changed or swapped. A different first or last one makes another name."""
    if min(len(a), len(b)) < _SHORTEST_MISSPELLING or abs(len(a) - len(b)) > 1 or a[0] != b[0]:
        return False
    if not (a.isalpha() and b.isalpha() and a.isascii()) or (len(a) == len(b) and a[:-1] == b[:-1]):
        return False
    same = sum(block.size for block in SequenceMatcher(None, a, b).get_matching_blocks())
    return same >= max(len(a), len(b)) - 1
