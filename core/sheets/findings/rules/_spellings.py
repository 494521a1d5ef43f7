"""Labels that are nearly the same, and so split one group in two."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from core.sheets import ROW, Column, literal
from core.sheets.findings._frame import Frame, Group
from core.sheets.findings._model import Finding, Harvest
from core.sheets.findings._study import Study
from core.sheets.findings.rules._quality import MOST_CELLS
from core.sheets.language import first_few, short
from core.sheets.language.words import run_together, words_of

_MOST_LABELS_COMPARED = 200
_SHORTEST_MISSPELLING = 5
_RARE = 0.2
_MARKS, _NUMBER_MARKS = re.compile("[+<>]"), re.compile("[+<>.]")


def find(study: Study, found: Harvest) -> None:
    # Free text is expected to vary, and in a list of single lines nothing is grouped.
    labels = [label for label in study.frame.dimensions if label in study.meaning.with_role("label")]
    found.add(*(_near_duplicates(study.frame, label) for label in labels))


def _near_duplicates(frame: Frame, dimension: Column) -> Finding | None:
    groups = sorted((g for g in frame.groups(dimension) if isinstance(g.key, str)), key=lambda g: -g.rows)
    pairs = list(_alike(groups))
    if not pairs:
        return None
    odd = ", ".join(literal(rare.key) for rare, _ in pairs[:MOST_CELLS])
    sql = (
        f"SELECT {ROW}, {dimension.sql} FROM {frame.table.source} WHERE {dimension.sql} IN ({odd}) ORDER BY 1"
    )
    cells = [f"{dimension.letter}{row}" for row, _ in frame.ask(f"{sql} LIMIT {MOST_CELLS}")]
    shown = first_few(
        [f"“{short(rare.key, 24)}” and “{short(usual.key, 24)}”" for rare, usual in pairs], most=1
    )
    text = f"{short(dimension.name)} has labels that look alike and are counted apart: {shown}."
    return Finding(
        "near duplicates", text, sql, 0.7, "warning", dimension.name, cells, sum(r.rows for r, _ in pairs)
    )


def _alike(groups: Sequence[Group]) -> Iterator[tuple[Group, Group]]:
    """Pairs of a label and the commoner one that it probably means."""
    seen: dict[str, Group] = {}
    for group in groups:
        # A+ and A- are different grades, and 1.5 is not 15.
        marks = "".join((_NUMBER_MARKS if group.key[-1:].isdigit() else _MARKS).findall(group.key))
        folded = run_together(group.key) + marks + ("-" if group.key.endswith("-") else "")
        usual = seen.get(folded)
        if usual is None and len(groups) <= _MOST_LABELS_COMPARED:
            commoner = (other for other in seen.items() if group.rows <= _RARE * other[1].rows)
            usual = next(
                (
                    other
                    for spelling, other in commoner
                    if _one_slip(folded, spelling) and not _differ_in_a_code(group.key, other.key)
                ),
                None,
            )
        if usual and (folded[1:] or (folded and group.key.isascii())):
            yield group, usual
        else:
            seen[folded] = group


def _differ_in_a_code(a: str, b: str) -> bool:
    """Brazil AM and Brazil BA are two states."""
    return all(len(word) < 3 for word in set(words_of(a)) ^ set(words_of(b)))


def _one_slip(a: str, b: str) -> bool:
    """One letter missing, added, changed or swapped. A different first or last one makes another name."""
    if min(len(a), len(b)) < _SHORTEST_MISSPELLING or abs(len(a) - len(b)) > 1 or a[0] != b[0]:
        return False
    if not (a.isalpha() and b.isalpha() and a.isascii()) or (len(a) == len(b) and a[:-1] == b[:-1]):
        return False
    same = sum(block.size for block in SequenceMatcher(None, a, b).get_matching_blocks())
    return same >= max(len(a), len(b)) - 1
