"""The check of an answer: match each number to something computed or said, and read its sentence."""

from core.agent._figures._assumptions import assumptions_in, is_assumption, is_given, rates_in
from core.agent._figures._cautions import Doubt
from core.agent._figures._check import MARK, P_VALUE, Source, Verdict, check_answer
from core.agent._figures._evidence import (
    FIGURE_KIND,
    MONTH_KIND,
    NEUTRAL,
    PERIOD_KINDS,
    QUARTER_KIND,
    YEAR_KIND,
    Evidence,
    Fact,
    evidence_in,
    labels_in,
    numbers_in,
    printed_evidence,
)
from core.agent._figures._python import CONSTANTS_NAME, Program, instrument
from core.agent._figures._scan import find_figures, names_a_change, scales_named, values_in, warm_up, years_in

__all__ = [
    "CONSTANTS_NAME", "FIGURE_KIND", "MARK", "MONTH_KIND", "NEUTRAL", "PERIOD_KINDS", "P_VALUE",
    "QUARTER_KIND", "YEAR_KIND",
    "Doubt", "Evidence", "Fact", "Program", "Source", "Verdict", "assumptions_in", "check_answer",
    "evidence_in", "find_figures", "instrument", "is_assumption", "is_given", "labels_in", "names_a_change",
    "numbers_in", "printed_evidence", "rates_in", "scales_named", "values_in", "warm_up", "years_in",
]  # fmt: skip
