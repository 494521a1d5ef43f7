"""Signs that a table was cut out of its sheet wrongly. Then no figure is better than a wrong one."""

import re

from core.sheets import ROW, Column, TableInfo, literal
from core.sheets._address import parse_area
from core.sheets.language import counted, first_few, short
from core.sheets.language.words import WORTH, side_of
from core.sheets.meaning._model import Meaning, is_unnamed

_FEWEST_STRAYS = 20
_COPY = re.compile(r" \(\d+\)$")  # as the reader numbers a header that comes again
_WORDS = r"^[\pL\s.:/()]{4,}$"
_LAST_DAY = 31
_SHARED_HEADERS = 0.6
_PAGE_GAP = 3
_OTHER_SIDE = {"debit": "credit", "credit": "debit"}


def misreading(meaning: Meaning) -> str:
    """What seems to be wrong, or nothing."""
    if meaning.lead[0].kind == "rows" or not meaning.table.rows:
        return ""
    with meaning.tables.groundwork():
        return next(filter(None, (sign(meaning) for sign in _SIGNS)), "")


def misreading_caution(meaning: Meaning) -> str:
    """For a command that gives its figures all the same."""
    reason = misreading(meaning)
    return (
        f"I can't be sure of the layout. {reason} Point at the table with range= and header=."
        if reason
        else ""
    )


def under_its_header(meaning: Meaning) -> list[TableInfo]:
    """The other tables of its sheet that have most of its columns."""
    main = meaning.table
    names = {column.name for column in main.columns if not is_unnamed(column)}
    return [
        other
        for other in meaning.tables.of_file(main.file)
        if other.sheet == main.sheet and other.name != main.name
        if len(names & {column.name for column in other.columns}) > max(1, _SHARED_HEADERS * len(names))
    ]


def _cut_at_a_page(meaning: Meaning) -> str:
    """In a report with subtotals, a part that ends without one goes on under the next header."""
    own = parse_area(meaning.table.range)
    for other in under_its_header(meaning) if meaning.table.tree and not meaning.printed else ():
        area = parse_area(other.range)
        ended = own and meaning.table.tree[-1].row > own.bottom
        if own and area and 0 < area.top - own.bottom <= _PAGE_GAP and not ended:
            return f"The table in {meaning.table.range} seems to go on in {other.range}."
    return ""


def _mostly_left_out(meaning: Meaning) -> str:
    table = meaning.table
    strays = sum(note.count for note in table.notes if note.kind == "stray_cells")
    read = sum(table.rows - column.nulls for column in table.columns)
    lost = strays >= max(_FEWEST_STRAYS, read) and not meaning.running
    return f"{counted(strays, 'cell')} lie beside {table.range}, more than in it." if lost else ""


def _cut_from_its_labels(meaning: Meaning) -> str:
    table = meaning.table
    if any(not column.numeric and 2 * column.nulls < table.rows for column in table.columns):
        return ""
    own = parse_area(table.range)
    for other in meaning.tables.of_file(table.file):
        area = parse_area(other.range)
        level = own and area and area.right < own.left and area.top <= own.bottom and own.top <= area.bottom
        if other.sheet == table.sheet and level and not any(column.currency for column in other.columns):
            return f"The figures in {table.range} have no labels, and may belong with {other.range}."
    return ""


def _unproved_main(meaning: Meaning) -> Column | None:
    """The main figure's column, unless a total or a balance bears the layout out."""
    return None if meaning.printed or meaning.running or not meaning.usual else meaning.usual[0].column


def _headers_among_rows(meaning: Meaning) -> str:
    """A row with different words where the figures should be is the header of another block."""
    main, table = _unproved_main(meaning), meaning.table
    spoilt = sum(column.numeric and bool(column.unusable) for column in table.columns)
    if not (main and (main.unusable or spoilt > 1)):
        return ""
    # Remarks may be typed into an entry, beside its main figure and its date.
    lacks = f'"row" IN (SELECT {ROW} FROM {table.source} WHERE'
    undated = f"{lacks} {meaning.date.sql} IS NULL)" if meaning.date else "TRUE"
    fewest = f"CASE WHEN {lacks} {main.sql} IS NULL) THEN 2 WHEN {undated} THEN 3 END"
    rows = meaning.tables.query(
        f'SELECT "row" FROM {meaning.tables.changes(table)} '
        f"WHERE kind = 'unusable' AND regexp_matches(before, '{_WORDS}') GROUP BY 1 "
        f"HAVING count(DISTINCT lower(before)) >= {fewest} ORDER BY 1 LIMIT 1"
    ).rows
    return f"Row {rows[0][0]} looks like the header of another table." if rows else ""


def _header_lies_lower(meaning: Meaning) -> str:
    """A banner was taken for the header, which is then the first row."""
    main, table = _unproved_main(meaning), meaning.table
    if not (main and main.unusable):
        return ""
    words = meaning.tables.query(
        f"SELECT \"row\", before FROM {meaning.tables.changes(table)} WHERE kind = 'unusable' "
        f'AND "column" = {literal(main.name)} AND "row" = (SELECT min({ROW}) FROM {table.source})'
    ).rows
    return next((f"Row {row} looks like the header." for row, word in words if WORTH.is_all_of(word)), "")


def _money_read_as_text(meaning: Meaning) -> str:
    """So many words stand among its figures that several tables must share the column."""
    names = [note.column for note in meaning.table.notes if note.kind == "mixed_types"]
    sides = {
        side_of(column.name) for column in meaning.table.columns if column.numeric and not column.unusable
    }
    mixed = next((name for name in names if _OTHER_SIDE.get(side_of(name)) in sides), "")
    unproved = mixed and not (meaning.printed or meaning.running)
    return f"{short(mixed)} has many words among its figures." if unproved else ""


def _periods_come_again(meaning: Meaning) -> str:
    columns = [column for series in (meaning.long.series if meaning.long else ()) for column in series]
    again = [_COPY.sub("", column.name) for column in columns if column and _COPY.search(column.name)]
    text = "Several blocks of columns are headed {names}, and nothing says what each holds."
    return text.format(names=first_few(list(dict.fromkeys(again)), most=2)) if again[1:] else ""


def _totals_among_rows(meaning: Meaning) -> str:
    kinds = {note.kind for note in meaning.table.notes}
    counted_twice = meaning.reading == "plain" and kinds >= {"total_twice", "total_category"}
    return "Several rows are called totals, but I can't tell of what." if counted_twice else ""


def _nameless_figures(meaning: Meaning) -> str:
    if meaning.reading != "plain" or meaning.printed or meaning.long:
        return ""
    columns = [f.column for f in meaning.figures if f.column and f.adds_up and not f.latest]
    nameless = [c for c in columns if is_unnamed(c) or (c.name.isdecimal() and int(c.name) <= _LAST_DAY)]
    if not meaning.date and all(map(is_unnamed, meaning.table.columns)):  # nor what their rates belong to
        nameless = [figure.column for figure in meaning.figures if figure.column]
    if meaning.lead[0].column not in nameless or not nameless[1:]:
        return ""
    if meaning.date and {measure.column for measure in meaning.lead} == set(nameless):
        return ""  # a dated list, with each of its sums shown apart
    letters = first_few([short(c.letter) for c in meaning.table.columns if c in nameless])
    return f"Columns {letters} hold figures, but no header says what they are."


_SIGNS = (
    _cut_at_a_page,
    _mostly_left_out,
    _cut_from_its_labels,
    _headers_among_rows,
    _header_lies_lower,
    _money_read_as_text,
    _periods_come_again,
    _totals_among_rows,
    _nameless_figures,
)
