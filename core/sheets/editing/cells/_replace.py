"""Finding and replacing text in cells that hold no formula."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import cache
from typing import TypeVar

from core.errors import UserError
from core.sheets.editing._types import ReplaceText, Typed, Value
from core.sheets.editing.cells._draft import Draft
from core.sheets.editing.cells._set import meaning_of
from core.sheets.editing.cells._write import write_values
from core.sheets.editing.package._book import Book
from core.sheets.editing.package._box import WHOLE_SHEET, Box, qualified
from core.sheets.editing.package._sheet import Sheet
from core.sheets.language import counted

Key = TypeVar("Key")
EVERY_SHEET = "*"


def replacements(
    edit: ReplaceText, cells: Callable[[], Iterable[tuple[Key, Value]]]
) -> tuple[dict[Key, Value | Typed], str]:
    """The new value of each cell that holds the text, and what is to be said about the search."""
    if not edit.find:
        raise UserError("Say which text to replace.")
    found = _replaced(edit, edit.match, cells())
    if found or edit.match != "word":
        return found, ""
    # Part of a number is never meant: replacing 5 must leave 250 alone.
    found = {} if _constant(edit) is not None else _replaced(edit, "part", cells())
    return found, f"“{edit.find}” is nowhere a word of its own, so it was replaced inside longer ones."


def summary_of_replacing(edit: ReplaceText, count: int, where: str) -> str:
    new = edit.replacement.text.removeprefix("'")
    action = f"Replaced “{edit.find}” with “{new}” in" if new else f"Removed “{edit.find}” from"
    return f"{action} {counted(count, 'cell')}{f' of {where}' if where else ''}"


def replace_text(draft: Draft, edit: ReplaceText) -> str:
    book = draft.book
    if edit.sheet == EVERY_SHEET:
        areas, where = [(book.sheet(tab.name), WHOLE_SHEET) for tab in book.worksheets], "the workbook"
    elif edit.range:
        areas = [draft.any_area(edit.sheet, edit.range)]
        where = qualified(areas[0][0].name, areas[0][1])
    else:
        areas = [(book.sheet(edit.sheet), WHOLE_SHEET)]
        where = areas[0][0].name
    found, remark = replacements(edit, lambda: _constants(book, areas))
    if not found:
        raise UserError(f"No cell of {where} holds “{edit.find}”.{_elsewhere(book, edit, areas[0][0])}")
    draft.note(remark)
    count = 0
    for sheet, _ in areas:
        values = {(row, column): value for (name, row, column), value in found.items() if name == sheet.name}
        count += write_values(draft, sheet, values)
    _note_formulas(draft, edit)
    return summary_of_replacing(edit, count, where)


def _replaced(edit: ReplaceText, match: str, cells: Iterable[tuple[Key, Value]]) -> dict[Key, Value | Typed]:
    pattern, constant = _pattern(edit, match), _constant(edit)
    inside = edit.replacement.text.removeprefix("'")

    @cache
    def of_text(text: str) -> str | Typed | None:
        if pattern.fullmatch(text.strip()):
            # A whole cell takes the replacement as if it were typed, so “n/a” can become the number 0.
            is_formula = edit.replacement.text.lstrip().startswith("=")
            return inside if is_formula or re.fullmatch(r"0\d+", text.strip()) else edit.replacement
        if match == "cell" or (match == "word" and constant is not None and _is_figure(text)):
            return None
        new, count = pattern.subn(lambda _: inside, text)
        return new if count else None

    found: dict[Key, Value | Typed] = {}
    for key, value in cells:
        if isinstance(value, str):
            if (new := of_text(value)) is not None:
                found[key] = new
        elif (
            constant is not None
            and value == constant
            and isinstance(value, bool) == isinstance(constant, bool)
        ):
            found[key] = edit.replacement
    return found


def _is_figure(text: str) -> bool:
    """The 5 of 5.25 or of 2024-5-1 is not a word."""
    return not re.search(r"[^\W\d]", text)


def _pattern(edit: ReplaceText, match: str) -> re.Pattern[str]:
    text = re.escape(edit.find)
    if match == "word":
        text = r"(?<!\w)" * edit.find[0].isalnum() + text + r"(?!\w)" * edit.find[-1].isalnum()
    return re.compile(text, 0 if edit.match_case else re.IGNORECASE)


def _constant(edit: ReplaceText) -> Value:
    """The number or date that the text stands for, if any."""
    try:
        value = meaning_of(Typed(edit.find, edit.replacement.decimal, edit.replacement.dates)).value
    except UserError:
        return None
    return None if isinstance(value, str) else float(value) if isinstance(value, Decimal) else value


def _constants(
    book: Book, areas: Sequence[tuple[Sheet, Box]]
) -> Iterable[tuple[tuple[str, int, int], Value]]:
    for sheet, box in areas:
        filled = {at for formula in book.formulas(sheet) if formula.array for at in formula.array.cells()}
        for row, column, cell in sheet.cells(box):
            if cell.formula is None and (row, column) not in filled:
                yield (sheet.name, row, column), book.value(cell)


def _elsewhere(book: Book, edit: ReplaceText, searched: Sheet) -> str:
    others = [] if edit.sheet == EVERY_SHEET else [book.sheet(tab.name) for tab in book.worksheets]
    areas = [(sheet, WHOLE_SHEET) for sheet in others if sheet is not searched]
    names = dict.fromkeys(name for name, _, _ in _replaced(edit, edit.match, _constants(book, areas)))
    return f" It is on {', '.join(names)}." if names else ""


def _note_formulas(draft: Draft, edit: ReplaceText) -> None:
    """SUMIF(…,"Norht") goes on looking for what is no longer there."""
    book, pattern = draft.book, _pattern(edit, "word")
    places = [
        str(formula.place)
        for tab in book.worksheets
        for formula in book.formulas(book.sheet(tab.name))
        if any(
            token.kind == "string" and pattern.search(token.text[1:-1]) for token in formula.template.tokens
        )
    ]
    if places:
        more = f" and {len(places) - 1:,} more" if len(places) > 1 else ""
        draft.note(f"Formulas were not changed, and “{edit.find}” is still written in {places[0]}{more}.")
