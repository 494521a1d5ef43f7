"""The sheets that a message's own text carries: pasted cells, and links."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.chat._message import FileRef, Message
from core.formats import is_spreadsheet

IN_TEXT = "text:"
"""How the ids of these files begin."""
_LINK = re.compile(r"https?://[^\s<>\"“”`]+", re.IGNORECASE)
_SHEET_LINK = re.compile(
    r"https?://(?:(?:docs\.google\.com/(?:a/[^/\s]+/)?spreadsheets|sheets\.google\.com|1drv\.ms/x)/"
    r"|[^/\s]*\.sharepoint\.com/:x:/|airtable\.com/(?:app|shr))",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"(\()?[-−+]?[^\w\s()]{0,2} ?\d[\d.,' ]*(?:[eE][-+]?\d+)?[^\w\s()]{0,2}(?(1)\))")
_RULE = re.compile(r"[-:|+= ]+")
_COMMAND = re.compile(r"[/!]\S+ *")
_TAB, _BAR, _COMMA, _LISTED, _GAP, _SPACE = "\t", "|", ",", ", ", "  ", " "
_DELIMITERS = (";", _COMMA, _LISTED)
# Some clients turn a tab into one space, or several.
_SEPARATORS = (_TAB, _BAR, *_DELIMITERS, _GAP, _SPACE)
_LONGEST_TEXT = 200_000
_LOST_TABS = (
    "The pasted cells have lost their tabs, so I can't tell which column each is in. "
    "Paste them between lines of ```, or share them as a file."
)


@dataclass(frozen=True)
class Pasted:
    rest: str
    """The text without the cells."""
    cells: str
    """As a text file would hold them."""
    fault: str = ""
    is_certain: bool = False
    """Tabs or a Markdown rule mark them, so they are no code or prose."""


def holds_sheet(text: str) -> bool:
    return links_to_sheet(text) or pasted_in(text) is not None


def links_in(text: str) -> list[str]:
    return [link.rstrip(".,;:!?')]") for link in _LINK.findall(text)]


def links_to_sheet(text: str) -> bool:
    return any(map(_is_sheet_link, links_in(text)))


def _is_sheet_link(link: str) -> bool:
    return bool(_SHEET_LINK.match(link)) or is_spreadsheet(re.split("[?#]", link)[0])


def sheets_in_text(message: Message) -> tuple[FileRef, ...]:
    """For a message that asks nothing. A link in a pasted cell is only that cell's text."""
    if pasted := pasted_in(message.text):
        return (pasted_file(message, pasted.cells, pasted.fault),)
    links = dict.fromkeys(filter(_is_sheet_link, links_in(message.text)))
    return tuple(linked_file(message, link, index) for index, link in enumerate(links))


def linked_file(message: Message, link: str, index: int = 0) -> FileRef:
    """It gets its name when it is fetched: the link's own words may be its secret."""
    source = text_source(message.id, index)
    return FileRef(source, "a link", locator=link, shared_by=message.user, origin="link")


def pasted_file(message: Message, cells: str, fault: str = "", index: int = 0) -> FileRef:
    name = f"pasted-{index + 1}.csv" if index else "pasted.csv"
    source, content = text_source(message.id, index), "" if fault else cells
    return FileRef(source, name, None, content, message.user, unavailable=fault, origin="cells")


def text_source(message_id: str, index: int = 0) -> str:
    """The `FileRef.id` of a sheet in that message's text."""
    return f"{IN_TEXT}{message_id}:{index}" if index else f"{IN_TEXT}{message_id}"


def pasted_in(text: str) -> Pasted | None:
    """Lines in a row that split into cells, with all that lies between the first such and the last."""
    if "\n" not in text or len(text) > _LONGEST_TEXT:
        return None
    command = _COMMAND.match(text)
    start = command.end() if command else 0
    lines = re.split(r"\r\n?|\n", re.sub(r"\n?```(?:\w+(?=\n))?\n?", "\n", text[start:]))
    for separator in _SEPARATORS:
        rows = [_cells(line, separator) for line in lines]
        if runs := list(_tables(lines, rows, separator)):
            first, end = runs[0].start, runs[-1].stop
            if command and first == 0 and separator != _TAB and _is_table(rows[1 : runs[0].stop], "", False):
                first = 1  # The command's own words only look like a row.
            first, end = _widened(rows, first, end, separator)
            # What a command's own line does not hold, above the header, is the table's title.
            while (
                first > 1
                and command
                and separator not in (_GAP, _SPACE)
                and (lines[0].strip() or lines[first - 1].lstrip()[:1] in ("", "#"))
            ):
                first -= 1
            words = [text[:start], *lines[:first], *lines[end:]]
            rest = " ".join(filter(None, map(str.strip, words)))
            return _as_file(rest, lines[first:end], rows[first:end], separator)
    return None


def _cells(line: str, separator: str) -> list[str]:
    if separator == _TAB:
        return line.split(_TAB)
    line = line.replace("\xa0", " ").strip(" ")
    if _TAB in line or not line:  # An indented line is code or prose.
        return []
    if separator == _BAR:
        inside = line.removeprefix(_BAR).removesuffix(_BAR)
        cells = [cell.strip().replace(r"\|", _BAR) for cell in re.split(r"(?<!\\)\|", inside)]
        return [re.sub(r"^(\*\*|__|`)(.+)\1$", r"\2", cell) for cell in cells]
    if separator in (_GAP, _SPACE):
        return re.split(" {2,}" if separator == _GAP else " ", line)
    if separator != ";" and (line.count(_LISTED) == line.count(_COMMA)) != (separator == _LISTED):
        return [line]
    cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator[0], skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _tables(lines: Sequence[str], rows: Sequence[list[str]], separator: str) -> Iterator[range]:
    """Runs of lines with as many cells each. With tabs, any number above one will do."""
    if separator in _DELIMITERS:
        yield from _delimited(rows, separator)
        return
    start = 0
    while start < len(rows):
        end, width = start + 1, len(rows[start])
        while (
            width > 1
            and end < len(rows)
            and (len(rows[end]) > 1 if separator == _TAB else len(rows[end]) == width or _is_rule(lines[end]))
        ):
            end += 1
        run = [rows[at] for at in range(start, end) if not _is_rule(lines[at])]
        if width > 1 and _is_table(run, separator, ruled=len(run) < end - start):
            yield range(start, end)
        start = end


def _delimited(rows: Sequence[list[str]], separator: str) -> Iterator[range]:
    """An export has blank lines, titles and broken lines among those of its usual width."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    for width, _ in widths.most_common(1):
        full = [at for at, row in enumerate(rows) if len(row) == width and sum(map(bool, row)) > 1]
        # In prose too, a space follows a comma.
        is_dense = full and 2 * len(full) > full[-1] - full[0] and (separator != _LISTED or width > 2)
        if is_dense and _is_table([rows[at] for at in full], separator, ruled=False):
            yield range(full[0], full[-1] + 1)


def _is_rule(line: str) -> bool:
    return line.count("-") > 2 and bool(_RULE.fullmatch(line))


def _is_table(rows: Sequence[list[str]], separator: str, ruled: bool) -> bool:
    if separator == _TAB:
        return sum(sum(bool(cell.strip()) for cell in row) > 1 for row in rows) > 1
    if separator == _BAR and ruled:
        return len(rows) > 1
    if len(rows) < 3 or (separator not in _DELIMITERS and not all(rows[0][1:])):
        return False
    # A numbered list is no table.
    columns = list(zip(*rows, strict=False))[separator == _SPACE :]
    return any(
        not _FIGURE.fullmatch(head) and 2 * sum(bool(_FIGURE.fullmatch(c)) for c in cells) > len(cells)
        for head, *cells in columns
    )


def _widened(rows: Sequence[list[str]], first: int, end: int, separator: str) -> tuple[int, int]:
    """A row with a cell too many or too few must not end the table unseen."""

    def belongs(row: list[str]) -> bool:
        if separator == _SPACE:
            return len(row) > 1 and bool(_FIGURE.fullmatch(row[-1]))
        return len(row) > 1

    if separator == _SPACE:
        while end < len(rows) and belongs(rows[end]):
            end += 1
        return first, end
    while first > 1 and belongs(rows[first - 1]):
        first -= 1
    return first, max(at for at in range(end - 1, len(rows)) if at < end or belongs(rows[at])) + 1


def _as_file(rest: str, lines: Sequence[str], rows: Sequence[list[str]], separator: str) -> Pasted:
    start = next(at for at, line in enumerate(lines) if line.strip())
    lines, rows = lines[start:], rows[start:]
    if separator == _TAB:
        # Platforms trim a message, and with it the blank corner above a column of labels.
        corner = _TAB * all(len(row) == len(rows[0]) + 1 > 2 for row in rows[1:] if len(row) > 1)
        return Pasted(rest, corner + "\n".join(lines) + "\n", is_certain=True)
    if separator in _DELIMITERS:
        return Pasted(rest, "\n".join(lines) + "\n")
    kept = [row for line, row in zip(lines, rows, strict=True) if not _is_rule(line)]
    is_ragged = separator != _BAR and len({len(row) for row in kept if row}) > 1
    cells = "".join(_TAB.join(map(_quoted, row)) + "\n" for row in kept)
    return Pasted(rest, cells, _LOST_TABS * is_ragged, separator == _BAR and len(kept) < len(rows))


def _quoted(cell: str) -> str:
    return '"{}"'.format(cell.replace('"', '""')) if '"' in cell else cell
