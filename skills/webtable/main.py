"""/webtable: a page's tables as a workbook, which becomes the current file."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from urllib.parse import urlsplit

from core.chat import Button, File, Part, Reply, Table, Text
from core.errors import UserError
from core.runs import Context
from core.sheets import ReadOptions
from core.sheets.language import counted, format_cell
from core.web import Browser, PageTables, TypedTable, checked_url, read_page_tables, typed_tables
from skills._web import whole_number, workbook_name

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 5, 4
_SHOWN_TABLES, _SHOWN_NOTES, _SHOWN_HOSTS = 8, 5, 3
_TITLE_CHARS = 80
_MOST_TABLES = 1000
# The other notes are about text that became values, or about rows that the workbook still has.
_ASSUMPTIONS = ("decimal", "date_order", "no_header", "footnotes", "titles", "stray_cells", "sign")


async def run(ctx: Context) -> Reply:
    if len(ctx.rest.split()) != 1:
        raise UserError("Give one page's address, such as /webtable https://example.com/prices.")
    url = checked_url(ctx.rest.strip("<>\"'“”"))
    options = ReadOptions(**{key: str(ctx.config.get(key, "")) for key in ("decimal", "dates", "header")})
    only = whole_number(ctx, "table", 0, _MOST_TABLES)
    ctx.progress(f"Opening {urlsplit(url).hostname}")
    async with Browser(ctx.operator) as browser:
        page = await read_page_tables(browser, url, ctx.config["seconds"])
    ctx.events.emit("page_read", url=page.url, tables=len(page.tables), refused=browser.refused)

    numbers = _chosen(page, only, ctx.config["max_tables"])
    read = {n: typed_tables(page.tables[n - 1], _name(page, n), options) for n in numbers}
    tables = [(number, table) for number, found in read.items() for table in found]
    warnings = list(_warnings(page, read, only, browser.refused))
    if not tables:
        raise UserError(" ".join(["I found no table with data on that page.", *warnings]))
    return _reply(ctx, page, tables, warnings)


def _name(page: PageTables, number: int) -> str:
    return page.tables[number - 1].name[:_TITLE_CHARS] or f"Table {number}"


def _chosen(page: PageTables, only: int, most: int) -> list[int]:
    count = len(page.tables)
    if only > count > 0:
        raise UserError(f"There is no table {only}: that page has {counted(count, 'table')}.")
    numbers = [number for number in range(1, count + 1) if only in (0, number)]
    return sorted(sorted(numbers, key=lambda number: -sum(map(len, page.tables[number - 1].rows)))[:most])


def _warnings(
    page: PageTables, read: dict[int, list[TypedTable]], only: int, refused: Sequence[str]
) -> Iterator[str]:
    """Every way in which the workbook may hold less than the site does."""
    if not only and len(read) < len(page.tables):
        yield f"I took the {len(read)} largest of {len(page.tables)} tables. Get another with table=NUMBER."
    for number, found in read.items():
        if not found:
            yield f"{_name(page, number)} is left out: I found no rows under its header."
        elif unseen := page.tables[number - 1].unseen_rows:
            yield f"{_name(page, number)} lacks {counted(unseen, 'row')} that the page doesn't show."
    if page.still_loading:
        yield "The page was still loading when I read it, so it may be incomplete."
    if page.has_next:
        yield "The page leads on to more. I read only this one."
    if page.hidden_tables:
        yield f"Left out: {counted(page.hidden_tables, 'hidden table')}."
    if refused:
        hosts = ", ".join(refused[:_SHOWN_HOSTS]) + (" and more" if refused[_SHOWN_HOSTS:] else "")
        yield f"I blocked the page's requests to private addresses ({hosts}), so it may be incomplete."


def _reply(
    ctx: Context, page: PageTables, numbered: Sequence[tuple[int, TypedTable]], warnings: Sequence[str]
) -> Reply:
    tables = [table for _, table in numbered]
    title = page.title[:_TITLE_CHARS] or str(urlsplit(page.url).hostname)
    source = f"{page.url}, read on {datetime.now(UTC):%Y-%m-%d at %H:%M} UTC"
    path = ctx.artifacts.write_workbook(workbook_name(title), [table.sheet() for table in tables], source)
    parts: list[Part] = [Text(f"{counted(len(tables), 'table')} from {title}", "bold")]
    parts += [Text(f"{number}. {table.name}: {_size(table)}") for number, table in numbered[:_SHOWN_TABLES]]
    if more := tables[_SHOWN_TABLES:]:
        parts.append(Text(f"… and {len(more)} more in the file.", "note"))
    parts += _preview(max(tables, key=lambda table: len(table.rows) * len(table.columns)), len(tables) > 1)
    parts += [Text(f"⚠ {warning}") for warning in warnings]
    parts += _notes(tables)
    choice = " Choose a table with sheet=NAME." if len(tables) > 1 else ""
    parts.append(Text(f"Your next command here will use {path.name}.{choice}", "note"))
    parts += [File(path, role="current"), Button("Analyse it", f"/analyze {path.name}")]
    listed = [{"name": t.name, "rows": len(t.rows), "columns": [c.name for c in t.columns]} for t in tables]
    return Reply(parts, {"url": page.url, "title": page.title, "tables": listed})


def _size(table: TypedTable) -> str:
    return f"{counted(len(table.rows), 'row')}, {counted(len(table.columns), 'column')}"


def _preview(table: TypedTable, named: bool) -> list[Part]:
    columns = table.columns[:_PREVIEW_COLUMNS]
    rows = [list(map(format_cell, row, columns)) for row in table.rows[:_PREVIEW_ROWS]]
    heading: list[Part] = [Text(table.name, "bold")] if named else []
    return [*heading, Table([column.name for column in columns], rows)]


def _notes(tables: Sequence[TypedTable]) -> list[Part]:
    notes = [(table, note) for table in tables for note in table.notes]
    worth_saying = [pair for pair in notes if pair[1].severity == "warning" or pair[1].kind in _ASSUMPTIONS]
    worth_saying.sort(key=lambda pair: pair[1].severity != "warning")
    parts: list[Part] = []
    for table, note in worth_saying[:_SHOWN_NOTES]:
        text = f"{table.name}: {table.worded(note)}" if len(tables) > 1 else table.worded(note)
        parts.append(Text(f"⚠ {text}") if note.severity == "warning" else Text(text, "note"))
    if more := len(worth_saying[_SHOWN_NOTES:]):
        parts.append(Text(f"… and {counted(more, 'more note')}. Take one table with table=NUMBER.", "note"))
    return parts
