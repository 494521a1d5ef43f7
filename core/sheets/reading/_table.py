"""Writes one block of a sheet to the cache as a typed table."""

from collections.abc import Sequence
from dataclasses import replace

from core.sheets._address import Area, cell_address
from core.sheets._catalog import StoredTable
from core.sheets._model import ROW, Column, Note, RowSum, TableInfo
from core.sheets._options import ReadOptions
from core.sheets.language import counted, first_few
from core.sheets.reading.cells._lines import among, kind_of
from core.sheets.reading.cells._stage import Grid, Stage, any_filled, trimmed
from core.sheets.reading.cells._wording import MAX_ADDRESSES, PROVED, UNPROVED, row_numbers
from core.sheets.reading.columns._columns import plan_columns
from core.sheets.reading.columns._plan import Plan
from core.sheets.reading.columns._survey import Survey, survey_columns
from core.sheets.reading.layout._block import Block, is_summary
from core.sheets.reading.layout._countries import country_group_notes
from core.sheets.reading.layout._groups import fill_entry_heads, fill_groups, join_wrapped
from core.sheets.reading.layout._names import column_names
from core.sheets.reading.layout._staggered import straighten
from core.sheets.reading.layout._table_notes import (
    Unusable,
    column_notes,
    layout_notes,
    unusable_notes,
)
from core.sheets.reading.layout._typed import Typed
from core.sheets.reading.layout.totals._notes import total_notes
from core.sheets.reading.layout.totals._removal import remove_totals
from core.sheets.reading.layout.totals._sections import find_sections
from core.sheets.reading.layout.totals._verdict import Verdict

CACHE = "cache"
_SAMPLE_LINES = 120


def store_table(
    stage: Stage, grid: Grid, block: Block, name: str, relation: str, options: ReadOptions
) -> StoredTable:
    grid, block, joined = (
        (grid, block, []) if options.range or grid.facts.records else straighten(grid, block)
    )
    facts, target = grid.facts, f"{CACHE}.{relation}"
    span = range(block.body[0].number, block.body[-1].number + 1)
    surveys, notes = _survey(stage, grid, block, keep_all=bool(options.range))
    columns = [survey.column for survey in surveys]
    plans = plan_columns(surveys, facts, _formatted_rows(block), options)
    raws = tuple(index for index, plan in enumerate(plans) if plan.raw)
    fields = [f"{plan.value} AS c{index}" for index, plan in enumerate(plans)]
    fields += [f"{plans[index].raw} AS raw{index}" for index in raws]
    rows = _data_rows(grid, block, columns)
    stage.db.execute(f"CREATE TABLE {target} AS SELECT r AS {ROW}, {', '.join(fields)} FROM {rows}")

    typed = Typed(stage, grid, block, target, plans)
    notes += joined + fill_entry_heads(typed) + (join_wrapped(typed) if not options.range else [])
    verdict, tree = (Verdict(), ()) if options.totals == "keep" else remove_totals(typed)
    notes += fill_groups(typed, verdict)
    notes += country_group_notes(stage, target, plans)

    counts = ", ".join(f"count(c{index})" for index in range(len(plans)))
    [(count, first, last, *filled)] = stage.fetch(
        f"SELECT count(*), min({ROW}), max({ROW}), {counts} FROM {target}"
    )
    unusable = _unusable(stage, target, plans, [index for index in raws if filled[index] < count])
    described = tuple(_counted(p.column, count - n, unusable) for p, n in zip(plans, filled, strict=True))
    notes = [
        *total_notes(verdict, [described[index] for index in typed.measures]),
        *unusable_notes(unusable),
        *column_notes(plans),
        *layout_notes(block, facts, columns, bool(options.header)),
        *notes,
    ]
    data = Area(first or span[0], columns[0], last or span[-1], columns[-1])
    whole = replace(data, top=block.header[0].number) if block.header else data
    notes[:0] = [_if_proved(note, tree, data) for area, note in facts.area_notes if area.meets(whole)]
    info = TableInfo(
        name=name,
        file=stage.name,
        sheet=facts.name,
        range=str(whole),
        data_range=str(data),
        rows=count,
        columns=described,
        notes=tuple(sorted(notes, key=lambda note: note.severity != "warning")),
        title=block.title,
        sections=find_sections(block.sections, verdict),
        tree=tree,
    )
    return StoredTable(info, relation, raws, bool(tree))


def _formatted_rows(block: Block) -> range:
    """A lone figure under the total may be that total in another currency."""
    *_, before, last = block.body[:1] + block.body[-2:]
    end = before if len(last.cells) == 1 and is_summary(before) else last
    return range(block.body[0].number, end.number + 1)


def _if_proved(note: Note, tree: Sequence[RowSum], data: Area) -> Note:
    """A PDF's subtotals and results may bear out its rows only now that their terms are known."""
    sums = [row for row in tree if row.kind in ("total", "result")]
    spans = [span for row in sums for span in (*row.added, *row.subtracted)]
    is_unproved = note.kind == UNPROVED and note.severity == "info"
    reaches = is_unproved and all(any(a <= end <= b for a, b in spans) for end in (data.top, data.bottom))
    if reaches and all(row.columns for row in sums):
        return Note(PROVED, f"Checked: the rows add up to {counted(len(sums), 'printed total')}.")
    return note


def _data_rows(grid: Grid, block: Block, columns: Sequence[int]) -> str:
    conditions = [f"r BETWEEN {block.body[0].number} AND {block.body[-1].number}"]
    conditions.append(any_filled(grid.fields_of(columns)))
    if skipped := [line.number for line in (*block.sections, *block.repeats, *block.unused, *block.details)]:
        # A mark join, unlike the anti join that NOT IN becomes, keeps the rows in order.
        conditions.append(f"({among('r', skipped)}) IS NOT TRUE")
    return f"(FROM {grid.relation} WHERE {' AND '.join(conditions)})"


def _survey(stage: Stage, grid: Grid, block: Block, keep_all: bool) -> tuple[list[Survey], list[Note]]:
    """The table's columns: those with a header or with data, less stray cells off to the side."""
    columns = [column for column in grid.columns if column in block.span and column not in block.dropped]
    sample = block.body[:: max(1, len(block.body) // _SAMPLE_LINES)]
    headed = {column for line in block.header for column in line.cells}
    surveys = survey_columns(stage, grid, _data_rows(grid, block, columns), columns, sample)
    surveys = [survey for survey in surveys if survey.filled or survey.column in headed]
    fullest = max(survey.filled for survey in surveys)
    sparse = {
        s.column for s in surveys if s.column not in headed and s.filled * 2 <= fullest and not keep_all
    }
    core = [survey.column for survey in surveys if survey.column not in sparse]
    # Columns that lead up to the table hold its entries' dates or its sections' titles.
    left = core[0] - 1
    while left in sparse and left - 1 in sparse:
        left -= 1
    titled = {min(line.cells) for line in block.sections}
    strays = {column for column in sparse - titled if not left <= column <= core[-1] + 1}
    # Past an empty column, cells level with the header that have nothing under them aren't headers.
    used, end = {survey.column for survey in surveys}, max(s.column for s in surveys if s.filled)
    edge = next(column for column in range(end, max(used) + 2) if column not in used)
    strays |= set() if keep_all else {column for column in used if column > edge}
    strays |= set() if keep_all or grid.facts.delimiter else _off_to_the_side(block, surveys)
    if block.header and not keep_all:  # nor is a total that is typed at its end
        column, cell = max(block.header[-1].cells.items())
        words = all(kind_of(each) == "text" for each in list(block.header[-1].cells.values())[:-1])
        strays |= {column} if words and column > end and kind_of(cell) in ("number", "clock") else set()
    notes = []
    if strays:
        lines = (*block.header, *block.body)
        cells = tuple(cell_address(line.number, c) for line in lines for c in line.cells if c in strays)
        count = sum(s.filled + (s.column in headed) for s in surveys if s.column in strays)
        where = f" ({first_few(cells, count)})" if cells else ""
        message = f"Left out {counted(count, 'cell')} beside the table{where}."
        notes.append(Note("stray_cells", message, cells=cells[:MAX_ADDRESSES], count=count))
    if grid.facts.delimiter and block.header and core[-1] + 1 in sparse:
        note = _long_rows_note(stage, _data_rows(grid, block, [core[-1] + 1]))
        # A closing text may run on. Only a comma could have cut a number in two before it.
        worded = all(s.guess == "text" for s in surveys if s.column >= core[-1])
        # Words after a last column of figures, such as CR, have pushed nothing along.
        marked = [s.guess for s in surveys if s.column >= core[-1]] == ["number", "text"]
        if note.count and not marked:
            notes.append(replace(note, severity="info") if worded and grid.facts.delimiter != "," else note)
    surveys = [survey for survey in surveys if survey.column not in strays]
    names = column_names(block.header, [survey.column for survey in surveys], grid.facts.merges)
    for survey, name in zip(surveys, names, strict=True):
        survey.name, survey.text_file = name, grid.facts.name is None
    return surveys, notes


def _off_to_the_side(block: Block, surveys: Sequence[Survey]) -> set[int]:
    """Past an empty column, settings such as "Markup: 18%" may start level with the header."""
    header = block.header[-1].cells if block.header else {}
    used = {survey.column for survey in surveys}
    edge = next(column for column in range(min(used), max(used) + 2) if column not in used)
    labels = [cell for column, cell in header.items() if column > edge and kind_of(cell) == "text"]
    has_figures = any(survey.guess == "number" for survey in surveys if survey.column < edge)
    settings = labels and all(str(label).rstrip().endswith(":") for label in labels)
    own = not any(str(cell).rstrip().endswith(":") for column, cell in header.items() if column < edge)
    return {column for column in used if column > edge} if has_figures and settings and own else set()


def _long_rows_note(stage: Stage, rows: str) -> Note:
    numbers = [number for (number,) in stage.fetch(f"SELECT r FROM {rows}")]
    message = f"More cells than headers in {row_numbers(numbers)}: values there may be in the wrong column."
    return Note("long_rows", message, count=len(numbers), severity="warning")


def _unusable(stage: Stage, target: str, plans: list[Plan], indexes: list[int]) -> list[Unusable]:
    if not indexes:
        return []
    texts = ", ".join(f"CASE WHEN c{index} IS NULL THEN raw{index} END" for index in indexes)
    cells = f"SELECT {ROW}, unnest({indexes}) AS place, unnest([{texts}]) AS cell FROM {target}"
    found = stage.fetch(
        f"SELECT place, {trimmed('cell')}, count(*), min({ROW}, {MAX_ADDRESSES}) FROM ({cells}) "
        "WHERE cell IS NOT NULL GROUP BY 1, 2 ORDER BY 1, 3 DESC, 2"
    )
    return [Unusable(plans[index].column, text, count, rows) for index, text, count, rows in found]


def _counted(column: Column, nulls: int, unusable: Sequence[Unusable]) -> Column:
    return replace(
        column, nulls=nulls, unusable=sum(cells.count for cells in unusable if cells.column is column)
    )
