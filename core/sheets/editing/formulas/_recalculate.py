"""After an edit, every formula that it reaches has a true result or none at all, never an old one."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

from core.errors import UserError
from core.sheets.editing._types import Change
from core.sheets.editing.formulas._engine import EngineRefusedError, Results, calculate
from core.sheets.editing.formulas._graph import Graph
from core.sheets.editing.package._book import Book, Formula, Stored
from core.sheets.editing.package._box import Box, Place, address, qualified
from core.sheets.editing.package._cell_xml import XmlCell
from core.sheets.editing.package._package import is_on, local_name, new_child
from core.sheets.editing.package._values import show

_STORABLE_ERRORS = frozenset({"#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A"})
_BEFORE_CALC_SETTINGS = frozenset({"sheets", "functionGroups", "externalReferences", "definedNames"})
_TOLERANCE = 1e-9
_MOST_ROUNDS = 5

At = tuple[str, int, int]


class _UnprovenError(Exception):
    """Its message says why the engine can't be trusted here."""


@dataclass
class Outcome:
    places: list[Place] = field(default_factory=list)
    """The cells of every formula that the edit reaches."""
    effects: dict[tuple[str, int, int], Change] = field(default_factory=dict)
    stale: int = 0
    reason: str = ""
    """Why they were left for Excel."""


def recalculate(
    original: Book,
    book: Book,
    edited: Sequence[Place],
    *,
    only_new: bool = False,
    disturbed: Collection[At] = (),
    origin: Callable[[At], At] = lambda at: at,
) -> Outcome:
    """With `only_new`, just the formulas in `edited` are worked out, for a book that will not be saved.

    Where cells moved, `disturbed` formulas may have another result, and `origin` finds each in `original`.
    """
    changed = list(edited)
    outcome = Outcome()
    # An array that spills into new cells may reach further formulas, so go round again.
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        graph = Graph(book)
        new = set().union(*map(graph.inside, edited))
        _refuse_new_circle(book, graph, new)
        affected = new if only_new else graph.affected_by(changed)
        affected |= graph.downstream({graph.at[at] for at in disturbed if at in graph.at})
        formulas = [graph.formulas[number] for number in sorted(affected)]
        outcome.places = [formula.place for formula in formulas]
        try:
            if not rounds_left:
                raise _UnprovenError("its arrays keep changing size")
            results = _trusted_results(original, book, graph, affected, new, origin) if affected else None
            spills = _store(book, formulas, results, outcome) if results else []
        except _UnprovenError as error:
            _clear(book, formulas)
            return replace(outcome, effects={}, stale=len(formulas), reason=str(error))
        if not spills:
            break
        changed += spills
    for sheet, row, column in outcome.effects.keys() & {graph.formulas[number][:3] for number in new}:
        if any(tab.name == sheet for tab in original.tabs):
            before = _shown(original, original.sheet(sheet).get(*origin((sheet, row, column))[1:]))
            outcome.effects[sheet, row, column] = replace(outcome.effects[sheet, row, column], before=before)
    return outcome


def _refuse_new_circle(book: Book, graph: Graph, new: set[int]) -> None:
    for circle in [] if is_on(book.setting("calcPr", "iterate")) else graph.circles(new):
        if new.intersection(circle):
            cells = ", ".join(str(graph.formulas[number].place) for number in circle[:5])
            raise UserError(f"That formula would depend on its own result (a circular reference in {cells}).")


def _trusted_results(
    original: Book, book: Book, graph: Graph, affected: set[int], new: set[int], origin: Callable[[At], At]
) -> Results:
    """The engine must first reproduce what Excel stored for these formulas and all that they depend on."""
    needed = graph.upstream(affected)
    if any(graph.traits(number).external for number in affected):
        raise _UnprovenError("they read another workbook")
    if any(_stored(book, graph.formulas[number]) is None for number in needed - new):
        raise _UnprovenError("the file holds no results to check my calculation against")
    if book.setting("calcPr", "fullPrecision") in ("0", "false"):
        raise _UnprovenError("the workbook rounds results to what is displayed")
    live = sorted(number for number in needed if number in affected or not graph.traits(number).unrepeatable)
    sheets = {read.place.sheet for number in live for read in graph.reads[number]}
    if any(graph.traits(number).opaque for number in live):
        sheets = {tab.name for tab in book.worksheets}
    _prove(original, {origin(graph.formulas[number][:3]) for number in live if number not in new}, sheets)
    return _calculate(book, [graph.formulas[number] for number in live], sheets)


def _prove(original: Book, cells: Collection[tuple[str, int, int]], sheets: Collection[str]) -> None:
    holders = {sheet for sheet, _, _ in cells}
    formulas = [f for sheet in holders for f in original.formulas(original.sheet(sheet)) if f[:3] in cells]
    if not formulas:
        return
    results = _calculate(original, formulas, sheets)
    for formula in formulas:
        sheet = original.sheet(formula.sheet)
        for at in formula.place.box.cells():
            if not _same(original.stored(sheet.get(*at)), results.book.stored(results.cell(sheet.name, *at))):
                cell = qualified(sheet.name, address(*at))
                raise _UnprovenError(f"I could not reproduce the result that the file holds for {cell}")


def _calculate(book: Book, formulas: Sequence[Formula], sheets: Collection[str]) -> Results:
    try:
        results = calculate(book, formulas, sheets)
    except EngineRefusedError as error:
        raise _UnprovenError("they use something that I can't calculate") from error
    if results.unknown_functions:
        raise _UnprovenError(f"I don't know the function {results.unknown_functions[0]}")
    return results


def _store(book: Book, formulas: Sequence[Formula], results: Results, outcome: Outcome) -> list[Place]:
    """Copy the results in. Returns the areas of arrays that changed size."""
    resized = []
    for formula in formulas:
        sheet, old = book.sheet(formula.sheet), formula.place.box
        anchor = sheet.get(formula.row, formula.column)
        extent = results.cell(sheet.name, formula.row, formula.column).formula_attributes.get("ref")
        box = Box.parse(extent) if extent else Box.at(formula.row, formula.column)
        if box != old:
            if "cm" not in anchor.attributes:
                raise _UnprovenError(f"{formula.place} gives several values where Excel takes one")
            attributes = {**anchor.formula_attributes, "ref": str(box)}
            sheet.put(formula.row, formula.column, replace(anchor, formula_attributes=attributes))
            resized.append(Place(sheet.name, box.around(old)))
        for at in sorted({*old.cells(), *box.cells()}):
            _store_cell(book, sheet.name, at, results, outcome)
    return resized


def _store_cell(book: Book, sheet_name: str, at: tuple[int, int], results: Results, outcome: Outcome) -> None:
    sheet = book.sheet(sheet_name)
    cell, result = sheet.get(*at), results.cell(sheet_name, *at)
    value = results.book.stored(result)
    if result.type == "e" and value not in _STORABLE_ERRORS:
        raise _UnprovenError(f"{qualified(sheet_name, address(*at))} gives {value}")
    if _same(book.stored(cell), value) and (cell.value is None) == (value is None):
        return
    is_text = result.type in ("s", "inlineStr")
    updated = cell.with_result("str", str(value)) if is_text else cell.with_result(result.type, result.value)
    sheet.put(*at, updated)
    earlier = outcome.effects.get((sheet_name, *at))
    before = earlier.before if earlier else _shown(book, cell)
    outcome.effects[sheet_name, *at] = Change(sheet_name, address(*at), before, _shown(book, updated))


def _clear(book: Book, formulas: Sequence[Formula]) -> None:
    """Remove the old results, so that no reader takes them for current, and have Excel work them out."""
    for formula in formulas:
        sheet = book.sheet(formula.sheet)
        for at in formula.place.box.cells():
            sheet.put(*at, sheet.get(*at).with_result("n", None))
    tree = book.package.change(book.part)
    settings = tree.find("{*}calcPr")
    if settings is None:
        position = max(i for i, item in enumerate(tree, 1) if local_name(item) in _BEFORE_CALC_SETTINGS)
        settings = new_child(tree, "calcPr", position)
    settings.set("fullCalcOnLoad", "1")


def _stored(book: Book, formula: Formula) -> Stored:
    return book.stored(book.sheet(formula.sheet).get(formula.row, formula.column))


def _same(first: Stored, second: Stored) -> bool:
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=_TOLERANCE / 1000, abs_tol=_TOLERANCE)
    return (first in (None, "") and second in (None, "")) or (first == second and type(first) is type(second))


def _shown(book: Book, cell: XmlCell) -> str:
    return show(book.value(cell), book.styles.number_format(cell.style))
