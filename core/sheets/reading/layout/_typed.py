"""A table in the cache, with the lines that it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from core.sheets._address import column_index
from core.sheets.language.words import POSITION, names_an_identifier
from core.sheets.reading.cells._lines import column_kinds
from core.sheets.reading.cells._stage import Grid, Stage
from core.sheets.reading.cells._words import PERIOD_HEADER
from core.sheets.reading.columns._plan import Plan
from core.sheets.reading.layout._block import Block
from core.sheets.reading.layout._choice import counts_rows

_SAMPLE_LINES = 100
_CODE_COLUMNS = 3  # line numbers and codes come first


@dataclass(frozen=True)
class Typed:
    stage: Stage
    grid: Grid
    block: Block
    relation: str
    plans: Sequence[Plan]

    @cached_property
    def figures(self) -> list[int]:
        """The columns of numbers that are not codes, positions or years."""
        lines = self.block.body[:_SAMPLE_LINES]
        kinds = column_kinds(lines)
        return [
            index
            for index, plan in enumerate(self.plans)
            if plan.column.numeric and (name := plan.column.name)
            if not (names_an_identifier(name) or POSITION.is_singular(name) or PERIOD_HEADER.fullmatch(name))
            if not (index < _CODE_COLUMNS and counts_rows(lines, self.place(index), kinds))
        ]

    @cached_property
    def measures(self) -> list[int]:
        """The columns that a total row would add up."""
        return [index for index in self.figures if not self.plans[index].column.percent] or self.figures

    @cached_property
    def labels(self) -> list[int]:
        return sorted(set(range(len(self.plans))) - set(self.figures))

    @property
    def texts(self) -> list[int]:
        return [index for index, plan in enumerate(self.plans) if plan.column.type == "text"]

    @cached_property
    def units(self) -> list[float]:
        """Each measure's last digit."""
        return [10.0 ** -self.plans[index].scale for index in self.measures]

    def place(self, index: int) -> int:
        return column_index(self.plans[index].column.letter)
