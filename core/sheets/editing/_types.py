"""The edits that can be asked for, and what comes back."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from core.errors import UserError
from core.sheets.editing.package._box import qualified

Value = str | bool | int | float | Decimal | datetime.date | datetime.time | None


class WouldLoseError(UserError):
    """The edit can't keep something. The message says what; nothing has been written."""


@dataclass(frozen=True)
class Typed:
    """Text as a person would type it into a cell: 1,250.50, 12%, 2024-03-31, TRUE, =B2*2."""

    text: str
    decimal: str = ""
    """`comma` or `point`, for numbers that could be read either way."""
    dates: str = ""
    """`dmy`, `mdy` or `ymd`, likewise."""


@dataclass(frozen=True)
class SetCells:
    """Give each cell of a range one value, or a grid of values of the same shape.

    Text that starts with `=` is a formula, written for the first cell and shifted for the others.
    A leading apostrophe keeps such text as text. None clears the cell.
    """

    sheet: str
    range: str
    value: Value | Typed | Sequence[Sequence[Value]]


@dataclass(frozen=True)
class FillColumn:
    """Add a column to the right of a table: a formula for its first data row, one value, or one a row."""

    sheet: str
    header: str
    formula_or_values: str | Typed | Sequence[Value]
    data_range: str = ""
    """The table's rows without header or totals, such as A2:F90. Found from the sheet when empty."""
    number_format: str = ""


@dataclass(frozen=True)
class FormatCells:
    sheet: str
    range: str
    number_format: str = ""
    highlight: str = ""
    """A colour's name, a hex colour such as FFF2CC, or `none`."""


@dataclass(frozen=True)
class AddSheet:
    """A new last sheet. The first row is its header; text is never taken for a formula."""

    name: str
    rows: Sequence[Sequence[Value]]


Edit = SetCells | FillColumn | FormatCells | AddSheet


@dataclass(frozen=True)
class Cell:
    address: str
    value: Value
    formula: str = ""
    """With its `=`; empty for a constant."""
    number_format: str = ""
    is_error: bool = False
    """Its value is an error such as #N/A, and not text that looks like one."""
    copy_of: str = ""
    """The first cell of the range that has this formula, as filling would copy it."""


@dataclass(frozen=True)
class Change:
    sheet: str
    address: str
    before: str
    after: str

    def __str__(self) -> str:
        return f"{qualified(self.sheet, self.address)}: {self.before} → {self.after}"


@dataclass(frozen=True)
class EditReport:
    summaries: tuple[str, ...]
    """One sentence for each edit."""
    changes: tuple[Change, ...] = ()
    """The first of the cells that were set."""
    effects: tuple[Change, ...] = ()
    """The first of the formulas whose result changed."""
    changed: int = 0
    recalculated: int = 0
    """How many formulas have a new result."""
    stale: int = 0
    """How many formulas have no result until the workbook is opened."""
    notes: tuple[str, ...] = ()

    @property
    def lines(self) -> list[str]:
        return [*self.summaries, *self.notes, *map(str, self.effects)]
