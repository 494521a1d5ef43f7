"""Which title holds over which rows."""

from collections.abc import Sequence
from itertools import pairwise

from core.sheets._address import LAST_ROW
from core.sheets.reading.cells._lines import Line
from core.sheets.reading.layout.totals._sums import STATEMENT_ROWS, between
from core.sheets.reading.layout.totals._suspects import unnamed
from core.sheets.reading.layout.totals._verdict import Total, Verdict


def heads(verdict: Verdict) -> list[Total]:
    """The totals that stand right above their rows, and so are titles too."""
    return [
        total
        for total in verdict.totals
        if total.kind == "total"
        and total.flat
        and total.flat.terms
        and total.flat.terms[0][0].row > total.entry.row
        if len(between(verdict.data, total.entry.row, total.flat.terms[-1][0].row)) == len(total.flat.terms)
    ]


def find_sections(titles: Sequence[Line], verdict: Verdict) -> tuple[tuple[int, str], ...]:
    """Each path of titles, such as "Expenses › Payroll", with the row after which it holds."""
    extents = {
        total.entry.row: (total.flat.terms[-1][0].last, total.entry.suspect.text)
        for total in heads(verdict)
        if total.flat and len(total.flat.terms) < len(verdict.data) and not total.entry.suspect.is_total
    }
    starting: dict[int, list[Total]] = {}
    for total in verdict.totals:
        if total.kind == "total" and total.flat and total.flat.terms:
            starting.setdefault(total.flat.terms[0][0].row, []).append(total)
    if len(verdict.data) <= STATEMENT_ROWS:
        titles = [title for title in titles if not _is_blank_item(title, starting, verdict)]
    for at, title in enumerate(titles):
        extents[title.number] = (_end(title, titles[at + 1 : at + 50], starting, verdict), title.text)
    sections, entered = [], list[int]()
    edges = sorted({*extents, *(end for end, _ in extents.values())})
    for row, following in pairwise([*edges, LAST_ROW + 1]):
        entered = [top for top in entered if extents[top][0] > row] + [row] * (row in extents)
        if row in extents or between(verdict.data, row + 1, following):
            sections.append((row, " › ".join(extents[top][1] for top in entered)))
    return tuple(sections)


def _is_blank_item(title: Line, starting: dict[int, list[Total]], verdict: Verdict) -> bool:
    """A line with no figures amid a group, which nothing sets off and no total of its own follows."""
    before, after = (
        between(verdict.data, 0, title.number)[-1:],
        between(verdict.data, title.number, LAST_ROW)[:1],
    )
    if not before or title.gap or title.bold or title.text.endswith(":") or title.text.isupper():
        return False
    closed = any(before[0].row < total.entry.row < title.number for total in verdict.totals)
    if closed or (after and (after[0].row in starting or after[0].suspect.indent > title.indent)):
        return False
    return any(
        total.flat
        and total.flat.terms[0][0].row < title.number < total.entry.row
        and len(total.flat.terms) < len(verdict.data)
        for totals in starting.values()
        for total in totals
    )


def _end(title: Line, later: Sequence[Line], starting: dict[int, list[Total]], verdict: Verdict) -> int:
    """At its total; or else where the indent comes back to its own; or else at the next title."""
    following = later[0].number if later else LAST_ROW
    rows = between(verdict.data, title.number, later[-1].number if len(later) > 48 else LAST_ROW)
    if not rows:
        return following
    totals = [total for total in starting.get(rows[0].row, ()) if total.entry.row > title.number]
    for total in totals:
        if unnamed(total.entry.suspect.text) == title.text.lower().strip(" :"):
            return total.entry.row
    if rows[0].suspect.indent > title.indent:
        outer = (line.number for line in later if line.indent <= title.indent and not _is_under(line, title))
        back = (
            entry.row - 1 for entry in rows if entry.suspect.line and entry.suspect.indent <= title.indent
        )
        return min(next(outer, LAST_ROW), next(back, LAST_ROW))
    own = [total.entry.row for total in totals if total.entry.row < following]
    if following < rows[0].row:  # right above another title
        return (
            next(
                (line.number for line in later if line.number > rows[0].row and not _is_under(line, title)),
                LAST_ROW,
            )
            if _is_under(later[0], title)
            else following
        )
    return own[-1] if own else following


def _is_under(line: Line, title: Line) -> bool:
    """Set in lesser type than `title`."""
    return (title.bold and not line.bold) or (title.text.isupper() and not line.text.isupper())
