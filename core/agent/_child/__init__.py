"""The half of each data tool that runs in a confined child: `function(ctx, payload)`, JSON in and out."""

from core.agent._child._cells import check_formula, read_range
from core.agent._child._edit import edit_workbook, edits_by_name
from core.agent._child._outputs import write_chart, write_workbook
from core.agent._child._overview import overview
from core.agent._child._query import query, rows
from core.agent._child._question import question
from core.agent._child._statistics import statistics
from core.agent._figures import warm_up

__all__ = [
    "check_formula",
    "edit_workbook",
    "edits_by_name",
    "overview",
    "query",
    "question",
    "read_range",
    "rows",
    "statistics",
    "write_chart",
    "write_workbook",
]

# The fork server imports this once, so no child has to do it again.
warm_up()
