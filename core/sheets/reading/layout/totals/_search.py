"""The tree of which rows add up to which.

A row is believed when its evidence outweighs the doubt that its looks leave. Rows that prove little alone
may prove much together, so some readings take rows on trust. The one that explains the most wins.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf

from core.sheets.reading.layout.totals._reading import Reading
from core.sheets.reading.layout.totals._sums import (
    STATEMENT_ROWS,
    Entry,
    Sum,
    Tree,
    descendants,
)
from core.sheets.reading.layout.totals._suspects import MARKED, Label

_TELLING_DIGITS, _CONVINCING_DIGITS = 4, 8  # in one sum of a hierarchy, and in all of them
_MOST = 0.6
_DEEPEST = 8


def find_tree(entries: Sequence[Entry], units: Sequence[float]) -> Tree:
    """A total that doesn't add up is there too, with the rows that it seems to be for."""
    best = rules = Reading(entries, units, _plain_members(entries, units))
    for trusting in _readings(rules):
        for order in ((False, True), (True, False)):
            reading = trusting.read(order)
            if not reading.tree:
                break
            if (sure := _proven(reading)) != reading.tree.keys():
                reading = replace(reading, trusted=sure).read(order) if sure else rules
            stands = reading.tree and _proven(reading) == reading.tree.keys()
            if stands and (not best.tree or _score(reading) > _score(best)):
                best = reading
            if len(entries) > STATEMENT_ROWS and _is_complete(best):
                break
        if _is_complete(best):
            break
    return best.tree


def _plain_members(entries: Sequence[Entry], units: Sequence[float]) -> set[tuple[int, bool]]:
    """A row within a group that adds up is data, even if the books' own identities can make it of others,
    as they can Net Income in a balance sheet. Only a group's first may be worked out from the rows above.
    """
    strict = Reading(entries, units, sums_only=True)
    readings = [strict] if len(entries) <= STATEMENT_ROWS else []
    if readings and any(entry.suspect.doubt <= MARKED for entry in entries):
        readings.append(replace(strict, most_doubt=MARKED))  # a row may add up the two above it by chance
    if readings and any(entry.suspect.label is Label.RESULT for entry in entries):
        readings.append(replace(strict, trusted={entry.row for entry in entries}, only_children=False))
    members, suspects = set(), {entry.row: entry.suspect for entry in entries}
    for reading in (each.read([False]) for each in readings):
        for row in _proven(reading):
            found = reading.tree[row]
            if (
                len(found.wrong) < len(found.agreeing)
                and found.fit > -inf
                and suspects[row].label is not Label.RESULT
            ):
                for at, (term, _) in enumerate(found.terms):
                    if any(term.values) and not (term.summed or term.suspect.formula):
                        members |= {(term.row, True), (term.row, at == 0)}
    return members


def _readings(strict: Reading) -> Iterator[Reading]:
    """With no row taken on trust, then those that stand out, then any."""
    yield strict
    if marked := {entry.row for entry in strict.entries if entry.suspect.stands_out}:
        yield replace(strict, trusted=marked)
    rows = {e.row for e in strict.entries if e.count == 1 and e.suspect.doubt < inf and not e.suspect.dated}
    trusting = replace(strict, trusted=rows)
    if any(
        4 * len(_covered(trusting.read([upward]))) > len(strict.entries) for upward in (False, True) if rows
    ):
        yield replace(trusting, only_children=False)
        yield trusting


def _proven(reading: Reading) -> set[int]:
    """The totals that need no trust: by themselves, with their like, or as terms of one that is."""
    sure = {row for row, margin in reading.margins.items() if margin >= 0 or margin == -inf}
    if len(sure) < len(reading.tree):
        sure |= _proven_alike(reading) | _proven_hierarchy(reading)
    for row in reversed(reading.tree):
        if row in sure and reading.margins[row] > -inf:
            sure |= {
                term.row
                for term, _ in reading.tree[row].terms
                if term.summed and not _echoes(reading.tree, term)
            }
    return sure


def _echoes(tree: Tree, entry: Entry) -> bool:
    """Whether it only starts a run of equal rows, longer than any outline is deep."""
    for _ in range(_DEEPEST):
        if entry.row not in tree or len(tree[entry.row].terms) != 1:
            return False
        entry = tree[entry.row].terms[0][0]
    return True


def _proven_alike(reading: Reading) -> set[int]:
    """Rows that stand out in the same way pool their evidence, if most of them add up."""
    shapes = Counter(entry.suspect.shape for entry in reading.entries)
    alike = defaultdict(list)
    for entry in reading.subtotals:
        if entry.suspect.stands_out and reading.margins[entry.row] > -inf:
            alike[entry.suspect.shape].append(entry)
    sure = set()
    for shape, group in alike.items():
        sums = (reading.tree[entry.row] for entry in group)
        telling = [found for found in sums if not found.twin and _adds_something(reading.tree, found)]
        doubt = min(reading.tree[entry.row].evidence - reading.margins[entry.row] for entry in group)
        enough = sum(found.evidence + 0.5 for found in telling) >= doubt + 1
        if enough and 2 <= len(group) <= 4 * len(telling) and len(group) >= _MOST * shapes[shape]:
            sure |= {entry.row for entry in group}
    return sure


def _adds_something(tree: Tree, found: Sum) -> bool:
    """In a list where most counts are 1, each row is a copy of a copy of the next."""
    for _ in range(_DEEPEST):
        [(term, _), *more] = found.terms
        if more or term.count > 1 or term.row not in tree:
            return bool(more) or term.count > 1
        found = tree[term.row]
    return False


def _proven_hierarchy(reading: Reading) -> set[int]:
    """Among many rows, one or two add up their neighbours by chance. Most of a table doesn't."""
    tree = {row: found for row, found in reading.tree.items() if found.agreeing}
    used = {term.row for found in tree.values() for term, _ in found.terms}
    families = [list(descendants(tree, row)) for row in tree if row not in used]
    # A copy of a copy of one row proves no more than the first copy did.
    several = {row: found for row, found in tree.items() if sum(term.count for term, _ in found.terms) > 1}
    digits = {row: found.digits for row, found in several.items() if not found.twin}
    telling = {r for rows in families if any(digits.get(r, 0) >= _TELLING_DIGITS for r in rows) for r in rows}
    evidence = [digits[row] for row in telling if row in digits]
    if len(telling) < _MOST * len(reading.entries) or len(evidence) < 2 or sum(evidence) < _CONVINCING_DIGITS:
        return set()
    complete = len(used | tree.keys()) == len(reading.entries)
    # A small sum is believed only on a row that is filled in as the telling totals are.
    suspects = {entry.row: entry.suspect for entry in reading.entries}
    shapes = {suspects[row].filled for row in telling if row in tree}
    alike = {row for row in digits if suspects[row].filled in shapes or suspects[row].doubt <= MARKED}
    return {r for rows in families if complete or alike.intersection(rows) for r in rows if r in reading.tree}


def _covered(reading: Reading) -> set[int]:
    return {*reading.tree, *(term.row for found in reading.tree.values() for term, _ in found.terms)}


def _is_complete(reading: Reading) -> bool:
    """Every row is a total that adds up, or a term of one."""
    heads = any(e.suspect.outdented[True] and e.row not in reading.tree for e in reading.entries)
    return (
        -inf not in reading.margins.values() and len(_covered(reading)) == len(reading.entries) and not heads
    )


def _score(reading: Reading) -> float:
    # A total that only its parent or its like proves counts for a little of its evidence.
    return sum(
        -1 if margin == -inf else max(margin, 0) + max(reading.tree[row].evidence, 0) / 5
        for row, margin in reading.margins.items()
    )
