"""Rates beside the amounts: the line with most defects, or the supplier who is most often late."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

from core.sheets.findings._frame import Frame, Measure
from core.sheets.findings._levels import best_gap
from core.sheets.findings._model import Finding
from core.sheets.findings._profile import ColumnProfile
from core.sheets.findings._roles import Roles
from core.sheets.findings._shaping import level_of
from core.sheets.language import words as say

_MOST_RATES = 3
_MOST_DIMENSIONS = 3
_MOST_AMOUNTS = 12
_PROBE_ROWS = 20
# In standard errors. It is higher than for a table of rates alone, as these are a side issue.
_STARK_GAP = 5
_YES_OR_NO = ({"yes", "no"}, {"y", "n"}, {"true", "false"})
_DURATION = say.Words("days duration lead-time resolution delay wait response-time")
# A margin or a variance is worked out properly from the amounts, and the others are given, not achieved.
_NO_PERFORMANCE = (
    *(say.PROFIT, say.VARIANCE, say.DEDUCTION, say.PRICE),
    say.Words("fx exchange probability share index hourly bill billing pay"),
)


def find_rate_gap(frame: Frame, profiles: Sequence[ColumnProfile], roles: Roles) -> Finding | None:
    amounts = [profile for profile in profiles if profile.column in roles.measures][:_MOST_AMOUNTS]
    rates = list(filter(None, (_rate_of(profile, amounts, roles) for profile in profiles)))[:_MOST_RATES]
    if not rates or frame.relation != frame.table.sql:
        return None
    own = [rate.column for rate in rates]
    dimensions = [d for d in frame.dimensions if d not in own and not say.STATUS.found_in(d.name)]
    rated = replace(frame, measures=tuple(rates), dimensions=tuple(dimensions[:_MOST_DIMENSIONS]))
    return best_gap(rated, _STARK_GAP)


def _rate_of(profile: ColumnProfile, amounts: Sequence[ColumnProfile], roles: Roles) -> Measure | None:
    name = profile.name
    if profile.distinct == 2 and {label.lower() for label in profile.labels} in _YES_OR_NO:
        sql = f"(lower({profile.sql}::VARCHAR) IN ('yes', 'y', 'true'))::INTEGER"
        return Measure(name, sql, "level", percent=True, column=profile.column)
    telling = (say.RATE.found_in(name) or _DURATION.found_in(name)) and name.lower() != "rate"
    if profile.column not in roles.levels or not telling or any(w.found_in(name) for w in _NO_PERFORMANCE):
        return None
    return replace(level_of(profile, ""), weight=_denominator(profile, amounts))


def _denominator(rate: ColumnProfile, amounts: Sequence[ColumnProfile]) -> str:
    """The Impressions of Clicks ÷ Impressions, by which a group's rate must be weighted."""
    for above, below in permutations(amounts, 2):
        rows = list(zip(*(p.sample[:_PROBE_ROWS] for p in (rate, above, below)), strict=True))
        pairs = [(float(r), float(a) / float(b)) for r, a, b in rows if r and a and b]
        for scale in (1, 100):
            if len(pairs) > 2 and all(math.isclose(r, scale * ratio, rel_tol=0.05) for r, ratio in pairs):
                return below.sql
    return ""
