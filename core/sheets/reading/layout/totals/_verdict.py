"""Puts the findings together: each row that is left out, its kind, and the data rows it is made of."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from core.sheets._model import RowKind
from core.sheets.reading.cells._words import COMMON_TOTAL, PROFIT
from core.sheets.reading.layout.totals._asides import (
    Asides,
    certain_asides,
    footer,
    late_asides,
    parts,
    passable,
    ratios,
)
from core.sheets.reading.layout.totals._search import find_tree
from core.sheets.reading.layout.totals._sums import (
    NEAR,
    STATEMENT_ROWS,
    Entry,
    Sum,
    Tree,
    between,
    compare,
    descendants,
    picks,
    probes,
)
from core.sheets.reading.layout.totals._suspects import MARKED, Label, unnamed
from core.sheets.reading.layout.totals._unmatched import Context, explain, misplaced

_MAX_EXPLAINED = 24  # rows; where more fail to add up, they are no totals
_POOL = 12
_MAX_SKIPPED = 3


@dataclass(frozen=True)
class Total:
    entry: Entry
    kind: RowKind
    direct: Sum | None = None  # as the file works it out, from subtotals
    flat: Sum | None = None  # from data rows alone
    skipped: tuple[int, ...] = ()  # the rows of its group that it leaves out


@dataclass
class Verdict:
    totals: list[Total] = field(default_factory=list)
    data: list[Entry] = field(default_factory=list)
    doubtful: Total | None = None  # kept as data, but worth a word
    twice: dict[int, int] = field(
        default_factory=dict
    )  # subtotals kept as data, each with the total at fault


def judge(entries: list[Entry], context: Context) -> Verdict:
    units, asides = context.units, certain_asides(entries)
    shares, rates = parts(entries, context.titles), ratios(entries)
    entries = passable(entries, {*asides, *shares, *rates})
    tree = find_tree([entry for entry in entries if asides.get(entry.row) != "aside"], units)
    twice = _counted_twice(tree)
    tree = {row: made for row, made in tree.items() if row not in twice}
    terms = {term.row for found in tree.values() if found.agreeing for term, _ in found.terms}
    # A list of key figures may have a rate among them. In a statement it is worked out from the amounts.
    beside = (shares | rates if any(found.agreeing for found in tree.values()) else shares) - terms
    asides |= dict.fromkeys(beside - tree.keys(), "aside")
    entries = _explain_the_rest(entries, tree, asides, context)
    asides = footer(entries, tree) | asides
    asides = late_asides([e for e in entries if e.row not in asides], tree, context.titles, units) | asides
    data = [entry for entry in entries if entry.row not in tree and entry.row not in asides]
    if not data:
        return Verdict(data=entries)
    verdict, kinds = (
        Verdict(data=data, twice={r: t for r, t in twice.items() if _is_at_fault(entries, r, t)}),
        dict(asides),
    )
    order = {row: at for at, row in enumerate(tree)}  # each after its terms
    for entry in sorted(entries, key=lambda entry: order.get(entry.row, -1)):
        if entry.row in tree:
            flat, others = _flat(entry, tree, asides, data, units)
            kinds[entry.row] = kind = asides.get(entry.row) or _kind(entry, flat, tree, kinds, others)
            alone = kind == "total" and entry is entries[-1] and len(tree) == 1
            skipped = _skipped(entry, flat, data) if alone else ()
            verdict.totals.append(Total(entry, kind, tree[entry.row], flat, skipped))
        elif entry.row in asides:
            verdict.totals.append(Total(entry, asides[entry.row]))
    verdict.totals.sort(key=lambda total: total.entry.row)
    if data[-1] is entries[-1]:
        verdict.doubtful = _doubtful(data, units)
    return verdict


def _counted_twice(tree: Tree) -> dict[int, int]:
    """A SUM over a whole section takes in its subtotals too. They stay, so that my sums are the file's."""
    return {
        row: total
        for total, made in tree.items()
        if made.agreeing and (rows := {term.row for term, sign in made.terms if sign > 0})
        for row in rows & tree.keys()
        if tree[row].terms and all(term.row in rows for term, _ in tree[row].terms) and any(tree[row].values)
    }


def _is_at_fault(entries: Sequence[Entry], subtotal: int, total: int) -> bool:
    """An ordinary row that the file's own formula counts may equal its neighbours by chance."""
    part, whole = (between(entries, row, row)[0].suspect for row in (subtotal, total))
    return bool(whole.formula and (part.formula or part.label in (Label.TOTAL, Label.NAMED)))


def _explain_the_rest(entries: list[Entry], tree: Tree, asides: Asides, context: Context) -> list[Entry]:
    """Adds to the tree the totals whose terms are not their neighbours. Some get their figures moved."""
    counted = {term.row for found in tree.values() if found.agreeing for term, _ in found.terms}
    foot = {
        e.row
        for e in takewhile(
            lambda e: e.suspect.stands_out or e.suspect.bare or e.row in tree, reversed(entries)
        )
    }
    open_rows = [
        entry
        for entry in entries
        if entry.row not in asides
        and (not tree[entry.row].agreeing if entry.row in tree else entry.row not in counted)
        if entry.row in tree or entry.suspect.doubt <= MARKED or (entry.row in foot and entry.suspect.bare)
    ]
    # A total by its looks alone that no pass could place.
    unplaced = {entry.row for entry in open_rows if entry.suspect.is_total and entry.row not in tree}
    subtotals = [replace(e, summed=True) for e in entries if e.row in tree and tree[e.row].agreeing]
    moved, proven = {}, set()
    for entry in open_rows if len(open_rows) <= _MAX_EXPLAINED else ():
        others = unplaced | {e.row for e in open_rows if e.suspect.text == entry.suspect.text}
        data = [e for e in entries if not (e.row in tree or e.row in asides or e.row in others)]
        own = _flattened(tree, entry.row, asides)[0] if entry.row in tree else {}
        group = [row for row in data if row.row in own] or _rows_above(entry, entries, tree)
        # Only a summary at the top is made of totals further down. The books' identities make any other so.
        reached = [e for e in subtotals if e.row < entry.row] or subtotals
        pool = sorted(reached, key=lambda e: abs(e.row - entry.row))[:_POOL]
        found = [
            explain(entry, group, data, context),
            *picks(entry, pool, context.units),
        ]
        best = max(filter(None, found), key=lambda each: each.evidence, default=None)
        doubt = max(1.5, entry.suspect.doubt - (entry.row in foot)) if entry.row not in tree else 1
        if best and (
            best.evidence >= doubt or (best.agreeing and best.fit > 0 and entry.suspect.text in proven)
        ):
            if not any(entry.row in descendants(tree, term.row) for term, _ in best.terms if term.summed):
                tree[entry.row] = best
                proven.add(entry.suspect.text)
        elif entry.suspect.line and entry.suspect.label in (Label.TOTAL, Label.NAMED):
            placed = (misplaced(entry.suspect.line, rows, context.units) for rows in (group, data))
            if (place := next(filter(None, placed), None)) and place[1].evidence >= doubt:
                moved[entry.row], tree[entry.row] = replace(entry, values=place[0]), place[1]
    for entry in open_rows:
        made = tree.get(entry.row)
        if made and not made.agreeing and _is_of_something_else(entry, made, tree):
            del tree[entry.row]
            asides[entry.row] = "aside"
        elif entry.row in unplaced and entry.row not in tree:
            tree[entry.row] = _headed(entry, entries, tree, context.units)
    _find_summaries(entries, subtotals, tree, asides, context.units)
    return [moved.get(entry.row, entry) for entry in entries]


def _is_of_something_else(entry: Entry, made: Sum, tree: Tree) -> bool:
    """Under a total that does add up, "Sum of those over 50" is no second attempt at it."""
    term = made.terms[0][0] if len(made.terms) == 1 else None
    return bool(
        term and term.summed and any(entry.values) and (term.row not in tree or tree[term.row].agreeing)
    )


def _rows_above(entry: Entry, entries: list[Entry], tree: Tree) -> list[Entry]:
    """Back to the start of its group."""
    rows: list[Entry] = []
    for row in reversed(between(entries, 0, entry.row - 1)):
        if row.row in tree or row.optional or (rows and rows[-1].opens):
            break
        rows.append(row)
    return rows[::-1]


def _headed(entry: Entry, entries: list[Entry], tree: Tree, units: Sequence[float]) -> Sum:
    """A total that doesn't add up and has no rows above it is for those below, if it is about their size."""
    below = [e for e in entries if e.row > entry.row and e.row not in tree and not e.optional]
    found = compare(entry.values, tuple((e, 1) for e in below if entry is entries[0]), units)
    return found if found.distance < NEAR else compare(entry.values, (), units)


def _find_summaries(
    entries: list[Entry], subtotals: list[Entry], tree: Tree, asides: Asides, units: Sequence[float]
) -> None:
    """A summary lists the subtotals again under their names, above or below the lines that they add up."""
    named = {
        (unnamed(e.suspect.text), e.values): e for e in subtotals if tree[e.row].terms[1:] and any(e.values)
    }
    for entry in entries if named and len(entries) <= STATEMENT_ROWS else ():
        twin = named.get((name := unnamed(entry.suspect.text), entry.values))
        if twin and name and entry.row not in tree and entry.row not in descendants(tree, twin.row):
            tree[entry.row] = compare(entry.values, ((twin, 1),), units)
            asides[entry.row] = "aside"


def _flat(
    entry: Entry, tree: Tree, asides: Asides, data: list[Entry], units: Sequence[float]
) -> tuple[Sum, set[RowKind]]:
    signs, others = _flattened(tree, entry.row, asides)
    rows = between(data, min(signs, default=0), max(signs, default=0))
    flat = compare(entry.values, tuple((row, signs[row.row]) for row in rows if row.row in signs), units)
    if others and not flat.agreeing:  # its terms may be totals of parts that I couldn't place
        whole = compare(entry.values, tuple((row, 1) for row in between(data, 0, entry.row)), units)
        if whole.agreeing and not (whole.wrong or whole.twin):
            return whole, set()
    return flat, others


def _flattened(tree: Tree, row: int, asides: Asides) -> tuple[dict[int, int], set[RowKind]]:
    """The sign of each data row in a total, and the kinds of its other terms."""
    signs, others, pending = Counter[int](), set[RowKind](), [(row, 1, 0)]
    while pending:
        at, sign, depth = pending.pop()
        if at in tree and depth <= len(tree):
            pending += [(term.row, sign * own, depth + 1) for term, own in tree[at].terms]
        elif at in asides:
            others.add(asides[at])
        else:
            signs[at] += sign
    return {at: 1 if sign > 0 else -1 for at, sign in signs.items() if sign}, others


def _kind(entry: Entry, flat: Sum, tree: Tree, kinds: Asides, others: set[RowKind]) -> RowKind:
    suspect, direct = entry.suspect, tree[entry.row]
    signs = {sign for _, sign in (flat if suspect.label is Label.NAMED else direct).terms}
    totalled = suspect.label in (Label.TOTAL, Label.NAMED)
    if "aside" in others and direct.agreeing:
        plainly = suspect.label is Label.TOTAL or (totalled and COMMON_TOTAL.search(suspect.text))
        return "total" if plainly and direct.terms[1:] and direct.terms[0][0].summed else "aside"
    if "balance" in others and direct.agreeing and not totalled:
        return "balance"
    twin, *more = [term for term, _ in direct.terms if any(term.values)] or [entry]
    if twin.summed and not more and twin.suspect.text.strip("* ") == suspect.text.strip("* ") != "":
        return "aside"
    if len(signs) > 1 or PROFIT.search(suspect.text):
        return "result"
    if twin.summed and not more:
        return kinds.get(twin.row, "total")
    # Where costs are negative, a result is a plain sum: of another result, or of unlike subtotals.
    figures = [term.values[column] for column, _, _ in probes(entry) for term, _ in direct.terms]
    unlike = len({figure > 0 for figure in figures if figure}) > 1
    built = (
        sum(term.summed or term.row in tree for term, _ in direct.terms) > 1 or suspect.label is Label.RESULT
    )
    follows = any(kinds.get(term.row) == "result" for term, _ in direct.terms[:1])
    return "result" if not totalled and (follows or (unlike and built)) else "total"


def _skipped(entry: Entry, flat: Sum, data: list[Entry]) -> tuple[int, ...]:
    """The row or two, next to each other, that a table's one total leaves out."""
    counted = {term.row for term, _ in flat.terms}
    left = [
        at for at, e in enumerate(data) if e.row not in counted and any(e.values[c] for c in flat.agreeing)
    ]
    few = left and left[-1] - left[0] < min(_MAX_SKIPPED, len(counted) - 1) and left[0] > 0
    return tuple(data[at].row for at in left) if few and entry.suspect.label is Label.TOTAL else ()


def _doubtful(data: list[Entry], units: Sequence[float]) -> Total | None:
    """The last row, if it is about the sum of its group but could be data."""
    *rows, last = data
    start = max((at for at, entry in enumerate(rows) if entry.opens), default=0)
    for group in (rows, rows[start:]) if last.suspect.line and not last.suspect.described else ():
        found = compare(last.values, tuple((entry, 1) for entry in group), units)
        near = last.suspect.label is not Label.OTHER and found.distance < NEAR
        if (
            sum(e.count for e in group) > 2
            and any(last.values)
            and (near or len(found.agreeing) >= max(1, len(found.wrong)))
        ):
            return Total(last, "total", found)
    return None
