"""Totals that miss some of their figures."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from core.sheets.editing.audit._finding import Finding
from core.sheets.editing.audit._survey import ACROSS, AGGREGATES, DOWN, At, Direction, Survey
from core.sheets.editing.package._box import LAST_COLUMN, LAST_ROW, Box, address
from core.sheets.editing.package._formula import as_shown

_YEARS = range(1900, 2101)
_LONGEST_GAP = 3
_MOST_CELLS_SEARCHED = 500_000
_TEXT_NUMBER = re.compile(r"\s*-?(?:0|[1-9][0-9,]*)(?:\.[0-9]+)?\s*")


class _Total(NamedTuple):
    at: At
    box: Box
    direction: Direction


def find_short_totals(survey: Survey) -> Iterator[Finding]:
    totals = list(_totals(survey))
    by_line: dict[tuple[Direction, int], list[_Total]] = {}
    for total in totals:
        by_line.setdefault(_line(total), []).append(total)
    for total in totals:
        # Copied along its own range, it is a running total or a moving average.
        if survey.is_copied(total.at, total.direction):
            continue
        missed = [*reversed(_missed_before(survey, total)), *_missed_after(survey, total)]
        missed = [at for at in missed if not _counted_elsewhere(survey, at, total, by_line[_line(total)])]
        if missed:
            formula = survey.formulas[total.at]
            yield Finding.about(
                formula, "short_range", f"{as_shown(formula.text)} leaves out {_listed(missed)}"
            )


def find_text_numbers(survey: Survey) -> Iterator[Finding]:
    """SUM passes over a number that is stored as text, with no sign of it."""
    summed: dict[At, At] = {}
    budget = _MOST_CELLS_SEARCHED
    for total in _totals(survey):
        is_sum = survey.formulas[total.at].template.functions & {"SUM", "SUBTOTAL", "AVERAGE"}
        if is_sum and total.box.size <= budget and not survey.is_copied(total.at, total.direction):
            budget -= total.box.size
            summed |= dict.fromkeys(total.box.cells(), total.at)
    for at in sorted(summed):
        if survey.content(at) == "text":
            text = str(survey.book.stored(survey.sheet.get(*at)))
            if _TEXT_NUMBER.fullmatch(text) and not (text.isdecimal() and int(text[:5]) in _YEARS):
                message = f"holds {text.strip()} as text, so {address(*summed[at])} skips it"
                yield Finding("text_number", survey.sheet.name, address(*at), message)


def _totals(survey: Survey) -> Iterator[_Total]:
    for at, formula in survey.formulas.items():
        for use in formula.template.uses:
            token = use.token
            own_sheet = token.sheet_name.casefold() in ("", formula.sheet.casefold())
            if use.function in AGGREGATES and token.kind == "area" and own_sheet and not use.in_operation:
                box = token.box(*at)
                if box.width == 1 and 1 < box.height < LAST_ROW:
                    yield _Total(at, box, DOWN)
                elif box.height == 1 and 1 < box.width <= LAST_COLUMN:
                    yield _Total(at, box, ACROSS)


def _line(total: _Total) -> tuple[Direction, int]:
    return total.direction, total.box[total.direction.rows]


def _missed_after(survey: Survey, total: _Total) -> list[At]:
    last = total.box.bottom, total.box.right
    if total.direction.shares_line(total.box, total.at) and total.at > last:
        return _figures(survey, total, last, 1, gap=_LONGEST_GAP)
    # A total that stands elsewhere may mean to cover only part, so it must miss only a little of the whole.
    starts_block = survey.content(total.direction.step(total.box[:2], -1)) in ("text", "empty")
    missed = _figures(survey, total, last, 1) if starts_block and total.direction == DOWN else []
    return missed if len(missed) * 2 <= total.box.size else []


def _missed_before(survey: Survey, total: _Total) -> list[At]:
    # To the left of a row of figures there is often a code or a price, left out by every row's total.
    if total.direction == ACROSS and survey.is_copied(total.at, DOWN):
        return []
    missed = _figures(survey, total, total.box[:2], -1)
    if missed and _may_be_heading(survey, missed[-1], total.direction):
        missed.pop()
    return missed if len(missed) * 2 <= total.box.size else []


def _may_be_heading(survey: Survey, at: At, direction: Direction) -> bool:
    """A year above a column, or a code at the start of a row."""
    value = survey.book.stored(survey.sheet.get(*at))
    is_year = isinstance(value, float) and value.is_integer() and int(value) in _YEARS
    labelled = survey.content(direction.step(at, -1)) == "text"
    beside = (survey.book.stored(survey.sheet.get(*direction.crosswise.step(at, count))) for count in (-1, 1))
    in_series = isinstance(value, float) and any(other in (value - 1, value + 1) for other in beside)
    return not labelled or (is_year and in_series)


def _figures(survey: Survey, total: _Total, edge: At, sign: int, gap: int = 0) -> list[At]:
    """The figures that carry on from an end of the range, up to a label, another total or this one."""
    figures: list[At] = []
    at, blanks = total.direction.step(edge, sign), 0
    while at != total.at and blanks <= gap and (gap or len(figures) <= total.box.size):
        content = survey.content(at)
        if content in ("text", "date"):
            return [] if blanks else figures
        if content == "formula" and not _is_figure(survey, total, at, edge):
            break
        if content == "empty":
            blanks += 1
        else:
            figures.append(at)
        at = total.direction.step(at, sign)
    return figures


def _is_figure(survey: Survey, total: _Total, at: At, edge: At) -> bool:
    """Whether a formula is one more item like those in the range, and not worked out from them."""
    if survey.shape(at) == survey.shape(edge) or not survey.reads(at):
        return True
    just_above_total = total.direction == DOWN and at[1] == total.at[1] and edge < at < total.at
    derived = any(
        box.meets(total.box) or (box.height > 1 and DOWN.shares_line(box, at)) for box in survey.reads(at)
    )
    return just_above_total and not derived


def _counted_elsewhere(survey: Survey, at: At, total: _Total, same_line: Sequence[_Total]) -> bool:
    """By another part of the same formula, or by a sibling such as the next quarter's total."""
    siblings = (other.box for other in same_line if not other.box.meets(total.box))
    return any(box.holds(*at) for box in survey.reads(total.at)) or any(box.holds(*at) for box in siblings)


def _listed(cells: Sequence[At]) -> str:
    span = Box(*cells[0], *cells[-1])
    if span.size == len(cells):
        return str(span)
    return ", ".join(address(*at) for at in cells[:4]) + ", …" * (len(cells) > 4)
