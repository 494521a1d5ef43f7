"""What a person may override when a file is read, and what an operator may limit."""

import codecs
import re
from dataclasses import dataclass

from core.errors import UserError
from core.sheets._address import Area, parse_area

MAX_HEADER_ROWS = 10
_DECIMALS = {"": "", "comma": "comma", ",": "comma", "point": "point", ".": "point", "dot": "point"}
_CHARACTER_SET = re.compile(r"utf-(?:8|..-[bl]e)|cp\d|iso|mac-|koi8|gb|big5|shift|euc|tis|johab|ascii")
_WINDOWS_NAMES = {"ansi": "cp1252", "windows-874": "cp874", "utf-16": "utf-16-le", "utf16": "utf-16-le"}
_HEADER = re.compile(r"([1-9]\d{0,8})(?:[-:–]([1-9]\d{0,8}))?")


@dataclass(frozen=True)
class ReadOptions:
    """Overrides as typed. An empty one leaves the choice to the reader."""

    sheet: str = ""
    range: str = ""
    header: str = ""
    decimal: str = ""
    dates: str = ""
    totals: str = ""
    hidden: str = ""
    encoding: str = ""

    def __post_init__(self) -> None:
        for name in ("header", "decimal", "dates", "totals", "hidden", "encoding"):
            object.__setattr__(self, name, str(getattr(self, name)).strip().lower())
        if "!" in self.range:
            sheet, _, cells = self.range.rpartition("!")
            object.__setattr__(self, "sheet", sheet.strip("'"))
            object.__setattr__(self, "range", cells)
        if self.range and self.area is None:
            raise UserError(f"range={self.range} isn't a range. Write it like range=B3:F20.")
        if self.header not in ("", "none") and not 0 < len(self.header_rows) <= MAX_HEADER_ROWS:
            raise UserError(
                f"header={self.header} isn't a header row. Use header=3, header=3-4 or header=none."
            )
        if self.decimal not in _DECIMALS:
            raise UserError(f"decimal={self.decimal} isn't known. Use decimal=comma or decimal=point.")
        object.__setattr__(self, "decimal", _DECIMALS[self.decimal])
        if self.dates not in ("", "dmy", "mdy", "ymd"):
            raise UserError(f"dates={self.dates} isn't known. Use dates=dmy, dates=mdy or dates=ymd.")
        if self.totals not in ("", "keep", "drop"):
            raise UserError(f"totals={self.totals} isn't known. Use totals=keep or totals=drop.")
        if self.hidden not in ("", "keep", "drop"):
            raise UserError(f"hidden={self.hidden} isn't known. Use hidden=keep or hidden=drop.")
        object.__setattr__(self, "encoding", self.encoding and _codec(self.encoding))

    @property
    def area(self) -> Area | None:
        return parse_area(self.range)

    @property
    def header_rows(self) -> tuple[int, ...]:
        match = _HEADER.fullmatch(self.header)
        if not match:
            return ()
        first, last = int(match[1]), int(match[2] or match[1])
        return tuple(range(first, min(last, first + MAX_HEADER_ROWS) + 1))


def _codec(typed: str) -> str:
    """The standard name of a character set. Python also has codecs of other kinds, such as zip and idna."""
    try:
        name = codecs.lookup(_WINDOWS_NAMES.get(typed, typed)).name
    except (LookupError, ValueError):
        name = ""
    if not _CHARACTER_SET.match(name):
        raise UserError(
            f"encoding={typed} isn't known. Use one such as utf-8, cp1252 (Western), cp1250 (Central "
            "European), cp1251 (Cyrillic), gbk, big5, cp932 (Japanese) or cp949 (Korean)."
        )
    return name


@dataclass(frozen=True)
class ReadLimits:
    max_file_bytes: int = 200 * 2**20
    max_unpacked_bytes: int = 2 * 2**30
    max_cells: int = 30_000_000
