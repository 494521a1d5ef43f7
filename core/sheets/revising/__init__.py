"""Edits asked for by column name and condition, in words or as a model's steps, and turned into cells."""

from core.sheets.revising._actions import ACTIONS
from core.sheets.revising._bench import Original
from core.sheets.revising._by_name import by_column_name
from core.sheets.revising._revise import Revision, revise, revise_in_words
from core.sheets.revising._step import Step
from core.sheets.revising.words._statements import EXAMPLES, NotUnderstoodError

__all__ = [
    "ACTIONS",
    "EXAMPLES",
    "NotUnderstoodError",
    "Original",
    "Revision",
    "Step",
    "by_column_name",
    "revise",
    "revise_in_words",
]
