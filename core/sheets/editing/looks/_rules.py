"""Conditional formats."""

import re

from core.errors import UserError
from core.sheets.editing._types import AddRule
from core.sheets.editing.cells._draft import Draft
from core.sheets.editing.formulas._formula_input import prepare_formula
from core.sheets.editing.package._box import Box, qualified
from core.sheets.editing.package._frame import add_section
from core.sheets.editing.package._package import Element, new_child
from core.sheets.editing.package._styles import Look, colour_code, ink_code

_RANK = re.compile(r"(top|bottom) ([1-9][0-9]{0,2})( ?%)?")
_SCALE = {"min": "FFF8696B", "percentile": "FFFFEB84", "max": "FF63BE7B"}
_BAR = "638EC6"


def add_rule(draft: Draft, edit: AddRule) -> str:
    sheet, box = draft.any_area(edit.sheet, edit.range)
    if sheet.protected:
        draft.risk(f"The sheet {sheet.name} is protected, and its author locked its formats against changes.")
    frame = sheet.change_frame()
    # As in Excel, the newest rule comes first.
    for other in frame.iter("{*}cfRule"):
        if "priority" in other.attrib:
            other.set("priority", str(int(other.get("priority", 0)) + 1))
    rule = new_child(add_section(frame, "conditionalFormatting", sqref=str(box)), "cfRule", priority="1")
    effect = _define(draft, sheet.name, box, rule, edit)
    return f"Added a conditional format to {qualified(sheet.name, box)}: {effect}"


def _define(draft: Draft, sheet: str, box: Box, rule: Element, edit: AddRule) -> str:
    """Returns what the rule does, in words."""
    wanted = " ".join(edit.rule.lower().split())
    if wanted == "scale":
        rule.set("type", "colorScale")
        scale = new_child(rule, "colorScale")
        for kind in _SCALE:
            new_child(scale, "cfvo", type=kind, **({"val": "50"} if kind == "percentile" else {}))
        for colour in _SCALE.values():
            new_child(scale, "color", rgb=colour)
        return "red for low to green for high"
    if wanted == "bars":
        rule.set("type", "dataBar")
        bar = new_child(rule, "dataBar")
        for kind in ("min", "max"):
            new_child(bar, "cfvo", type=kind)
        new_child(bar, "color", rgb="FF" + (colour_code(edit.highlight) or _BAR))
        return "a bar for each value"
    highlight = edit.highlight or ("" if edit.colour or edit.bold else "yellow")
    look = Look(fill=colour_code(highlight), bold=edit.bold, ink=ink_code(edit.colour) if edit.colour else "")
    rule.set("dxfId", str(draft.book.styles.conditional(look)))
    shown = ", ".join(filter(None, (highlight, edit.colour and f"{edit.colour} text", "bold" * edit.bold)))
    if wanted == "duplicates":
        rule.set("type", "duplicateValues")
        return f"{shown} for repeated values"
    if rank := _RANK.fullmatch(wanted):
        rule.attrib.update({"type": "top10", "rank": rank[2], "bottom": str(int(rank[1] == "bottom"))})
        rule.set("percent", str(int(bool(rank[3]))))
        return f"{shown} for the {wanted}"
    if not wanted.startswith("="):
        raise UserError(f"“{edit.rule}” is not a rule. Use a formula, duplicates, top 10, scale or bars.")
    template, _ = prepare_formula(draft.book, sheet, box.top, box.left, edit.rule)
    if any(
        t.kind == "table" or (t.sheet and t.sheet_name.casefold() != sheet.casefold())
        for t in template.tokens
    ):
        raise UserError("A conditional format can read only cells of its own sheet, and defined names.")
    rule.set("type", "expression")
    new_child(rule, "formula").text = template.render(box.top, box.left)
    return f"{shown} where {edit.rule.strip()}"
