"""A report whose own totals are never added together. They lead, under the file's own labels."""

from dataclasses import replace

from core.sheets.language import words as say
from core.sheets.meaning._model import Meaning
from core.sheets.meaning.evidence._lines import leading, measure_of, read_lines
from core.sheets.meaning.evidence._profile import Evidence
from core.sheets.meaning.readings._sides import with_sides

_MOST_SECTIONS, _MOST_DATED_GROUPS = 4, 12


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    lines = read_lines(seen, plain) if seen.table.tree else []
    totals = [line for line in lines if line.terms and (line.label or line.section)]
    results = [line for line in totals if line.value and any(sign < 0 for _, sign in line.terms)]
    sums = [line for line in totals if line not in results]
    outermost = {frozenset(t.rows): t for t in sums if not any(t.rows < other.rows for other in sums)}
    sections = list(outermost.values())
    covered = sum(map(len, outermost)) >= 0.5 * seen.table.rows
    # Subtotals by a column, such as each region's, are parts of one whole.
    grouped = any(
        len(text.labels) == len(sections) and text.filled == seen.table.rows for text in seen.of_type("text")
    )
    if not results and (
        plain.printed or plain.date or grouped or not covered or not 1 < len(sections) <= _MOST_SECTIONS
    ):
        return None
    if not sections or (plain.date and len(sums) > _MOST_DATED_GROUPS):
        return None
    last = sorted(results, key=lambda line: len(line.terms))[-1:]
    shown = [*sections[: _MOST_SECTIONS - len(last)], *last]
    names = [
        say.without_numbering(
            f"{line.section} {line.label}" if say.TOTAL.is_all_of(line.label) else line.label or line.section
        )
        for line in shown
    ]
    labels = [line.label for line in lines if line.printed]
    if len(set(names)) < len(names) or any(labels.count(name) > 1 for name in names):
        names = [f"{name} (row {line.row})" for name, line in zip(names, shown, strict=True)]
    main = replace(plain.lead[0], kind="amount")
    lead = [measure_of(main, line.terms, name=name) for line, name in zip(shown, names, strict=True)]
    sides = {name: sorted(line.rows) for name, line in zip(names, shown, strict=True) if line not in last}
    return with_sides(leading(plain, "sections", shown, lead), sides)
