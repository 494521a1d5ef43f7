"""What the queries behind an attachment read, assume, and only state."""

from collections.abc import Iterator, Sequence
from typing import Any

from core.agent._child._lineage import Lineage, trace
from core.agent._child._origin import Kind, Origin
from core.agent._child._query import MAX_ROWS, reads_of, review_of
from core.agent._types import Json
from core.errors import UserError
from core.runs import Context
from core.sheets import Result, to_json

# A CASE gives such numbers to sort or to score by.
_LARGEST_RANK = 12


def look_into(ctx: Context, queries: Sequence[str]) -> Json:
    """`typed` has a grid for each query that gives numbers of its own, with the labels beside them."""
    found: Json = {"reads": [], "cautions": [], "assumptions": [], "typed": []}
    for sql in queries:
        try:
            with ctx.tables.unrecorded():
                result = ctx.tables.query(sql, max_rows=MAX_ROWS)
        except UserError:  # It reads what an earlier edit of the same call has made.
            continue
        lineage = trace(sql, result.columns, ctx.tables)
        found["reads"] += [read for read in reads_of(ctx, lineage) if read not in found["reads"]]
        for key, items in review_of(ctx, sql, result, lineage).items():
            found[key] += items
        found["typed"].append([result.columns, *_stated(result, lineage)])
    return found


def _stated(result: Result, lineage: Lineage) -> Iterator[list[Any]]:
    for row in to_json(result.rows):
        own = [_is_stated(cell, origin) for cell, origin in zip(row, lineage.columns, strict=True)]
        if any(own):
            yield [
                cell if is_own or str(cell).isalpha() else None for cell, is_own in zip(row, own, strict=True)
            ]


def _is_stated(cell: Any, origin: Origin) -> bool:
    if type(cell) not in (int, float):
        return origin.kind == Kind.CONSTANT and isinstance(cell, str)
    if origin.kind == Kind.CHOICE:
        return bool(abs(cell) > _LARGEST_RANK)
    return origin.kind == Kind.CONSTANT or (cell in origin.constants and abs(cell) > _LARGEST_RANK)
