"""What Excel would refuse in a formula. One such formula makes it call the whole file corrupt."""

import difflib
from collections.abc import Callable, Iterator, Sequence

from core.sheets.editing.formulas._functions import (
    ARGUMENT_COUNTS,
    PAIRED,
    REFERENCE_ONLY,
    RETURN_REFERENCES,
)
from core.sheets.editing.formulas._tree import MalformedError, Node, parse_tree
from core.sheets.editing.package._formula import Token

ERRORS = frozenset({"#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A"})
_SYMBOLS = frozenset("+-*/^&=<>%(),:;{}")
_DEEPEST_CALL = 65
_CONDITIONS_IN_AN_ARRAY = {
    "COUNT": "SUMPRODUCT(--(YEAR(A2:A9)=2024))",
    "SUM": "SUMPRODUCT((YEAR(A2:A9)=2024)*C2:C9)",
    "AVERAGE": "AVERAGE(IF(YEAR(A2:A9)=2024,C2:C9))",
    "MAX": "MAX(IF(YEAR(A2:A9)=2024,C2:C9))",
    "MIN": "MIN(IF(YEAR(A2:A9)=2024,C2:C9))",
}


def grammar_faults(tokens: Sequence[Token], is_defined: Callable[[str], bool]) -> Iterator[str]:
    """Each completes the sentence “The formula …”. `is_defined` knows the workbook's own functions."""
    yield from _punctuation_faults(tokens)
    try:
        tree = parse_tree(tokens)
    except MalformedError as fault:
        yield str(fault)
        return
    for node in tree.walk():
        if node.kind == "call" and node.name in ARGUMENT_COUNTS:
            yield from _call_faults(node)
        elif node.kind == "call" and not (node.token.text.startswith("_xlpm.") or is_defined(node.name)):
            for meant in difflib.get_close_matches(node.name, ARGUMENT_COUNTS, 1, 0.75):
                yield f"uses {node.name}, which is not one of Excel's functions. Did you mean {meant}?"
        elif node.kind == "array":
            yield from _array_faults(node)
        elif node.kind == "join" and not all(map(_may_be_reference, node.parts)):
            yield "joins something that is not a cell or a range. Write 1250.5, and put times in quotes."
        elif node.token.kind == "error" and node.token.text not in ERRORS:
            yield f"holds {node.token.text}, which can't be written in a formula."


def _punctuation_faults(tokens: Sequence[Token]) -> Iterator[str]:
    opened = sum(token.kind == "function" or token.text == "(" for token in tokens)
    if opened != sum(token.text == ")" for token in tokens):
        yield "has a parenthesis without its partner."
    open_now: list[str] = []
    for token in tokens:
        if token.kind == "function" or token.text in ("(", "{"):
            open_now.append(token.kind)
        elif token.text in (")", "}"):
            del open_now[-1:]
        if token.kind == "symbol" and token.text not in _SYMBOLS:
            yield f"has a stray {token.text}."
        if token.text == "," and not open_now:
            yield "has a comma outside any function. Write numbers like 1250.5."
        if open_now.count("function") > _DEEPEST_CALL:
            yield f"nests more than Excel's {_DEEPEST_CALL - 1} levels of functions."


def _call_faults(call: Node) -> Iterator[str]:
    name, count, allowed = call.name, len(call.parts), ARGUMENT_COUNTS[call.name]
    if count not in allowed:
        limit = f"at least {allowed[0]}" if count < allowed[0] else f"at most {allowed[-1]}"
        yield f"gives {name} the wrong number of arguments: it takes {limit}."
    if name in PAIRED and (count - PAIRED[name][0]) % 2:
        yield f"gives {name} an argument without its partner: {PAIRED[name][1]}."
    declared = {"LET": call.parts[:-1:2], "LAMBDA": call.parts[:-1]}.get(name, ())
    if any(not node.token.text.startswith("_xlpm.") or node.kind != "leaf" for node in declared):
        yield f"gives {name} something else where it takes a name. A name can't look like a cell, as x1 does."
    for position, argument in enumerate(call.parts):
        if position in REFERENCE_ONLY.get(name, ()) and not _may_be_reference(argument):
            example = _CONDITIONS_IN_AN_ARRAY.get(name.removesuffix("S").removesuffix("IF"))
            advice = f"Write it like {example}, or put" if example else "Put"
            yield (
                f"needs a range of cells as argument {position + 1} of {name}: Excel takes no calculation "
                f"or constant there. {advice} the calculation in a column of its own."
            )


def _array_faults(array: Node) -> Iterator[str]:
    if len({len(row.parts) for row in array.parts}) > 1:
        yield "has rows of different lengths between { and }."
    if not all(_is_constant(item) for row in array.parts for item in row.parts):
        yield (
            "has a cell or a calculation between { and }, where Excel takes only constants. "
            "List them as arguments, as in SUM(1,C2), or join them with HSTACK."
        )


def _is_constant(node: Node) -> bool:
    if node.kind == "operator":
        return node.name == "-" and len(node.parts) == 1 and node.parts[0].token.kind == "number"
    return node.kind == "leaf" and (node.token.kind in ("number", "string", "error") or is_boolean(node))


def is_boolean(node: Node) -> bool:
    return node.token.kind == "name" and node.token.text.upper() in ("TRUE", "FALSE")


def _may_be_reference(node: Node) -> bool:
    if node.kind == "group":
        return _may_be_reference(node.parts[0])
    if node.kind == "call":
        return node.name in RETURN_REFERENCES or node.name not in ARGUMENT_COUNTS
    if node.kind == "leaf":
        return node.token.text == "#REF!" or not _is_constant(node)
    return node.kind == "join"
