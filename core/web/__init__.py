"""Linked files, tables and search results from the web, fetched without touching private addresses."""

from core.web._browser import Browser
from core.web._engines import engine_for
from core.web._guard import Guard
from core.web._links import Links
from core.web._page_tables import PageTables, read_page_tables
from core.web._search import Findings, Hit, SearchPlan, search
from core.web._shares import share_of
from core.web._typed_tables import TypedTable, typed_tables
from core.web._urls import checked_url

__all__ = [
    "Browser",
    "Findings",
    "Guard",
    "Hit",
    "Links",
    "PageTables",
    "SearchPlan",
    "TypedTable",
    "checked_url",
    "engine_for",
    "read_page_tables",
    "search",
    "share_of",
    "typed_tables",
]
