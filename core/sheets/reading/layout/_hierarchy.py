"""Finds unlabelled subtotals at uneven depths, as in a budget by department and team."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.sheets.reading.layout._sums import ROUNDING_SHARE, Entry, add, compare

_TELLING_DIGITS = 4  # in one sum
_CONVINCING_DIGITS = 8  # in all of them
_COVERED_SHARE = 0.6
_MAX_MEMBERS = 1000
_MAX_TRIES = 3  # among zeros, a great many runs have one sum
_MAX_SIGNED_MEMBERS = 40  # where a sum that is already too big may still come back down


@dataclass(frozen=True)
class _Node:
    entry: Entry
    members: tuple["_Node", ...] = ()
    digits: int = 0

    def walk(self) -> Iterator["_Node"]:
        nodes = [self]
        while nodes:
            yield (node := nodes.pop())
            nodes += node.members


def subtotal_rows(rows: Sequence[Entry], units: Sequence[float]) -> dict[int, int]:
    """The rows that add up their neighbours, each with the last row of its group.

    There are none unless most of the table is built that way.
    """
    key = max(range(len(units)), key=lambda column: sum(abs(row.values[column] or 0) for row in rows))
    readings = (
        _convincing(_forest(ordered, key, units, only_children), len(rows))
        for ordered in (rows, rows[::-1])
        # Two equal rows are a group of one, or two members of a larger one.
        for only_children in (False, True)
    )
    return max(readings, key=lambda reading: reading[0])[1]


def _forest(rows: Sequence[Entry], key: int, units: Sequence[float], only_children: bool) -> list[_Node]:
    """Each row that adds up the last few takes their place, so that it can be a member in its turn."""
    signed = any((row.values[key] or 0) < 0 for row in rows)
    stack: list[_Node] = []
    for row in rows:
        node = _Node(row)
        for length in _runs_near(row.values[key] or 0, stack, key, signed):
            members = stack[-length:]
            check = compare(row, add([member.entry for member in members]), (length, length, True), units)
            if check.agrees if length > 1 else only_children and not (check.wrong or check.rounded):
                node = _Node(row, tuple(members), check.digits if length > 1 else 0)
                del stack[-length:]
                break
        stack.append(node)
    return stack


def _runs_near(target: float, stack: Sequence[_Node], key: int, signed: bool) -> list[int]:
    """How many of the last rows make about `target`, the closest first."""
    near, running, slack = [], 0.0, abs(target) * ROUNDING_SHARE
    for length in range(1, min(len(stack), _MAX_SIGNED_MEMBERS if signed else _MAX_MEMBERS) + 1):
        running += stack[-length].entry.values[key] or 0
        if not target or (not signed and running > target + slack):
            break
        if abs(running - target) <= slack:
            near.append((abs(running - target), length))
    return [length for _, length in sorted(near)[:_MAX_TRIES]]


def _convincing(roots: Sequence[_Node], rows: int) -> tuple[tuple[int, int], dict[int, int]]:
    """A score, and the subtotals. Among many rows, one or two add up their neighbours by chance."""
    telling = [node for root in roots if _is_telling(root) for node in root.walk()]
    sums = [node.digits for node in telling if node.members[1:]]
    if len(telling) < _COVERED_SHARE * rows or len(sums) < 2 or sum(sums) < _CONVINCING_DIGITS:
        return (0, 0), {}
    all_groups = all(root.members for root in roots)
    groups = [root for root in roots if all_groups or any(node.members[1:] for node in root.walk())]
    nodes = (node for root in groups for node in root.walk() if node.members)
    subtotals = {node.entry.row: max(each.entry.row for each in node.walk()) for node in nodes}
    return (sum(sums), -len(roots)), subtotals


def _is_telling(root: _Node) -> bool:
    return any(node.digits >= _TELLING_DIGITS for node in root.walk())
