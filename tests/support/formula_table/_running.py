"""The table's formulas through LibreOffice and through Slashsheet, and what that proves."""

import itertools
import math
import re
import subprocess
from collections import defaultdict
from collections.abc import Container
from datetime import date, time
from typing import NamedTuple

import openpyxl
import xlsxwriter
from openpyxl.utils.datetime import to_excel

from core.sheets.editing.formulas._engine import Engine
from core.sheets.editing.formulas._formula_input import prepare_formula
from core.sheets.editing.formulas._functions import PREFIXES
from core.sheets.editing.package._book import Book, Formula
from core.sheets.editing.package._box import Box
from core.sheets.editing.package._cell_xml import XmlCell
from tests.support.formula_table._data import write_data

SHEET = "Try"
_ROWS_APART = 15
_ARRAYS_A_COLUMN = 4_000
_COLUMNS_APART = 14


class Trial(NamedTuple):
    formula: str
    ours: list | None
    """Rows; None where the formula is left for Excel."""
    theirs: list
    shapes: tuple
    """Those of its outermost call."""

    @property
    def is_wrong(self):
        return self.ours is not None and not agree(self.ours, self.theirs)


class Everything(Container):
    """Stands for the proven shapes while they are being found. A ? marks what is never calculated."""

    def __contains__(self, shape):
        return "?" not in shape


def data_file(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet(SHEET)
        write_data(book)
    return path


def try_cases(cases, folder, proven=None):
    """Each formula is stored as /set would store it. LibreOffice's array has the size of ours."""
    book = Book(data_file(folder / "data.xlsx").read_bytes())
    formulas = []
    for case, (row, column) in zip(cases, _corners(), strict=False):
        template, array = prepare_formula(book, SHEET, row, column, "=" + case.formula)
        book.sheet(SHEET).put(row, column, XmlCell({"cm": "1"} if array else {}))
        formulas.append(Formula(SHEET, row, column, template, Box.at(row, column) if array else None))
    engine = Engine(book, proven)
    results = engine.calculate([formula for formula in formulas if not engine.unproven(formula)]).values
    ours = [results.get(formula[:3]) for formula in formulas]
    sizes = [
        (len(rows), len(rows[0])) if rows and (formula.array or case.witness != case.formula) else None
        for case, formula, rows in zip(cases, formulas, ours, strict=True)
    ]
    theirs = in_libreoffice([case.witness for case in cases], sizes, folder)
    return [
        Trial(case.formula, *pair, tuple(engine.plan(formula).outermost))
        for case, formula, *pair in zip(cases, formulas, ours, theirs, strict=True)
    ]


def proven_by(trials):
    """The shapes for which some formula was calculated, and none wrongly."""
    verdicts = defaultdict(set)
    for trial in trials:
        for shape in trial.shapes if trial.ours is not None else ():
            verdicts[shape].add(trial.is_wrong)
    return {shape for shape, wrong in verdicts.items() if wrong == {False}}


def as_listed(shapes):
    by_function = itertools.groupby(sorted(shapes), lambda shape: shape[: shape.index("(", 1)])
    return "".join("  ".join(group) + "\n" for _, group in by_function)


def in_libreoffice(formulas, sizes, folder):
    """A size makes a formula an array formula of that many rows and columns."""
    with xlsxwriter.Workbook(folder / "witness.xlsx") as book:
        sheet = book.add_worksheet(SHEET)
        write_data(book)
        for formula, size, (row, column) in zip(formulas, sizes, _corners(), strict=False):
            text = "=" + with_prefixes(formula)
            if size:
                sheet.write_array_formula(
                    row - 1, column, row + size[0] - 2, column + size[1] - 1, text, None, ""
                )
            else:
                sheet.write_formula(row - 1, column, text, None, "")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out", "witness.xlsx"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=170)
    grid = list(openpyxl.load_workbook(folder / "out/witness.xlsx", True, data_only=True)[SHEET].values)
    return [
        [list(cells[column : column + width]) for cells in grid[row - 1 : row - 1 + height]]
        for size, (row, column) in zip(sizes, _corners(), strict=False)
        for height, width in [size or (1, 1)]
    ]


def with_prefixes(formula):
    return re.sub(r"([A-Z][A-Z.0-9]+)\(", lambda call: PREFIXES.get(call[1], "") + call[0], formula)


def agree(ours, theirs):
    mine, other = ([value for row in rows for value in row] for rows in (ours, theirs))
    return len(mine) == len(other) and all(map(_same, mine, other))


def _same(ours, theirs):
    """LibreOffice has no booleans and has errors of its own, so only #N/A must match among errors."""
    ours, theirs = (to_excel(value) if isinstance(value, date | time) else value for value in (ours, theirs))
    if isinstance(ours, str) and isinstance(theirs, str) and ours[:1] == theirs[:1] == "#" and len(ours) > 3:
        return (ours == "#N/A") == (theirs == "#N/A")
    if isinstance(ours, int | float) and isinstance(theirs, int | float):
        return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-12)
    return ours == theirs or (ours in ("", 0) and theirs is None)


def _corners():
    for number in itertools.count():
        column, row = divmod(number, _ARRAYS_A_COLUMN)
        yield 1 + row * _ROWS_APART, column * _COLUMNS_APART
