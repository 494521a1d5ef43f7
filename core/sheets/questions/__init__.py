"""Questions about a table, as people type them, and their answers under the table's meaning."""

from core.sheets.questions._answer import Answer, answer, figure_text
from core.sheets.questions._calendar import Span, fiscal_note
from core.sheets.questions._cautions import latest_period, sum_cautions, whole_caution
from core.sheets.questions._columns import figures_named, is_dated
from core.sheets.questions._comparisons import Comparer, Condition, all_of
from core.sheets.questions._conditions import condition_on, parse_condition
from core.sheets.questions._declining import DeclinedError, understand
from core.sheets.questions._derived import (
    Change,
    Share,
    along_time,
    answered,
    compared,
    like_for_like,
    means,
    shares,
)
from core.sheets.questions._dimensions import BY, Dimension, parse_dimensions, period_of, usual_dimensions
from core.sheets.questions._names import (
    candidates,
    could_be_column,
    exact_column,
    match_column,
    spelled_out,
    within_edits,
)
from core.sheets.questions._ordering import Group, natural_order
from core.sheets.questions._question import EARLIER, Asked, Bound, Question, Sort, Versus
from core.sheets.questions._spans import covered
from core.sheets.questions._stacking import Stacked, like_sheets, stacked, undated
from core.sheets.questions._subject import DAYS_OVERDUE, SOURCE_ROW, Subject, Worked
from core.sheets.questions._suggesting import MOST_STEPS, Step, examples, first_questions, first_steps
from core.sheets.questions._words import Phrase, fold, spelt

__all__ = [
    "BY",
    "DAYS_OVERDUE",
    "EARLIER",
    "MOST_STEPS",
    "SOURCE_ROW",
    "Answer",
    "Asked",
    "Bound",
    "Change",
    "Comparer",
    "Condition",
    "DeclinedError",
    "Dimension",
    "Group",
    "Phrase",
    "Question",
    "Share",
    "Sort",
    "Span",
    "Stacked",
    "Step",
    "Subject",
    "Versus",
    "Worked",
    "all_of",
    "along_time",
    "answer",
    "answered",
    "candidates",
    "compared",
    "condition_on",
    "could_be_column",
    "covered",
    "exact_column",
    "examples",
    "figure_text",
    "figures_named",
    "first_questions",
    "first_steps",
    "fiscal_note",
    "fold",
    "is_dated",
    "latest_period",
    "like_for_like",
    "like_sheets",
    "match_column",
    "means",
    "natural_order",
    "parse_condition",
    "parse_dimensions",
    "period_of",
    "shares",
    "spelled_out",
    "spelt",
    "stacked",
    "sum_cautions",
    "undated",
    "understand",
    "usual_dimensions",
    "whole_caution",
    "within_edits",
]  # fmt: skip
