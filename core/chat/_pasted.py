"""Telling that a message's own text carries a sheet: pasted cells, or a link to one."""

import re
from itertools import groupby

_SHEET_LINK = re.compile(
    r"https?://(?:(?:docs\.google\.com/(?:a/[^/\s]+/)?spreadsheets|sheets\.google\.com|1drv\.ms/x)/"
    r"|[^/\s]*\.sharepoint\.com/:x:/|airtable\.com/(?:app|shr)"
    r"|[^\s?#]{1,2000}\.(?:xls[xmb]?|ods|csv|tsv)(?![^\s?#>)]))",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[-−+(]?[^\w\s]{0,2}\d[\d.,' ]*[^\w\s]{0,2}")
_RULE = re.compile(r"[-:|+=` ]*")
_TAB, _SPACE = r"\t", " "
# Some clients turn a tab into one space, or several. In prose, a space follows a comma.
_SEPARATORS = (_TAB, r"\|", ";", r",(?! )", r" {2,}", _SPACE)
_LINES_READ = 200


def holds_sheet(text: str) -> bool:
    return links_to_sheet(text) or holds_cells(text)


def links_to_sheet(text: str) -> bool:
    return bool(_SHEET_LINK.search(text))


def holds_cells(text: str) -> bool:
    """Lines in a row that split into as many cells each."""
    lines = [line.strip(" |\xa0") for line in text.splitlines()[:_LINES_READ]]
    lines = [line for line in lines if not (line and _RULE.fullmatch(line))]
    for separator in _SEPARATORS:
        # Indented lines are code or prose, unless tabs are what splits them.
        lines = lines if separator == _TAB else ["" if "\t" in line else line for line in lines]
        rows = ([cell.strip() for cell in re.split(separator, line)] for line in lines)
        if any(width > 1 and _is_table(list(block), separator) for width, block in groupby(rows, key=len)):
            return True
    return False


def _is_table(rows: list[list[str]], separator: str) -> bool:
    if separator == _TAB:
        return sum(sum(map(bool, row)) > 1 for row in rows) > 1
    if len(rows) < 3 or not all(rows[0]):
        return False
    # A numbered list is no table.
    columns = list(zip(*rows, strict=True))[separator == _SPACE :]
    return any(
        not _FIGURE.fullmatch(column[0]) and all(map(_FIGURE.fullmatch, column[-2:])) for column in columns
    )
