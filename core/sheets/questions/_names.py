"""Finding the column or table that someone means."""

import difflib
import re
from collections.abc import Callable, Sequence

from core.errors import UserError
from core.sheets import Column, TableInfo
from core.sheets.language import listed
from core.sheets.questions._words import fold

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+|[%#]")
_SHORTEST_TYPO = 4
_SHORTEST_DOUBLE_TYPO = 8
_SHORTEST_PREFIX = 3
_ABBREVIATIONS = {
    "acc": "account", "acct": "account", "addr": "address", "amt": "amount", "bal": "balance",
    "cat": "category", "ccy": "currency", "cust": "customer", "dept": "department", "desc": "description",
    "emp": "employee", "inv": "invoice", "mgr": "manager", "no": "number", "nr": "number", "num": "number",
    "#": "number", "pct": "%", "percent": "%", "prod": "product", "qty": "quantity", "ref": "reference",
    "txn": "transaction", "trans": "transaction",
}  # fmt: skip


def match_column(table: TableInfo, typed: str) -> Column:
    """The one column that `typed` can mean, forgiving case, spacing, left-out words and slips.

    Raises UserError, with the candidates, if it could mean several or none.
    """
    names = [column.name for column in table.columns]
    found = candidates(typed, names)
    if len(found) == 1:
        return table.columns[names.index(found[0])]
    if found:
        raise UserError(f"“{typed}” could be {listed(found, 'or')}. Say which one.")
    close = difflib.get_close_matches(typed, names, n=3, cutoff=0.6)
    hint = f" Did you mean {listed(close, 'or')}?" if close else ""
    raise UserError(f"{table.file} has no column “{typed}”.{hint} Its columns: {listed(names, most=40)}.")


def exact_column(table: TableInfo, typed: str) -> Column | None:
    """The column with this name, give or take case, spacing and punctuation."""
    names = [column.name for column in table.columns]
    found = exact_names(typed, names)
    return table.columns[names.index(found[0])] if len(found) == 1 else None


def exact_names(typed: str, names: Sequence[str]) -> list[str]:
    return _first_matches(typed, names, _EXACT_TESTS)


def could_be_column(table: TableInfo, typed: str) -> bool:
    return bool(candidates(typed, [column.name for column in table.columns]))


def candidates(typed: str, names: Sequence[str]) -> list[str]:
    """The names that fit `typed` best; several if it is ambiguous."""
    return _first_matches(typed, names, (*_EXACT_TESTS, _is_abbreviation, _is_misspelling, _is_part))


def is_slip(typed: str, word: str) -> bool:
    """Whether two folded words differ by no more than a slip of the finger, or a plural."""
    if _singular(typed) == _singular(word):
        return True
    length = max(len(typed), len(word))
    if length < _SHORTEST_TYPO or typed[:1] != word[:1] or _digits(typed) != _digits(word):
        return False
    return within_edits(typed, word, 2 if length >= _SHORTEST_DOUBLE_TYPO else 1)


def within_edits(first: str, second: str, edits: int) -> bool:
    """Whether that many insertions, deletions, replacements or swaps turn one into the other."""
    if abs(len(first) - len(second)) > edits:
        return False
    same = next((i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), None)
    if same is None:
        return True
    first, second = first[same:], second[same:]
    rests = [(first[1:], second[1:]), (first[1:], second), (first, second[1:])]
    if first[:2] == second[1::-1]:
        rests.append((first[2:], second[2:]))
    return edits > 0 and any(within_edits(a, b, edits - 1) for a, b in rests)


def words_of(name: str) -> list[str]:
    return [fold(word) for word in _WORD.findall(name)]


def spelled_out(name: str) -> str:
    """Folded, so that `Emp No.` and `employee_number` are the same."""
    return fold(_WORD.sub(lambda word: _ABBREVIATIONS.get(word[0].casefold(), word[0]), name)) or name


def _first_matches(
    typed: str, names: Sequence[str], tests: Sequence[Callable[[str, str], bool]]
) -> list[str]:
    for test in tests:
        if found := [name for name in names if test(typed.strip(), name)]:
            return found
    return []


_EXACT_TESTS: tuple[Callable[[str, str], bool], ...] = (
    lambda typed, name: typed == name,
    lambda typed, name: typed.casefold().split() == name.casefold().split(),
    lambda typed, name: fold(typed) == fold(name) != "",
)


def _is_abbreviation(typed: str, name: str) -> bool:
    return spelled_out(typed) == spelled_out(name)


def _is_misspelling(typed: str, name: str) -> bool:
    given, wanted = words_of(typed), words_of(name)
    if len(given) == len(wanted):
        return bool(given) and all(map(is_slip, given, wanted))
    run_together = len(given) == 1 and _digits(typed) == _digits(name)
    return run_together and len(given[0]) >= _SHORTEST_DOUBLE_TYPO and within_edits(given[0], fold(name), 1)


def _is_part(typed: str, name: str) -> bool:
    given, wanted = words_of(typed), words_of(name)
    if not typed.isascii() and len(given) == 1 and len(given[0]) > 1 and given[0] in fold(name):
        return True  # Chinese and Japanese names have no spaces to find words by.
    return bool(given) and all(any(_stands_for(part, word) for word in wanted) for part in given)


def _stands_for(part: str, word: str) -> bool:
    begins = len(part) >= _SHORTEST_PREFIX and part.isalpha() and word.startswith(part)
    return begins or is_slip(part, word) or _is_abbreviation(part, word)


def _singular(word: str) -> str:
    return re.sub(r"(?<=\w\w)(?:ies|y|s)$", "", word)


def _digits(text: str) -> list[str]:
    return re.findall(r"\d", text)
