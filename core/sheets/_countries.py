"""Statistical tables list "World" and "Euro area" among the countries, in no order that sums can find."""

import re
from collections.abc import Collection

_EUROPE = frozenset({"France", "Germany", "Italy", "Belgium"})
_RICH = _EUROPE | {"Japan", "Canada", "United States"}
# A few members are enough to show that a column holds both.
_OVERLAPS = (
    (re.compile(r"World( total)?"), _RICH | {"China", "India", "Brazil", "Kenya", "Albania"}),
    (re.compile(r"Euro ?([Aa]rea|zone)\b.*|European Union\b.*|EU-?\d\d\b.*"), _EUROPE),
    (re.compile(r"OECD\b.*|G7|G20|High.income( countries)?"), _RICH),
)
_GROUP = re.compile(
    r"\b(world|euro ?(area|zone)|european union|eu-?(\d\d)?|oecd|g7|g20|asean|ida|ibrd|income|dividend"
    r"|countries|economies|small states|situations|asia|europe|africa|america|oceania|middle east)\b",
    re.IGNORECASE,
)
_NO_GROUP = re.compile(r"South Africa$|United States|(Rest|Other)\b")


def groups_among_countries(labels: Collection[str]) -> list[str]:
    """Empty unless some group is there beside its own members: sales regions don't overlap."""
    overlap = any(
        not members.isdisjoint(labels) and any(map(group.fullmatch, labels)) for group, members in _OVERLAPS
    )
    return (
        [label for label in labels if _GROUP.search(label) and not _NO_GROUP.match(label)] if overlap else []
    )
