"""Warns of World and other groups listed among their countries, which no sum can find."""

from collections.abc import Iterator, Sequence

from core.sheets._countries import groups_among_countries
from core.sheets._model import ROW, Note
from core.sheets.language import first_few
from core.sheets.reading.cells._stage import Stage
from core.sheets.reading.cells._wording import quoted
from core.sheets.reading.cells._words import PLACE_HEADER
from core.sheets.reading.columns._plan import Plan

_MOST_PLACES = 500


def country_group_notes(stage: Stage, target: str, plans: Sequence[Plan]) -> Iterator[Note]:
    for index, plan in enumerate(plans if any(plan.column.numeric for plan in plans) else ()):
        column, field = plan.column, f"c{index}"
        if column.type == "text" and PLACE_HEADER.search(column.name):
            places = f"SELECT {field} FROM {target} WHERE {field} IS NOT NULL GROUP BY 1 ORDER BY min({ROW})"
            labels = [label for (label,) in stage.fetch(f"{places} LIMIT {_MOST_PLACES}")]
            if groups := groups_among_countries(labels):
                message = (
                    f"{column.name} has {first_few([quoted(group) for group in groups], most=2)} as well as "
                    "countries, so sums count those twice. Filter the groups out."
                )
                yield Note("overlapping_groups", message, column.name, count=len(groups), severity="warning")
