"""Which runs are one table: those under a repeated header, and those that go on without one."""

import re
from collections.abc import Iterable

from core.sheets.reading.formats.pdf._lines import is_carried
from core.sheets.reading.formats.pdf._runs import Run

_NUMBERED_TITLE = re.compile(r"(?:tab(?:le|elle|leau|la)|exhibit|schedule|annex)\W*\w{0,3}\d", re.IGNORECASE)
_ALIKE = 0.7

Table = list[Run]


def tables_of(runs: Iterable[Run]) -> list[Table]:
    tables: list[Table] = []
    latest: Table = []  # the last one that was more than a few loose figures
    by_heading: dict[tuple[str, ...], list[Table]] = {}
    for run in runs:
        if latest and _has_a_false_header(run, latest):
            run.header = []
        if run.header:
            namesakes = by_heading.setdefault(run.heading, [])
            table = next((each for each in reversed(namesakes) if _repeats(each, run, each is latest)), None)
        else:
            namesakes, table = [], latest if latest and _goes_on(latest, run) else None
        if table is None:
            tables.append(table := [])
            namesakes.append(table)
        table.append(run)
        is_slight = len(run.entries) < (2 if run.header else 3) and len(table) == 1
        latest = latest if is_slight and sum(len(each.entries) for each in latest) > 5 else table
    return tables


def _has_a_false_header(run: Run, table: Table) -> bool:
    """The line at the top of every page may happen to stand over a table that goes on there."""
    if not run.header or run.page == table[-1].page or run.heading == table[0].heading:
        return False
    ours, theirs = (max((len(line.cells) for line in each.header), default=0) for each in (run, table[0]))
    return ours < theirs and all(line.is_furniture for line in run.header) and _goes_on(table, run)


def _repeats(table: Table, run: Run, is_latest: bool) -> bool:
    """A statement's payments and its purchases have one header, and yet must not be added up."""
    titles = {each.title.casefold() for each in table} - {""}
    if run.title.casefold() in titles:
        return True
    if titles and _NUMBERED_TITLE.match(run.title):
        return False
    is_dated = any(cell.kind == "date" for entry in run.entries[:5] for cell in entry.cells[:2])
    # What stands above the header often differs between the first page and the others.
    turns_the_page = is_latest and run.page > table[-1].page and not _is_closed(table[-1])
    return not (run.title and is_dated) or turns_the_page


def _is_closed(run: Run) -> bool:
    """By a total, or by room to spare on its page."""
    last = run.lines[-1]
    room = (last.page.bottom - last.y) / (last.page.bottom - last.page.top)
    return not is_carried(last) and run.is_totalled and room > 0.2


def _goes_on(table: Table, run: Run) -> bool:
    entries = [entry for each in table[-3:] for entry in each.entries]
    if run.page > table[-1].page + 2:
        return False
    known = Run(next((each.header for each in reversed(table) if each.header), []), [], entries=entries)
    if not run.entries:
        return not table[-1].is_totalled and any(map(known.aligned, run.lines))
    if not entries:
        return all(known.aligned(entry) for entry in run.entries)
    sample = run.entries[:20]
    is_close = run.page == table[-1].page or (run.page == table[-1].page + 1 and not _is_closed(table[-1]))
    alike = sum(map(known.resembles, sample))
    return alike >= _ALIKE * len(sample) and (
        is_close or any(line.cells[0].kind == "date" for line in run.lines[:5])
    )
