"""A formula, or a typed number, that interrupts a line of copied formulas."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from core.sheets.editing.audit._finding import Finding
from core.sheets.editing.audit._survey import ACROSS, AGGREGATES, DOWN, At, Direction, Survey
from core.sheets.editing.package._box import address
from core.sheets.editing.package._formula import Template, as_shown
from core.sheets.editing.package._values import show

_LONGEST_INTERRUPTION = 3
_SHORTEST_PATTERN = 3
_LONG_PATTERN = 4
_MAJORITY = 0.6


class _Run(NamedTuple):
    shape: str
    """Empty for numbers."""
    cells: list[At]


def find_broken_patterns(survey: Survey) -> Iterator[Finding]:
    for direction in (DOWN, ACROSS):
        for stretch in _stretches(survey, direction):
            for at, model, inside in _interruptions(survey, stretch):
                suspect = _is_odd_formula if at in survey.formulas else _is_odd_number
                if suspect(survey, at, model, direction, inside):
                    yield _finding(survey, at, model, direction)


def _stretches(survey: Survey, direction: Direction) -> Iterator[list[At]]:
    """Unbroken lines of formulas and numbers that have at least two formulas."""
    lines: dict[int, list[At]] = {}
    for at in sorted(survey.formulas):
        lines.setdefault(at[direction.rows], []).append(at)
    for line in lines.values():
        if len({survey.shape(at) for at in line}) == len(line):
            continue
        reached = (0, 0)
        for at in line:
            if at > reached:
                stretch = [*reversed(_walk(survey, at, direction, -1)), at, *_walk(survey, at, direction, 1)]
                reached = stretch[-1]
                yield stretch


def _walk(survey: Survey, start: At, direction: Direction, sign: int) -> list[At]:
    """Up to a label, a gap, or more numbers in a row than could be an interruption."""
    cells: list[At] = []
    numbers = 0
    at = direction.step(start, sign)
    while numbers <= _LONGEST_INTERRUPTION and (content := survey.content(at)) not in ("text", "empty"):
        numbers = 0 if content == "formula" else numbers + 1
        cells.append(at)
        at = direction.step(at, sign)
    return cells


def _interruptions(survey: Survey, stretch: Sequence[At]) -> Iterator[tuple[At, At, bool]]:
    """Each odd cell, a neighbour that shows the pattern, and whether the pattern goes on past it."""
    runs = [_Run(shape, list(cells)) for shape, cells in groupby(stretch, survey.shape)]
    counts = Counter(map(survey.shape, stretch))
    for position, run in enumerate(runs):
        if len(run.cells) > _LONGEST_INTERRUPTION:
            continue
        before, after = runs[position - 1 : position], runs[position + 1 : position + 2]
        if before and after and before[0].shape == after[0].shape != "":
            support = len(before[0].cells) + len(after[0].cells)
            common = counts[before[0].shape] >= _MAJORITY * (len(stretch) - (runs[-1] is not after[0]))
            if (common or support >= _LONG_PATTERN) and support > len(run.cells):
                yield from ((at, before[0].cells[-1], True) for at in run.cells)
        elif len(run.cells) == 1:
            for beside, nearest in [(other, -1) for other in before] + [(other, 0) for other in after]:
                if beside.shape and len(beside.cells) >= _SHORTEST_PATTERN:
                    yield run.cells[0], beside.cells[nearest], False


def _is_odd_formula(survey: Survey, at: At, model: At, direction: Direction, inside: bool) -> bool:
    odd, usual = survey.formulas[at], survey.formulas[model]
    if odd.array and odd.array.size > 1:
        return False
    # A subtotal, or a line with a formula of its own that is copied the other way.
    if survey.reads_own_line(at, direction) and not survey.reads_own_line(model, direction):
        return False
    if survey.is_copied(at, direction.crosswise) and not _is_wrongly_copied(survey, at, model, direction):
        return False
    if inside:
        return not (odd.template.functions & AGGREGATES and not usual.template.functions & AGGREGATES)
    # At either end, a running balance starts and a total ends differently by design.
    if survey.reads_own_line(model, direction) and at < model:
        return False
    return _one_slip(odd.template, usual.template)


def _is_wrongly_copied(survey: Survey, at: At, model: At, direction: Direction) -> bool:
    """One formula fills a block, and two neighbouring cells of it share the same slip."""
    beside = [direction.crosswise.step(at, count) for count in (-2, -1, 1, 2)]
    return any(survey.shape(other) == survey.shape(model) for other in beside)


def _one_slip(odd: Template, usual: Template) -> bool:
    """The usual formula with one part changed, or with something tacked on."""
    ours, theirs = ([t for t in template.tokens if t.kind != "space"] for template in (odd, usual))
    if len(ours) == len(theirs):
        return sum(mine != other for mine, other in zip(ours, theirs, strict=True)) == 1 < len(ours)
    return ours[: len(theirs)] == theirs and ours[-1].kind == "number"


def _is_odd_number(survey: Survey, at: At, model: At, direction: Direction, inside: bool) -> bool:
    beside = [survey.content(direction.crosswise.step(at, count)) for count in (-1, 1)]
    if inside:
        # Between two lone formulas, a line of numbers is a line of inputs.
        return (
            survey.is_copied(model, direction)
            or direction == DOWN
            or "number" not in beside
            or _pattern_resumes(survey, at, direction)
        )
    if any(box.holds(*at) for box in survey.reads(model)) or not survey.reads(model):
        return False
    if at > model:
        follows = survey.content(direction.step(at))
        return follows != "number" and (direction == DOWN or "number" not in beside or _totals(survey, model))
    under_label = survey.content(direction.step(at, -1)) == "text"
    seeded = survey.reads_own_line(model, direction) or any(box.top < model[0] for box in survey.reads(model))
    return under_label and (not seeded if direction == DOWN else _totals(survey, model))


def _pattern_resumes(survey: Survey, at: At, direction: Direction) -> bool:
    return survey.is_copied(direction.step(at), direction)


def _totals(survey: Survey, at: At) -> bool:
    return "SUM" in survey.formulas[at].template.functions and survey.reads_own_line(at, DOWN)


def _finding(survey: Survey, at: At, model: At, direction: Direction) -> Finding:
    expected = as_shown(survey.formulas[model].template.render(*at))
    line = "column" if direction == DOWN else "row"
    if formula := survey.formulas.get(at):
        return Finding.about(
            formula, "pattern", f"is {as_shown(formula.text)}, but its {line} suggests {expected}"
        )
    typed = show(survey.book.value(survey.sheet.get(*at)))
    return Finding(
        "constant", survey.sheet.name, address(*at), f"is a typed {typed}, but its {line} suggests {expected}"
    )
