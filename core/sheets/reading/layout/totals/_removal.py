"""Takes the total rows out of a typed table in the cache, and says what each is made of."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby

from core.sheets._model import ROW, RowSum, Span
from core.sheets._sql import literal
from core.sheets.language import is_percent_format
from core.sheets.language.words import METRIC
from core.sheets.reading.cells._lines import Line, among, cell_text, kind_of, lines_at, number_list
from core.sheets.reading.cells._sheet import ColumnSum, Facts
from core.sheets.reading.cells._words import BALANCE, PURE_TOTAL, TOTAL_WORD
from core.sheets.reading.layout._typed import Typed
from core.sheets.reading.layout.totals._priced import priced_rows
from core.sheets.reading.layout.totals._sums import STATEMENT_ROWS, Entry
from core.sheets.reading.layout.totals._suspects import Label, Suspect, find_suspects
from core.sheets.reading.layout.totals._unmatched import Context, misplaced
from core.sheets.reading.layout.totals._verdict import Total, Verdict, judge

_ROWS_ONE_BY_ONE = 5000  # in longer tables, the engine adds up the runs of plain rows
_MAX_ROWS_WITH_A_NAMED_WHOLE = 20_000  # longer tables list records, and checking them takes time
_MAX_CATEGORY_COLUMNS, _MAX_OUTSIDE_LINES = 8, 40
_UNLABELLED_DIGITS = 5


def remove_totals(table: Typed) -> tuple[Verdict, tuple[RowSum, ...]]:
    """Moves them to a relation of their own, which also gets the totals printed outside the table."""
    stage, block, relation = table.stage, table.block, table.relation
    labels = [table.place(index) for index in table.labels]
    entries = [] if _lists_metrics(table) else _entries(table, labels)
    if not entries:
        return Verdict(), ()
    titles = {line.number: line.text for line in block.sections}
    categories = cache(lambda: _categories(table) if len(entries) == sum(e.count for e in entries) else [])
    verdict = judge(entries, Context(table.units, titles, set(table.grid.facts.hidden_rows), categories))
    unseen = [total.entry.row for total in verdict.totals if not total.entry.suspect.line]
    if lines := lines_at(stage, table.grid, unseen):
        named = find_suspects(block, lines, labels, {})
        verdict.totals = [
            replace(t, entry=replace(t.entry, suspect=named.get(t.entry.row, t.entry.suspect)))
            for t in verdict.totals
        ]
    outside = list(_printed_outside(table, verdict.data))
    if verdict.totals or outside:
        chosen = among(ROW, (total.entry.row for total in verdict.totals))
        stage.db.execute(f"CREATE TABLE {relation}_totals AS FROM {relation} WHERE {chosen} ORDER BY {ROW}")
        stage.db.execute(f"DELETE FROM {relation} WHERE {chosen}")
    read = {entry.row: entry.values for entry in entries}
    for total in (*verdict.totals, *outside):
        if total.entry.values != read.get(total.entry.row):
            _store_figures(table, total.entry, new=total.entry.row not in read)
    names = [table.plans[index].column.name for index in table.measures]
    places = {entry.row: at for at, entry in enumerate(verdict.data)}
    tree = (_row_sum(total, places, names) for total in (*verdict.totals, *outside))
    return verdict, tuple(sorted(tree, key=lambda row: row.row))


def _lists_metrics(table: Typed) -> bool:
    """Under Metric, the same names come again for each period. No two are added, so none counts twice."""
    body, names = table.block.body, [plan.column.name for plan in table.plans]
    for column in (table.place(index) for index in table.labels if METRIC.is_all_of(names[index])):
        metrics = {line.cells.get(column) for line in body}
        others = (cell for line in body for at, cell in line.cells.items() if at != column)
        if None not in metrics and 1 < len(metrics) <= len(body) / 2:
            totals = (c for c in metrics if isinstance(c, str) and PURE_TOTAL.fullmatch(c))
            return not any(totals) and not any(isinstance(c, str) and TOTAL_WORD.search(c) for c in others)
    return False


def _entries(table: Typed, labels: list[int]) -> list[Entry]:
    block, measures = table.block, table.measures
    span = range(block.body[0].number, block.body[-1].number + 1)
    figures = {table.place(index) for index in measures}
    formulas = {row: found for row, found in table.grid.facts.sums.items() if _sums_rows(row, found, span)}
    formulas = formulas if 2 * len(formulas) <= len(span) or len(span) < STATEMENT_ROWS else {}
    more = lines_at(table.stage, table.grid, formulas.keys() - {line.number for line in block.body})
    lines = sorted((*block.body, *more), key=lambda line: line.number)
    formulas = {
        line.number: found
        for line in lines
        if (found := formulas.get(line.number)) and found.column in figures & line.cells.keys()
        if 2 * len(figures & found.formulas) >= len(figures & line.cells.keys())
    }
    suspects = find_suspects(block, lines, labels, formulas)
    if len(span) < STATEMENT_ROWS and not any(table.plans[index].column.percent for index in measures):
        suspects |= {
            row: replace(suspects[row], percent=True)
            for row in _percent_rows(lines, figures, table.grid.facts)
        }
    types = {plan.column.type for plan in table.plans}
    # In a ledger, a payment adds up its invoices and is still data.
    listing = len(span) > _ROWS_ONE_BY_ONE or "text" not in types or bool(types & {"date", "datetime"})
    openers = {line.number for line in lines if line.gap} | {line.number + 1 for line in block.sections}
    if len(span) <= _ROWS_ONE_BY_ONE:
        values = "".join(f", c{index}::DOUBLE" for index in measures)
        runs = table.stage.fetch(f"SELECT {ROW}, {ROW}, 1{values} FROM {table.relation} ORDER BY 1")
    else:
        ends = (span[0], span[-1]) if len(span) < _MAX_ROWS_WITH_A_NAMED_WHOLE else ()
        suspects = {
            row: s
            for row, s in suspects.items()
            if s.label is not Label.OTHER or s.formula or s.bold or s.bare or row in ends
        }
        if not (suspects or any(TOTAL_WORD.search(line.text) for line in (*block.above, *block.below))):
            return []
        edges = {
            edge for found in formulas.values() for top, end, _ in found.spans for edge in (top, end + 1)
        }
        starts = number_list({0, *openers, *edges, *suspects, *(row + 1 for row in suspects)})
        values = "".join(f", sum(c{index})::DOUBLE" for index in measures)
        runs = table.stage.fetch(
            f"SELECT min({ROW}), max({ROW}), count(*){values} FROM {table.relation} "
            f"ASOF JOIN (SELECT unnest({starts}) AS start) ON {ROW} >= start GROUP BY start ORDER BY 1"
        )
    for row in priced_rows({row: values for row, _, count, *values in runs if count == 1}):
        if (suspect := suspects.get(row)) and suspect.label is Label.OTHER:
            suspects[row] = replace(suspect, plain=True, formula=None)
    unseen, opens = Suspect(plain=listing), [True, *(row in openers for row, *_ in runs[1:])]
    return [
        Entry(row, last, tuple(values), count, opening, closing, suspects.get(row, unseen))
        for (row, last, count, *values), opening, closing in zip(
            runs, opens, [*opens[1:], True], strict=False
        )
    ]


def _sums_rows(row: int, formula: ColumnSum, span: range) -> bool:
    """Its range may begin at the header. A line that is the total below it less the others is still data."""
    if any(top > row and sign < 0 for top, _, sign in formula.spans):
        return False
    near = range(span.start - 3, span.stop)
    return row in span and all(
        top in near and end in near and not top <= row <= end for top, end, _ in formula.spans
    )


def _percent_rows(lines: Sequence[Line], figures: set[int], facts: Facts) -> list[int]:
    span = range(lines[0].number, lines[-1].number + 1)
    shown = {
        (row, column)
        for column in figures
        for rows, number_format in facts.formats_in(column, span)
        if is_percent_format(number_format)
        for row in rows
    }
    found = []
    for line in lines:
        cells = ((c, cell) for c, cell in line.cells.items() if c in figures and kind_of(cell) == "number")
        marked = ("%" in cell if isinstance(cell, str) else (line.number, c) in shown for c, cell in cells)
        if next(marked, False) and all(marked):
            found.append(line.number)
    return found


def _categories(table: Typed) -> list[Mapping[int, str]]:
    fields = "".join(f", c{index}" for index in table.texts[:_MAX_CATEGORY_COLUMNS])
    rows, *columns = zip(*table.stage.fetch(f"SELECT {ROW}{fields} FROM {table.relation}"), strict=True)
    return [{row: text for row, text in zip(rows, column, strict=True) if text} for column in columns]


def _printed_outside(table: Typed, data: Sequence[Entry]) -> Iterator[Total]:
    """A total among the titles above the table, or the notes under it."""
    for line in (*table.block.above[-_MAX_OUTSIDE_LINES:], *table.block.below[:_MAX_OUTSIDE_LINES]):
        if found := misplaced(line, data, table.units):
            (printed, made), words = (
                found,
                [cell_text(c) for c in line.cells.values() if kind_of(c) == "text"],
            )
            label = next(filter(TOTAL_WORD.search, words), words[0] if words else "")
            if made.evidence >= (2 if TOTAL_WORD.search(label) else _UNLABELLED_DIGITS):
                entry = Entry(line.number, line.number, printed, 1, True, True, Suspect(line, text=label))
                yield Total(entry, "balance" if BALANCE.fullmatch(label) else "total", made, made)


def _store_figures(table: Typed, entry: Entry, new: bool) -> None:
    """Puts each figure in the column that it is the total of."""
    cells = {
        f"c{i}": "NULL" if v is None else repr(v) for i, v in zip(table.measures, entry.values, strict=True)
    }
    if new:
        cells |= {ROW: str(entry.row)} | {
            f"c{index}": literal(entry.suspect.text) for index in table.texts[:1]
        }
        sql = f"INSERT INTO {table.relation}_totals ({', '.join(cells)}) VALUES ({', '.join(cells.values())})"
    else:
        changes = ", ".join(f"{name} = {value}" for name, value in cells.items())
        sql = f"UPDATE {table.relation}_totals SET {changes} WHERE {ROW} = {entry.row}"
    table.stage.db.execute(sql)


def _row_sum(total: Total, places: Mapping[int, int], names: Sequence[str]) -> RowSum:
    sides: dict[int, list[Span]] = {1: [], -1: []}
    terms = total.flat.terms if total.flat else ()
    for (sign, _), run in groupby(
        enumerate(terms), lambda each: (each[1][1], places[each[1][0].row] - each[0])
    ):
        rows = [entry for _, (entry, _) in run]
        sides[sign].append((rows[0].row, rows[-1].last))
    columns = tuple(names[index] for index in sorted(total.flat.agreeing)) if total.flat and terms else ()
    entry = total.entry
    return RowSum(entry.row, entry.suspect.text, total.kind, tuple(sides[1]), tuple(sides[-1]), columns)
