"""The tool that changes a copy of the file."""

from pathlib import Path

from core.agent._figures import assumptions_in, numbers_in, printed_evidence, values_in
from core.agent._tools._tool import TEXT, Outcome, Tool, Workspace, array, choice, record, schema
from core.agent._tools._typed import as_table, is_formula
from core.agent._types import Json
from core.chat import File, Table, Text

_LONGEST_NOTE = 200
_VALUE: Json = {"type": ["string", "number", "boolean", "null"]}
_LIKE_TYPED = (
    'Values are read as if typed: 2024-02-15 is a date, 7 a number, "7" in quotes text, =… a formula'
)
_ACTIONS = {
    "set": "range with value (a formula shifts per cell; null clears), values (rows) or sql "
    "(how=with_header); "
    "or columns with value and where, or sql",
    "add_column": "name, value (=Amount*20%) or sql, at (after X)",
    "rename_column": "columns, name",
    "transform": "columns or range, how: trim upper lower proper number date text fill_down values or "
    "=formula",
    "replace": "find, value, columns or range, how: word part cell exact; sheet * is all",
    "insert_rows": "at, count",
    "insert_columns": "at, count",
    "delete_rows": "range (3:5,9), where (or blank) or sql",
    "delete_columns": "columns",
    "move_columns": "columns, at (first, last, after X)",
    "sort": "by (Amount desc)",
    "remove_duplicates": "columns (the key), how: first last",
    "format": "range (or header, totals), columns, where or sql",
    "conditional_format": "columns or range; where, or how: =formula duplicates 'top 5' scale bars",
    "width": "columns, count (none fits)",
    "freeze": "count (rows; none is the header), columns",
    "chart": "columns and by, or range; how: column bar line area pie scatter",
    "add_sheet": "name, sql or values",
    "rename_sheet": "sheet, name",
    "remove_sheet": "sheet",
}
_WRITING = ("set", "add_column", "transform", "replace", "add_sheet")
_TEXT_KEYS = "sheet range where sql name find how title number_format highlight colour align"


async def _edit_workbook(space: Workspace, arguments: Json) -> Outcome:
    result = await space.in_child("edit_workbook", arguments)
    note = "; ".join(result["summaries"])[:_LONGEST_NOTE]
    file = File(Path(result["path"]), "version", note, result["read_options"])
    await space.adopt(file)
    grids = [edit.get("values") or [[edit.get("value")]] for edit in arguments["edits"]]
    cells = [str(cell) for grid in grids for row in grid for cell in row]
    written = [*numbers_in(" ".join(cells)), *(value for cell in cells for value in values_in(cell))]
    space.written.update(written)
    shown = "\n".join([*result["summaries"], *result["notes"]])
    report = "\n".join([shown, *result["details"]])
    text = f"{report}\nThe user gets the gist of this and the edited copy. Tools now read that copy."
    typed: dict[str, list[Table]] = {file.name: list(map(as_table, result["typed"]))}
    formulas: list[str] = []
    for edit, grid in zip(arguments["edits"], grids, strict=True):
        if edit["action"] not in _WRITING:
            continue
        where = edit.get("range") or edit.get("name") or ", ".join(edit.get("columns", ())) or file.name
        typed["!".join(filter(None, (edit.get("sheet"), where)))] = [as_table(grid)]
        formulas += filter(is_formula, [edit.get("how"), *(cell for row in grid for cell in row)])
    return Outcome(
        text,
        printed_evidence(report, written),
        result["reads"],
        delivered=[Text(shown, "note"), file],
        doubts=space.doubts_in(result, (each for formula in formulas for each in assumptions_in(formula))),
        typed=typed,
    )


EDIT_WORKBOOK = Tool(
    schema(
        "edit_workbook",
        "Edit a copy of the file, when asked to. Each edit sees what the one before left, and formulas "
        "follow "
        f"moved cells. {_LIKE_TYPED}. columns are names or letters. where is like Item = Nut and Qty > 5. "
        "sql that picks rows selects _row, then any value. "
        + " ".join(f"{action}: {keys}." for action, keys in _ACTIONS.items())
        + " accept_losses only once the user agrees.",
        edits=array(
            record(
                action=choice(*_ACTIONS),
                value_=_VALUE,
                values_=array(array(_VALUE)),
                columns_=array(TEXT),
                by_=array(TEXT),
                at_={"type": ["string", "integer"]},
                count_={"type": "integer"},
                **{f"{key}_": TEXT for key in _TEXT_KEYS.split()},
                **{f"{key}_": {"type": "boolean"} for key in ("bold", "italic", "wrap")},
            )
        ),
        accept_losses_={"type": "boolean"},
    ),
    _edit_workbook,
    "Editing a copy…",
    "file",
    makes_file=True,
    runs_alone=True,
)
