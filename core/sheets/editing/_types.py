"""The edits that can be asked for, and what comes back."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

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
    value: Value | Typed | Sequence[Sequence[Value | Typed]]
    rows: Sequence[int] = ()
    """Only these rows of the range."""


@dataclass(frozen=True)
class FillColumn:
    """Add a column to the right of a table: a formula for its first data row, one value, or one a row."""

    sheet: str
    header: str
    formula_or_values: str | Typed | Sequence[Value]
    data_range: str = ""
    """The table's rows without header or totals, such as A2:F90. Found from the sheet when empty."""
    number_format: str = ""
    rows: Sequence[int] = ()
    """The rows to fill, where the table has others among them, such as subtotals."""
    before: str = ""
    """A column's letter, to insert it there. The formula is written for the sheet as it was."""
    header_row: int = 0
    """Where it is not the row just above `data_range`."""


@dataclass(frozen=True)
class PutValues:
    """Give some cells of one column each its own value. Text is never taken for a formula."""

    sheet: str
    column: str
    values: Mapping[int, Value | Typed]
    """By row."""
    only_text: bool = False
    """Leave the cells that hold anything but text."""
    number_format: str = ""
    """For those that have none."""


@dataclass(frozen=True)
class TransformCells:
    """Change values where they stand."""

    sheet: str
    range: str
    how: str
    """`trim`, `upper`, `lower`, `proper`, `text`, `fill_down`, `values` (results in place of formulas),
    or a formula written for the first cell, which may read that cell and whose results are stored."""
    rows: Sequence[int] = ()
    """Only these rows of the range."""


@dataclass(frozen=True)
class ReplaceText:
    sheet: str
    """`*` for every sheet."""
    find: str
    replacement: Typed
    range: str = ""
    match: Literal["word", "part", "cell"] = "word"
    """`word` looks inside words only if the text stands nowhere on its own."""
    match_case: bool = False


@dataclass(frozen=True)
class FormatCells:
    sheet: str
    range: str
    number_format: str = ""
    highlight: str = ""
    """A colour's name, a hex colour such as FFF2CC, or `none`."""
    bold: bool | None = None
    italic: bool | None = None
    colour: str = ""
    """Of the text."""
    align: str = ""
    """`left`, `center` or `right`."""
    wrap: bool | None = None
    rows: Sequence[int] = ()
    """Only these rows of the range."""


@dataclass(frozen=True)
class SetWidths:
    sheet: str
    range: str = ""
    """Its columns count; all that are used if it is empty."""
    width: float = 0
    """In characters; 0 fits each column to what it shows."""


@dataclass(frozen=True)
class FreezePanes:
    sheet: str
    rows: int = 0
    columns: int = 0


@dataclass(frozen=True)
class AddRule:
    """A conditional format."""

    sheet: str
    range: str
    rule: str
    """A formula written for the first cell, `duplicates`, `top 10`, `bottom 10`, `scale` or `bars`."""
    highlight: str = ""
    colour: str = ""
    bold: bool = False


@dataclass(frozen=True)
class AddChart:
    sheet: str
    labels: str
    """One column or row of cells."""
    series: Sequence[str]
    """A range as long as `labels` for each. The cell before it names it."""
    kind: str = "column"
    """Or `bar`, `line`, `area`, `pie` or `scatter`."""
    title: str = ""
    at: str = ""
    """The cell of its corner; by default a free place right of the cells."""


@dataclass(frozen=True)
class InsertRows:
    sheet: str
    at: int
    """The number that the first new row gets."""
    count: int = 1


@dataclass(frozen=True)
class InsertColumns:
    sheet: str
    at: str
    """The letter that the first new column gets."""
    count: int = 1


@dataclass(frozen=True)
class DeleteRows:
    sheet: str
    rows: Sequence[int]
    data_range: str = ""
    """The table that they are records of, so that anything beside it stays. Without it, whole rows go."""
    only_empty: bool = False
    """Leave those of the rows in which the table holds anything."""


@dataclass(frozen=True)
class DeleteColumns:
    sheet: str
    columns: Sequence[str]


@dataclass(frozen=True)
class MoveColumn:
    sheet: str
    column: str
    to: str
    """The letter that it has afterwards."""


@dataclass(frozen=True)
class ReorderRows:
    """Put rows in another order, in the places that they take up between them."""

    sheet: str
    order: Sequence[int]
    data_range: str = ""
    """As for `DeleteRows`."""


@dataclass(frozen=True)
class RenameSheet:
    sheet: str
    name: str


@dataclass(frozen=True)
class RemoveSheet:
    sheet: str


@dataclass(frozen=True)
class AddSheet:
    """A new last sheet. The first row is its header; text is never taken for a formula."""

    name: str
    rows: Sequence[Sequence[Value]]


LineEdit = InsertRows | InsertColumns | DeleteRows | DeleteColumns | MoveColumn
Reshaping = LineEdit | ReorderRows | RenameSheet | RemoveSheet
Styling = FormatCells | SetWidths | FreezePanes | AddRule | AddChart
Edit = SetCells | FillColumn | PutValues | TransformCells | ReplaceText | AddSheet | Styling | Reshaping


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
class Outline:
    sheets: tuple[str, ...] = ()
    names: frozenset[str] = frozenset()
    """Those that the workbook defines, and its tables', in lower case."""
    is_text: bool = False

    def spelled(self, sheet: str) -> str:
        """As the workbook has it, whatever the case and spacing; empty if there is no such sheet."""
        same = [
            name
            for name in self.sheets
            if name.casefold().replace(" ", "") == sheet.casefold().replace(" ", "")
        ]
        return sheet if sheet in same else same[0] if len(same) == 1 else ""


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

    def then(self, later: "EditReport", moved: bool) -> "EditReport":
        """Both as one. If the later one `moved` cells, the addresses in this one no longer hold."""
        earlier = replace(self, changes=(), effects=()) if moved else self
        effects = {(effect.sheet, effect.address): effect for effect in earlier.effects}
        for effect in later.effects:
            first = effects.get((effect.sheet, effect.address), effect)
            effects[effect.sheet, effect.address] = replace(effect, before=first.before)
        repeated = len(earlier.effects) + len(later.effects) - len(effects)
        return EditReport(
            self.summaries + later.summaries,
            earlier.changes + later.changes,
            tuple(effect for effect in effects.values() if effect.before != effect.after),
            self.changed + later.changed,
            self.recalculated + later.recalculated - repeated,
            max(self.stale, later.stale),
            tuple(dict.fromkeys(self.notes + later.notes)),
        )

    @property
    def lines(self) -> list[str]:
        return [*self.summaries, *self.notes, *map(str, self.effects)]
