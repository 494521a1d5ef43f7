"""Several tables as one."""

from core.errors import UserError
from core.sheets import Tables
from core.sheets.language import listed
from core.sheets.operations._task import Outcome, Task
from core.sheets.operations.matching._columns import parse_pairs, renamed_columns, shared_columns
from core.sheets.operations.matching._differences import count_repeated
from core.sheets.operations.matching._pairing import RIGHT, Pair
from core.sheets.operations.matching._sides import Side, parse_sides
from core.sheets.operations.merging._lookup import look_up
from core.sheets.operations.merging._stack import stack
from core.sheets.questions import candidates

_STACK = "stack"
_EVERY_MATCH = "all"
_DEDUPE = ("dedupe", "remove")


def merge(task: Task) -> Outcome:
    """`task.text` is `[SHEETS] [stack] [remove duplicates]`, or to look up, `[SHEETS] on KEY [all]`."""
    sides, clauses = parse_sides(task, (_STACK, _EVERY_MATCH, *_DEDUPE))
    for word, rest in clauses.items():
        if word != "on" and (
            extra := rest.strip({"duplicates", "overlaps", "matches", "sheets", "files", "them"})
        ):
            raise UserError(
                f"I can't follow “{word} {extra.text}”. Name any sheets first, as in “/merge Jan Feb {word}”."
            )
    first, *others = sides
    if "on" in clauses:
        if not clauses["on"]:
            raise UserError(f"Name the key, as in “on {first.table.columns[0].name}”.")
        keys = [parse_pairs(first.table, other.table, clauses["on"]) for other in others]
        return look_up(task, sides, keys, every_match=_EVERY_MATCH in clauses)
    if _STACK in clauses or all(_is_alike(first, other) for other in others):
        return stack(task, sides, dedupe=any(word in clauses for word in _DEDUPE))
    longest, *rest_of = sorted(sides, key=lambda side: -side.table.rows)
    keys = [_lookup_key(task.tables, longest, other) for other in rest_of]
    return look_up(task, [longest, *rest_of], keys, every_match=_EVERY_MATCH in clauses)


def _is_alike(first: Side, second: Side) -> bool:
    shared = shared_columns(first.table, second.table)
    widths = len(first.table.columns), len(second.table.columns)
    return len(shared) == min(widths) or len(shared) * 2 > min(widths)


def _lookup_key(tables: Tables, base: Side, other: Side) -> list[Pair]:
    """The one shared column that can be looked up; with several, or none, the user must choose."""
    first = other.table.columns[0]
    pairs = (
        shared_columns(base.table, other.table)
        or renamed_columns(tables, base.table, other.table, ())
        # A list's first column is its key: Customer is looked up in Customer Name.
        or [Pair(c, first) for c in base.table.columns if candidates(c.name, [first.name])]
    )
    shared = [pair for pair in pairs if not base.meaning.figure_of(pair.left)]
    usable = [
        pair for pair in shared if len(shared) == 1 or not count_repeated(tables, other.table, RIGHT, [pair])
    ]
    if len(usable) == 1:
        return usable
    if shared:
        advice = f"Say “on” and the key ({listed([pair.name for pair in shared], 'or')})"
    else:
        advice = f"Name the key in each, as in “on COLUMN = {first.name}”"
    raise UserError(f"{base.name} and {other.name} have mostly different columns. {advice}, or say “stack”.")
