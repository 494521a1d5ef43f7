"""Assets on one side, and liabilities and equity on the other."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from core.sheets.language import words as say
from core.sheets.meaning._measure import Latest
from core.sheets.meaning._model import Meaning
from core.sheets.meaning.evidence._lines import Line, has_every_class, leading, measure_of, read_lines
from core.sheets.meaning.evidence._profile import Evidence
from core.sheets.meaning.readings._sides import with_sides

_SIDES = {"Assets": say.ASSET, "Liabilities": say.LIABILITY, "Equity": say.EQUITY}


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    lines = [] if plain.date else read_lines(seen, plain)
    parts = {name: part for name in _SIDES if (part := _part(lines, name))}
    if "Assets" not in parts or has_every_class(lines):
        return None
    both = [line for line in lines if line.is_total and _sides(line.label) == ["Liabilities", "Equity"]]
    if both and len(parts) < len(_SIDES):
        parts["Liabilities and equity"] = max(both, key=lambda line: abs(line.value))
    if len(parts) < 2 and not any(map(say.LIABILITY.found_in, (p.name for p in seen.profiles))):
        return None
    main = replace(plain.lead[0], plan=None, kind="stock")
    main = (
        replace(main, latest=Latest(plain.timeline.sql, snapshots=True))
        if plain.timeline and not main.latest
        else main
    )
    # With periods down the rows, each has a total of its own.
    stacked = bool(plain.timeline and not plain.long)
    each = {name: _in_every_period(lines, part) if stacked else [part] for name, part in parts.items()}
    lead = [
        measure_of(
            main,
            [term for line in each[name] for term in line.terms or [(line.row, 1)]],
            name=part.label if part.printed else name,
        )
        for name, part in parts.items()
    ]
    if main.latest and main.shaped:  # nor does any other command add one date's balances to another's
        held = (
            replace(f, kind="stock", latest=main.latest) if f.shaped and f.adds_up else f
            for f in plain.figures
        )
        plain = replace(plain, figures=tuple(held))
    sides = {name: sorted(row for line in each[name] for row in line.rows) for name in parts}
    return with_sides(leading(plain, "balance sheet", list(chain(*each.values())), lead), sides)


def _in_every_period(lines: Sequence[Line], part: Line) -> list[Line]:
    namesakes = [line for line in lines if line.label == part.label and line.is_total]
    return [replace(line, terms=()) for line in namesakes] if part.row and namesakes[1:] else [part]


def _sides(label: str) -> list[str]:
    if say.EQUITY.is_all_of(" ".join(w for w in say.words_of(label) if not say.TOTAL.is_all_of(w))):
        return ["Equity"]  # Net assets
    return [name for name, words in _SIDES.items() if words.found_in(label)]


def _titled(line: Line) -> list[str]:
    return next(filter(None, map(_sides, reversed(line.titles))), [])


def _part(lines: Sequence[Line], side: str) -> Line | None:
    """The file's own total for a side, or else the lines under its title."""
    totals = [line for line in lines if line.is_total and _sides(line.label or line.section) == [side]]
    whole = [line for line in totals if not say.PART_OF_SIDE.found_in(line.label)]
    if whole:
        return max(whole, key=lambda line: (abs(line.value), line.row))
    members = [line for line in lines if not line.is_total and _titled(line) == [side]]
    if members:
        # The books keep what is owed as credits, which many exports write as negative.
        sign = -1 if side != "Assets" and _claims_are_negative(lines) else 1
        return Line(0, side, 0, printed=False, terms=tuple((line.row, sign) for line in members))
    return max(totals, key=lambda line: abs(line.value), default=None)


def _claims_are_negative(lines: Sequence[Line]) -> bool:
    return sum(line.value for line in lines if not line.is_total and _titled(line) == ["Liabilities"]) < 0
