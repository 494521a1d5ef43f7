"""Gives each row of a typed table the labels that the file states once for its group."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from core.sheets._address import LAST_ROW, Area
from core.sheets._model import ROW, Note
from core.sheets._sql import literal
from core.sheets.language import counted
from core.sheets.reading.cells._lines import Line, among, cell_text, kind_of, number_list
from core.sheets.reading.cells._wording import row_numbers
from core.sheets.reading.layout._typed import Typed
from core.sheets.reading.layout.totals._sections import heads
from core.sheets.reading.layout.totals._verdict import Verdict

_LEAST_BLANK = 0.25  # of a column that names only each group's first row
_SAMPLE_LINES = 80


def fill_entry_heads(table: Typed) -> list[Note]:
    """A journal may give an entry's date and number on a line above its amounts. The amounts get them."""
    figures = {table.place(index) for index in table.measures}
    lines = table.block.body[:_SAMPLE_LINES]
    amounts = [line for line in lines if line.cells.keys() & figures]
    used = {column for line in amounts for column in line.cells}
    tops = [line for line in lines if len(line.cells) > 1 and not line.cells.keys() & figures]
    own = [index for index in range(len(table.plans)) if table.place(index) not in used]
    own = [index for index in own if 2 * sum(table.place(index) in line.cells for line in tops) > len(tops)]
    if not own or len(tops) < 2 or len(tops) > len(amounts) or tops[0] is not lines[0]:
        return []
    is_head = " AND ".join(f"c{index} IS NULL" for index in table.measures)
    is_head += f" AND ({' OR '.join(f'c{index} IS NOT NULL' for index in own)})"
    shared = [index for index in range(len(table.plans)) if index not in table.measures]
    _fill_from(table, is_head, [i for i in shared if any(table.place(i) in line.cells for line in tops)])
    [(count,)] = table.stage.fetch(f"DELETE FROM {table.relation} WHERE {is_head}")
    message = (
        f"Repeated what stands above each entry, such as its date, on the entry's lines ({count:,} entries)."
    )
    return [Note("filled_down", message, count=count)]


def join_wrapped(table: Typed) -> list[Note]:
    """A statement may run an entry's description on over the next lines, which have nothing else."""
    body, rest = table.block.body, defaultdict[tuple[int, int], list[Line]](list)
    places = {table.place(index): index for index in table.texts}
    figures, entry = {table.place(index) for index in table.measures}, None
    for before, line in pairwise(body):
        if len(before.cells) > 1:
            entry = (
                before
                if before.cells.keys() & figures and "date" in map(kind_of, before.cells.values())
                else None
            )
        if line.number > before.number + 1:
            entry = None
        if entry and len(line.cells) == 1 and (column := min(line.cells)) in places and column in entry.cells:
            rest[entry.number, places[column]].append(line)
    if len(rest) < 2:  # one alone may be an entry that isn't finished
        return []
    for index in {index for _, index in rest}:
        own = {row: " ".join(line.text for line in lines) for (row, at), lines in rest.items() if at == index}
        texts = literal("\n".join(own.values()))
        parts = f"SELECT unnest({number_list(own)}) AS top, unnest(string_split({texts}, chr(10))) AS more"
        change = f"c{index} = c{index} || ' ' || more"
        table.stage.fetch(f"UPDATE {table.relation} SET {change} FROM ({parts}) WHERE {ROW} = top")
    rows = [line.number for lines in rest.values() for line in lines]
    table.stage.fetch(f"DELETE FROM {table.relation} WHERE {among(ROW, rows)}")
    message = f"Joined text that runs on to the entry above it ({row_numbers(rows)})."
    return [Note("wrapped_text", message, count=len(rows))]


def fill_groups(table: Typed, verdict: Verdict) -> list[Note]:
    span = range(table.block.body[0].number, table.block.body[-1].number + 1)
    spans = [merge for merge in table.grid.facts.merges if merge.top in span and merge.bottom > merge.top]
    # A pivot table names a group only on its first row and on its subtotal.
    spans += [
        Area(total.flat.terms[0][0].row, min(line.cells), total.entry.row, min(line.cells))
        for total in verdict.totals
        if total.entry.suspect.names_group and (line := total.entry.suspect.line)
        if total.flat and total.flat.agreeing and total.flat.terms
    ]
    titles = [
        *table.block.sections,
        *(line for total in heads(verdict) if (line := total.entry.suspect.line)),
    ]
    gone = {total.entry.row for total in verdict.totals}
    lines = [line for line in table.block.body if line.number not in gone]
    counts = dict.fromkeys(range(len(table.plans)), 0)
    for index in (index for index in counts if not table.plans[index].column.numeric):
        counts[index] = _fill_spans(table, index, [span for span in spans if span.left == table.place(index)])
        if not any(table.place(index) in line.cells for line in lines):
            counts[index] += _fill_titles(table, index, sorted(titles, key=lambda line: line.number))
    if once := _stated_once(table, lines[:_SAMPLE_LINES]):
        filled = _fill_from(table, f"c{once[0]} IS NOT NULL", once) if not counts[once[0]] else 0
        counts[once[0]] += filled
    return [
        Note(
            "filled_down",
            f"{name}: repeated each group's label on {counted(count, 'row')} under it.",
            name,
            count=count,
        )
        for index, count in counts.items()
        if count and (name := table.plans[index].column.name)
    ]


def _stated_once(table: Typed, lines: Sequence[Line]) -> list[int]:
    """The first column, if it names groups or days on their first rows alone, and any that go with it."""
    labels = [i for i in table.labels if any(table.place(i) in line.cells for line in lines)]
    figures = {table.place(index) for index in table.measures}
    if not (labels[1:] and figures) or table.place(labels[0]) > min(figures):
        return []
    key, firsts = (
        table.place(labels[0]),
        [at for at, line in enumerate(lines) if table.place(labels[0]) in line.cells],
    )
    others = [line for line in lines if key not in line.cells]
    if firsts[0] or not firsts[1:] or len(others) < _LEAST_BLANK * len(lines):
        return []
    if not all(len(line.cells) > 1 or line.cells.keys() & figures for line in others):
        return []
    names = [lines[at].cells[key] for at in firsts]
    sizes = [end - start for start, end in pairwise([*firsts, len(lines)])]
    entries = all(size > 1 for size in sizes[:-1])
    if table.plans[labels[0]].column.type in ("date", "datetime"):
        [(orderly,)] = table.stage.fetch(
            f"SELECT least(count_if(step > 0), count_if(step < 0)) * 10 <= count(*) FROM ("
            f"SELECT epoch(c{labels[0]}) - epoch(lag(c{labels[0]}) OVER (ORDER BY {ROW})) AS step "
            f"FROM {table.relation} WHERE c{labels[0]} IS NOT NULL)"
        )
    else:
        orderly = len(set(names)) == len(names) and 2 * sum(size > 1 for size in sizes) > len(sizes)
    if not orderly:
        return []
    beside = [i for i in labels[1:] if entries and not any(table.place(i) in line.cells for line in others)]
    return [labels[0], *beside]


def _fill_from(table: Typed, is_head: str, indexes: Sequence[int]) -> int:
    """Gives the blanks under each head the head's values. Returns how many rows are under one."""
    relation = table.relation
    changes = ", ".join(f"c{index} = coalesce({relation}.c{index}, head{index})" for index in indexes)
    values = ", ".join(f"head.c{index} AS head{index}" for index in indexes)
    [(count,)] = table.stage.fetch(
        f"UPDATE {relation} SET {changes} FROM (SELECT line.{ROW} AS under, {values} "
        f"FROM (SELECT {ROW} FROM {relation} WHERE NOT ({is_head})) line "
        f"ASOF JOIN (FROM {relation} WHERE {is_head}) head ON line.{ROW} > head.{ROW}) WHERE {ROW} = under"
    )
    return int(count)


def _fill_spans(table: Typed, index: int, spans: list[Area]) -> int:
    """Repeats the first cell of each span in the blanks under it."""
    edges = _edges([span.top for span in spans], [span.bottom for span in spans])
    labels = (
        f"SELECT top, bottom, c{index} AS label FROM (SELECT {edges}) JOIN {table.relation} ON {ROW} = top"
    )
    return _fill(table, index, labels) if spans else 0


def _fill_titles(table: Typed, index: int, titles: Sequence[Line]) -> int:
    """Ledger reports keep a column for section titles alone. It gets each row's section."""
    column = table.place(index)
    titles = [line for line in titles if min(line.cells) == column]
    if not titles or table.plans[index].column.type != "text":
        return 0
    tops = [line.number for line in titles]
    texts = literal("\n".join(cell_text(line.first) for line in titles))
    labels = f"SELECT {_edges(tops, [*tops[1:], LAST_ROW])}, unnest(string_split({texts}, chr(10))) AS label"
    return _fill(table, index, labels)


def _edges(tops: list[int], bottoms: list[int]) -> str:
    return f"unnest('{tops}'::BIGINT[]) AS top, unnest('{bottoms}'::BIGINT[]) AS bottom"


def _fill(table: Typed, index: int, labels: str) -> int:
    [(count,)] = table.stage.fetch(
        f"UPDATE {table.relation} SET c{index} = label FROM ({labels}) "
        f"WHERE c{index} IS NULL AND label IS NOT NULL AND {ROW} BETWEEN top AND bottom"
    )
    return int(count)
