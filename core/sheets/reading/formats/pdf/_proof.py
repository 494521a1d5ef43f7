"""Whether a table's entries agree with the totals or the running balance that the PDF prints."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, combinations, pairwise

from core.sheets._model import Note
from core.sheets.language import counted, spell_number
from core.sheets.reading.cells._wording import PROVED, UNPROVED, quoted
from core.sheets.reading.cells._words import BALANCE, BALANCE_WORD, TOTAL_WORD
from core.sheets.reading.formats.pdf._grid import Grid, Row
from core.sheets.reading.formats.pdf._lines import Line
from core.sheets.reading.formats.pdf._summaries import ZERO, Figures

_MOST_STEPS = 0.6
_BALANCES_TRIED = 40  # from each end of the document


Printed = Sequence[tuple[Decimal, Line]]


def printed_figures(lines: Sequence[Line], mark: str) -> Printed:
    """All of a document's, without their signs, and with those that end a sentence."""
    found = []
    for line in (line for line in lines if re.search(r"\d[.,]\d", line.text)):
        texts = [cell.text for cell in line.cells if cell.kind == "figure"]
        texts += [word.text for cell in line.cells if cell.kind == "text" for word in cell.words[-2:]]
        found += [(abs(spelling.value(mark)), line) for spelling in map(spell_number, texts) if spelling]
    return found


def prove(grid: Grid, figures: Figures, printed: Callable[[], Printed]) -> Note | None:
    return _by_balance(grid, figures) or next(_by_totals(grid, figures, printed), None)


def _by_balance(grid: Grid, figures: Figures) -> Note | None:
    money = grid.of_kind("money") or figures.columns
    tries: list[tuple[int, bool, int, int, list[tuple[Row, bool]]]] = []
    for balance in money[-2:]:
        amounts = [at for at in money[-5:] if at != balance]
        for terms in (*combinations(amounts, 1), *combinations(amounts, 2)):
            for rows in (grid.rows, grid.rows[::-1]):
                steps = list(_steps(rows, figures, balance, terms))
                is_named = bool(BALANCE_WORD.search(grid.names[balance]))
                tries.append((sum(holds for _, holds in steps), is_named, -len(terms), -len(tries), steps))
    held, is_named, _, _, steps = max(tries, default=(0, False, 0, 0, []))
    if (
        not (is_named and held)
        and held < max(2, _MOST_STEPS * len(steps))
        and not (held == len(steps) == len(grid.entries) > 0)
    ):
        return None
    broken = sorted((row for row, holds in steps if not holds), key=lambda row: (row.page, row.line.y))
    if "date" not in grid.kinds and (broken or held < 2):
        return None
    if not broken:
        return Note(
            PROVED, f"Checked: the running balance agrees with the entries at all {counted(held, 'step')}."
        )
    message = (
        f"The running balance does not follow from the entries in {counted(len(broken), 'place')}, first on "
        f"page {broken[0].page} at {quoted(broken[0].line.text, 50)}. A row there may be missing or misread."
    )
    return Note(UNPROVED, message, count=len(broken), severity="warning")


def _steps(
    rows: Sequence[Row], figures: Figures, balance: int, terms: Sequence[int]
) -> Iterator[tuple[Row, bool]]:
    """Each printed balance after the first, and whether the entries since the one before lead to it."""
    last, moves, is_open = None, list[Decimal](), False
    for row in rows:
        if row.role == "entry":
            first, *second = (figures.of(row, at) or ZERO for at in terms)
            moves.append(abs(first) - abs(second[0]) if second else first)
        if (printed := figures.of(row, balance)) is None or row.role == "section":
            continue
        if row.role == "summary" and TOTAL_WORD.search(row.line.label):
            continue
        # A balance that is carried or closed must be the last entry's.
        restates = is_open and BALANCE.match(row.line.label) and printed != last
        if last is not None and (moves or restates):
            yield row, abs(printed - last) == abs(sum(moves, ZERO))
        last, moves, is_open = printed, [], row.role == "entry"


def _by_totals(grid: Grid, figures: Figures, everything: Callable[[], Printed]) -> Iterator[Note]:
    entries, summaries = grid.entries, [row for row in grid.rows if row.role == "summary"]
    for total in reversed(summaries):
        if agreeing := figures.adds_up(total, entries):
            is_exact = all(
                abs(figures.of(total, at) or 0) == abs(figures.sum(entries, at)) for at in agreeing
            )
            yield _agreement(figures.of(total, agreeing[-1]), total.page, is_exact)
    own = {row.line for row in entries}
    printed = [(value, line) for value, line in everything() if value and line not in own]
    named = [
        (v, line)
        for v, line in printed
        if line.says_total or line.is_summary or BALANCE_WORD.search(line.text)
    ]
    named = named[:_BALANCES_TRIED] + named[_BALANCES_TRIED:][-_BALANCES_TRIED:]
    money = grid.of_kind("money")
    sums = [abs(figures.sum(entries, at)) for at in reversed(money)]
    for added in filter(None, sums if len(entries) > 1 else sums[:1]):
        # By chance a round sum may be printed anywhere.
        is_telling = len(entries) > 1 and len(added.normalize().as_tuple().digits) > 3
        yield from (_agreement(v, x.page.number) for v, x in (printed if is_telling else named) if v == added)
    foot = [row for row in summaries if row.in_foot]
    for at, count in ((at, count) for at in money[-1:] for count in range(1, len(foot))):
        due, page = figures.of(foot[count], at), foot[count].page
        if due and due == figures.sum([*entries, *foot[:count]], at):
            yield Note(PROVED, f"Checked: the rows and the charges add up to the {due:,} on page {page}.")
    for at in reversed(money or figures.columns) if summaries else ():
        if _is_in_parts(grid.rows, figures, at):
            yield Note(PROVED, "Checked: the rows add up to each printed subtotal.")
    nets = [*sums, *(abs(one - other) for one, other in pairwise(sums))] if "date" in grid.kinds else []
    for (opening, _), (closing, line) in combinations(named, 2):
        if opening != closing and (abs(closing - opening) in nets or closing + opening in nets):
            page = line.page.number
            yield Note(
                PROVED, f"Checked: the entries lead from {opening:,} to the {closing:,} on page {page}."
            )


def _is_in_parts(rows: Sequence[Row], figures: Figures, at: int) -> bool:
    """Whether subtotals cover every entry, each its own part or all so far."""
    entries = accumulate((figures.of(row, at) or ZERO) * (row.role == "entry") for row in rows)
    covered, parts, added = ZERO, 0, ZERO
    for row, added in zip(rows, entries, strict=True):
        if (
            row.role == "summary"
            and added != covered
            and abs(figures.of(row, at) or 0) == abs(added - covered)
        ):
            covered, parts = added, parts + 1
    return parts > 1 and covered == added


def _agreement(total: Decimal | None, page: int, is_exact: bool = True) -> Note:
    if is_exact:
        return Note(PROVED, f"Checked: the rows add up to the total of {total:,} printed on page {page}.")
    return Note(PROVED, f"Checked: the rows add up to the totals on page {page}, apart from rounding.")


def doubt(grid: Grid, figures: Figures, left_out: Sequence[Row]) -> Note:
    """For a table that nothing proves."""
    money = grid.of_kind("money")
    totals = [row for row in left_out if TOTAL_WORD.search(row.line.label)]
    for row, at in ((row, at) for row in totals for at in reversed(money) if figures.of(row, at)):
        message = (
            f"Not proved: the rows add up to {figures.sum(grid.entries, at):,}, but page {row.page} prints a "
            f"total of {figures.of(row, at):,}. Check the rows against the PDF."
        )
        return Note(UNPROVED, message, severity="warning")
    return Note(UNPROVED, "Not proved: I found no printed total or running balance that these rows lead to.")
