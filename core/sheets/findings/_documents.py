"""An order's total that is printed on each of the order's lines must be counted once."""

from collections.abc import Sequence
from dataclasses import replace

from core.sheets import ROW
from core.sheets.findings._frame import Frame
from core.sheets.findings._model import Finding, Harvest
from core.sheets.findings._profile import ColumnProfile
from core.sheets.language import short
from core.sheets.language import words as say

_FEWEST_WITH_LINES = 5
# Fewer documents with several lines than this are duplicates, and are reported as such.
_SHARE_WITH_LINES = 0.2
# Distinct counts may be estimates.
_ESTIMATE_SLACK = 1.3


def count_documents_once(frame: Frame, profiles: Sequence[ColumnProfile], found: Harvest) -> Frame:
    main = frame.main
    amount = next((profile for profile in profiles if profile.column == main.column), None)
    if amount is None or main.basis or main.plan or main.kind not in ("revenue", "amount", "cost"):
        return frame
    named = say.DOCUMENT.found_in(main.name) or (frame.timeline and say.WHOLE.found_in(main.name))
    keys = [
        key
        for key in profiles
        if key.column.type in ("text", "integer")
        and key is not amount
        and (named or say.DOCUMENT.found_in(key.name))
        and key.filled == frame.table.rows
        and max(amount.distinct / _ESTIMATE_SLACK, key.filled / 20) <= key.distinct <= 0.85 * key.filled
    ]
    if not keys:
        return frame
    key = max(keys, key=lambda key: (say.DOCUMENT.found_in(key.name), key.distinct))
    # A fee that is the same every month is paid every month, so the date must be the document's too.
    fixed = [main.sql, frame.timeline.sql if frame.timeline else "0", *(d.sql for d in frame.dimensions)]
    tests = ", ".join(f"min({sql}) <> max({sql}) AS varies{n}" for n, sql in enumerate(fixed))
    documents = frame.select([f"count({main.sql}) AS lines", tests], f"GROUP BY {key.sql}")
    varying = ", ".join(f"bool_or(varies{n})" for n in range(len(fixed)))
    [(count, with_lines, *varies)] = frame.ask(
        f"SELECT count(*), count(*) FILTER (lines > 1), {varying} FROM ({documents})"
    )
    if any(varies[:2]) or with_lines < max(_FEWEST_WITH_LINES, _SHARE_WITH_LINES * count):
        return frame
    once = replace(
        frame,
        relation=f"(FROM {frame.table.source} WHERE {main.sql} IS NOT NULL "
        f"QUALIFY {ROW} = min({ROW}) OVER (PARTITION BY {key.sql}))",
        measures=(replace(main, column=None),),
        dimensions=tuple(d for d, of_line in zip(frame.dimensions, varies[2:], strict=True) if not of_line),
    )
    text = (
        f"{short(main.name)} repeats on every line with the same {short(key.name)}, so each of the {count:,} "
        f"is counted once. The column adds up to {main.show(float(amount.sum))}."
    )
    sql = once.select([*once.figures, f"(SELECT {main.aggregate} FROM {frame.table.sql}) AS column_sum"])
    found.add(Finding("double count", text, sql, 0.95, "warning", amount.name))
    return once
