"""Runs of lines whose figures stand under one another, each with the header above it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from core.sheets.reading.formats.pdf._headers import CONTINUED, header_among, words_of
from core.sheets.reading.formats.pdf._lines import Line, overlap

# These are shares of the font's size, from baseline to baseline.
_TIGHT, _FAR = 1.8, 4.6
_LINES_AHEAD, _LINES_REMEMBERED = 3, 25


@dataclass
class Run:
    header: list[Line]
    lines: list[Line]
    above: Line | None = None
    """The line that may be its title."""
    entries: list[Line] = field(default_factory=list)
    """Its lines that have figures and are no totals."""
    is_totalled: bool = False
    """Its last figures were a total."""

    @property
    def page(self) -> int:
        return self.lines[0].page.number

    @property
    def title(self) -> str:
        return CONTINUED.sub("", self.above.cells[0].text) if self.above else ""

    @property
    def heading(self) -> tuple[str, ...]:
        return words_of(self.header)

    def add(self, lines: Sequence[Line], record: Line) -> None:
        self.lines += [*lines, record]
        self.entries += [] if record.is_summary else [record]
        self.is_totalled = record.is_summary

    def aligned(self, line: Line) -> int:
        """How many of the line's figures stand under those of the latest entries, or under a heading."""
        known = [cell for entry in self.entries[-_LINES_REMEMBERED:] for cell in entry.figures]
        known += [cell for above in self.header for cell in above.cells[len(above.cells) > 1 :]]
        return sum(any(overlap(cell, other) > -2 for other in known) for cell in line.figures)

    def is_crossed_by(self, line: Line) -> bool:
        """Whether words run through the place of the last figures, as prose does."""
        lasts = [entry.figures[-1] for entry in self.entries[-3:]]
        return any(
            cell.kind == "text" and len(cell.words) > 2 and cell.x0 < last.x0 - 30 and overlap(cell, last) > 0
            for cell in line.cells
            for last in lasts
        )

    def fits(self, line: Line) -> bool:
        if line.is_summary or not self.entries:
            return bool(self.aligned(line)) or not self.entries
        if self.is_totalled:
            return self.resembles(line) or (
                len(line.figures) == self.aligned(line) and self._starts_alike(line)
            )
        return (bool(self.aligned(line)) or self._fills_another_column(line)) and not self.is_crossed_by(line)

    def _fills_another_column(self, line: Line) -> bool:
        """As the first credit does after debits, on a page with no header."""
        starts = [
            cell.x0
            for entry in self.entries[-_LINES_REMEMBERED:]
            for cell in entry.cells[:2]
            if not cell.is_money
        ]
        ends = min(entry.figures[-1].x0 for entry in self.entries[-3:]) - 15 * line.size
        last = line.figures[-1]
        return last.is_money and last.x0 > ends and any(abs(line.cells[0].x0 - x0) < 1 for x0 in starts)

    def _starts_alike(self, line: Line) -> bool:
        return any(
            abs(line.cells[0].x0 - e.cells[0].x0) < 3 * line.size for e in self.entries[-_LINES_REMEMBERED:]
        )

    def resembles(self, line: Line) -> bool:
        """Whether it is built like one of the latest entries."""
        return 2 * self.aligned(line) > len(line.figures) and any(
            line.cells[0].kind == entry.cells[0].kind
            and overlap(line.cells[0], entry.cells[0]) > 0
            and len(line.figures) >= len(entry.figures) - 1 - len(entry.figures) // 4
            for entry in self.entries[-_LINES_REMEMBERED:]
        )


def runs_on(lines: Sequence[Line]) -> list[Run]:
    runs: list[Run] = []
    start = settled = 0  # of the lines that no run has, and of those that may yet be a header
    for at, line in enumerate(lines):
        run = runs[-1] if runs else None
        if not _is_record(line, run):
            continue
        loose = lines[start:at]
        goes_on = bool(run and run.fits(line) and _is_near(run, loose, line))
        head = header_among(lines, settled, at, run.heading if run and goes_on and settled == start else None)
        if run and not head and goes_on:
            run.add(loose, line)
        elif run and not head and _is_stray(run, lines, at, loose):
            continue
        else:
            while runs and head and runs[-1].lines[-1].y >= lines[head.start].y:
                runs.pop()
            if runs and run is runs[-1]:
                runs[-1].lines += _trailing(runs[-1], lines[start : head.start if head else at])
            title = _title(lines[settled : head.start if head else at], lines[head.start if head else at])
            runs.append(Run(list(lines[head.start : head.stop]) if head else [], [], title))
            runs[-1].add(
                lines[head.stop : at]
                if head
                else _leading([x for x in loose if not (run and x in run.lines)], line),
                line,
            )
        start = at + 1
        settled = start if runs[-1].header or len(runs[-1].entries) > 2 else settled
    if runs:
        runs[-1].lines += _trailing(runs[-1], lines[start:])
    return runs


def _is_record(line: Line, run: Run | None) -> bool:
    if line.is_furniture or not line.figures:
        return False
    if len(line.cells) == 1:
        return bool(run and line.cells[0].is_money and run.aligned(line))
    if (
        len(line.cells) == 2
        and line.cells[0].text.endswith(":")
        and not (line.cells[1].is_money or line.says_total)
    ):
        return False
    # A dash before words is a bullet.
    return any(cell.kind == "figure" or cell is not line.cells[0] for cell in line.figures)


def _is_near(run: Run, loose: Sequence[Line], line: Line) -> bool:
    ys = [run.lines[-1].y, *(each.y for each in loose), line.y]
    widest = max(below - above for above, below in pairwise(ys))
    return widest < _FAR * line.size and sum(map(run.is_crossed_by, loose)) < 2


def _is_stray(run: Run, lines: Sequence[Line], at: int, loose: Sequence[Line]) -> bool:
    """A figure in a wrapped description, or in a box beside the table."""
    if not _is_near(run, loose, lines[at]) or run.fits(lines[at]):
        return False
    ahead = [line for line in lines[at + 1 : at + 1 + _LINES_AHEAD] if line.figures]
    is_wrapped = not run.is_totalled and lines[at].y - lines[at - 1].y < 1.4 * lines[at].size
    return any(map(run.resembles, ahead)) or (is_wrapped and not run.aligned(lines[at]))


def _title(above: Sequence[Line], first: Line) -> Line | None:
    """The nearest line of words, if it is close."""
    for line in reversed(above[-2:]):
        is_close = first.y - line.y < 5 * max(line.size, first.size)
        if is_close and not line.figures and len(line.cells[0].words) < 12 and not line.is_furniture:
            return line
    return None


def _leading(loose: Sequence[Line], record: Line) -> list[Line]:
    """With no header: the first lines of an entry whose figures are on its last, or a section's title."""
    lines: list[Line] = []
    for line in reversed(loose[-3:]):
        below = lines[0] if lines else record
        if (
            line.is_furniture
            or below.y - line.y > _TIGHT * record.size
            or line.cells[-1].x1 > record.figures[-1].x0
        ):
            break
        lines.insert(0, line)
    return lines


def _trailing(run: Run, loose: Sequence[Line]) -> list[Line]:
    """The rest of the last entry's description."""
    lines, last = [], run.lines[-1]
    for line in () if run.is_totalled else loose:
        gap = (line.y - last.y) / last.size
        is_apart = gap > _TIGHT or (line.is_furniture and gap > 1.4) or (line.bold and not last.bold)
        opens_an_entry = line.cells[0].kind == "date" and len(line.cells) > 1 and gap < _FAR
        if (is_apart and not opens_an_entry) or run.is_crossed_by(line) or CONTINUED.search(line.text):
            break
        lines.append(last := line)
    return lines


def text_run(lines: Sequence[Line]) -> Run | None:
    """For a page with no figures: the longest stretch of lines that keep to the columns of its first."""
    best: Sequence[Line] = ()
    at = 0
    while at < len(lines):
        head, end = lines[at], at + 1
        while (
            end < len(lines)
            and lines[end].y - lines[end - 1].y < _FAR * head.size
            and all(sum(overlap(cell, above) > 0 for above in head.cells) < 2 for cell in lines[end].cells)
            and not lines[end].is_furniture
        ):
            end += 1
        full = [line for line in lines[at:end] if len(line.cells) >= max(2, len(head.cells) - 1)]
        if len(head.cells) > 2 and len(full) > 3 and all(cell.kind == "text" for cell in head.cells):
            best = max(best, lines[at : lines.index(full[-1]) + 1], key=len)
            at = end
        else:
            at += 1
    return Run([best[0]], list(best[1:]), entries=[x for x in best[1:] if len(x.cells) > 1]) if best else None
