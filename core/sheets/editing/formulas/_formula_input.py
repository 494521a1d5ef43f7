"""From a formula as people type it to the form that a workbook stores, or to the reason why not."""

import re
from collections.abc import Iterator
from dataclasses import replace

from core.errors import UserError
from core.sheets.editing.formulas._functions import PREFIXES, REACH_OUTSIDE
from core.sheets.editing.formulas._grammar import grammar_faults
from core.sheets.editing.formulas._plan import plan_formula
from core.sheets.editing.package._book import Book, Formula
from core.sheets.editing.package._formula import Template, Token, function_name, parse_formula, template_of
from core.sheets.editing.package._references import References
from core.sheets.editing.package._tables import Selection

_LONGEST_FORMULA = 8192
_LONGEST_STRING = 255
_UNSTORABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PHONE_TYPOGRAPHY = str.maketrans("“”„‘’×÷−–（），", '"""\'\'*/--(),')
_STRING = re.compile(r'("[^"]*"|[“„][^“”"]*[”“"])')
_QUOTED = re.compile(r"""("[^"]*"|\[[^\]]*\]|'[^']*'|\{[^}]*\})""")
_SPILL = re.compile(r"((?:\w+!)?(?<![\w$])\$?[A-Za-z]{1,3}\$?[0-9]+)#")


def prepare_formula(book: Book, sheet: str, row: int, column: int, typed: str) -> tuple[Template, bool]:
    """The formula, and whether it must be stored as an array formula to mean what it says."""
    written = parse_formula(_plain(typed.strip().removeprefix("=")), row, column)
    references = References(book)
    table = book.table_at(sheet, row, column)
    variables = _variables(written)
    tokens = [_stored(token, variables, table.name if table else "") for token in written.tokens]
    formula = Formula(sheet, row, column, template_of(tuple(tokens)), None)
    for fault in _faults(book, references, formula):
        raise UserError(f"The formula {typed.strip()} {fault}")
    return formula.template, plan_formula(references, formula).differs_as_array


def _plain(text: str) -> str:
    """Undo a phone's typography and a European Excel's separators, leaving strings as they are."""
    pieces = _STRING.split(text)
    pieces[::2] = [piece.translate(_PHONE_TYPOGRAPHY) for piece in pieces[::2]]
    pieces[1::2] = [f'"{piece[1:-1]}"' for piece in pieces[1::2]]
    pieces = _QUOTED.split("".join(pieces))
    if any(";" in piece for piece in pieces[::2]):
        pieces[::2] = [re.sub(r"(?<=\d),(?=\d)", ".", piece).replace(";", ",") for piece in pieces[::2]]
    pieces[::2] = [_SPILL.sub(r"ANCHORARRAY(\1)", piece) for piece in pieces[::2]]
    return "".join(pieces)


def _variables(template: Template) -> set[str]:
    return {
        use.token.text.lower()
        for use in template.uses
        if use.token.kind == "name"
        and not use.in_operation
        and (use.function == "LAMBDA" or (use.function == "LET" and use.argument % 2 == 0))
    }


def _stored(token: Token, variables: set[str], table: str) -> Token:
    if token.kind in ("name", "function") and token.text.lower() in variables:
        return token._replace(text="_xlpm." + token.text.removeprefix("_xlpm."))
    if token.kind == "function":
        name = function_name(token.text)
        return token._replace(text=PREFIXES.get(name, "") + name)
    if token.kind == "table":
        selection = Selection.parse(token.text)
        return token._replace(text=str(replace(selection, table=selection.table or table)))
    return token._replace(text=token.text.upper()) if token.text.lower() in ("true", "false") else token


def _faults(book: Book, references: References, formula: Formula) -> Iterator[str]:
    template = formula.template
    if len(formula.text) > _LONGEST_FORMULA:
        yield f"is longer than Excel's {_LONGEST_FORMULA:,} characters."
    if template.functions & REACH_OUTSIDE or any(t.is_external or t.text == "|" for t in template.tokens):
        yield "reaches outside the workbook, which can't be set from here. Add it in Excel."
    for token in template.tokens:
        if token.kind == "string" and len(token.text) - 2 > _LONGEST_STRING:
            yield f"has text longer than Excel's {_LONGEST_STRING} characters. Join shorter pieces with &."
        if _UNSTORABLE.search(token.text):
            yield "holds a control character."
        if token.sheet and not references.sheets(token.sheet_name):
            sheets = ", ".join(tab.name for tab in book.worksheets)
            yield f"names a sheet {token.sheet_name}, but the sheets are: {sheets}."
    has_macros = bool(book.package.linked(book.part, "vbaProject"))
    yield from grammar_faults(
        template.tokens, lambda name: has_macros or references.knows(Token("name", name), formula.sheet)
    )
    for use in template.uses:
        if use.token.kind == "name" and not references.knows(use.token, formula.sheet):
            yield (
                f"uses {use.token.text}, which is not a name in this workbook. "
                "Refer to cells as B2, and put text in double quotes."
            )
        if use.token.kind == "table" and not references.table_place(use.token.text, formula):
            tables = "; ".join(f"{table.name} ({', '.join(table.headers)})" for table in book.tables)
            yield f"uses {use.token.text}, which is no table's column. Tables: {tables or 'none'}."
