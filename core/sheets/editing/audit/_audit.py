"""Finding the faults in a workbook's formulas."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from core.sheets.editing._source import format_of, open_books
from core.sheets.editing.audit._finding import Audit, Finding, Kind
from core.sheets.editing.audit._patterns import find_broken_patterns
from core.sheets.editing.audit._sums import find_short_totals, find_text_numbers
from core.sheets.editing.audit._survey import Survey
from core.sheets.editing.formulas._engine import ErrorText
from core.sheets.editing.formulas._graph import Graph
from core.sheets.editing.formulas._recalculate import lacks_result, proven_results
from core.sheets.editing.package._book import Book
from core.sheets.editing.package._box import Box, Place, address
from core.sheets.editing.package._formula import as_shown
from core.sheets.editing.package._package import is_on, link_id

_CAUSES = {
    "#DIV/0!": "it divides by zero or by an empty cell",
    "#N/A": "a lookup found no match",
    "#NAME?": "a name or function is unknown",
    "#NULL!": "two ranges don't meet",
    "#NUM!": "a number is out of range",
    "#REF!": "it refers to a cell that is gone",
    "#VALUE!": "it has text where it needs a number",
    "#SPILL!": "cells are in the way of its results",
    "#CALC!": "its result is empty",
}
_CELLS_NAMED = 6

Cell = tuple[str, int, int]


def audit_workbook(source: Path) -> Audit:
    kind = format_of(source)
    with open_books(source) as (book,):
        graph = Graph(book)
        limits: list[str] = []
        circles = graph.circles(range(len(graph.formulas)))
        findings = [*_errors(graph, _error_values(book, graph, limits))]
        findings += [*_circles(book, graph, circles), *_external(book, graph), *_hidden(book, graph)]
        for tab in book.worksheets:
            findings += _line_faults(Survey(book, graph, tab.name))
    if book.setting("calcPr", "calcMode") == "manual":
        limits.append("Calculation is set to manual, so the stored results may be out of date.")
    if kind == "text":
        limits.append("A CSV file has no formulas, so only error values were looked for.")
    elif kind != "xlsx":
        limits.append(f"I can't read the formulas of an .{kind} file. Save it as .xlsx for a full audit.")
    findings.sort(key=lambda finding: get_args(Kind).index(finding.kind))
    return Audit(tuple(findings), len(book.worksheets), len(graph.formulas), tuple(limits))


def _line_faults(survey: Survey) -> list[Finding]:
    """One finding for a cell, the most specific: a short total often breaks its row's pattern too."""
    found: dict[str, Finding] = {}
    for find in (find_short_totals, find_broken_patterns, find_text_numbers):
        for finding in find(survey):
            found.setdefault(finding.address, finding)
    return sorted(found.values(), key=lambda finding: Box.parse(finding.address))


def _error_values(book: Book, graph: Graph, limits: list[str]) -> dict[Cell, str]:
    errors = {}
    # Pasted values and text exports keep an error as plain text.
    as_text = book.shared_strings_among(_CAUSES)
    for tab in book.worksheets:
        sheet = book.sheet(tab.name)
        for marker in ("#", *(f">{index}<" for index in as_text)):
            for row, column, cell in sheet.find(marker):
                if (value := book.stored(cell)) in _CAUSES or (cell.type == "e" and value):
                    errors[tab.name, row, column] = str(value)
    return errors | _calculated_errors(book, graph, limits)


def _calculated_errors(book: Book, graph: Graph, limits: list[str]) -> dict[Cell, str]:
    unknown = {number for number, formula in enumerate(graph.formulas) if lacks_result(book, formula)}
    results, doubts = proven_results(book, graph, unknown, {})
    if unchecked := [reason for number, reason in doubts.items() if number in unknown]:
        formulas = "1 formula has" if len(unchecked) == 1 else f"{len(unchecked):,} formulas have"
        limits.append(f"{formulas} no stored result and could not be checked for errors: {unchecked[0]}.")
    firsts = {graph.formulas[number][:3]: rows[0][0] for number, rows in results.items()}
    return {at: str(value) for at, value in firsts.items() if isinstance(value, ErrorText)}


def _errors(graph: Graph, errors: dict[Cell, str]) -> Iterator[Finding]:
    """Where errors start comes before the cells that only pass one on."""
    by_column: dict[tuple[str, int, str], list[int]] = {}
    for (sheet, row, column), error in sorted(errors.items()):
        by_column.setdefault((sheet, column, error), []).append(row)
    passed_on = []
    for (sheet, row, column), error in errors.items():
        number = graph.at.get((sheet, row, column))
        if number is None:
            yield Finding("error", sheet, address(row, column), f"holds {error}")
            continue
        formula = graph.formulas[number]
        origins = (_first_error(read.place, error, by_column) for read in graph.reads[number])
        origin = next((place for place in origins if place and place != formula.place), None)
        if origin and "#REF!" not in formula.text:
            where = origin.box if origin.sheet == sheet else origin
            passed_on.append(Finding.about(formula, "error", f"shows {error}, passed on from {where}"))
        elif not (error == "#N/A" and "NA" in formula.template.functions):  # NA() makes a gap in a chart.
            cause = f": {_CAUSES[error]}" if error in _CAUSES else ""
            yield Finding.about(formula, "error", f"shows {error}{cause}")
    for formula in graph.formulas:
        if formula[:3] not in errors and any(token.text == "#REF!" for token in formula.template.tokens):
            yield Finding.about(formula, "error", f"hides a #REF!: {_CAUSES['#REF!']}")
    yield from passed_on


def _first_error(place: Place, error: str, by_column: dict[tuple[str, int, str], list[int]]) -> Place | None:
    for (sheet, column, kind), rows in by_column.items():
        if (sheet, kind) == (place.sheet, error):
            row = rows[min(bisect_left(rows, place.box.top), len(rows) - 1)]
            if place.box.holds(row, column):
                return Place(sheet, Box.at(row, column))
    return None


def _circles(book: Book, graph: Graph, circles: list[list[int]]) -> Iterator[Finding]:
    allowed = "; iterative calculation is on, so it may be meant" * is_on(book.setting("calcPr", "iterate"))
    for circle in sorted(circles):
        first, *others = (graph.formulas[number] for number in circle)
        names = [
            str(other.place.box if other.sheet == first.sheet else other.place)
            for other in others[:_CELLS_NAMED]
        ]
        more = f" and {len(others) - _CELLS_NAMED:,} more" if len(others) > _CELLS_NAMED else ""
        through = f" through {', '.join(names)}{more}" if others else f": {as_shown(first.text)}"
        yield Finding.about(first, "circular", f"depends on itself{through}{allowed}")


def _external(book: Book, graph: Graph) -> Iterator[Finding]:
    parts = {link.id: link.target for link in book.package.links(book.part)}
    files = {}
    for position, reference in enumerate(book.tree.iterfind("{*}externalReferences/{*}externalReference"), 1):
        targets = [link.target for link in book.package.links(parts.get(link_id(reference), ""))]
        files[str(position)] = re.split(r"[\\/]", targets[0])[-1] if targets else "another workbook"
    unused = dict(files)
    for number, formula in enumerate(graph.formulas):
        if keys := graph.traits(number).external:
            names = [files.get(key, "another workbook" if key.isdigit() else key) for key in keys]
            yield Finding.about(formula, "external", f"reads {', '.join(names)}")
            unused = {key: name for key, name in unused.items() if key not in keys}
    for name in dict.fromkeys(unused.values()):
        yield Finding("external", "", "", f"The workbook links to {name}, though no cell reads it")


def _hidden(book: Book, graph: Graph) -> Iterator[Finding]:
    for tab in book.tabs:
        if tab.state != "visible":
            readers = sum(
                formula.sheet != tab.name and any(read.place.sheet == tab.name for read in reads)
                for formula, reads in zip(graph.formulas, graph.reads, strict=True)
            )
            how = "is hidden, even from Excel's Unhide list" if tab.state == "veryHidden" else "is hidden"
            use = f", and feeds {readers:,} formula{'s' * (readers != 1)} on other sheets" if readers else ""
            yield Finding("hidden", tab.name, "", how + use)
