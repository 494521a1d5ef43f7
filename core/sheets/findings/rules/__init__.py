"""The rules. Each takes a Study and adds what it finds to the Harvest."""

from core.sheets.findings.rules import (
    _ageing,
    _anomalies,
    _budgets,
    _final_total,
    _groups,
    _ledgers,
    _levels,
    _priced,
    _quality,
    _rates,
    _relations,
    _sheets,
    _siblings,
    _spellings,
    _statuses,
    _stock,
    _trends,
)

_OF_THE_WHOLE_FILE = (_final_total.find, _sheets.find, _siblings.find, _priced.find)
# A rule may look at what those before it have found, so as not to say it again.
RULES = (
    _statuses.find,
    _ageing.find,
    _budgets.find,
    _groups.find,
    _levels.find,
    _trends.find,
    _groups.exhibit,
    _ledgers.find,
    _stock.find,
    *_OF_THE_WHOLE_FILE,
    _rates.find,
    _anomalies.find,
    _quality.find,
    _spellings.find,
    _relations.find,
)
RULES_FOR_A_PART = tuple(rule for rule in RULES if rule not in _OF_THE_WHOLE_FILE)
