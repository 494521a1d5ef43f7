"""One reading of a table's rows.

A pass goes down the rows or up them. Each row that is made of the latest ones takes their place, so that it
can be a term in its turn.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise
from math import inf, log10

from core.sheets.reading.layout.totals._sums import (
    NEAR,
    STATEMENT_ROWS,
    Entry,
    Sum,
    Tree,
    between,
    compare,
    differences,
    picks,
    probes,
    starts_group,
    sums,
)
from core.sheets.reading.layout.totals._suspects import MARKED, Label

_WORK = 30_000  # entries looked at in one pass, which sets how far back each row may reach
_LEAST_REACH, _PLAIN_REACH = 20, 1000
_SIGNED_REACH = (8, 60)  # for a difference: before any sign of a statement, and after
_POOL = 8
_TELLING_COLUMNS = 64
_TRUSTED_DIFFERENCE = 4  # the evidence that one needs even on trust


@dataclass
class Reading:
    """The rules of one reading, and what it has found."""

    entries: Sequence[Entry]
    units: Sequence[float]
    barred: Collection[tuple[int, bool]] = ()  # rows that are no totals, going down or going up
    trusted: Collection[int] = ()
    only_children: bool = True  # two equal rows are a group of one, or two members of a larger one
    sums_only: bool = False
    most_doubt: float = inf
    tree: Tree = field(default_factory=dict)
    margins: dict[int, float] = field(default_factory=dict)  # evidence less doubt
    subtotals: list[Entry] = field(default_factory=list)

    def read(self, order: Iterable[bool]) -> "Reading":
        fresh, roots = replace(self, tree={}, margins={}, subtotals=[]), list(self.entries)
        for upward in order:
            roots = _turned(fresh._fold(_turned(roots), True)) if upward else fresh._fold(roots, False)
        return fresh

    def _fold(self, roots: list[Entry], upward: bool) -> list[Entry]:
        stack: list[Entry] = []
        reach = max(_LEAST_REACH, _WORK // (1 + sum(entry.suspect.doubt <= MARKED for entry in roots)))
        passable = False
        for entry in roots:
            last = entry is roots[-1]
            doubt = self._doubt(entry, upward, last)
            found = None
            if doubt < inf and stack:
                recent = stack if last or len(stack) <= reach else _recent(stack, reach, entry)
                views = [[e for e in recent if not e.optional], recent] if passable else [recent]
                found = self._explain(entry, views, doubt, upward)
            if found:
                entry = self._take(entry, found, stack, doubt)
            elif entry.suspect.is_total and not entry.summed and doubt < inf:
                entry = replace(entry, optional=True)
            passable |= entry.optional
            stack.append(entry)
        return stack

    def _doubt(self, entry: Entry, upward: bool, last: bool) -> float:
        suspect, rows = entry.suspect, len(self.entries)
        barred = (entry.row, upward) in self.barred or suspect.doubt > self.most_doubt
        if entry.summed or barred or (entry.optional and not suspect.is_total):
            return inf
        doubt = suspect.doubt - (2 + upward) * suspect.outdented[upward] - entry.closes - 0.5 * last
        doubt += 2 * (upward and suspect.label is Label.RESULT)
        if doubt <= MARKED or last:
            return doubt
        if rows > STATEMENT_ROWS and entry.row not in self.trusted and not suspect.stands_out:
            return inf
        return doubt + max(0, log10(rows) - 1.5)

    def _explain(self, entry: Entry, views: list[list[Entry]], doubt: float, upward: bool) -> Sum | None:
        written = self._written(entry) if entry.suspect.formula else None
        if written and (written.terms[0][0].row > entry.row) != upward:
            return None
        if written and (written.agreeing or not any(entry.values)):
            return written
        marked, trusted = doubt <= MARKED, entry.row in self.trusted
        plainly = upward or self.sums_only or entry.suspect.dated
        statement = (
            not plainly
            and len(self.entries) <= STATEMENT_ROWS
            and (marked or not _keeps_step(entry, views[-1]))
        )
        reach = len(views[-1]) if marked or entry.closes else _PLAIN_REACH
        found = [each for view in views for each in sums(entry, view, self.units, reach, marked)]
        if statement and not any(each.fit > 0 and not each.wrong and each.terms[1:] for each in found):
            reach = _SIGNED_REACH[marked or any(m >= 0 for m in self.margins.values())]
            found += [each for view in views for each in differences(entry, view, self.units, reach, marked)]
        # Revenue is also cost plus gross profit, but it is the profit that was worked out.
        found = [each for each in found if not (upward and _is_worked_out(each.terms[0][0], entry))]
        best = max(
            (each for each in found if _holds(each, marked, entry.suspect.label is not Label.OTHER)),
            key=_strength,
            default=None,
        )
        if best and (_margin(best, doubt) >= 0 or (trusted and self._is_trustworthy(best))):
            return best
        if statement and doubt <= MARKED + 1 and self.subtotals:
            above = between(self.entries, 0, entry.row - 1)[-_SIGNED_REACH[1] :]
            leaves = [e for e in above if e.row not in self.tree]
            pools = ((self.subtotals[-_POOL:] + leaves[-_POOL:], 3), (self.subtotals[-2:] + leaves, 2))
            found = [each for pool, most in pools for each in picks(entry, pool, self.units, most)]
            best = max(found, key=_strength, default=None)
            if best and not best.wrong and _margin(best, max(doubt, 1)) >= 0:
                return best
        return None if upward else self._presumed(entry, views[0], doubt)

    def _is_trustworthy(self, found: Sum) -> bool:
        if any(sign < 0 for _, sign in found.terms):
            return found.evidence >= _TRUSTED_DIFFERENCE
        return bool(found.terms[1:]) or (self.only_children and not (found.wrong or found.rounded))

    def _written(self, entry: Entry) -> Sum | None:
        formula, known = entry.suspect.formula, {e.row: e for e in self.subtotals[-_PLAIN_REACH:]}
        assert formula
        terms = tuple(
            (known.get(term.row, term), sign)
            for first, last, sign in formula.spans
            for term in between(self.entries, first, last)
            if not (formula.skips_subtotals and term.suspect.formula)
        )
        one_sided = len({term.row > entry.row for term, _ in terms}) == 1
        return compare(entry.values, terms, self.units, 5) if one_sided else None

    def _presumed(self, entry: Entry, stack: list[Entry], doubt: float) -> Sum | None:
        """The rows of a total that doesn't add up, if it is too plainly a total to be data."""
        suspect, lengths = entry.suspect, range(1, len(stack) + 1)
        if doubt > MARKED or (suspect.described and not entry.closes and len(self.entries) > STATEMENT_ROWS):
            return None
        if not (
            suspect.may_be_wrong
            and stack
            and (entry.values or suspect.label is Label.TOTAL or suspect.hollow)
        ):
            return None
        if not any(entry.values) and 0 in entry.values:
            return compare(entry.values, (), self.units) if doubt <= 1 else None  # of no lines
        runs, running = [], 0.0
        column, figure, _ = next(iter(probes(entry)), (0, 0.0, 0))
        for length in lengths:
            running += (stack[-length].values[column] or 0) if figure else 0
            if starts_group(stack, length):
                runs.append((min(abs(running - figure) / (abs(figure) or 1), 2 * NEAR), length))
        _, length = min(runs)
        group = compare(entry.values, tuple((e, 1) for e in stack[-length:]), self.units)
        near = (bool(group.agreeing) or group.distance < NEAR) and sum(e.count for e, _ in group.terms) > 1
        if not near and stack[-1].summed and any(entry.values):
            # After the last subtotal, it is for more than I can tell.
            final = entry.row == self.entries[-1].row and doubt <= 1
            return (
                replace(compare(entry.values, tuple((e, 1) for e in stack), self.units), fit=-inf)
                if final
                else None
            )
        loose = sum(e.count for e, _ in group.terms if e.suspect.label is not suspect.label)
        plausible = suspect.hollow or suspect.names_group or (loose > 1 and group.distance < 0.5)
        mixed = any(
            _is_worked_out(e, entry) or (e.suspect.label is Label.NAMED and not e.summed)
            for e, _ in group.terms[1:]
        )
        if (
            suspect.label is Label.NAMED
            and any(entry.values)
            and not suspect.hollow
            and (mixed or not (near or plausible))
        ):
            return None
        precedent = any(e.suspect.label is suspect.label for e in self.subtotals[-3:])
        return replace(group, fit=-inf) if 1.5 * near + precedent + bool(group.agreeing) >= doubt else None

    def _take(self, entry: Entry, found: Sum, stack: list[Entry], doubt: float) -> Entry:
        """Puts a total in the place of its terms. One whose terms lie elsewhere may be passed over."""
        self.tree[entry.row], self.margins[entry.row] = found, _margin(found, doubt)
        if len(found.terms) == 1 and self.margins.get(found.terms[0][0].row, 0) < 0 and found.fit > -inf:
            # Equal rows are common, so repeating one that is only trusted shows little.
            self.margins[entry.row] = min(self.margins[entry.row], 2 - doubt)
        wanted, length = {term.row for term, _ in found.terms}, 0
        while wanted and length < len(stack):
            term = stack[-length - 1]
            if term.row not in wanted and not term.optional and any(term.values):
                break
            wanted.discard(term.row)
            length += 1
        apart = bool(wanted) or not length
        opens = entry.opens if apart else stack[-length].opens
        if not apart:
            del stack[-length:]
        values = tuple(made if v is None else v for v, made in zip(entry.values, found.values, strict=True))
        count = sum(term.count for term, _ in found.terms)
        self.subtotals.append(
            replace(entry, values=values, count=count, opens=opens, summed=True, optional=bool(wanted))
        )
        return self.subtotals[-1]


def _recent(stack: list[Entry], reach: int, entry: Entry) -> list[Entry]:
    """The latest entries. A group that is longer is kept whole, for a row that may close it."""
    length = reach
    while (
        not entry.suspect.described
        and length < min(len(stack), _PLAIN_REACH)
        and not starts_group(stack, length)
    ):
        length += 1
    return stack[-length:]


def _keeps_step(entry: Entry, stack: list[Entry]) -> bool:
    """In a schedule that moves by equal steps, any row can be made of the three above it."""
    if len(stack) < 3 or entry.suspect.label is Label.RESULT:
        return False
    filled = filter(any, zip(*(e.values for e in (*stack[-3:], entry)), strict=True))
    columns = list(islice(filled, _TELLING_COLUMNS))
    uneven = (c for c in columns if len({round((b or 0) - (a or 0), 2) for a, b in pairwise(c)}) > 1)
    half = (len(columns) + 1) // 2
    return len(list(islice(uneven, half))) < half


def _is_worked_out(term: Entry, total: Entry) -> bool:
    """By its label, or since it stands no further in than the total does, unlike the rows before it."""
    level = term.suspect.outdented[False] and term.suspect.indent <= total.suspect.indent
    return not term.summed and (level or term.suspect.is_result)


def _holds(found: Sum, marked: bool, labelled: bool) -> bool:
    """Beside an ordinary label, figures that don't add up must be outnumbered by those that do."""
    signed = any(sign < 0 for _, sign in found.terms) or not labelled
    slight = not marked or (found.digits < _TRUSTED_DIFFERENCE and len(found.wrong) >= len(found.agreeing))
    if found.wrong and slight and any(sign < 0 for _, sign in found.terms):
        return False
    if found.wrong and sum(term.count for term, _ in found.terms) < 2:
        return False
    agreeing, wrong = len(found.agreeing), len(found.wrong)
    return agreeing > 0 and (
        not wrong or (marked and not signed) or (agreeing >= wrong and (marked or agreeing > 1))
    )


def _strength(found: Sum) -> float:
    return found.evidence - 3 * len(found.wrong)


def _margin(found: Sum, doubt: float) -> float:
    # Any figure is the sum of two others far more often than of five.
    pair = doubt > MARKED and 0 < len(found.terms) < 3 and not found.terms[0][0].summed
    return found.evidence - doubt - pair


def _turned(entries: list[Entry]) -> list[Entry]:
    return [
        e if e.opens == e.closes else replace(e, opens=e.closes, closes=e.opens) for e in reversed(entries)
    ]
