"""From a formula to what the engine is given for it, and to the shapes of call that this relies on.

The engine is right about a function of single values far more often than about arrays. So wherever an
array reaches a one-value parameter, the call becomes `_EACH`, which applies it item by item.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from core.sheets.editing.formulas._functions import RETURN_ARRAYS
from core.sheets.editing.formulas._grammar import is_boolean
from core.sheets.editing.formulas._kinds import applied_to, kind_at, kind_of, result_of
from core.sheets.editing.formulas._parameters import ONE_VALUE, REFUSE_RANGES, letters_of, shapes_of
from core.sheets.editing.formulas._spelling import (
    MARK,
    Term,
    as_array,
    each,
    if_same,
    only_value,
    result,
    spell,
    spell_operator,
)
from core.sheets.editing.formulas._tree import MalformedError, Node, parse_tree
from core.sheets.editing.package._book import Formula
from core.sheets.editing.package._box import LAST_ROW, Box, Place
from core.sheets.editing.package._formula import Token
from core.sheets.editing.package._references import References

_TAKE_ARRAYS = frozenset({"SUMPRODUCT", "LOOKUP", "MMULT", "AGGREGATE", "INDEX"})
"""These work on whole arrays even in a formula that is not stored as an array formula."""
_NEED_ARRAY_ENTRY = frozenset({"IF", "IFERROR", "IFNA", "IFS", "SWITCH", "CHOOSE", "VLOOKUP", "HLOOKUP"})
_SAME_SIZES = frozenset({"SUMIF", "AVERAGEIF"})
_LONGEST = 200_000


class _Context(Enum):
    """What Excel does with a range where one value is expected."""

    ARRAY = auto()
    INTERSECT = auto()
    UNSURE = auto()


class Reference(NamedTuple):
    token: Token
    sheet: str
    intersected: bool = False
    last_row: int = 0
    """Where a whole column is cut off."""

    def place(self, references: References, formula: Formula) -> Place | None:
        if self.token.kind == "area":
            place: Place | None = Place(self.sheet, self.token.box(formula.row, formula.column))
        else:
            place = references.table_place(self.token.text, formula)
        if place and self.last_row and place.box.height == LAST_ROW:
            place = Place(place.sheet, place.box._replace(bottom=self.last_row))
        if place is None or not self.intersected:
            return place
        box = place.box
        row = box.top if box.height == 1 else formula.row
        column = box.left if box.width == 1 else formula.column
        return Place(place.sheet, Box.at(row, column)) if box.holds(row, column) else None


@dataclass
class Plan:
    text: str = ""
    """Each reference in it is its position in `references`, between two MARKs."""
    references: list[Reference] = field(default_factory=list)
    shapes: list[str] = field(default_factory=list)
    """The outermost call's come last."""
    outermost: Sequence[str] = ()
    differs_as_array: bool = False
    """Stored as an array formula, it would mean something else."""


def plan_formula(references: References, formula: Formula, last_row: int = 0) -> Plan:
    """With `last_row`, the last that is in use, whole columns are cut to a size that arrays can have.

    The formula is then worked out with few and with many empty rows, and counts only if that makes no odds.
    """
    planner = _Planner(references, formula)
    try:
        tree = parse_tree(formula.template.tokens)
        if not last_row:
            planner.plan.text = planner.whole(tree, 0)
        elif (longer := 2 * last_row + 2) < LAST_ROW:
            planner.plan.text = if_same(planner.whole(tree, last_row + 1), planner.whole(tree, longer))
    except (MalformedError, RecursionError):
        pass
    return planner.plan if planner.plan.text else Plan(shapes=["formula(?)"])


class _Planner:
    def __init__(self, references: References, formula: Formula) -> None:
        self.plan = Plan()
        self._references = references
        self._formula = formula
        self._last_row = 0

    def whole(self, tree: Node, last_row: int) -> str:
        self._last_row = last_row
        context = _Context.ARRAY if self._formula.array else _Context.INTERSECT
        term = self.term(tree, context, {})
        self.plan.differs_as_array |= term.is_many
        return result(self.single(replace(term, from_cells=True), context))

    def term(self, node: Node, context: _Context, variables: Mapping[str, Term]) -> Term:
        match node.kind:
            case "leaf":
                return self._leaf(node, variables)
            case "omitted":
                return Term("", "_")
            case "group":
                return self.term(node.parts[0], context, variables)
            case "array":
                rows = [[self.term(item, context, {}).text for item in row.parts] for row in node.parts]
                return Term(
                    "{" + ";".join(map(",".join, rows)) + "}", "a", Box(1, 0, len(rows), len(rows[0]) - 1)
                )
            case "operator":
                return self._operator(node, context, variables)
            case "join":
                ends = [self.term(part, context, variables) for part in node.parts]
                self._relies_on([f"{node.name}({ends[0].kind},{ends[1].kind})"])
                return Term(as_array(f"{ends[0].text}{node.name}{ends[1].text}"), "a", from_cells=True)
        if node.name == "LET":
            return self._let(node.parts, context, variables)
        return self._call(node, context, variables)

    def single(self, term: Term, context: _Context) -> Term:
        """What a parameter that takes one value gets, unless it gets each of them in turn."""
        if context is _Context.ARRAY or not (term.is_many and term.from_cells):
            return term
        self.plan.differs_as_array = True
        if context is _Context.INTERSECT and term.reference is not None:
            return self._refer(self.plan.references[term.reference]._replace(intersected=True), "c", None)
        return Term(only_value(term), "v")

    def _relies_on(self, shapes: Sequence[str]) -> None:
        self.plan.shapes += shapes
        self.plan.outermost = shapes

    def _unproven(self, what: str) -> Term:
        self._relies_on([f"{what}(?)"])
        return Term("0", "v")

    def _refer(self, reference: Reference, kind: str, box: Box | None) -> Term:
        self.plan.references.append(reference)
        position = len(self.plan.references) - 1
        return Term(f"{MARK}{position}{MARK}", kind, box, from_cells=True, reference=position)

    def _leaf(self, node: Node, variables: Mapping[str, Term]) -> Term:
        token, formula = node.token, self._formula
        if token.kind in ("number", "string", "error") or is_boolean(node):
            holds = {"number": "number", "string": "text"}.get(token.kind, "")
            return Term(token.text if holds else token.text.upper(), "v", holds=holds, is_constant=True)
        if token.text.lower() in variables:
            return variables[token.text.lower()]
        if token.is_external:
            return self._unproven("link")
        if token.kind == "name" and (definition := self._references.definition(token, formula.sheet)):
            term = self.term(parse_tree(definition.tokens), _Context.ARRAY, {})
            return replace(term, from_cells=True)
        sheets = self._references.sheets(token.sheet_name) if token.sheet else (formula.sheet,)
        reference = Reference(token, "".join(sheets[:1]), last_row=self._last_row)
        if not sheets or (place := reference.place(self._references, formula)) is None:
            return self._unproven(token.text or "reference")
        if len(sheets) > 1:
            areas = [self._refer(reference._replace(sheet=sheet), "r", None).text for sheet in sheets]
            return Term(",".join(areas), "x", from_cells=True)
        return self._refer(reference, kind_of(token, place.box), place.box)

    def _operator(self, node: Node, context: _Context, variables: Mapping[str, Term]) -> Term:
        operands = [self.single(self.term(part, context, variables), context) for part in node.parts]
        if (
            node.name == "-"
            and len(operands) == 1
            and operands[0].is_constant
            and operands[0].holds == "number"
        ):
            number = operands[0].text
            return replace(operands[0], text=number[1:] if number[0] == "-" else f"-{number}")
        self._relies_on([f"{node.name}({','.join(operand.as_one_value() for operand in operands)})"])
        return applied_to(spell_operator(node.name, operands), operands)

    def _let(self, parts: Sequence[Node], context: _Context, variables: Mapping[str, Term]) -> Term:
        self.plan.differs_as_array |= any(
            len(node.token.corners) > 1 for part in parts for node in part.walk()
        )
        for name, value in zip(parts[:-1:2], parts[1::2], strict=False):
            variables = {**variables, name.token.text.lower(): self.term(value, context, variables)}
        last = self.term(parts[-1], context, variables) if parts else self._unproven("LET")
        self._relies_on(["LET(…)"])
        return last

    def _call(self, node: Node, context: _Context, variables: Mapping[str, Term]) -> Term:
        name, letters = node.name, letters_of(node.name, len(node.parts))
        self.plan.differs_as_array |= name in RETURN_ARRAYS
        if letters is None:
            unsure = context if context is _Context.ARRAY else _Context.UNSURE
            unproven = self._unproven(name or "LAMBDA")
            for part in node.parts:
                self.plan.differs_as_array |= self.term(part, unsure, variables).is_many
            self.plan.outermost = ()
            return unproven
        context = self._within(name, context)
        arguments = [
            self._argument(part, letter, name, context, variables)
            for part, letter in zip(node.parts, letters, strict=True)
        ]
        applied = [
            letter in ONE_VALUE and argument.is_many
            for letter, argument in zip(letters, arguments, strict=True)
        ]
        if any(applied):
            letters = letters.replace("p", "v")
            arguments = [
                self.single(a, context) if "v" in n else a for n, a in zip(letters, arguments, strict=True)
            ]
        kinds = [kind_at(name, *pair) for pair in zip(letters, arguments, strict=True)]
        if name in _SAME_SIZES and len({a.box and (a.box.height, a.box.width) for a in arguments[::2]}) > 1:
            kinds.append("sizes")
        given = result_of(name, arguments, letters)
        if sum(len(argument.text) for argument in arguments) > _LONGEST or (any(applied) and given.is_many):
            return self._unproven(name)
        self._relies_on(shapes_of(name, kinds))
        self.plan.differs_as_array |= any(applied) and name in REFUSE_RANGES
        if not any(applied):
            return replace(given, text=spell(name, arguments, letters))
        taken = [a for letter, a in zip(letters, arguments, strict=True) if letter in ONE_VALUE]
        return applied_to(each(name, arguments, letters), taken)

    def _within(self, name: str, context: _Context) -> _Context:
        forced = context is _Context.ARRAY and not self._formula.array
        return _Context.UNSURE if forced and name in _NEED_ARRAY_ENTRY else context

    def _argument(
        self, node: Node, letter: str, name: str, context: _Context, variables: Mapping[str, Term]
    ) -> Term:
        if letter in "rs":
            inner = _Context.ARRAY if name in _TAKE_ARRAYS or context is _Context.ARRAY else _Context.UNSURE
            term = self.term(node, inner, variables)
            # Excel needs no array formula for these, but LibreOffice does.
            self.plan.differs_as_array |= name != "SUMPRODUCT" and term.kind == "a" and term.from_cells
            return term
        term = self.term(node, context, variables)
        return term if letter == "p" else self.single(term, context)
