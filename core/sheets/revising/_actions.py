"""Each action, with what it needs and what else it takes."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from core.errors import UserError
from core.sheets.revising import _charts, _looks, _rows, _values
from core.sheets.revising._bench import Bench
from core.sheets.revising._step import Plan, Step

_LOOK = "number_format highlight colour bold italic align wrap"


class Action(NamedTuple):
    plan: Callable[[Bench, Step], Plan]
    needs: str
    """Keys, of which exactly one of those joined by |, and at least one of those joined by /."""
    takes: str = ""

    def require_keys(self, name: str, given: Collection[str], used: Collection[str]) -> None:
        """`used` are those of the `given` keys that are not empty."""
        needs = [re.split("[|/]", need) for need in self.needs.split()]
        if missing := [" or ".join(keys) for keys in needs if not any(key in given for key in keys)]:
            raise UserError(f"The action {name} needs {' and '.join(missing)}.")
        for need in self.needs.split():
            if len(both := [key for key in need.split("|") if key in used]) > 1:
                raise UserError(f"With {both[0]}, the action {name} takes no {both[1]}.")
        taken = [*(key for keys in needs for key in keys), *self.takes.split()]
        if unused := [key for key in used if key not in (*taken, "action")]:
            raise UserError(
                f"The action {name} takes no {' or '.join(unused)}. It takes: {', '.join(taken)}."
            )


ACTIONS = {
    "set": Action(
        _values.set_values, "range|columns value|values|sql", "sheet where how number_format highlight"
    ),
    "add_column": Action(_values.add_column, "name value|sql", "sheet range at number_format"),
    "rename_column": Action(_values.rename_column, "columns name", "sheet"),
    "transform": Action(_values.transform, "columns|range how", "sheet where"),
    "replace": Action(_values.replace_text, "find value", "sheet range columns how"),
    "insert_rows": Action(_rows.insert_rows, "at", "sheet count"),
    "insert_columns": Action(_rows.insert_columns, "at", "sheet count"),
    "delete_rows": Action(_rows.delete_rows, "range|where|sql", "sheet"),
    "delete_columns": Action(_rows.delete_columns, "columns", "sheet"),
    "move_columns": Action(_rows.move_columns, "columns", "sheet at"),
    "sort": Action(_rows.sort_rows, "by", "sheet range"),
    "remove_duplicates": Action(_rows.remove_duplicates, "", "sheet range columns how"),
    "format": Action(_looks.format_cells, "range/columns/where/sql", f"sheet {_LOOK}"),
    "conditional_format": Action(
        _looks.conditional_format, "where|how", "sheet range columns highlight colour bold"
    ),
    "width": Action(_looks.set_widths, "", "sheet range columns count"),
    "freeze": Action(_looks.freeze, "", "sheet columns count"),
    "chart": Action(_charts.add_chart, "range|columns", "sheet by how title at"),
    "add_sheet": Action(_values.add_sheet, "name", "sql values"),
    "rename_sheet": Action(_values.rename_sheet, "name", "sheet"),
    "remove_sheet": Action(_values.remove_sheet, "sheet"),
}
