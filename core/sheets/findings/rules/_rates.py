"""Rates beside the amounts: the line with most defects, or the supplier who is most often late."""

from collections.abc import Iterator
from dataclasses import replace

from core.sheets.findings._model import Finding, Harvest
from core.sheets.findings._study import Study
from core.sheets.findings.rules._levels import best_gap
from core.sheets.language import short
from core.sheets.language import words as say
from core.sheets.meaning import Measure

_MOST_RATES = 3
_MOST_DIMENSIONS = 3
# In standard errors. It is higher than for a table of rates alone, as these are a side issue.
_STARK_GAP = 5
_YES_OR_NO = ({"yes", "no"}, {"y", "n"}, {"true", "false"})
_DURATION = say.Words("days duration lead-time resolution delay wait response-time")
# A margin or a variance is worked out properly from the amounts, and the others are given, not achieved.
_NO_PERFORMANCE = (
    *(say.PROFIT, say.VARIANCE, say.DEDUCTION, say.PRICE),
    say.Words("fx factor *faktor *kurs cambio exchange probability share index hourly bill billing pay"),
)


def find(study: Study, found: Harvest) -> None:
    frame = study.current
    if not study.has_amounts or frame.unpivoted or not (rates := list(_rates(study))[:_MOST_RATES]):
        return
    own = [rate.column for rate in rates]
    dimensions = [d for d in frame.dimensions if d not in own and d != study.meaning.status]
    rated = replace(frame, measures=tuple(rates), dimensions=tuple(dimensions[:_MOST_DIMENSIONS]))
    found.add(best_gap(rated, _STARK_GAP))
    if not any(finding.tone == "insight" for finding in found.findings) and (mean := rated.totals()[0]):
        found.add(
            Finding(
                "average",
                f"{short(rated.main.name)} averages {rated.main.show(mean)}.",
                rated.totals_sql,
                0.3,
            )
        )


def _rates(study: Study) -> Iterator[Measure]:
    for figure in study.meaning.figures:
        name = figure.name
        telling = (say.RATE.found_in(name) or _DURATION.found_in(name)) and name.lower() != "rate"
        shown = figure.column in study.meaning.with_role("price")
        if shown and telling and not any(words.found_in(name) for words in _NO_PERFORMANCE):
            yield figure
    for label in (label for label in study.frame.dimensions if study.meaning.of(label).distinct == 2):
        if {str(group.key).lower() for group in study.frame.groups(label)} - {"none"} in _YES_OR_NO:
            sql = f"(lower({label.sql}::VARCHAR) IN ('yes', 'y', 'true'))::INTEGER"
            yield Measure(label.name, sql, "level", percent=True, column=label)
