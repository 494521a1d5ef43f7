"""From a file to its cache: load the sheets, find their tables, type them, and put the main one first."""

import re
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb

from core.errors import UserError
from core.sheets._catalog import Catalog, StoredTable
from core.sheets._engine import connect, use_every_core
from core.sheets._model import Note
from core.sheets._options import ReadLimits, ReadOptions
from core.sheets._sql import literal, sql_name
from core.sheets._tables import Tables
from core.sheets.language import counted, first_few
from core.sheets.reading._table import CACHE, store_table
from core.sheets.reading.cells._lines import kind_of, lines_at, read_lines
from core.sheets.reading.cells._stage import Grid, Stage
from core.sheets.reading.formats._formats import load_sheets
from core.sheets.reading.layout._block import Block
from core.sheets.reading.layout._choice import choose
from core.sheets.reading.layout._layout import find_blocks

_PROSE_CHARS = 50
_MAX_PROSE_LINES = 40
_SENTENCE_END = re.compile(r" [a-z]+ [a-z]{3,}[.!?]$")
_NAMES_SHOWN = 8
_MAX_TABLES = 300
_SMALL_FILE_BYTES = 2**18
# A thread takes a row group at a time, so at the usual 122,880 rows most files would keep only one busy.
_ROW_GROUPS = "ROW_GROUP_SIZE 32768"


@dataclass(frozen=True)
class _Found:
    grid: Grid
    block: Block
    name: str  # for a text file, what follows the file's name


def build_cache(
    source: Path,
    name: str,
    target: Path,
    options: ReadOptions,
    limits: ReadLimits,
    meaning: Callable[[Tables], str] | None = None,
) -> None:
    """Reads `source`, known to its sender as `name`. `target` appears whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".read-", dir=target.parent) as scratch:
        draft = Path(scratch) / "draft.duckdb"
        try:
            with connect(scratch) as db:
                if source.stat().st_size > _SMALL_FILE_BYTES:
                    use_every_core(db)
                db.execute(f"ATTACH ':memory:' AS staging ({_ROW_GROUPS}); USE staging")
                _read(Stage(db, Path(scratch), name, limits), source, draft, options, meaning)
        except (duckdb.OutOfMemoryException, MemoryError) as error:
            raise UserError(
                f"{name} needs more memory than a run may use. Send a smaller part of it."
            ) from error
        draft.replace(target)


def _read(
    stage: Stage, source: Path, draft: Path, options: ReadOptions, meaning: Callable[[Tables], str] | None
) -> None:
    grids = load_sheets(stage, source, options)
    found = [table for grid in grids for table in _tables_on(stage, grid, ReadOptions())]
    found = _main_first(stage, grids, found, options)
    if len(found) > _MAX_TABLES:
        message = f"Read {_MAX_TABLES} of {len(found):,} tables. Reach the others with sheet= or range=."
        grids[0].facts.notes.append(Note("too_many_tables", message, severity="warning"))
        found = found[:_MAX_TABLES]
    stage.db.execute(f"ATTACH {literal(str(draft))} AS {CACHE} ({_ROW_GROUPS}, RECOVERY_MODE no_wal_writes)")
    stored = [
        store_table(stage, table.grid, table.block, table.name, f"t{index}", _options_for(index, options))
        for index, table in enumerate(found)
    ]
    sheets = [grid.facts.name for grid in grids]
    places = [(sheets.index(table.grid.facts.name), table.block.body[0].number) for table in found]
    for position, index in enumerate(sorted(range(len(found)), key=places.__getitem__)):
        grid = found[index].grid
        hidden = grid.facts.hidden and grid is not found[0].grid and options.hidden != "keep"
        info = replace(stored[index].info, position=position, hidden=hidden)
        stored[index] = replace(stored[index], info=info)
    catalog = Catalog(stored, list(_file_notes(grids, stored)))
    if meaning:
        catalog = replace(catalog, meaning=meaning(Tables.being_read(stage.db, stage.name, CACHE, catalog)))
    stage.db.execute(f"CREATE TABLE {CACHE}.catalog AS SELECT {literal(catalog.dumps())} AS json")
    stage.db.execute(f"CHECKPOINT {CACHE}")


def _options_for(index: int, options: ReadOptions) -> ReadOptions:
    """A range or a header row describes only the main table."""
    return replace(options, range="", header="") if index else options


def _tables_on(stage: Stage, grid: Grid, options: ReadOptions) -> list[_Found]:
    if area := options.area:
        fields = tuple(field for field in grid.fields if area.left <= int(field[1:]) <= area.right)
        kept = [f"r BETWEEN {area.top} AND {area.bottom}", *(f"r = {row}" for row in options.header_rows)]
        rows = " OR ".join(kept)
        grid = Grid(f"(FROM {grid.relation} WHERE {rows})", fields, grid.facts)
    lines = read_lines(stage, grid, options.header_rows)
    blocks = find_blocks(lines, grid.facts, options)
    # A long sheet is laid out from a sample, which may miss an entry among a template's spare rows.
    spare = {row for block in blocks for row in block.spare_end} - {line.number for line in lines}
    if more := lines_at(stage, grid, spare):
        blocks = find_blocks(sorted([*lines, *more], key=lambda line: line.number), grid.facts, options)
    base = "" if grid.facts.name is None else sql_name(grid.facts.name)
    if not (options.range or options.header):
        blocks = [block for block in blocks if not _is_prose(block)]
    return [_Found(grid, block, f"{base}_{n}" if n > 1 else base) for n, block in enumerate(blocks, start=1)]


def _is_prose(block: Block) -> bool:
    return _is_paragraphs(block) or _is_cut_at_commas(block)


def _is_cut_at_commas(block: Block) -> bool:
    """Sentences in a text file: words only, and even the would-be header ends in a full stop."""
    lines = [*block.above, *block.header, *block.body, *block.below]
    if len(lines) > _MAX_PROSE_LINES or any(
        kind_of(c) != "text" for line in lines for c in line.cells.values()
    ):
        return False
    sentences = [bool(_SENTENCE_END.search(line.text)) for line in (*block.header, *block.body)]
    return sentences[0] and sum(sentences) * 2 > len(sentences)


def _is_paragraphs(block: Block) -> bool:
    lengths = [len(line.text) for line in block.body if len(line.cells) == 1]
    return (
        not block.header[1:]
        and len(lengths) == len(block.body) < _MAX_PROSE_LINES
        and sum(lengths) > _PROSE_CHARS * len(lengths)
    )


def _is_in_sight(table: _Found) -> bool:
    facts = table.grid.facts
    columns = {column for line in table.block.body for column in line.cells}
    return not (facts.hidden or columns <= set(facts.hidden_columns))


def _choose(found: list[_Found], file: str) -> _Found:
    candidates = [table for table in found if _is_in_sight(table)] or found
    candidates = [table for table in candidates if table.grid.facts.leads] or candidates
    return candidates[
        choose([t.block for t in candidates], [t.grid.facts.name or "" for t in candidates], file)
    ]


def _main_first(stage: Stage, grids: list[Grid], found: list[_Found], options: ReadOptions) -> list[_Found]:
    grid, candidates = _asked_for(stage.name, grids, found, options.sheet)
    main = _choose(candidates, stage.name) if candidates else None
    if options.range or options.header:
        grid = main.grid if main else grid or grids[0]
        given = _tables_on(stage, grid, options)
        if not given:
            asked = f"range={options.range}" if options.range else f"header={options.header}"
            raise UserError(f"{asked} leaves no rows to read in {grid.facts.name or stage.name}.")
        return [*given, *(table for table in found if table.grid is not grid)]
    if main is None:
        where = f"Sheet {grid.facts.name} of {stage.name}" if grid else stage.name
        if not any(read_lines(stage, each) for each in ([grid] if grid else grids)):
            raise UserError(f"{where} is empty: it has no filled cells.")
        raise UserError(f"{where} has no table: I found no rows of data under a header.")
    return [main, *(table for table in found if table is not main)]


def _asked_for(
    name: str, grids: list[Grid], found: list[_Found], sheet: str
) -> tuple[Grid | None, list[_Found]]:
    """The sheet that sheet= names, by name or position, and its tables."""
    names = [grid.facts.name for grid in grids if grid.facts.name is not None]
    if not sheet or not names:
        return None, found
    for spell in (str, str.casefold, sql_name):
        matches = [grid for grid in grids if spell(grid.facts.name or "") == spell(sheet)]
        if matches:
            break
    if not matches and sheet.isdecimal() and 0 < int(sheet) <= len(grids):
        matches = [grids[int(sheet) - 1]]
    if matches:
        return matches[0], [table for table in found if table.grid is matches[0]]
    if tables := [table for table in found if table.name == sheet.lower()]:
        return tables[0].grid, tables
    raise UserError(f"{name} has no sheet {sheet}. Its sheets: {first_few(names, most=20)}.")


def _file_notes(grids: list[Grid], stored: list[StoredTable]) -> Iterator[Note]:
    main, *others = (table.info for table in stored)
    yield from (note for grid in grids for note in grid.facts.notes)
    if beside := [table for table in others if table.sheet == main.sheet]:
        places = first_few([f"{table.range} ({counted(table.rows, 'row')})" for table in beside])
        what = "Another table" if len(beside) == 1 else "Other tables"
        message = f"{what}, not added in: {places}. Choose one with range={beside[0].range}."
        yield Note("other_tables", message, count=len(beside))
    read = {table.info.sheet for table in stored}
    sheets = [grid.facts for grid in grids if grid.facts.name not in (None, main.sheet)]
    for kind, label, names in (
        ("other_sheets", "Other sheets", [s.name for s in sheets if s.name in read and not s.hidden]),
        ("hidden_sheets", "Hidden sheets", [s.name for s in sheets if s.hidden]),
        (
            "skipped_sheets",
            "Sheets with no table",
            [s.name for s in sheets if s.name not in read and not s.hidden],
        ),
    ):
        if names:
            advice = " Choose one with sheet=NAME." if names[0] in read else ""
            shown = first_few([str(name) for name in names], most=_NAMES_SHOWN)
            yield Note(kind, f"{label}: {shown}.{advice}", count=len(names))
