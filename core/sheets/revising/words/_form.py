"""What a form is, and the pieces of wording that forms share."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from core.errors import UserError
from core.sheets.revising._bench import Bench
from core.sheets.revising._finding import columns_of, unquoted
from core.sheets.revising._step import Step

_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_MOST_PIECES = 7  # of one name, such as Salt, Pepper and Oil, with what parts them
COUNT = rf"\d{{1,7}}|an?|{'|'.join(_NUMBER_WORDS)}"
CELLS = r"\$?[a-z]{1,3}\$?\d{1,7}(?::\$?[a-z]{1,3}\$?\d{1,7})?"
QUOTED = r"""["“„][^"“”]*["“”]|(?<!\w)['‘][^'‘’]*['’](?!\w)"""
WHERE = r"(?:where|wherever|when|if|whose|in which|for which|with|that have|which have|having)"
DELETE = r"(?:delete|remove|drop|erase|get rid of)"
COLUMN = r"(?:columns?|cols?|fields?)"


@dataclass(frozen=True)
class Said:
    """A statement that fits a form."""

    found: re.Match[str]
    bench: Bench
    sheet: str

    def __getitem__(self, name: str) -> str:
        return (self.found.groupdict().get(name) or "").strip()

    def count(self, name: str = "count") -> int:
        word = self[name].lower()
        return (
            int(word) if word.isdecimal() else _NUMBER_WORDS.index(word) + 1 if word in _NUMBER_WORDS else 1
        )

    def is_column(self, name: str) -> bool:
        """By its very name, and not one like it."""
        self.bench.catch_up()
        try:
            _, (column,) = columns_of(self.bench, Step("", self.sheet), [name])
        except UserError:
            return False
        return column.name.casefold().split() == unquoted(name).casefold().split()

    def column(self, text: str) -> str:
        """A column's name without the words around it."""
        bare = re.fullmatch(
            rf"(?:all )?(?:(?:the )?(?:values|cells|text|numbers) (?:in|of) )?(?:the )?(?:{COLUMN} )?(.+?)"
            rf"(?: {COLUMN})?",
            text.strip(),
            re.IGNORECASE | re.DOTALL,
        )
        return unquoted(text if not bare or (bare[1] != text and self.is_column(text)) else bare[1])

    def columns(self, text: str) -> list[str]:
        """A list of them, where a name such as Profit and Loss stays whole."""
        pieces = re.split(r"(\s*,\s*(?:and\s+)?|\s+(?:and|&)\s+)", text.strip(), flags=re.IGNORECASE)
        names = []
        while any(pieces):
            wholes = (
                n
                for n in range(min(len(pieces), _MOST_PIECES), 1, -2)
                if self.is_column(self.column("".join(pieces[:n])))
            )
            length = next(wholes, 1)
            names.append(self.column("".join(pieces[:length])))
            pieces = pieces[length + 1 :]
        return names

    def target(self, text: str) -> Step:
        """A step that holds cells or columns, whichever the text names."""
        cells = re.fullmatch(rf"(?:the )?(?:cells? |range )?({CELLS})", text, re.IGNORECASE)
        if cells and not self.is_column(text):
            return Step("", range=cells[1].upper())
        return Step("", columns=self.columns(text))


Form = tuple[str, Callable[[Said], Step | None]]
"""A pattern for a whole statement, and what makes its step, or nothing if it is not that form after all."""
