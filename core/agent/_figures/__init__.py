"""The check of figures: find each number in an answer, and match it to something computed or said."""

from core.agent._figures._check import MARK, Source, Verdict, check_answer
from core.agent._figures._evidence import (
    NEUTRAL,
    Evidence,
    evidence_in,
    labels_in,
    numbers_in,
    printed_evidence,
)
from core.agent._figures._python import CONSTANTS_NAME, Program, instrument
from core.agent._figures._scan import find_figures, scales_named, values_in, warm_up, years_in

__all__ = [
    "CONSTANTS_NAME",
    "MARK",
    "NEUTRAL",
    "Evidence",
    "Program",
    "Source",
    "Verdict",
    "check_answer",
    "evidence_in",
    "find_figures",
    "instrument",
    "labels_in",
    "numbers_in",
    "printed_evidence",
    "scales_named",
    "values_in",
    "warm_up",
    "years_in",
]
