"""From a conversation's last answer to a recipe that fits next month's file."""

import calendar
import math
import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from core.dispatch.saved._layouts import layouts_of
from core.dispatch.saved._recipe import COMMAND, MAIN_TABLE, Recipe, Step, kind_of, numbers_in, queries_of
from core.errors import UserError
from core.runs import relation_names
from core.skillpacks import split_spans

Json = Mapping[str, Any]

_SQL_KEYS = ("sql", "arguments")
_WORDED_KEYS = ("arguments", "question", "of")
_LABEL_KEYS = ("title", "name")
_COLUMN_KEYS = ("value", "how", "columns", "by", "where", "at")
# What may spell a column's name and mean none: text, keywords, types and aliases. Quoted names stay.
_NO_COLUMNS = re.compile(
    r"""\bAS\s+(?:"(?:[^"]|"")*"|\w+)|("(?:[^"]|"")*")|'(?:[^']|'')*'|\b(?:ORDER|GROUP|PARTITION)\s+BY\b"""
    r"|\bINTERVAL\s+\S+\s+\w+|\b(?:DATE|TIME|TIMESTAMP)\s+'[^']*'|::\s*\w+|(?<=extract\()\s*\w+"
    r"|\b(?:DESC|ASC|LIMIT|END|CASE|FROM|TO|IN|ON)\b|\b(?:CURRENT|UNBOUNDED)\s+\w+",
    re.IGNORECASE,
)
_LONGEST_COLUMN_WORDS = 4
# Small numbers and powers of ten are far likelier to be arithmetic than copied results.
_SMALLEST_FIGURE = 32
_MONTHS = "|".join(name for names in (calendar.month_name, calendar.month_abbr) for name in names if name)
_DATED_WORD = re.compile(
    rf"(?:\b(?:in|for|of|to|by|at)\s+)?(?:(?<![^\W_])(?:{_MONTHS})(?![^\W_])|[^\s_()]*\d[^\s_()]*)",
    re.IGNORECASE,
)


def steps_of(turn: Json) -> list[Step]:
    if turn["answered_by"] == "code":
        options = {"options": turn["overrides"]} if turn["overrides"] else {}
        return [{"tool": COMMAND, "name": turn["command"], "arguments": turn["rest"], **options}]
    if any(step["tool"] == "python" for step in turn["steps"]):
        raise UserError(
            "That answer used Python, and a saved command holds no code. "
            "Ask again, adding “without Python”, and save that."
        )
    if not turn["steps"]:
        raise UserError("That answer computed nothing from a file, so there are no steps to save.")
    return list(turn["steps"])


def inputs_of(turn: Json, steps: Sequence[Step]) -> list[Json]:
    """The files that the steps read. The first is the one that a new file will replace."""
    read = {place["file"] for step in steps for place in step.get("reads", ())}
    if turn["answered_by"] == "code":
        return list(turn["files"])
    return [file for file in (*turn["files"], *turn["others"]) if file["name"] in read] or list(turn["files"])


def capture(turn: Json, steps: Sequence[Step], inputs: Sequence[Json], tables: Sequence[Json]) -> Recipe:
    """`tables` outlines the inputs, and then the chat's other files."""
    _refuse_copied_figures(turn, steps)
    main_name = tables[0]["name"] if tables else MAIN_TABLE
    file_name = inputs[0]["name"] if inputs else ""
    general = [_generalised(step, main_name, file_name) for step in steps]
    if len({table["sheet"] for table in tables if table["file"] == file_name}) == 1:
        general = [_on_any_sheet(step, tables[0]["sheet"]) for step in general]
    named = {MAIN_TABLE if index == 0 else table["name"]: table for index, table in enumerate(tables)}
    sql = "\n".join(query for step in general for query in queries_of(step))
    used = {name: table for name, table in named.items() if _selects_from(sql, name) or name == MAIN_TABLE}
    edited = {edit.get("sheet", "").casefold() for step in general for edit in step.get("edits", ())}
    used |= {
        n: t for n, t in named.items() if t["file"] == file_name and t["sheet"].casefold() in edited - {""}
    }
    needs = {name: _columns_used(general, sql, table["columns"]) for name, table in used.items()}
    if sql and not edited and not _selects_from(sql, MAIN_TABLE):
        needs.pop(MAIN_TABLE, None)
    options = inputs[0]["options"] if inputs else {}
    return Recipe(
        steps=general,
        needs=needs,
        layouts=layouts_of(general, named),
        # A range would cut off the rows that next month's file has more of.
        read_options={key: value for key, value in options.items() if key != "range"},
        also_reads=sorted({table["file"] for table in used.values()} - {file_name}),
    )


def _refuse_copied_figures(turn: Json, steps: Sequence[Step]) -> None:
    """A total pasted from one query into the next would pass for a fresh one next month."""
    results = turn["turn"].get("evidence", {}).get("values", ())
    asked = {number.replace(",", "") for number in re.findall(r"\d[\d,]*(?:\.\d+)?", turn["turn"]["user"])}
    years = turn["turn"].get("evidence", {}).get("years", ())
    written = [sql for step in steps for sql in queries_of(step)]
    parts = [part for step in steps for part in (*step.get("sheets", ()), *step.get("edits", ()))]
    grids = [part.get("rows") or part.get("values") or [[part.get("value")]] for part in parts]
    written += [str(cell) for grid in grids for row in grid for cell in row if isinstance(cell, int | float)]
    for number in (number for text in written for number in numbers_in(text)):
        value = float(number)
        if number in asked or value in years or value < _SMALLEST_FIGURE or math.log10(value).is_integer():
            continue
        if any(math.isclose(value, abs(result), abs_tol=0.5) for result in results):
            raise UserError(
                f"One of that answer's steps has this file's figure {number} written into it, "
                "which would be stale next time. Ask again, adding “in one query”, and save that."
            )


def _generalised(step: Step, main_name: str, file_name: str) -> dict[str, Any]:
    """Without what ties it to this file: the file's and its table's names, and figures or dates in titles."""
    general: dict[str, Any] = {}
    is_output = step.get("tool", "write_").startswith("write_") and "action" not in step
    for key, value in step.items():
        if key in ("format", "reads") or (key == "file" and value == file_name):
            continue
        if key in ("sheets", "edits"):
            # Formulas may name the sheets.
            kept = ("name",) if any("rows" in part or "formulas" in part for part in value) else ()
            value = [_generalised(part, main_name, file_name) | {k: part[k] for k in kept} for part in value]
        elif key in _SQL_KEYS:
            value = _renamed(_without(value, file_name), main_name)
        elif key in _LABEL_KEYS and is_output:
            value = _undated(value)
        general[key] = value
    return general


def _on_any_sheet(step: Step, only_sheet: str) -> dict[str, Any]:
    """Next month's sheet may have another name."""
    general = dict(step)
    if "edits" in step:
        general["edits"] = [_on_any_sheet(edit, only_sheet) for edit in step["edits"]]
    elif step.get("sheet") == only_sheet and step.get("action") != "remove_sheet":
        del general["sheet"]
    return general


def _without(arguments: str, file_name: str) -> str:
    for word, start, end in reversed(split_spans(arguments)):
        if word == file_name and "select" not in arguments[:start].lower():
            arguments = f"{arguments[:start]}{arguments[end:]}".strip()
    return arguments


def _relation(name: str) -> str:
    spelled = rf'(?:"{re.escape(name)}"|\b{re.escape(name)}\b)'
    lead = r"(?P<lead>\b(?:FROM|JOIN|PIVOT|UNPIVOT|DESCRIBE|SUMMARIZE)\s+)"
    return rf"{lead}{spelled}|(?<![.\w'\"]){spelled}(?=\.)"


def _renamed(sql: str, table: str) -> str:
    return re.sub(
        _relation(table), lambda match: (match["lead"] or "") + MAIN_TABLE, sql, flags=re.IGNORECASE
    )


def _selects_from(sql: str, table: str) -> bool:
    return table.casefold() in relation_names(sql) or bool(re.search(_relation(table), sql, re.IGNORECASE))


def _undated(label: str) -> str:
    text = _DATED_WORD.sub("", label.removesuffix(".xlsx"))
    return " ".join(re.sub(r"\(\s*\)", "", text).split()).strip(" _-–—:,.") or "Result"


def _names_columns(edit: Step, key: str) -> bool:
    return key in edit and (key not in ("value", "how") or str(edit[key]).lstrip().startswith("="))


def _columns_used(steps: Sequence[Step], sql: str, columns: Mapping[str, str]) -> dict[str, str]:
    typed = " ".join(step.get(key, "") for step in steps for key in _WORDED_KEYS if step.get("name") != "sql")
    edits = [edit for step in steps for edit in step.get("edits", ())]
    typed += " ".join(f" {edit[key]}" for edit in edits for key in _COLUMN_KEYS if _names_columns(edit, key))
    by_lower = {name.lower(): name for name in columns}
    text = f"{_NO_COLUMNS.sub(lambda found: found[1] or ' ', sql)}\n{typed}"
    used = {name for name in columns if re.search(rf"(?<!\w){re.escape(name)}(?![\w(])", text, re.IGNORECASE)}
    # Commands forgive near spellings, so the column that was meant may not be in the text.
    words = re.findall(r"\w+", typed.lower())
    for size in range(1, _LONGEST_COLUMN_WORDS + 1):
        for start in range(len(words) - size + 1):
            nearest = get_close_matches(" ".join(words[start : start + size]), by_lower, 1, cutoff=0.85)
            used.update(by_lower[name] for name in nearest)
    return {name: kind_of(kind) for name, kind in columns.items() if name in used}
