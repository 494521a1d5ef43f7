"""The tables that a page shows once its scripts have run."""

import asyncio
import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from core.errors import UserError
from core.web._browser import Browser, page_script
from core.web._text import one_line
from core.web._urls import site_of

if TYPE_CHECKING:
    from playwright.async_api import Page

MAX_CELLS = 500_000
_PATIENCE_SECONDS = 3
_POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Cell:
    text: str
    down: int = 1
    across: int = 1


@dataclass(frozen=True)
class PageTable:
    name: str
    rows: Sequence[Sequence[Cell]]
    header_rows: int = 0
    """How many of `rows` the page marks as headings."""
    unseen_rows: int = 0
    """Rows that the page has, or says it has, and doesn't show."""
    lists_facts: bool = False
    """Each row is a label and its value, so the first is no header."""


@dataclass(frozen=True)
class PageTables:
    url: str
    title: str
    tables: Sequence[PageTable]
    hidden_tables: int
    has_next: bool
    """The page has a link or button that leads to more."""
    still_loading: bool = False


async def read_page_tables(browser: Browser, url: str, seconds: float) -> PageTables:
    async with browser.visit(url, seconds) as page:
        # A timer or a WebSocket may fill a table in after the page has gone quiet.
        deadline = time.monotonic() + min(_PATIENCE_SECONDS, seconds / 4)
        while not (found := await _look(page)).tables and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_SECONDS)
        return replace(found, still_loading=not browser.settled)


async def _look(page: "Page") -> PageTables:
    frames = await _frames(page)
    try:
        if any(frame.get("tooLarge") for frame in frames):
            raise UserError(
                f"That page has more than {MAX_CELLS:,} cells. Look for a download on it instead."
            )
        tables = _rejoined([_table(table) for frame in frames for table in frame["tables"]])
        return PageTables(
            page.url,
            one_line(await page.title()),
            [table for table in tables if _holds_data(table)],
            sum(int(frame["hiddenTables"]) for frame in frames),
            any(frame["hasNext"] for frame in frames),
        )
    except (TypeError, KeyError, ValueError, AttributeError) as error:
        # The script ran among the page's own, which can redefine anything.
        raise UserError(f"The scripts of {site_of(page.url)} kept me from reading its tables.") from error


async def _frames(page: "Page") -> list[Any]:
    from playwright.async_api import Error

    script, found = page_script("tables"), []
    for frame in page.frames:
        try:
            # A frame that hasn't begun to load would be waited for.
            if frame == page.main_frame or (frame.url and await (await frame.frame_element()).is_visible()):
                found.append(json.loads(await frame.evaluate(script, MAX_CELLS)))
        except (Error, TypeError, ValueError) as error:
            if frame == page.main_frame:  # Adverts come and go.
                raise UserError(f"I couldn't read the page at {site_of(page.url)}.") from error
    return found


def _table(found: Mapping[str, Any]) -> PageTable:
    rows = [
        [Cell(one_line(text), int(down), int(across)) for text, down, across in r["cells"]]
        for r in found["rows"]
    ]
    headers = len(list(takewhile(lambda row: row["header"], found["rows"])))
    name = one_line(found["name"])
    is_wide = any(len(row) > 1 for row in rows)
    if is_wide and len(rows[0]) == 1 and rows[0][0].across > 1:  # A title across the top.
        name, rows, headers = rows[0][0].text or name, rows[1:], max(0, headers - 1)
    # A heading across the table, under the columns' own, opens a section.
    while is_wide and headers > 1 and len(rows[headers - 1]) == 1 and rows[headers - 1][0].across > 1:
        headers -= 1
    if headers == len(rows) > 1:  # Some pages make every cell a heading.
        headers = 0
    labelled = all(row["labelled"] for row in found["rows"] if len(row["cells"]) > 1)
    lists_facts = not headers and labelled and all(len(row) <= 2 for row in rows)
    return PageTable(name, rows, headers, int(found["unseenRows"]), lists_facts)


def _rejoined(tables: Sequence[PageTable]) -> list[PageTable]:
    """Scrolling grids keep their headings in one table and their rows in the next."""
    joined: list[PageTable] = []
    for table in tables:
        head = joined[-1] if joined else None
        only_headings = head and head.header_rows == len(head.rows) == 1
        if head and only_headings and not table.header_rows and _width(head) == _width(table):
            joined[-1] = replace(head, rows=[*head.rows, *table.rows], unseen_rows=table.unseen_rows)
        else:
            joined.append(table)
    return joined


def _width(table: PageTable) -> int:
    return sum(cell.across for row in table.rows[:1] for cell in row)


def _holds_data(table: PageTable) -> bool:
    body = [row for row in table.rows[table.header_rows :] if any(cell.text for cell in row)]
    wide_rows = sum(len(row) > 1 for row in body)
    if not table.header_rows:
        return wide_rows > 1
    # One cell under several headings says "Loading" or "Nothing found".
    return bool(wide_rows or (body and _width(table) == 1))
