"""After an edit, every formula that it reaches has a true result or none at all, never an old one."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from core.errors import UserError
from core.sheets.editing._types import Change
from core.sheets.editing.formulas._engine import At, Engine, ErrorText
from core.sheets.editing.formulas._graph import Graph
from core.sheets.editing.package._book import Book, Formula, Stored
from core.sheets.editing.package._box import LAST_COLUMN, LAST_ROW, Box, Place, address
from core.sheets.editing.package._cell_xml import XmlCell, encode_text
from core.sheets.editing.package._package import is_on, local_name, new_child
from core.sheets.editing.package._references import References
from core.sheets.editing.package._values import number_text, show

_BEFORE_CALC_SETTINGS = frozenset({"sheets", "functionGroups", "externalReferences", "definedNames"})
_TOLERANCE = 1e-9
_MOST_ROUNDS = 5

Rows = list[list[Stored]]


@dataclass
class Outcome:
    places: list[Place] = field(default_factory=list)
    """The cells of every formula that the edit reaches."""
    effects: dict[At, Change] = field(default_factory=dict)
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

    `disturbed` are old formulas whose result may have changed because cells moved, and `origin` says where
    a formula of `book` stood in `original`.
    """
    changed = list(edited)
    outcome = Outcome()
    # An array that spills into new cells may reach further formulas, so go round again.
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        graph = Graph(book)
        new = set().union(*map(graph.inside, edited))
        _refuse_new_circle(book, graph, new)
        moved = graph.downstream([graph.at[at] for at in disturbed if at in graph.at])
        affected = new if only_new else graph.affected_by(changed) | moved
        outcome.places = [graph.formulas[number].place for number in sorted(affected)]
        results, doubts = _trusted_results(original, book, graph, affected, new, origin)
        if not rounds_left:
            results, doubts = {}, dict.fromkeys(affected, "its arrays keep changing size")
        spills = [
            place for n, rows in results.items() for place in _store(book, graph.formulas[n], rows, outcome)
        ]
        if not spills:
            break
        changed += spills
    if stale := sorted(affected.intersection(doubts)):
        _clear(book, [graph.formulas[number] for number in stale], outcome)
        outcome.stale, outcome.reason = len(stale), next(iter(doubts.values()))
    for sheet, row, column in outcome.effects.keys() & {graph.formulas[number][:3] for number in new}:
        was_sheet, *was_at = origin((sheet, row, column))
        if any(tab.name == was_sheet for tab in original.tabs):
            before = _shown(original, original.sheet(was_sheet).get(*was_at))
            outcome.effects[sheet, row, column] = replace(outcome.effects[sheet, row, column], before=before)
    return outcome


def lacks_result(book: Book, formula: Formula) -> bool:
    """Programs that write workbooks store no result, or a 0 for Excel to replace."""
    value = book.sheet(formula.sheet).get(formula.row, formula.column).value
    return value is None or (value == "0" and is_on(book.setting("calcPr", "fullCalcOnLoad")))


def _refuse_new_circle(book: Book, graph: Graph, new: set[int]) -> None:
    for circle in [] if is_on(book.setting("calcPr", "iterate")) else graph.circles(new):
        if new.intersection(circle):
            cells = ", ".join(str(graph.formulas[number].place) for number in circle[:5])
            raise UserError(f"That formula would depend on its own result (a circular reference in {cells}).")


def _trusted_results(
    original: Book, book: Book, graph: Graph, affected: set[int], new: set[int], origin: Callable[[At], At]
) -> tuple[dict[int, Rows], dict[int, str]]:
    """The results to store, and the formulas that are left for Excel, each with the reason; causes first."""
    if book.setting("calcPr", "fullPrecision") in ("0", "false"):
        return {}, dict.fromkeys(affected, "the workbook rounds results to what is displayed")
    needed = graph.upstream(affected)
    wanted = affected | {number for number in needed - affected if lacks_result(book, graph.formulas[number])}
    olds = {origin(graph.formulas[number][:3]): number for number in sorted(needed - new)}
    doubts = {olds[at]: reason for at, reason in _not_reproduced(original, olds).items()}
    results, doubts = proven_results(book, graph, wanted, doubts)
    blocked = {
        n: reason for n, rows in results.items() if (reason := _obstacle(book, graph.formulas[n], rows))
    }
    doubts = _with_dependents(graph, wanted, doubts | blocked) if blocked else doubts
    return {number: rows for number, rows in results.items() if number not in doubts}, doubts


def proven_results(
    book: Book, graph: Graph, wanted: Collection[int], doubts: Mapping[int, str]
) -> tuple[dict[int, Rows], dict[int, str]]:
    """Work out all of `wanted` but those that are doubted or unproven, and what follows from those."""
    engine, order = Engine(book), sorted(wanted)
    unproven = {number: reason for number in order if (reason := engine.unproven(graph.formulas[number]))}
    circular = {n: "they depend on their own results" for circle in graph.circles(order) for n in circle}
    doubts = _with_dependents(graph, wanted, {**unproven, **doubts, **circular})
    live = [number for number in order if number not in doubts]
    if not live:
        return {}, doubts
    results = engine.calculate([graph.formulas[number] for number in live])
    if results.doubts:
        doubts = _with_dependents(
            graph, wanted, doubts | {graph.at[at]: why for at, why in results.doubts.items()}
        )
    return {n: results.values[graph.formulas[n][:3]] for n in live if n not in doubts}, doubts


def _with_dependents(graph: Graph, wanted: Collection[int], doubts: dict[int, str]) -> dict[int, str]:
    if not doubts:
        return doubts
    may_read_them = [number for number in wanted if graph.traits(number).opaque]
    following = graph.downstream([*doubts, *may_read_them]).difference(doubts)
    return doubts | dict.fromkeys(following, next(iter(doubts.values())))


def _not_reproduced(original: Book, cells: Collection[At]) -> dict[At, str]:
    """The formulas for which the engine's result is not the one that the unedited file holds.

    Either the engine is wrong about this workbook, or the stored result is out of date.
    """
    engine, holders = Engine(original), {sheet for sheet, _, _ in cells}
    references = References(original)
    formulas = [
        formula
        for tab in original.worksheets
        if tab.name in holders
        for formula in original.formulas(original.sheet(tab.name))
        if formula[:3] in cells
        and not engine.unproven(formula)
        and not references.traits(formula.template, formula.sheet).unrepeatable
    ]
    held = [formula for formula in formulas if not lacks_result(original, formula)]
    if not held:
        return {}
    results = engine.calculate(formulas)
    if results.doubts and (sure := [formula for formula in formulas if formula[:3] not in results.doubts]):
        results = engine.calculate(sure)
    failed = {}
    for formula in held:
        sheet, rows = original.sheet(formula.sheet), results.values.get(formula[:3])
        stored = [original.stored(sheet.get(*at)) for at in formula.place.box.cells()]
        found = [value for row in rows for value in row] if rows else stored
        if len(found) != len(stored) or not all(map(_same, stored, found)):
            failed[formula[:3]] = f"I could not reproduce the result that the file holds for {formula.place}"
    return failed


def _filled(formula: Formula, rows: Rows) -> Box:
    return Box(formula.row, formula.column, formula.row + len(rows) - 1, formula.column + len(rows[0]) - 1)


def _obstacle(book: Book, formula: Formula, rows: Rows) -> str:
    old, box, sheet = formula.place.box, _filled(formula, rows), book.sheet(formula.sheet)
    if old.covers(box):
        return ""
    tables = (table.box for table in book.tables if table.sheet == sheet.name)
    if (
        box.bottom > LAST_ROW
        or box.right > LAST_COLUMN
        or any(map(box.meets, (*sheet.merged, *tables)))
        or any(not old.holds(*at) and not sheet.get(*at).is_empty for at in box.cells())
    ):
        return f"{formula.place} gives #SPILL!"
    return ""


def _store(book: Book, formula: Formula, rows: Rows, outcome: Outcome) -> list[Place]:
    """Copy a result in. Returns the area of an array that changed size."""
    sheet, old, box = book.sheet(formula.sheet), formula.place.box, _filled(formula, rows)
    if box != old:
        anchor = sheet.get(formula.row, formula.column)
        attributes = {**anchor.formula_attributes, "ref": str(box)}
        sheet.put(formula.row, formula.column, replace(anchor, formula_attributes=attributes))
    for row, column in sorted({*old.cells(), *box.cells()}):
        value = rows[row - box.top][column - box.left] if box.holds(row, column) else None
        _store_cell(book, (sheet.name, row, column), value, outcome)
    return [Place(sheet.name, box.around(old))] if box != old else []


def _store_cell(book: Book, at: At, value: Stored, outcome: Outcome) -> None:
    name, row, column = at
    sheet = book.sheet(name)
    cell = sheet.get(row, column)
    if book.stored(cell) == value and (cell.type == "b") == isinstance(value, bool):
        return
    if isinstance(value, str):
        updated = cell.with_result("e" if isinstance(value, ErrorText) else "str", encode_text(value))
    elif isinstance(value, bool):
        updated = cell.with_result("b", str(int(value)))
    else:
        updated = cell.with_result("n", None if value is None else number_text(value))
    sheet.put(row, column, updated)
    if cell.value is None or not _same(book.stored(cell), value):
        before = outcome.effects[at].before if at in outcome.effects else _shown(book, cell)
        outcome.effects[at] = Change(name, address(row, column), before, _shown(book, updated))


def _clear(book: Book, formulas: Sequence[Formula], outcome: Outcome) -> None:
    """Remove the old results, so that no reader takes them for current, and have Excel work them out."""
    for formula in formulas:
        sheet = book.sheet(formula.sheet)
        for at in formula.place.box.cells():
            sheet.put(*at, sheet.get(*at).with_result("n", None))
            outcome.effects.pop((sheet.name, *at), None)
    tree = book.package.change(book.part)
    settings = tree.find("{*}calcPr")
    if settings is None:
        position = max(i for i, item in enumerate(tree, 1) if local_name(item) in _BEFORE_CALC_SETTINGS)
        settings = new_child(tree, "calcPr", position)
    settings.set("fullCalcOnLoad", "1")


def _same(first: Stored, second: Stored) -> bool:
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=_TOLERANCE / 1000, abs_tol=_TOLERANCE)
    if isinstance(first, bool) != isinstance(second, bool):
        return False
    return (first in (None, "") and second in (None, "")) or first == second


def _shown(book: Book, cell: XmlCell) -> str:
    return show(book.value(cell), book.styles.number_format(cell.style))
