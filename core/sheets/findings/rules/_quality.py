"""Blank cells, and rows or keys that repeat."""

from collections.abc import Sequence
from dataclasses import replace

from core.sheets import ROW, Column, TableInfo, literal
from core.sheets.findings._frame import Frame, Queries
from core.sheets.findings._model import Finding, Harvest
from core.sheets.findings._study import Study
from core.sheets.findings.rules._budgets import TO_COME
from core.sheets.language import counted, short
from core.sheets.language import words as say

MOST_CELLS = 20
_MOST_BLANK_COLUMNS = 30
_NEARLY_UNIQUE = 0.75  # distinct counts may be estimates
_REFERENCE = say.Words("ref reference referencia referenz")
_OWN_KEY = say.Words("id transaction claim ticket")
_OFTEN = 0.1
_FEW_REPEATS = 0.05
_FEW_RENUMBERED = 0.03
_FEWEST_ORDERS = 10


def find(study: Study, found: Harvest) -> None:
    meaning, frame = study.meaning, study.frame
    # A ledger leaves one of its two sides blank on every row, and a debtor is in few age bands.
    expected = [*meaning.bands, *(measure.column for measure in meaning.usual if meaning.usual[1:])]
    expected += [figure.column for figure in meaning.figures if meaning.is_given_once(figure)]
    # Actual figures are blank in the months still to come.
    to_come = {finding.count for finding in found.findings if finding.kind == TO_COME}
    expected += [column for column in meaning.table.columns if column.hidden or column.nulls in to_come]
    found.add(*_blanks(frame.ask, meaning.table, expected))
    unique = (
        c for c in meaning.with_role("id") if meaning.of(c).distinct >= _NEARLY_UNIQUE * frame.table.rows
    )
    key = next(unique, None)
    # The lines of a report or an order may well be alike.
    if not (meaning.long or meaning.lead[0].shaped):
        found.add(_duplicates(study, key) or (_repeated_keys(study, key) if key else None))


def _blanks(ask: Queries, table: TableInfo, expected: Sequence[Column | None]) -> list[Finding]:
    """One for each column. Markers and error cells are not blanks: the reader reports those."""
    columns = [c for c in table.columns if c.letter and c.nulls > c.unusable and c not in expected]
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


def _duplicates(study: Study, key: Column | None) -> Finding | None:
    """Equal rows, or else the few that differ only in their number, as a claim that was made twice does."""
    frame, table, amount = study.frame, study.frame.table, study.frame.main.column
    # Where the same amounts recur, as prices do, such rows are ordinary.
    telling = (
        amount
        and frame.main.adds_up
        and frame.timeline
        and study.meaning.of(amount).distinct >= table.rows / 2
    )
    if not (telling and key and len(table.columns) > 3):
        repeats = _repeats(frame, None)
        if repeats and not key and _are_ordinary(study, repeats):
            return replace(repeats, tone="note")
        return (repeats and not key and _one_row_a_unit(study, repeats)) or repeats
    renumbered = _repeats(frame, key)
    exact = renumbered and _repeats(frame, None)
    if renumbered and (exact.count if exact else 0) < renumbered.count <= max(
        2, _FEW_RENUMBERED * table.rows
    ):
        return renumbered
    return exact


def _are_ordinary(study: Study, repeats: Finding) -> bool:
    """Like undated sales that the file's own total counts, or a log of goods that move one at a time."""
    undated = not (study.frame.timeline or study.meaning.with_role("id", "date"))
    often = repeats.count > max(_FEWEST_ORDERS, _OFTEN * study.frame.table.rows)
    return bool(undated and study.totals.tie) or (often and study.frame.main.kind == "quantity")


def _one_row_a_unit(study: Study, repeats: Finding) -> Finding | None:
    """A till with no quantities writes two of an item as two rows, here and there all through the file.

    Rows that were exported twice come in one stretch, or are all the lines of their orders.
    """
    meaning, table = study.meaning, study.frame.table
    orders = [c for c in meaning.with_role("id") if say.DOCUMENT.found_in(c.name)]
    quantities = [f.column for f in meaning.figures if f.kind == "quantity" and f.column]
    if not orders or any(2 * column.nulls < table.rows for column in quantities):
        return None
    if repeats.count < max(_FEWEST_ORDERS, _FEW_RENUMBERED * table.rows):
        return None
    order, names = orders[0], ", ".join(column.sql for column in table.columns)
    lines = f"SELECT {order.sql} AS key, count(*) AS copies FROM {table.sql} GROUP BY 1, hash({names})"
    [(repeating, partly)] = study.frame.ask(
        "SELECT count(*), count_if(fewest = 1) "
        f"FROM (SELECT min(copies) AS fewest FROM ({lines}) GROUP BY key HAVING max(copies) > 1)"
    )
    if partly < max(_FEWEST_ORDERS, repeating / 2):
        return None
    text = f"Equal rows within one {short(order.name)} are counted as several of the same item."
    return Finding("duplicates", text, repeats.sql, tone="note", count=repeats.count)


def _repeats(frame: Frame, ignored: Column | None) -> Finding | None:
    table, main = frame.table, frame.main
    names = ", ".join(column.sql for column in table.columns if column != ignored)
    # Equal rows under different titles, such as two accounts, are different rows.
    titles = f"'{[row for row, _ in table.sections]}'::BIGINT[]"
    section = f", len(list_filter({titles}, lambda title: title < {ROW}))" if table.sections else ""
    # Comparing hashes first spares grouping by every column where, as usual, nothing repeats.
    repeated = f"SELECT hash({names}) FROM {table.sql} GROUP BY 1 HAVING count(*) > 1"
    if not frame.ask(f"{repeated} LIMIT 1"):
        return None
    valued = main.column and main.sql == main.column.sql and main.adds_up and not frame.narrowed
    # Two payments of a round sum on one day, each with its own number, are no news.
    unusual = f" AND {main.sql} % 100 <> 0" if ignored and valued else ""
    copies = (
        f"SELECT {ROW}, min({ROW}) OVER (PARTITION BY {names}{section}) AS first_row, "
        f"{main.sql if valued else 0} AS amount "
        f"FROM {table.source} WHERE hash({names}) IN ({repeated}){unusual} QUALIFY {ROW} > first_row"
    )
    overall = "count(*) OVER (), sum(amount) OVER (), count_if(amount <> 0) OVER ()"
    sql = f"SELECT {ROW}, first_row, {overall} FROM ({copies}) ORDER BY 1"
    rows = frame.ask(f"{sql} LIMIT {MOST_CELLS}")
    if not rows:
        return None
    row, first, count, amount, with_amounts = rows[0]
    if valued and not with_amounts:  # spare rows and headings add nothing twice
        text = f"{counted(count, 'repeated row')} with no {short(main.name)}, such as row {row}."
        return Finding("duplicates", text, sql, tone="note", count=count)
    worth = f" apart from {short(ignored.name)}" if ignored else ""
    worth += f", worth {main.show(amount)}" if amount else ""
    subject = f"Row {row} repeats row {first}{worth}. Both are"
    if count > 1:
        subject = f"{count:,} rows repeat an earlier row{worth} (first: row {row} = row {first}). They are"
    cells = [f"{table.columns[0].letter}{row}:{table.columns[-1].letter}{row}" for row, *_ in rows]
    # With few columns and no amounts, as in a survey, equal rows are to be expected.
    return Finding(
        "duplicates", f"{subject} counted.", sql, 0.8 if valued else 0.35, "warning", "", cells, count
    )


def _repeated_keys(study: Study, key: Column) -> Finding | None:
    """An invoice number that is unique but for a few rows may have been used, or paid, twice."""
    ask, table, meaning = study.frame.ask, study.frame.table, study.meaning
    filled = table.rows - key.nulls
    # Hashes are quicker to count than text, and usually show that nothing repeats.
    [(distinct,)] = ask(
        f"SELECT count(DISTINCT hash({key.sql})) FROM {table.sql} WHERE {key.sql} IS NOT NULL"
    )
    if distinct == filled:
        return None
    sql = (
        f"SELECT {key.sql}, min({ROW}), max({ROW}), sum(count(*) - 1) OVER () FROM {table.source} "
        f"WHERE {key.sql} IS NOT NULL GROUP BY 1 HAVING count(*) > 1 ORDER BY 2"
    )
    rows = ask(f"{sql} LIMIT {MOST_CELLS}")
    if not rows:
        return None
    # A bank's reference, or the number of an order with several lines, comes again with another amount.
    banked = meaning.reading in ("ledger", "card", "journal", "payments") or _REFERENCE.found_in(key.name)
    # Among dated entries, a vendor's or a product's number only says whom or what each is for.
    refers = meaning.date and say.SUBJECT.found_in(key.name)
    own = not refers and (key == table.columns[0] or _OWN_KEY.found_in(key.name))
    own = own or say.DOCUMENT.found_in(key.name) or say.JOURNAL.found_in(key.name)
    if banked or not own or rows[0][3] > _FEW_REPEATS * filled:
        versions = any(say.REVISED.found_in(column.name) for column in meaning.with_role("date"))
        if not (key == table.columns[0] and (versions or _same_amounts(study, key, rows[0][3]))):
            return None
    (value, first, _, count), letter = rows[0], key.letter
    cells = [f"{letter}{last}" for _, _, last, _ in rows]
    text = f"{short(key.name)} is unique but for {counted(count, 'repeat')}, such as {short(str(value))} "
    text += f"in {letter}{first} and {cells[0]}."
    return Finding("repeated key", text, sql, 0.6, "warning", key.name, cells, count)


def _same_amounts(study: Study, key: Column, repeats: int) -> bool:
    """Whether most rows that repeat a key repeat its figure too."""
    figure = next((m for m in study.meaning.usual if m.column and not m.once), None)
    if not (figure and figure.column):
        return False
    pairs = f"count(*) - count(DISTINCT ({key.sql}, {figure.column.sql}))"
    [(same,)] = study.frame.ask(f"SELECT {pairs} FROM {study.frame.table.sql} WHERE {key.sql} IS NOT NULL")
    return bool(2 * same > repeats)
