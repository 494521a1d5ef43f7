"""What can't follow an edit, gathered so that one message names it all."""

from dataclasses import dataclass, field
from typing import Literal

from core.sheets.editing.cells._draft import Draft
from core.sheets.language import listed

Fault = Literal["broken", "torn", "spelled"]

_NAMED = 4
_MESSAGES: dict[Fault, str] = {
    "broken": "What this deletes is used by {places}, which would be left with #REF!.",
    "torn": "This parts cells that are read as one range by {places}, which would then read other cells.",
    "spelled": "An address that is written as text, for INDIRECT or a link, can't follow this in {places}.",
}


@dataclass
class Losses:
    places: dict[Fault, dict[str, None]] = field(default_factory=dict)

    def add(self, fault: Fault | None, place: object) -> None:
        if fault:
            self.places.setdefault(fault, {})[str(place)] = None

    def stop_unless_accepted(self, draft: Draft) -> None:
        sentences = [
            _MESSAGES[fault].format(places=listed(list(at), most=_NAMED)) for fault, at in self.places.items()
        ]
        if sentences:
            draft.risk(" ".join(sentences))
