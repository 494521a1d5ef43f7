"""Categories such as All or World, whose rows repeat the others."""

import math
from collections.abc import Iterator, Sequence

from core.sheets import Column
from core.sheets._countries import groups_among_countries
from core.sheets.language import words as say
from core.sheets.meaning._measure import Measure
from core.sheets.meaning._model import Meaning, Whole
from core.sheets.meaning.evidence._profile import Evidence, Profile

# Published totals often differ a little from their rounded or suppressed parts.
_NEARLY_ALL = 0.9
_FEWEST_PARTS = 3
_MOST_COLUMNS = 12


def find_wholes(seen: Evidence, plain: Meaning) -> Iterator[Whole]:
    main, left_out = plain.lead[0], ["TRUE"]
    searched = [(main, next((figure.column for figure in plain.figures if figure.column), None))]
    # The credits may have a row of their own, as the debits may.
    searched += [(m, m.column) for m in plain.lead[1:2] if say.side_of(m.name) in ("debit", "credit")]
    labels = plain.labels[:_MOST_COLUMNS] if main.kind != "rows" else ()
    for column in (label for label in labels if label.type == "text"):
        keys = _totals_of_sections(seen, seen[column]) or [
            key
            for measure, figure in searched
            if _may_hold_a_whole(seen, figure, seen[column])
            for key in _wholes(_sizes(seen, plain, measure, column, left_out), measure.adds_up)
        ]
        if keys:
            yield (whole := Whole(column, tuple(dict.fromkeys(keys))))
            left_out.append(whole.left_out)


def _sizes(
    seen: Evidence, plain: Meaning, measure: Measure, column: Column, conditions: Sequence[str]
) -> list[tuple[str, float]]:
    return seen.ask(
        f"SELECT {column.sql}, coalesce(sum({measure.sql}), 0)::DOUBLE FROM {plain.rows_of([measure])} "
        f"WHERE {column.sql} IS NOT NULL AND {' AND '.join(conditions)} GROUP BY 1 ORDER BY 2 DESC, 1"
    )


def _totals_of_sections(seen: Evidence, text: Profile) -> list[str]:
    """In a report set out as a list, Total Income is on rows whose section, in another column, is Income."""
    labels = filter(say.TOTAL.found_in, text.labels)
    named = {label: rest for label in labels if (rest := say.TOTAL.removed_from(label))}
    for section in (p for p in seen.of_type("text") if named and p is not text):
        pairs = {(label, title) for label, title in zip(text.sample, section.sample, strict=True) if title}
        shared = {title for label, title in pairs if label not in named}
        totals = [
            a for a, b in pairs if a in named and b in shared and " ".join(say.words_of(b)).endswith(named[a])
        ]
        if totals:
            results = set(filter(say.PROFIT.found_in, text.labels)) - {label for label, _ in pairs}
            return [label for label in text.labels if label in totals or label in results]
    return []


def _may_hold_a_whole(seen: Evidence, figure: Column | None, text: Profile) -> bool:
    """Judged from the sample, to spare a pass over the table."""
    if any(map(say.names_a_total, text.labels)) or groups_among_countries(text.labels):
        return True
    sizes = dict.fromkeys(text.sample, 0.0)
    for label, number in zip(text.sample, seen[figure].numbers if figure else (), strict=False):
        sizes[label] += number
    return (
        len(sizes) > _FEWEST_PARTS and 0.4 <= max(sizes.values()) / (sum(sizes.values()) or math.inf) <= 0.6
    )


def _wholes(sizes: Sequence[tuple[str, float]], adds_up: bool) -> list[str]:
    regions = set(groups_among_countries([key for key, _ in sizes]))
    named = [key for key, _ in sizes if key in regions or say.names_a_total(key)]
    everything = sum(size for _, size in sizes)
    if named and len(sizes) - len(named) >= 2:
        size = sum(size for key, size in sizes if key in named)
        # A total is no smaller than its largest part.
        largest = max(abs(size) for key, size in sizes if key not in named)
        certain = regions or not adds_up or (any(map(say.TOTAL.found_in, named)) and abs(size) >= largest)
        return named if certain or abs(size) >= _NEARLY_ALL * abs(everything - size) else []
    if adds_up and len(sizes) > _FEWEST_PARTS:
        key, top = sizes[0]
        # Round figures, such as 1,000 = 500 + 300 + 200, add up by chance.
        unrounded = len(f"{top:.2f}".replace(".", "").strip("-0")) >= 4
        if (
            unrounded
            and sizes[1][1] < _NEARLY_ALL * top
            and math.isclose(top, everything - top, rel_tol=1e-6)
        ):
            return [key]
    return []
