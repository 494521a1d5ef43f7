"""A result as people see it when no model puts it into words, as in a saved command's replay."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from core.agent._child._lineage import Lineage
from core.agent._child._sense import COUNT, FRACTION, MONEY, Sense
from core.agent._figures import names_a_change
from core.agent._types import Json
from core.runs import Context
from core.sheets import Column, Result
from core.sheets.language import format_amount, format_cell

_ROWS = 12
_COLUMNS = 8
_CELL_CHARS = 80
# One to three letters, or the expression itself, was meant for nobody's eyes.
_SCRATCH = re.compile(r"[a-z]{1,3}\d?|(?P<expression>\(.*|.*[a-z_]\(.*)")
_LARGEST_SHARE = 1.5


def preview_of(ctx: Context, result: Result, lineage: Lineage) -> Json:
    known = {column.name: column for table in reversed(list(ctx.tables)) for column in table.columns}
    headings, columns = [], []
    for index, (name, origin) in enumerate(
        list(zip(result.columns, lineage.columns, strict=True))[:_COLUMNS]
    ):
        heading = name if name in known else _heading(name, origin.sense)
        headings.append(name if heading in headings else heading)
        columns.append(_shown([row[index] for row in result.rows[:_ROWS]], name, origin.sense, known))
    return {
        "columns": headings,
        "rows": list(map(list, zip(*columns, strict=True))),
        "width": len(result.columns),
    }


def _heading(name: str, sense: Sense) -> str:
    if not (scratch := _SCRATCH.fullmatch(name)):
        return name[0].upper() + name[1:].replace("_", " ") if name.islower() else name
    of = min(sense.columns) if len(sense.columns) == 1 else ""
    if sense.period:
        return sense.period.removeprefix("#").capitalize()
    if sense.unit == COUNT:
        return "Count"
    if of and (sense.trend or names_a_change(name)):
        return f"{of} change"
    if sense.unit == FRACTION:
        return f"{of} share" if of else name if scratch["expression"] else "Ratio"
    function = re.match(r"(?:round\()?(avg|min|max|median)\b", name)
    return f"{function[1].capitalize()} {of}" if of and function else of or name


def _shown(cells: Sequence[Any], name: str, sense: Sense, known: Mapping[str, Column]) -> list[str]:
    sources = [known[each] for each in sorted(sense.columns) if each in known]
    if sense.unit == FRACTION and sense.scale in (1, 100) and all(_is_number(cell) for cell in cells):
        shares = [cell and float(cell) / sense.scale for cell in cells]
        if sense.trend or sense.scale == 100 or all(abs(each or 0) <= _LARGEST_SHARE for each in shares):
            return [format_amount(each, percent=True) for each in shares]
    if sense.is_amount and all(map(_is_number, cells)):
        currencies = {each.currency for each in sources} if (sense.unit, sense.scale) == (MONEY, 1) else set()
        currency = currencies.pop() if len(currencies) == 1 else ""
        return [format_amount(cell, currency=currency) for cell in cells]
    return [format_cell(cell, known.get(name))[:_CELL_CHARS] for cell in cells]


def _is_number(cell: Any) -> bool:
    return cell is None or (hasattr(cell, "__float__") and not isinstance(cell, bool))
