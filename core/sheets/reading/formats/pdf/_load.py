"""Loads each table of a PDF as a sheet that is named after its pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

from core.errors import UserError
from core.sheets._address import LAST_ROW, Area
from core.sheets._model import Note
from core.sheets._options import ReadOptions
from core.sheets.language import counted, first_few
from core.sheets.reading.cells import _sheet, _stage
from core.sheets.reading.cells._wording import PROVED, quoted, row_numbers
from core.sheets.reading.cells._words import AMOUNT, PURE_TOTAL
from core.sheets.reading.formats.pdf._grid import Grid, Row, is_dated
from core.sheets.reading.formats.pdf._joining import Table, tables_of
from core.sheets.reading.formats.pdf._lines import lines_of, mark_furniture
from core.sheets.reading.formats.pdf._pages import Page, read_pages
from core.sheets.reading.formats.pdf._proof import doubt, printed_figures, prove
from core.sheets.reading.formats.pdf._rows import grid_of, with_section_dates, with_wrapped_dates
from core.sheets.reading.formats.pdf._runs import runs_on, text_run
from core.sheets.reading.formats.pdf._summaries import Figures, mark_summaries
from core.sheets.reading.formats.pdf._years import Periods, day_and_month

_MOST_TABLES = 60
_LONGEST_TITLE = 30
_LONGEST_BOX = 12
_EXPORT = "Export it as Excel or CSV from where it came from, or send a PDF whose text can be selected."
_ITEMS = re.compile(
    r"descri|item|product|service|article|bezeichnung|beschreibung|d[eé]sign|concep|omschr", re.I
)
_USUAL_NAMES = {"date": "Date", "text": "Description", "money": "Amount"}


@dataclass(eq=False)
class _Found:
    grid: Grid
    figures: Figures
    title: str
    proof: Note | None = None

    @property
    def is_proved(self) -> bool:
        return self.proof is not None and self.proof.kind == PROVED

    @property
    def weight(self) -> float:
        """An invoice of one line is still about that line, and a statement about its entries."""
        grid, names = self.grid, " ".join(self.grid.names)
        signs = (
            (any(grid.names), 4),
            ("money" in grid.kinds, 1.5),
            ("date" in grid.kinds and "money" in grid.kinds and "text" in grid.kinds, 2),
            (_ITEMS.search(names) and AMOUNT.search(names), 2),
            (_ITEMS.search(names) and "money" in grid.kinds, 2),
            (self.is_proved, 1.5),
        )
        weight = len(grid.entries) * min(len(grid.kinds), 5.0)
        for holds, factor in signs:
            weight *= factor if holds else 1
        return weight


def load_pdf(stage: _stage.Stage, source: Path, options: ReadOptions) -> list[_stage.Grid]:
    read = [(page, lines_of(page)) for page in read_pages(source, stage.name)]
    pages, by_page = [page for page, _ in read], [lines for page, lines in read if not page.is_garbled]
    mark_furniture(by_page)
    lines = [line for each in by_page for line in each]
    found = list(_found(tables_of(run for each in by_page for run in runs_on(each))))
    if not any(any(table.grid.names) or "money" in table.grid.kinds for table in found):
        found += _found(tables_of(filter(None, map(text_run, by_page))))
    if not found or (sum(page.is_picture for page in pages) == len(pages)):
        raise _refusal(stage.name, pages, bool(lines))
    largest = sorted(found, key=lambda table: -table.weight)[:_MOST_TABLES]
    listed = {row.line for table in found if table.grid.entries[2:] for row in table.grid.entries}
    periods = Periods([(line.page.number, line.text) for line in lines if line not in listed])
    printed = cache(lambda mark: printed_figures(lines, mark))
    for table in largest:
        table.proof = prove(table.grid, table.figures, partial(printed, table.figures.mark))
    main, names = max(largest, key=lambda table: table.weight), Counter[str]()
    grids = []
    for table in (table for table in found if table in largest and not _is_a_box(table, main)):
        names[name := _sheet_name(table)] += 1
        facts = _sheet.Facts(f"{name} ({names[name]})" if names[name] > 1 else name, leads=table is main)
        notes = [*_add_years(table.grid, periods, options.dates), *_unread(pages), *_doubled(table.grid)]
        left_out = [] if options.totals == "keep" else _summaries_to_drop(table)
        notes += [table.proof or doubt(table.grid, table.figures, left_out), *_left_out(left_out)]
        rows = _rows_of(table.grid, left_out)
        facts.area_notes += [(Area(1, 0, LAST_ROW, len(table.grid.names)), note) for note in notes]
        grids.append(stage.admit(stage.load_rows(rows, facts)))
    if found[_MOST_TABLES:]:
        message = (
            f"Read the {_MOST_TABLES} largest of {len(found):,} tables. Send fewer pages for the others."
        )
        grids[0].facts.notes.append(Note("too_many_tables", message, severity="warning"))
    return grids


def _found(tables: Sequence[Table]) -> Iterator[_Found]:
    for table in tables:
        if not table[0].header and sum(len(run.entries) for run in table) < 3:
            continue
        grid = grid_of(table)
        with_section_dates(grid)
        with_wrapped_dates(grid)
        mark_summaries(grid, figures := Figures(grid))
        if grid.entries and len(grid.kinds) > 1:
            above = table[0].above
            stands_out = (
                above
                and len(above.cells) == 1
                and (above.bold or above.size > 1.1 * grid.entries[0].line.size)
            )
            yield _Found(grid, figures, table[0].title if stands_out else "")


def _is_a_box(table: _Found, main: _Found) -> bool:
    """An account's particulars, a summary or a payment slip. What may be more of the main table is none."""
    grid, first = table.grid, main.grid.entries[0].line
    if table is main or table.is_proved or len(grid.entries) > _LONGEST_BOX:
        return False
    if len(grid.entries) == 1 and grid.names != main.grid.names:
        return True
    start = grid.entries[0].line
    is_ahead = (start.page.number, start.y) < (first.page.number, first.y)
    return (
        not any(grid.names)
        and "date" not in grid.kinds
        and (is_ahead or len(grid.kinds) < len(main.grid.kinds) - 1)
    )


def _refusal(name: str, pages: Sequence[Page], has_text: bool) -> UserError:
    if any(page.is_garbled for page in pages):
        return UserError(f"{name} has fonts that hide which letters they show, so I can't read it. {_EXPORT}")
    if any(page.is_picture for page in pages) or not has_text:
        return UserError(
            f"{name} is a scan or a photo: its pages are pictures, with no text to read. {_EXPORT}"
        )
    return UserError(f"{name} has no table: I found text in it, but no rows under one another.")


def _pages(numbers: Sequence[int]) -> str:
    return row_numbers(set(numbers)).replace("row", "page")


def _sheet_name(table: _Found) -> str:
    pages, title = _pages([row.page for row in table.grid.entries]), table.title.strip(" :")
    if len(title) <= _LONGEST_TITLE and re.fullmatch(r"[^\W\d](?:[^\W\d]|[ &-])+", title):
        return f"{title.capitalize() if title.isupper() else title}, {pages}"
    return pages.capitalize()


def _unread(pages: Sequence[Page]) -> Iterator[Note]:
    if unread := [page.number for page in pages if page.is_picture or page.is_garbled]:
        message = f"No text can be read on {_pages(unread)}, so any rows there are missing."
        yield Note("unread_pages", message, count=len(unread), severity="warning")


def _doubled(grid: Grid) -> Iterator[Note]:
    for at, page in grid.doubled.items():
        message = (
            f"{grid.names[at]}: some rows have two amounts, first on page {page}. I counted one, and put the "
            "other in the row's text."
        )
        yield Note("two_amounts", message, grid.names[at], severity="warning")


def _add_years(grid: Grid, periods: Periods, order: str) -> Iterator[Note]:
    """Also gives each entry the date that is printed only on its day's first."""
    dates, entries = grid.of_kind("date"), grid.entries
    for at in dates[:1] if dates and dates[0] < 2 and "money" in grid.kinds else ():
        for above, row in pairwise(entries):
            if is_dated(above, [at]) and not any(column in row.cells for column in dates):
                row.cells[at] = above.cells[at]
    bare = [(row, at) for row in grid.rows for at in dates if day_and_month(row.cells.get(at, ""))]
    if not bare:
        return
    printed = defaultdict[int, set[str]](set)
    for row, at in bare:
        printed[row.page].add(row.cells[at])
    dated = periods.with_years(printed, order)
    if dated is None:
        yield Note("no_year", "The dates have no year, and I found no period in the PDF to take it from.")
        return
    for row, at in bare:
        row.cells[at] = dated.days[row.page, row.cells[at]].isoformat()
    yield Note("year", f"The dates have no year, so I took it from {quoted(dated.source)}.")
    if dated.guessed_order:
        first, other = ("day", "mdy") if dated.guessed_order == "dmy" else ("month", "dmy")
        yield Note(
            "date_order",
            f"I read the dates {first} first. If that is wrong, add dates={other}.",
            severity="warning",
        )


def _summaries_to_drop(table: _Found) -> list[Row]:
    """A report's totals stay for the search that any sheet gets, which learns its structure from them."""
    grid = table.grid
    summaries = [row for row in grid.rows if row.role == "summary"]
    if table.is_proved and all(PURE_TOTAL.fullmatch(row.line.label) for row in summaries):
        return summaries
    label = next(iter(grid.of_kind("text")), 0)
    labelled = [row for row in summaries if min(row.cells) <= label and "date" not in grid.kinds[:2]]
    inner = [row for row in labelled if not row.in_foot]
    kept = {*inner, *labelled[len(inner) :][:1]} if inner else set()
    return [row for row in summaries if row not in kept]


def _left_out(rows: Sequence[Row]) -> Iterator[Note]:
    if rows:
        labels = list(dict.fromkeys(quoted(row.line.label) for row in rows if row.line.label))
        what = f"{counted(len(rows), 'summary row')} {first_few(labels, most=2) if labels else ''}".strip()
        yield Note("totals", f"Left out {what}.", count=len(rows))


def _rows_of(grid: Grid, left_out: Sequence[Row]) -> list[_sheet.Row]:
    dropped, has_sections = set(left_out), "date" not in grid.kinds[:2]
    kept = [row for row in grid.rows if row not in dropped and (has_sections or row.role != "section")]
    columns = sorted(grid.listed.union(*(row.cells for row in kept if row.role != "section")))
    rows: list[_sheet.Row] = [(1, [grid.names[at] or _usual_name(grid, at, columns) for at in columns])]
    for row in kept:
        # A blank row marks a title as one.
        is_title = row.role == "section"
        cells = [row.line.text] if is_title else [row.cells.get(at, "") for at in columns]
        rows.append((rows[-1][0] + 1 + (is_title and len(rows) > 1), cells))
    return rows


def _usual_name(grid: Grid, at: int, columns: Sequence[int]) -> str:
    kind = grid.kinds[at]
    is_only = [other for other in columns if grid.kinds[other] == kind] == [at] or kind == "text"
    return _USUAL_NAMES[kind] if kind in _USUAL_NAMES and is_only else f"Column {columns.index(at) + 1}"
