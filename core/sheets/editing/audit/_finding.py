"""What an audit reports."""

from dataclasses import dataclass
from typing import Literal, Self

from core.sheets.editing.package._book import Formula
from core.sheets.editing.package._box import address, qualified
from core.sheets.editing.package._formula import as_shown

Kind = Literal["error", "circular", "short_range", "constant", "pattern", "text_number", "external", "hidden"]


@dataclass(frozen=True)
class Finding:
    kind: Kind
    sheet: str
    address: str
    """Empty for a whole sheet."""
    message: str
    formula: str = ""

    @classmethod
    def about(cls, formula: Formula, kind: Kind, message: str) -> Self:
        return cls(kind, formula.sheet, address(formula.row, formula.column), message, as_shown(formula.text))

    @property
    def place(self) -> str:
        return qualified(self.sheet, self.address) if self.address else self.sheet


@dataclass(frozen=True)
class Audit:
    findings: tuple[Finding, ...]
    """The gravest kinds first."""
    sheets: int
    formulas: int
    limits: tuple[str, ...] = ()
    """What could not be checked."""
