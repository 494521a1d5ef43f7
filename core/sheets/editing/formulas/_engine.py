"""Working out chosen formulas with formualizer, as far as it has been shown to be right.

It is given the cells that they read as plain values, and each formula as `_plan` rewrites it.
"""

import re
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from typing import Any

from core.sheets.editing.formulas._array_mends import ARRAY_MENDS
from core.sheets.editing.formulas._checks import CHECKS
from core.sheets.editing.formulas._functions import ARGUMENT_COUNTS, lines_of
from core.sheets.editing.formulas._mends import Item, error, mends
from core.sheets.editing.formulas._plan import Plan, plan_formula
from core.sheets.editing.formulas._session import ERROR_TEXTS, MOST_SECONDS, Session
from core.sheets.editing.formulas._spelling import BOUNDED, MARK, SITE
from core.sheets.editing.formulas._subtotals import Subtotals
from core.sheets.editing.package._book import Book, Formula, Stored
from core.sheets.editing.package._box import LAST_COLUMN, LAST_ROW, Box, Place, letter_of
from core.sheets.editing.package._formula import Template
from core.sheets.editing.package._references import References

At = tuple[str, int, int]
_ERROR_KINDS = {text: kind for kind, text in ERROR_TEXTS.items()}
_WHOLE_COLUMN = re.compile(r"[(,]w[,)]")
_FEW_COLUMNS = 32
_CANNOT = "they use something that I can't calculate"


class ErrorText(str):
    """A result that is an error, such as #N/A, and not text that looks like one."""


@dataclass
class Results:
    values: dict[At, list[list[Stored]]] = field(default_factory=dict)
    """Rows, as a formula may fill several cells. They mean nothing where they follow from a doubted one."""
    doubts: dict[At, str] = field(default_factory=dict)
    """Why a formula has no result."""


@cache
def proven_shapes() -> frozenset[str]:
    return frozenset(shape for line in lines_of("proven.txt") for shape in line.split("  "))


class Engine:
    def __init__(self, book: Book, proven: Collection[str] | None = None) -> None:
        self._book = book
        self._proven = proven_shapes() if proven is None else proven
        self._references = References(book)
        self._plans: dict[tuple[Template, str, bool], tuple[int, Plan, str]] = {}

    def plan(self, formula: Formula) -> Plan:
        return self._planned(formula)[1]

    def unproven(self, formula: Formula) -> str:
        """Why the formula is left for Excel; empty if nothing in its text stands in the way."""
        return self._planned(formula)[2]

    def _planned(self, formula: Formula) -> tuple[int, Plan, str]:
        key = formula.template, formula.sheet, bool(formula.array)
        if key not in self._plans:
            plan = plan_formula(self._references, formula)
            lacking = self._lacking(plan)
            if _WHOLE_COLUMN.search(lacking):
                sheets = {reference.sheet for reference in plan.references}
                last_row = max(max(self._book.sheet(name).row_numbers(), default=1) for name in sheets)
                if not self._lacking(cut := plan_formula(self._references, formula, last_row)):
                    plan, lacking = cut, ""
            self._plans[key] = len(self._plans), plan, lacking and _reason(lacking)
        return self._plans[key]

    def _lacking(self, plan: Plan) -> str:
        return next((shape for shape in plan.shapes if shape not in self._proven), "")

    def calculate(self, live: Sequence[Formula]) -> Results:
        """Every other formula counts as its stored value. None of `live` may be unproven."""
        import formualizer

        functions = mends(self._book.date1904) | ARRAY_MENDS | CHECKS | Subtotals(self._book).mends()
        session = Session(functions, self._book.date1904)
        results, start = Results(), time.monotonic()
        try:
            workbook = session.workbook()
            self._load(workbook, live)
            workbook.evaluate_all()
        except (RuntimeError, ValueError, formualizer.ExcelEvaluationError, formualizer.FormualizerHostError):
            reason = "they take too long to work out" if time.monotonic() - start > MOST_SECONDS else _CANNOT
            return Results(doubts={formula[:3]: reason for formula in live})
        # Causes first, as what follows from a doubt shows up as an error.
        for formula in sorted(live, key=lambda formula: self._planned(formula)[0] not in session.doubts):
            rows = self._result(workbook, formula)
            faults = (item["kind"] for row in rows for item in row if isinstance(item, dict))
            fault = next((kind for kind in faults if kind not in ERROR_TEXTS), "")
            if doubt := session.doubts.get(self._planned(formula)[0]) or (fault and _fault(formula, fault)):
                results.doubts[formula[:3]] = doubt
            else:
                results.values[formula[:3]] = [[_stored(item) for item in row] for row in rows]
        return results

    def _load(self, workbook: Any, live: Sequence[Formula]) -> None:
        reads: dict[tuple[str, int, int], tuple[int, int]] = {}
        texts = {(f.sheet, f.column, f.row): self._text(f, reads) for f in live}
        if any(self._references.traits(formula.template, formula.sheet).opaque for formula in live):
            reads = {(tab.name, 0, LAST_COLUMN): (1, LAST_ROW) for tab in self._book.worksheets}
        filled = {(f.sheet, column, row) for f in live if f.array for row, column in f.array.cells()}
        for tab in self._book.worksheets:
            workbook.add_sheet(tab.name)
            boxes = [
                Box(top, left, bottom, right)
                for (s, left, right), (top, bottom) in reads.items()
                if s == tab.name
            ]
            cells = {
                at: item for at, item in self._cells(tab.name, boxes) if at not in texts and at not in filled
            }
            for sheet, row, column, run in _runs(cells):
                workbook.set_values_batch(sheet, row, column + 1, run)
        for sheet, row, column, run in _runs(texts):
            workbook.set_formulas_batch(sheet, row, column + 1, run)

    def _text(self, formula: Formula, reads: dict[tuple[str, int, int], tuple[int, int]]) -> str:
        """Also widens `reads`, the rows that are read in each span of columns."""
        site, plan, _ = self._planned(formula)
        pieces = plan.text.replace(SITE, str(site)).split(MARK)
        for index in range(1, len(pieces), 2):
            position, _, fact = pieces[index].partition(" ")
            place = plan.references[int(position)].place(self._references, formula)
            if place is None or fact not in ("", BOUNDED):
                pieces[index] = _facts(place)[fact] if place else "#VALUE!"
                continue
            sheet, box = place
            if sheet == formula.sheet and box.holds(formula.row, formula.column):
                return f"=_OWN_CELL({site})"
            top, bottom = reads.get((sheet, box.left, box.right), (box.top, box.bottom))
            reads[sheet, box.left, box.right] = min(top, box.top), max(bottom, box.bottom)
            pieces[index] = _written(place, formula.sheet, bounded=bool(fact))
        text = "".join(pieces)
        if formula.array and not self.spills(formula):
            text = f"_FIT({site},{text},{formula.array.height},{formula.array.width})"
        return "=" + text

    def spills(self, formula: Formula) -> bool:
        return "cm" in self._book.sheet(formula.sheet).get(formula.row, formula.column).attributes

    def _cells(self, name: str, boxes: Sequence[Box]) -> Iterator[tuple[At, Item]]:
        if not boxes:
            return
        sheet = self._book.sheet(name)
        columns = {column for box in boxes for column in range(box.left, box.right + 1)}
        top, bottom = min(box.top for box in boxes), max(box.bottom for box in boxes)
        for row in sheet.row_numbers():
            if top <= row <= bottom:
                for column in sheet.filled(row) if len(columns) > _FEW_COLUMNS else columns:
                    if (value := self._book.stored(cell := sheet.get(row, column))) is not None:
                        is_error = cell.type == "e"
                        yield (
                            (name, column, row),
                            error(_ERROR_KINDS.get(str(value), "Value")) if is_error else value,
                        )

    def _result(self, workbook: Any, formula: Formula) -> list[list[Item]]:
        box = Box.at(formula.row, formula.column)
        if formula.array:
            spill = workbook.inspect_cell(_written(Place(formula.sheet, box), "")).cell.spill
            box = Box.parse(spill.extent.rpartition("!")[2]) if spill and spill.extent else box
        return [
            [workbook.get_value(formula.sheet, row, column + 1) for column in range(box.left, box.right + 1)]
            for row in range(box.top, box.bottom + 1)
        ]


def _runs(cells: dict[At, Any]) -> Iterator[tuple[str, int, int, list[list[Any]]]]:
    """Cells that follow each other down a column, which the engine takes far quicker together."""
    numbered = enumerate(sorted(cells))
    for _, group in groupby(numbered, lambda pair: (*pair[1][:2], pair[1][2] - pair[0])):
        run = [at for _, at in group]
        sheet, column, row = run[0]
        yield sheet, row, column, [[cells[at]] for at in run]


def _facts(place: Place) -> dict[str, str]:
    sheet, box = place
    numbers = {"ROW": box.top, "COLUMN": box.left + 1, "ROWS": box.height, "COLUMNS": box.width}
    return {"SHEET": '"' + sheet.replace('"', '""') + '"', **{fact: str(n) for fact, n in numbers.items()}}


def _written(place: Place, here: str, *, bounded: bool = False) -> str:
    box, cells = place.box, str(place.box)
    if box.width > LAST_COLUMN and not bounded:
        cells = f"{box.top}:{box.bottom}"
    elif box.height == LAST_ROW and not bounded:
        cells = f"{letter_of(box.left)}:{letter_of(box.right)}"
    return cells if place.sheet == here else "'" + place.sheet.replace("'", "''") + f"'!{cells}"


def _stored(item: Item) -> Stored:
    if isinstance(item, dict):
        return ErrorText(ERROR_TEXTS[item["kind"]])
    return item if isinstance(item, str | bool) else float(item or 0)


def _fault(formula: Formula, kind: str) -> str:
    return f"{formula.place} gives #{kind.upper()}!" if kind in ("Spill", "Calc") else _CANNOT


def _reason(shape: str) -> str:
    name = shape[: shape.index("(", 1)]
    if name in ARGUMENT_COUNTS:
        known = any(proven.startswith(f"{name}(") for proven in proven_shapes())
        if known:
            return f"I can't be sure of {name} with these arguments"
        return f"I can't calculate the function {name}"
    if name == "link":
        return "they read another workbook"
    if name in ("formula", "reference") or not name[0].isalpha():
        return f"I can't be sure of “{name}” on these cells" if len(name) <= 2 else _CANNOT
    return f"I don't know the function {name}" if name.isupper() else f"I don't know the name {name}"
