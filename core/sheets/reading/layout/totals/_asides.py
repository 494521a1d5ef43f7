"""Rows that stand among a table's figures without being more of them: balances, parts, ratios, memos."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from statistics import median

from core.sheets._model import RowKind
from core.sheets.reading.cells._lines import Cell, kind_of
from core.sheets.reading.cells._words import (
    BALANCE_WORD,
    BOTTOM_LINE,
    BREAKDOWN,
    MEMO,
    MEMO_TITLE,
    NAME_TOO,
    NOT_MONEY,
    PART,
    PROFIT,
    RATIO,
    TURNOVER,
)
from core.sheets.reading.layout.totals._sums import (
    ROUNDING_SHARE,
    STATEMENT_ROWS,
    Entry,
    Tree,
    between,
    compare,
    descendants,
    probes,
)
from core.sheets.reading.layout.totals._suspects import Label, unnamed

_MOST, _DATED = 0.6, 0.8
_MAX_FOOT_LINES, _FOOT_CELLS = 12, 3
_LARGE, _FRACTION = 50, 1.5  # a usual figure, and one that can only be a rate beside it
_REPEATED_DIGITS = 5
_ROWS_TO_A_JOTTING = 4

Asides = dict[int, RowKind]  # by row


def certain_asides(entries: Sequence[Entry]) -> Asides:
    """Balances, and averages and the like at the foot, which no sum can confirm."""
    foot = len(entries)
    while foot and (_is_plain_total(entries[foot - 1]) or entries[foot - 1].suspect.label is Label.STATISTIC):
        foot -= 1
    if entries[foot + 1 :] and _is_plain_total(entries[foot + 1]) and not entries[foot].suspect.bare:
        foot += bool(NAME_TOO.fullmatch(entries[foot].suspect.text))
    several = len(entries) > foot + 1 or any(entry.opens for entry in entries[foot:])
    found: Asides = {
        entry.row: "aside"
        for entry in entries[foot:]
        if entry.suspect.label is Label.STATISTIC and foot > 1 and (several or entry.suspect.bare)
    }
    balances = [entry.row for entry in entries if entry.suspect.label is Label.BALANCE]
    others = sum(entry.count for entry in entries) - len(balances)
    if len(balances) <= others + (others > 1):  # one may open the table, and one follow each row
        found |= dict.fromkeys(balances, "balance")
        found |= dict.fromkeys(_turnovers(entries), "aside")
    return found | dict.fromkeys(_jottings(entries), "aside")


def _turnovers(entries: Sequence[Entry]) -> Iterator[int]:
    """A statement's two sides, on a row each or on one. A shop's takings have only one side."""
    run: list[Entry] = []
    for entry in entries if any(e.suspect.label is Label.BALANCE for e in entries) else ():
        if entry.suspect.label is Label.BALANCE and run and (len(run) == 2 or _filled(run[0]) == 2):
            yield from (each.row for each in run if not run[2:])
        cells = entry.suspect.line.cells.values() if entry.suspect.line and entry.suspect.dated else ()
        run = [*run, entry] if any(isinstance(c, str) and TURNOVER.fullmatch(c) for c in cells) else []


def _jottings(entries: Sequence[Entry]) -> list[int]:
    """Last rows with words among their figures, and neither a description nor the figure all others have."""
    foot = list(
        takewhile(
            lambda e: e.suspect.annotated and e.suspect.hollow and kind_of(e.suspect.text) == "date",
            reversed(entries),
        )
    )
    rows = entries[: len(entries) - len(foot)] if foot else []
    always = [c for c, cells in enumerate(zip(*(e.values for e in rows), strict=True)) if None not in cells]
    lacking = [entry.row for entry in foot if any(entry.values[column] is None for column in always)]
    return lacking if len(foot) * _ROWS_TO_A_JOTTING <= len(rows) else []


def footer(entries: Sequence[Entry], tree: Tree) -> Asides:
    """Under a list of dated entries, the few lines with no date that a gap or a total sets off."""
    seen = [entry for entry in entries if entry.suspect.line and entry.row not in tree]
    foot = list(takewhile(lambda e: e.suspect.line and not e.suspect.dated, reversed(entries)))[::-1]
    rows = [entry for entry in seen if foot and entry.row < foot[0].row]
    if not rows or len(foot) > _MAX_FOOT_LINES or sum(e.suspect.dated for e in rows) < _DATED * len(rows):
        return {}
    width = min(_FOOT_CELLS + 1, max(len(e.suspect.line.cells) for e in rows if e.suspect.line))
    # Words where the others have their date.
    first = next(min(line.cells) for e in rows if e.suspect.dated and (line := e.suspect.line))
    dated = all(kind_of(line.first) == "date" for e in rows if e.suspect.dated and (line := e.suspect.line))
    worded = {
        e.row for e in foot if dated and e.suspect.line and _is_words(e.suspect.line.cells.get(first, 0.0))
    }
    apart = (at for at, e in enumerate(foot) if e.opens or e.optional or e.row in tree or e.row in worded)
    start = next(apart, len(foot))
    added = {t.row for made in tree.values() if made.agreeing and not made.twin for t, _ in made.terms}
    return {
        entry.row: "balance" if BALANCE_WORD.search(entry.suspect.text) else "aside"
        for entry in foot[start:]
        if entry.row in worded or (entry.suspect.line and len(entry.suspect.line.cells) < width)
        if entry.row not in added
        if entry.row not in tree or (tree[entry.row].twin and BALANCE_WORD.search(entry.suspect.text))
    }


def _is_words(cell: Cell) -> bool:
    """Rather than a date that I can't read, or one word such as Pending."""
    return kind_of(cell) == "text" and len(str(cell).split()) > 1 and not any(map(str.isdigit, str(cell)))


def _is_plain_total(entry: Entry) -> bool:
    """Just "Total", or "Total spend" on a row that lacks what data rows have."""
    return entry.suspect.label is Label.TOTAL or (entry.suspect.label is Label.NAMED and entry.suspect.bare)


def _size(entry: Entry) -> float:
    return max((abs(value) for value in entry.values if value), default=0)


def parts(entries: Sequence[Entry], titles: Mapping[int, str]) -> set[int]:
    """The "of which" lines, and those listed with one or under such a title while their whole has room."""
    found: set[int] = set()
    for at, (whole, first) in enumerate(pairwise(entries), start=1):
        titled = any(PART.match(titles.get(row, "")) for row in range(whole.last + 1, first.row))
        if (
            whole.row in found
            or whole.suspect.label is Label.PART
            or not (titled or first.suspect.label is Label.PART)
        ):
            continue
        indent = first.suspect.indent
        for column, figure, leeway in probes(whole):
            room, listing = abs(figure) + leeway, titled or whole.suspect.indent < indent
            for entry in entries[at:]:
                room -= abs(entry.values[column] or 0)
                beside = listing and entry.suspect.indent == indent and room >= 0
                listed = (beside or entry.suspect.indent > indent) and (entry is first or not entry.opens)
                if not (listed or entry.suspect.label is Label.PART):
                    break
                found.add(entry.row)
    return found


def ratios(entries: Sequence[Entry]) -> set[int]:
    """Lines of percentages among amounts."""
    if len(entries) > STATEMENT_ROWS:
        return set()
    large = median(map(_size, entries)) >= _LARGE
    found = set()
    for entry in entries:
        size, suspect = _size(entry), entry.suspect
        fractions = large and size < _FRACTION and sum(bool(v and v % 1) for v in entry.values) > 1
        worded = size <= (100 if large else _FRACTION) and RATIO.search(suspect.text)
        if size and not suspect.dated and (suspect.percent or fractions or worded):
            found.add(entry.row)
    return found


def late_asides(
    entries: Sequence[Entry], tree: Tree, titles: Mapping[int, str], units: Sequence[float]
) -> Asides:
    """Those that show only beside the table's totals."""
    sure = [entry for entry in entries if (made := tree.get(entry.row)) and made.agreeing and made.terms]
    if not sure or len(entries) > STATEMENT_ROWS:
        return {}
    terms = {term.row for found in tree.values() for term, _ in found.terms}
    loose = [e for e in entries if e.row not in terms and e.row not in tree and not e.suspect.dated]
    found: Asides = dict.fromkeys(_memos(entries, loose, sure, tree, titles), "aside")
    found |= dict.fromkeys(_second_breakdowns(sure, tree, titles), "aside")
    found |= dict.fromkeys(_form_lines(entries, sure, tree), "aside")
    for entry in loose:
        if _repeats(entry, entries, tree, terms, units):
            found[entry.row] = "aside"
        elif entry.row > sure[0].row and PROFIT.search(entry.suspect.text) and not entry.suspect.described:
            found.setdefault(entry.row, "result")  # of terms that aren't all in the table
    for entry in entries:
        if kind := next(filter(None, (_runs_on(entry, flow) for flow in sure if flow is not entry)), None):
            found[entry.row] = kind
    return found


def _runs_on(entry: Entry, flow: Entry) -> RowKind | None:
    """Across the months, a figure that grows by `flow` is its running total, or a balance."""
    levels, steps = [v or 0 for v in entry.values], [v or 0 for v in flow.values]
    if len(levels) < 3 or entry.suspect.dated:
        return None
    for late in (1, 0):  # a closing balance has its own month's flow in it, and an opening one doesn't
        fits = [
            abs(after - before - step) <= abs(step) * ROUNDING_SHARE
            for (before, after), step in zip(pairwise(levels), steps[late:], strict=False)
            if step or after != before
        ]
        if fits[1:] and fits[0] and fits[1] and fits.count(False) <= 1:  # a last column may be the year's
            return "aside" if late and levels[0] == steps[0] else "balance"
    return None


def _repeats(
    entry: Entry, entries: Sequence[Entry], tree: Tree, terms: set[int], units: Sequence[float]
) -> bool:
    """A key figure that the statement also has in its place."""
    name, statement = unnamed(entry.suspect.text), any(sign < 0 for s in tree.values() for _, sign in s.terms)
    for other in entries if any(entry.values) else ():
        if other.values == entry.values and (other.row in tree or (statement and other.row in terms)):
            telling = compare(entry.values, ((other, 1),), units).digits >= _REPEATED_DIGITS
            if (name and name == unnamed(other.suspect.text)) or (telling and other.row in tree):
                return True
    return False


def _second_breakdowns(sure: Sequence[Entry], tree: Tree, titles: Mapping[int, str]) -> Iterator[int]:
    """The same total again, by something else. A balance sheet's sides are equal too, and both stay."""
    for first, second in ((a, b) for at, b in enumerate(sure) for a in sure[:at] if a.values == b.values):
        own, rows = set(descendants(tree, first.row)), set(descendants(tree, second.row))
        names = [{term.suspect.text for term, _ in tree[total.row].terms} for total in (first, second)]
        if own & rows or names[0] & names[1] or not any(first.values):
            continue
        above = [title for row, title in titles.items() if max(own) < row < min(rows)]
        alike = first.suspect.label is Label.NAMED and first.suspect.text == second.suspect.text
        if alike or any(BREAKDOWN.search(title) or PART.match(title) for title in above):
            yield from rows


def _memos(
    entries: Sequence[Entry], loose: list[Entry], sure: Sequence[Entry], tree: Tree, titles: Mapping[int, str]
) -> Iterator[int]:
    """Rows in no total that comment on the figures: "% change", "Last year", "Headcount", assumptions."""
    for row, title in titles.items():
        if MEMO_TITLE.search(title):
            under = [entry for entry in loose if entry.row > row]
            if row < sure[-1].row:
                under = under[:1] + list(takewhile(lambda entry: not entry.opens, under[1:]))
                under = [
                    entry for entry in under if all(e in loose for e in between(entries, row, entry.row))
                ]
            yield from (entry.row for entry in under)
    closing = [e for e in sure if _covers(e, entries, tree)]
    bottom = [e for e in closing if BOTTOM_LINE.search(e.suspect.text)]
    totalled = max((e.row for e in entries if e.suspect.label in (Label.TOTAL, Label.NAMED)), default=0)
    after = [entry for entry in loose if closing and entry.row > closing[-1].row]
    for entry in loose:
        if bottom and (entry.row > max(bottom[-1].row, totalled) or NOT_MONEY.search(entry.suspect.text)):
            yield entry.row
    if after and closing[-1].suspect.label is Label.TOTAL:
        yield from (
            e.row for e in takewhile(lambda e: e.suspect.hollow or MEMO.search(e.suspect.text), after)
        )


def _form_lines(entries: Sequence[Entry], sure: Sequence[Entry], tree: Tree) -> Iterator[int]:
    """Under an invoice's subtotal, the tax, carriage and payments. They have an amount and little else."""
    subtotal = next((e for e in sure if e.suspect.label is Label.TOTAL and _covers(e, entries, tree)), None)
    items = [e for e in entries if subtotal and e.row < subtotal.row and e.row not in tree]
    foot = [entry for entry in entries if subtotal and entry.row > subtotal.row]
    detailed = sum(_filled(entry) > 1 for entry in items) > _MOST * len(items)
    if any(entry.row in tree for entry in foot) and all(_filled(e) < 3 for e in foot):
        lines = [entry for entry in foot if entry.row not in tree]
        if all(
            entry.suspect.hollow or (detailed and _filled(entry) < 2 and not entry.suspect.described)
            for entry in lines
        ):
            yield from (entry.row for entry in lines)


def _filled(entry: Entry) -> int:
    return sum(value is not None for value in entry.values)


def _covers(total: Entry, entries: Sequence[Entry], tree: Tree) -> bool:
    """Whether it is made of most of the rows above it."""
    rows = list(descendants(tree, total.row))
    return total.row == max(rows) and len(rows) >= _MOST * len(between(entries, 0, total.row))


def passable(entries: Sequence[Entry], rows: set[int]) -> list[Entry]:
    return [replace(entry, optional=True) if entry.row in rows else entry for entry in entries]
