"""What can't follow an edit, gathered so that one message names it all."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from core.sheets.editing.cells._draft import Draft
from core.sheets.editing.package._box import Place
from core.sheets.language import listed

Fault = Literal["broken", "torn", "shuffled", "spelled"]

_CELLS_NAMED = 3
_MESSAGES: dict[Fault, str] = {
    "broken": "What this deletes is used by {places}, which would be left with #REF!.",
    "torn": "This parts cells that are read as one range by {places}, which would then read other cells.",
    "shuffled": "This reorders the columns of a range in {places}, which would then read other cells.",
    "spelled": "An address that is written as text, for INDIRECT or a link, can't follow this in {places}.",
}


@dataclass
class Losses:
    places: dict[Fault, dict[Place | str, None]] = field(default_factory=dict)

    def add(self, fault: Fault | None, place: Place | str) -> None:
        if fault:
            self.places.setdefault(fault, {})[place] = None

    def stop_unless_accepted(self, draft: Draft) -> None:
        if sentences := [_MESSAGES[fault].format(places=_named(at)) for fault, at in self.places.items()]:
            draft.risk(" ".join(sentences))


def _named(places: Collection[Place | str]) -> str:
    """A column of formulas must not crowd out the chart that would break too."""
    cells = [place for place in places if isinstance(place, Place)]
    names = list(map(str, cells[: _CELLS_NAMED + (len(cells) == _CELLS_NAMED + 1)]))
    names += [f"{len(cells) - len(names):,} more formulas"] if len(cells) > len(names) else []
    return listed([*names, *(place for place in places if isinstance(place, str))])
