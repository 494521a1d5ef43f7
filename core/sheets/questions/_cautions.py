"""What a reader must know of how a total was reached, and what could make it mislead."""

from collections.abc import Iterator, Sequence
from datetime import date

from core.sheets import Column
from core.sheets.language import first_few, format_amount, listed
from core.sheets.meaning import BLANK, Apart, Meaning, Measure, Whole, agrees, misreading_caution
from core.sheets.questions._columns import is_dated
from core.sheets.questions._dimensions import Dimension
from core.sheets.questions._ordering import Group
from core.sheets.questions._question import Computed, Question


def overlaps(meaning: Meaning, measure: Measure, groups: Sequence[Dimension]) -> list[Dimension]:
    """The groups that don't divide the figure, so that their sum isn't its total."""
    groups = [group for group in groups if all(group.column != apart.column for apart in measure.apart)]
    if measure.once:
        return [group for group in groups if group.column.name not in measure.once.split_by]
    if measure.latest and measure.latest.snapshots:
        return [g for g in groups if is_dated(g.column) or g.column in meaning.with_role("period")]
    return [group for group in groups if measure.latest and group.column not in measure.latest.per]


def cautions_for(
    meaning: Meaning,
    question: Question,
    apart: Sequence[Apart],
    totals: Sequence[Group],
    wholes: Sequence[Whole],
) -> list[str]:
    cautions = list(filter(None, [misreading_caution(meaning)]))
    for each in apart:
        values = {value for group in totals for part, value in group.parts if part == each}
        names = listed(sorted(BLANK if value is None else str(value) for value in values), most=6)
        subject = f"{each.column.name} has" if each.column in meaning.table.columns else "The lines are"
        cautions.append(f"{subject} {names}, which are never added together.")
    cautions += map(whole_caution, wholes)
    for asked in question.figures:
        measure = asked.measure
        if asked.function == "sum":
            cautions += sum_cautions(
                meaning, measure, [group.column for group in question.groups], asked.counted.apart
            )
        elif measure.once and not asked.counts and (lines := overlaps(meaning, measure, question.groups)):
            cautions.append(
                f"{measure.name} belongs to each {measure.once.key.name} as a whole, "
                "so one with several values "
                f"of {lines[0].name} counts in full under each, and the groups add up to more than the total."
            )
    return list(dict.fromkeys(cautions))


def whole_caution(whole: Whole) -> str:
    keys = first_few([f"“{key}”" for key in whole.keys], most=2)
    if whole.unmoved:
        return f"Left out {keys} in {whole.column.name}, as those rows don't change {whole.unmoved.name}."
    return f"Left out {keys} in {whole.column.name}, so as not to count the rest twice."


def sum_cautions(
    meaning: Meaning, measure: Measure, named: Sequence[Column], kept_apart: Sequence[Apart] = ()
) -> Iterator[str]:
    """Against a plain sum of the figure, in a request that groups or filters by `named`."""
    name = measure.name
    if not measure.adds_up:
        yield f"{name} is a price or a rate, so its sum means little. Its average may be what you want."
    if measure.once and not meaning.is_given_once(measure):
        yield (
            f"{name} repeats on the rows of each {measure.once.key.name}, "
            "so its sum counts some several times."
        )
    dated = any(column == meaning.date or column in meaning.with_role("period") for column in named)
    if measure.latest and not (dated and measure.latest.snapshots):
        yield f"{name} is a balance, so its sum over time counts the same things again at each date."
    for apart in measure.apart:
        if apart.column not in named and apart not in kept_apart:
            rows = meaning.rows_of([measure])
            found = meaning.tables.query(f"SELECT DISTINCT {apart.column.sql} FROM {rows} ORDER BY 1").rows
            if found[1:]:
                values = listed([BLANK if value is None else str(value) for (value,) in found], most=6)
                advice = f" Group by {apart.column.sql}." if apart.column.letter else ""
                yield f"{name} holds {values}, and this may add them together.{advice}"


def notes_for(meaning: Meaning, question: Question, conditions: Sequence[str]) -> list[str]:
    notes = []
    for asked in question.figures:
        measure = asked.counted
        if measure.basis:
            notes.append(f"{measure.name} is {measure.basis}.")
        if measure.once:
            notes.append(f"{measure.name} counts once for each {measure.once.key.name}.")
        if measure.latest:
            notes.append(_latest_note(meaning, measure, conditions))
        if not asked.function and not measure.adds_up and not (measure.basis or _is_time(measure)):
            how = "weighted by its terms" if measure.ratio else "averaged"
            notes.append(
                f"{measure.name} is a price or a rate, so it is {how}. "
                f"Ask for “sum {measure.name}” to add it up."
            )
    return notes


def latest_period(meaning: Meaning, measure: Measure, conditions: Sequence[str] = ()) -> date | None:
    if not (measure.latest and meaning.timeline):
        return None
    where = " AND ".join([f"{measure.latest.of or measure.source or measure.sql} IS NOT NULL", *conditions])
    sql = f"SELECT max({meaning.timeline.sql}) FROM {meaning.rows_of([measure])} WHERE {where}"
    day: date | None = meaning.tables.query(sql).rows[0][0]
    return day


def _latest_note(meaning: Meaning, measure: Measure, conditions: Sequence[str]) -> str:
    day = latest_period(meaning, measure, conditions)
    when = f" ({meaning.timeline.name(day)})" if day and meaning.timeline else ""
    return f"{measure.name} is taken at its latest date{when}, and isn't added up over time."


def tie_for(meaning: Meaning, question: Question, totals: Sequence[Group]) -> str:
    """Only against something independent. Where the two differ, the reader has said so."""
    asked = question.figures[0]
    measure, summed = asked.measure, asked.function == "sum" or (not asked.function and asked.measure.adds_up)
    if not (summed and measure.column) or question.condition or len(totals) != 1:
        return ""
    total = float(totals[0].values[0] or 0)
    for printed in meaning.printed:
        if printed.column == measure.column.name and agrees(total, float(printed.value), meaning.table.rows):
            shown = format_amount(printed.value, currency=measure.currency)
            verdict = "Ties out" if abs(total - float(printed.value)) < 0.005 else "Ties out but for rounding"
            return f"{verdict}: the file's own total, in row {printed.row}, is {shown}."
    return ""


def _is_time(measure: Measure) -> bool:
    """Days between two dates are no price, and the headline says that they are averaged."""
    return isinstance(measure, Computed) and measure.is_time
