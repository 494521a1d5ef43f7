"""How a call is written for the engine. Names that start with _ are the functions in `_mends`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.sheets.editing.formulas._parameters import ONE_VALUE
from core.sheets.editing.formulas._tree import COMPARISONS
from core.sheets.editing.package._box import Box

MARK = "\0"
BOUNDED = "BOUNDED"
GAP = "\2"
SITE = "\1"
"""Stands for a number by which a mend can say which formula it has doubts about."""

_MENDED_NAMES = "UPPER LOWER VALUE DATEVALUE TIMEVALUE TODAY CONCAT TEXTJOIN LOOKUP UNIQUE SORT SORTBY MMULT"
_MENDED = frozenset(_MENDED_NAMES.split())
_COUNT_CHARACTERS = frozenset({"LEN", "LEFT", "RIGHT", "MID", "FIND", "SEARCH", "REPLACE"})
_PASS_CELLS_ON = frozenset(
    {"IF", "IFS", "IFERROR", "IFNA", "SWITCH", "CHOOSE", "INDEX", "LOOKUP", "VLOOKUP", "HLOOKUP", "XLOOKUP"}
)
_LOOKUPS = frozenset({"VLOOKUP", "HLOOKUP", "XLOOKUP", "MATCH", "XMATCH"})
_TOTAL_AT = {"SUMIF": 2, "AVERAGEIF": 2, "SUMIFS": 0, "AVERAGEIFS": 0, "MAXIFS": 0, "MINIFS": 0}
"""These pass over an error in what they total, where Excel gives it."""


@dataclass(frozen=True)
class Term:
    """A part of a formula, as the engine gets it."""

    text: str
    kind: str
    """v a value, c one cell, r a range, w whole columns or rows, x several sheets, a an array, _ left out."""
    box: Box | None = None
    """Only its size matters, where that is known."""
    holds: str = ""
    """`number`, which takes in TRUE and FALSE, or `text`, where it can be nothing else but an error."""
    is_constant: bool = False
    from_cells: bool = False
    reference: int | None = None
    ends_in: tuple[str, str] | None = None
    """The two numbers that a final + or - adds."""
    with_zeros: str = ""
    """Its text for a use in which it doesn't matter whether an empty cell counts as 0."""

    @property
    def is_many(self) -> bool:
        return self.kind in "rwxa"

    @property
    def is_flat(self) -> bool:
        return self.box is not None and 1 in (self.box.height, self.box.width)

    def as_one_value(self) -> str:
        return {"c": "v", "r": "a"}.get(self.kind, self.kind)


def mode_of(term: Term) -> str:
    if not term.is_constant:
        return "_" if term.kind == "_" else "?"
    return {"TRUE": "1", "FALSE": "0"}.get(term.text, term.text.lower().replace("am/pm", "AM/PM"))


def spell_operator(symbol: str, operands: Sequence[Term]) -> Term:
    if symbol in COMPARISONS:
        return Term(
            _mend("COMPARE", f'"{symbol}"', *(operand.text for operand in operands)), "v", holds="number"
        )
    if symbol == "&":
        return Term("(" + "&".join(_as("t", operand) for operand in operands) + ")", "v", holds="text")
    first, *others = (_as("n", operand) for operand in operands)
    if others:
        added = (first, f"{symbol}({others[0]})") if symbol in "+-" else None
        return Term(f"({first}{symbol}{others[0]})", "v", holds="number", ends_in=added)
    if symbol == "+":
        return replace(operands[0], kind="v", reference=None)
    return Term(f"({first}/100)" if symbol == "%" else f"(-{first})", "v", holds="number")


def result(term: Term) -> str:
    return _mend("ADD", *term.ends_in) if term.ends_in and not term.is_many else term.with_zeros or term.text


def only_value(term: Term) -> str:
    return _mend("ONE", term.text)


def as_array(text: str) -> str:
    return _mend("SAME", text)


def if_same(first: str, second: str) -> str:
    return _mend("AGREED", first, second)


def spell(name: str, arguments: Sequence[Term], letters: str) -> str:
    texts = [_as(letter, argument) for letter, argument in zip(letters, arguments, strict=True)]
    if name in ("SUM", "SUMPRODUCT"):
        texts = [argument.with_zeros or text for argument, text in zip(arguments, texts, strict=True)]
    for position, letter in enumerate(letters):
        if letter == "c":
            texts[position] = _condition(arguments[position], arguments[position - 1])
        elif letter == "t" and name in _COUNT_CHARACTERS:
            texts[position] = _mend("COUNTABLE", texts[position])
    call = _in_place_of(name, arguments, texts) or f"{name}({','.join(texts)})"
    check = _check_before(name, arguments, texts)
    call = f"IF({check},{call})" if check else call
    if name in _LOOKUPS and texts and not arguments[0].is_constant:
        # The engine looks an error up like any other value.
        return f"IF(ISERROR({texts[0]}),{texts[0]},{call})"
    return call


def _in_place_of(name: str, arguments: Sequence[Term], texts: Sequence[str]) -> str:
    match name, texts:
        case "INDIRECT", [address]:
            return f"INDIRECT({_mend('ADDRESS', address)})"
        case "HYPERLINK", [*_, label]:
            return label
        case (("ROW" | "COLUMN"), [cells]) if arguments[0].reference is None:
            return _mend("ONE_CELL", cells, f"{name}({cells})")
        case (("ROW" | "COLUMN"), [_]):
            first = _about(arguments[0], name)
            size = _about(arguments[0], "ROWS") if name == "ROW" else "1," + _about(arguments[0], "COLUMNS")
            return f"({first}-1+SEQUENCE({size}))" if arguments[0].is_many else first
        case (("ROWS" | "COLUMNS"), [_]) if arguments[0].reference is not None:
            return _about(arguments[0], name)
        case ("SUBTOTAL", [_, _]) | ("AGGREGATE", [_, _, _, *_]):
            totalled = arguments[1 if name == "SUBTOTAL" else 2]
            facts = ("SHEET", "ROW", "COLUMN")
            return _mend(
                name, *("0" if totalled.reference is None else _about(totalled, f) for f in facts), *texts
            )
        case "INDEX", [_, *indexes] if arguments[0].kind == "w" and not {"", "0"}.intersection(indexes):
            # To the engine a whole column ends where its cells do.
            cells = texts[0] if arguments[0].reference is None else _about(arguments[0], BOUNDED)
            return f"INDEX({','.join([cells, *indexes])})"
        case "COUNTIFS", _ if arguments[0].kind != "w":
            # It also stops at the last filled cell of a range, though not of an array.
            arrays = ",".join(text if n % 2 else as_array(text) for n, text in enumerate(texts))
            return f"IF({_mend('MATCH_BLANKS', *texts[1::2])},COUNTIFS({arrays}),COUNTIFS({','.join(texts)}))"
        case "SWITCH", _:
            compared = [n == 0 or (n % 2 and n < len(texts) - 1) for n in range(len(texts))]
            folded = (
                _mend("LOWER", text) if low else text for text, low in zip(texts, compared, strict=True)
            )
            return f"SWITCH({','.join(folded)})"
        case (("INT" | "FLOOR.MATH" | "CEILING.MATH"), [number]):
            return f"{name}({_mend('TIDY', number)})"
        case "MOD", [number, divisor]:
            return _mend("REMAINDER", f"MOD({number},{divisor})", divisor)
        case (("FLOOR" | "CEILING" | "FLOOR.MATH" | "CEILING.MATH"), [number, step]):
            steps = _mend("TIDY", f"{number}/{_mend('POSITIVE', step)}")
            return _mend("TIDY", f"{name}({steps},1)*{step}")
        case "SEARCH", [part, text, *start]:
            return f"SEARCH({','.join([_mend('LOWER', part), _mend('LOWER', text), *start])})"
        case "REPLACE", [text, start, count, new]:
            return (
                f'(LEFT({text},{start}-1)&LEFT("",{count})&{new}&MID({text},INT({start})+INT({count}),32767))'
            )
    return _mend(name, *texts) if name in _MENDED else ""


def _check_before(name: str, arguments: Sequence[Term], texts: Sequence[str]) -> str:
    """A test of the data that raises a doubt, for cases in which the engine and Excel part ways."""
    if name in _TOTAL_AT:
        return _mend("NO_ERROR", f"SUM({texts[_TOTAL_AT[name] if len(texts) > 2 else 0]})")
    if name in ("COUNTIF", "COUNTIFS") and arguments[0].kind == "w":
        return _mend("NOT_ALL_BLANKS", *texts[1::2])
    match name, texts:
        case (("VLOOKUP" | "HLOOKUP"), [key, table, _] | [key, table, _, "1"]):
            line = f"INDEX({table},{'0,1' if name == 'VLOOKUP' else '1,0'})"
            return _in_order(key, arguments[1], line, "1")
        case (("VLOOKUP" | "HLOOKUP"), [_, table, index, _]):
            return _mend("WITHIN", index, f"{'COLUMNS' if name == 'VLOOKUP' else 'ROWS'}({table})")
        case "MATCH", [key, line, *direction] if direction in ([], ["1"], ["-1"]):
            return _in_order(key, arguments[1], line, "".join(direction) or "1")
    return ""


def _in_order(key: str, cells: Term, line: str, direction: str) -> str:
    """A range that thousands of copies of a formula search is looked through only once."""
    if cells.reference is not None:
        facts = (_about(cells, fact) for fact in ("SHEET", "ROW", "COLUMN", "ROWS", "COLUMNS"))
        line = f"IF({_mend('SEEN', SITE, str(cells.reference), *facts)},0,{line})"
    return _mend("IN_ORDER", key, line, direction)


def _condition(condition: Term, cells: Term) -> str:
    plain = condition.is_constant and not any(map(str.isdigit, condition.text))
    return _mend("CONDITION", condition.text, "0" if plain else f"COUNT({cells.text})")


def each(name: str, arguments: Sequence[Term], letters: str) -> Term:
    """The call is given as text, with a numbered gap for each argument that is not a constant."""
    given = [argument for argument in arguments if argument.text and not argument.is_constant]
    whole = "".join(
        "1" if letter in ONE_VALUE else "0"
        for letter, argument in zip(letters, arguments, strict=True)
        if argument.text and not argument.is_constant
    )
    numbers = iter(range(len(given)))
    gaps = [
        a
        if a.is_constant or not a.text
        else Term(f"{GAP}{next(numbers)}{GAP}", "c" if letter in ONE_VALUE else a.kind)
        for letter, a in zip(letters, arguments, strict=True)
    ]
    call = spell(name, gaps, letters).replace('"', '""')
    rest = [f'"{whole}"', *(argument.text for argument in given)]
    applied = _mend("EACH", f'"{call}"', *rest)
    if name not in _PASS_CELLS_ON:
        return Term(applied, "v")
    return Term(_mend("EACH", f'"{_mend("FILLED", call)}"', *rest), "v", with_zeros=applied)


def _as(letter: str, term: Term) -> str:
    """Excel's own conversions between text and numbers, which the engine gets only partly right."""
    if letter == "m" and term.is_constant:
        return mode_of(term)
    if not term.text:
        return ""
    if letter == "n" and term.holds != "number":
        return _mend("NUMBER", term.with_zeros or term.text)
    if letter == "t" and term.holds != "text":
        return _mend("TEXT", term.text)
    if letter == "s" and term.kind == "v" and term.holds != "number":
        return _mend("NOT_TEXT", term.text)
    return f"({term.text})" if term.text.startswith("-") else term.text


def _about(term: Term, fact: str) -> str:
    """A fact about where a reference is, which is known without reading its cells."""
    return f"{MARK}{term.reference} {fact}{MARK}"


def _mend(name: str, *arguments: str) -> str:
    return f"_{name}({','.join([SITE, *arguments])})"
