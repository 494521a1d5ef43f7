"""Questions about a table, as people type them, and their answers under the table's meaning."""

from core.sheets.questions._answer import Answer, answer, figure_text
from core.sheets.questions._calendar import fiscal_note
from core.sheets.questions._cautions import latest_period, sum_cautions, whole_caution
from core.sheets.questions._columns import figures_named, is_dated
from core.sheets.questions._comparisons import Condition
from core.sheets.questions._conditions import condition_on, parse_condition
from core.sheets.questions._dimensions import BY, Dimension, parse_dimensions, usual_dimensions
from core.sheets.questions._names import (
    candidates,
    could_be_column,
    exact_column,
    match_column,
    spelled_out,
    within_edits,
)
from core.sheets.questions._ordering import Group, natural_order
from core.sheets.questions._parsing import parse_question, take_condition
from core.sheets.questions._question import Asked, Question
from core.sheets.questions._words import Phrase, fold

__all__ = [
    "BY", "Answer", "Asked", "Condition", "Dimension", "Group", "Phrase", "Question", "answer", "candidates",
    "condition_on", "could_be_column", "exact_column", "figure_text", "figures_named", "fiscal_note", "fold",
    "is_dated", "latest_period", "match_column", "natural_order", "parse_condition", "parse_dimensions",
    "parse_question", "spelled_out", "sum_cautions", "take_condition", "usual_dimensions", "whole_caution",
    "within_edits",
]  # fmt: skip
