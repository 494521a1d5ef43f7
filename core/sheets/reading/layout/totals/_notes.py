"""Tells the sender which totals were left out, and which of them are wrong."""

from collections.abc import Iterator, Sequence

from core.sheets._address import cell_address
from core.sheets._model import Column, Note
from core.sheets.language import counted, first_few
from core.sheets.reading.cells._wording import figure, quoted, row_numbers
from core.sheets.reading.cells._words import COMMON_TOTAL
from core.sheets.reading.layout._table_notes import left_out
from core.sheets.reading.layout.totals._sums import ROUNDING_SHARE, Sum
from core.sheets.reading.layout.totals._suspects import MARKED, Label
from core.sheets.reading.layout.totals._verdict import Total, Verdict

_MAX_MISMATCH_NOTES = 3
_ROUNDED_MEAN = 0.005
_FEW_ROWS = 2
_A_SLIP = 0.2  # a total that is further off is likelier to be of other rows than to be wrong


def total_notes(verdict: Verdict, measures: Sequence[Column]) -> Iterator[Note]:
    if totals := verdict.totals:
        labels = list(dict.fromkeys(quoted(t.entry.suspect.text) for t in totals if t.entry.suspect.text))
        kinds = {total.kind for total in totals}
        noun = "balance row" if kinds == {"balance"} else "summary row" if "aside" in kinds else "total row"
        what = f"{counted(len(totals), noun)} {first_few(labels, most=2)}".strip()
        advice = f" To count {'them' if totals[1:] else 'it'}, add totals=keep."
        yield left_out("totals", what, [line for t in totals if (line := t.entry.suspect.line)], advice)
    remarks = [note for total in totals if (note := _mismatch(total, measures) or _partial(total))]
    unmatched = [note for note in remarks if note.kind == "total_unmatched"]
    remarks = [note for note in remarks if note.kind != "total_unmatched"] + unmatched[-1:]
    yield from sorted(remarks, key=lambda note: note.severity != "warning")[:_MAX_MISMATCH_NOTES]
    for row, total_row in list(verdict.twice.items())[:1]:
        message = (
            f"The total in row {total_row} adds both row {row} and the lines that row {row} adds up. "
            "I did the same, so those may count twice."
        )
        yield Note("total_twice", message, count=len(verdict.twice), severity="warning")
    kept = [entry for entry in verdict.data if entry.suspect.label is Label.TOTAL]
    if kept[_FEW_ROWS:]:
        message = (
            f"{counted(len(kept), 'row')} labelled {quoted(kept[0].suspect.text)} "
            f"({row_numbers(entry.row for entry in kept)}) are counted, as they don't add up their "
            "neighbours. If they are totals, sums count twice: filter them out."
        )
        yield Note("total_category", message, count=len(kept), severity="warning")
    if (doubtful := verdict.doubtful) and (suspect := doubtful.entry.suspect).line and doubtful.direct:
        row, text = doubtful.entry.row, suspect.text
        message = (
            f"Row {row}{f' ({quoted(text)})' if text else ''} is counted as data, but looks like the sum of "
            "the rows above. If it is a total, leave it out with range=."
        )
        likely = suspect.label is not Label.OTHER or doubtful.direct.digits > 1
        cells = (cell_address(row, min(suspect.line.cells)),)
        yield Note("possible_total", message, cells=cells, severity="warning" if likely else "info")


def _partial(total: Total) -> Note | None:
    if not total.skipped:
        return None
    message = f"The total in row {total.entry.row} leaves out {row_numbers(total.skipped)}, which I counted."
    return Note("total_partial", message, count=len(total.skipped), severity="warning")


def _mismatch(total: Total, measures: Sequence[Column]) -> Note | None:
    check, direct, printed = total.flat, total.direct, [value or 0 for value in total.entry.values]
    if not (check and direct and check.terms) or total.kind in ("aside", "balance"):
        return None
    if total.entry.suspect.doubt > MARKED and direct.wrong:
        return None  # nothing says that each of its figures is a sum
    if total.kind == "result" and len(direct.wrong) >= len(direct.agreeing):
        return None  # with signs to choose, one column may agree by chance
    # One that is true to its own terms isn't at fault, even if one of those is.
    off = [i for i in (*check.wrong, *check.rounded) if not _rounds_to(check.values[i], printed[i])]
    off = [i for i in off if i not in direct.exact and not (measures[i].percent or "%" in measures[i].name)]
    sums = [
        i for i in off if i in check.wrong and i in direct.wrong and not _is_statistic(printed[i], check, i)
    ]
    # A cell that I couldn't read would explain it too, and so would one in another column.
    cells_in = {round(abs(value), 6) for entry, _ in check.terms for value in entry.values if value}
    gaps = {i: round(abs(printed[i] - check.values[i]), 6) for i in sums}
    elsewhere = any(entry.values[i] is None for entry, _ in check.terms for i in sums if gaps[i] in cells_in)
    wrong = [
        i for i in sums if gaps[i] < _A_SLIP * abs(printed[i]) and not (measures[i].unusable or elsewhere)
    ]
    # Figures shown in whole units may each have been rounded, whatever else their column holds.
    wrong = [
        i
        for i in wrong
        if printed[i] % 1
        or gaps[i] % 1
        or gaps[i] > min(len(check.terms) / 2, abs(printed[i]) * ROUNDING_SHARE / 10)
    ]
    wrong = wrong if _is_plainly_of_its_rows(total, direct) else []
    shown = wrong or [i for i in off if i in check.rounded] or (sums if not direct.agreeing else [])
    if not shown:
        return None
    column, cells = measures[shown[0]], tuple(f"{measures[index].letter}{total.entry.row}" for index in shown)
    says, adds = figure(printed[shown[0]]), figure(check.values[shown[0]])
    if not wrong and shown[0] in sums:
        message = f"I couldn't tell which rows make up the total in {cells[0]} ({column.name}), {says}."
        return Note("total_unmatched", message, column.name, cells[:1], 1)
    message = (
        f"The total in {cells[0]} ({column.name}) says {says}, but its rows add up to {adds}"
        f"{'' if wrong else ', probably from rounding'}."
        f"{f' Also off: {first_few(cells[1:])}.' if cells[1:] else ''}"
    )
    return Note("total_mismatch", message, column.name, cells, len(cells), "warning" if wrong else "info")


def _is_plainly_of_its_rows(total: Total, direct: Sum) -> bool:
    """Whether nothing in its label or among its rows leaves room for another reading."""
    suspect, members = total.entry.suspect, [term for term, _ in direct.terms]
    if any(not term.summed and term.suspect.doubt <= MARKED for term in members):
        return False  # that may be a subtotal which I missed
    if total.kind == "result":
        return all(term.summed for term in members)
    named = suspect.names_group or (COMMON_TOTAL.search(suspect.text) and len(suspect.text.split()) < 4)
    return bool(
        suspect.formula or suspect.label is Label.TOTAL or named or len(direct.agreeing) > len(direct.wrong)
    )


def _rounds_to(added: float, printed: float) -> bool:
    """The true sum, printed with fewer decimals."""
    places = len(f"{printed:f}".rstrip("0").partition(".")[2])
    return round(added, places) == printed or figure(added) == figure(printed)


def _is_statistic(printed: float, check: Sum, column: int) -> bool:
    """A totals row may hold a column's count, mean or last value; beside true sums, also a weighted mean."""
    count = sum(entry.count for entry, _ in check.terms)
    added, mean = check.values[column], check.values[column] / count
    if count < 2:
        return False
    if printed == count or abs(printed - mean) <= abs(mean) * _ROUNDED_MEAN:
        return True
    last = printed == check.terms[-1][0].values[column]
    return bool(check.agreeing) and (last or abs(printed - mean) < abs(printed - added) / 2)
