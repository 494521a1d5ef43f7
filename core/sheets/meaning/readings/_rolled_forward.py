"""A cash plan: the lines between an opening and a closing balance, which shows the way that each goes."""

from dataclasses import replace
from itertools import accumulate

from core.sheets import ROW
from core.sheets.meaning._measure import MONEY, Apart
from core.sheets.meaning._model import Doubt, Meaning
from core.sheets.meaning.evidence._lines import agrees, measure_of, read_lines
from core.sheets.meaning.evidence._profile import Evidence
from core.sheets.meaning.plain._lead import split_by
from core.sheets.meaning.readings._flows import in_and_out
from core.sheets.meaning.readings._sides import with_sides


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    ends = tuple(node.row for node in seen.table.tree if node.kind == "balance")
    if len(ends) != 2 or plain.date or plain.running:
        return None
    main = plain.lead[0]
    lines = [line for line in read_lines(seen, plain) if not line.printed and (line.value or line.label)]
    if not lines or not ends[0] < lines[0].row < lines[-1].row < ends[1]:
        return None
    opening, closing = (
        seen.ask(
            f"SELECT coalesce(sum({main.sql}), 0)::DOUBLE "
            f"FROM {replace(plain, printed_rows=ends).shaped_rows} WHERE {ROW} = {row}"
        )[0][0]
        for row in ends
    )
    whole, cells = sum(line.value for line in lines), len(lines) * plain.cells_in_a_line
    money = main.currency or main.kind in MONEY
    moved = main if money else replace(main, kind="quantity")
    # What comes in is listed first. Where spending is written as negative, all of it is added.
    for at, first in enumerate(accumulate(line.value for line in lines[:-1]), 1):
        for sign in (1, -1):
            spent = sign * (whole - first)
            below = all(sign * line.value >= 0 for line in lines[at:])
            above = all(line.value >= 0 for line in lines[:at])
            if above and below and min(first, spent) > 0 and agrees(opening + first - spent, closing, cells):
                gained = measure_of(main, [(line.row, 1) for line in lines[:at]])
                lost = measure_of(main, [(line.row, sign) for line in lines[at:]])
                found = replace(in_and_out(plain, moved, lost, gained), reading="cash plan")
                rows = [line.row for line in lines]
                return with_sides(found, {"In": rows[:at], "Out": rows[at:]})
    one_way = agrees(opening + whole, closing, cells) or agrees(opening - whole, closing, cells)
    signed = min(line.value for line in lines) < 0
    if one_way or signed or plain.printed or not plain.naming or plain.naming.name in seen.corrections:
        return None
    apart, name = Apart(plain.naming, "side"), plain.naming.name
    text = "The balances don't show which way each line goes, so the lines are totalled apart."
    doubt = Doubt(text, "Add them all up", name, "label")
    return replace(split_by(plain, apart), lead=(main.kept_apart(apart),), doubt=doubt)
