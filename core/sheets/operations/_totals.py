"""The totals that commands quote beside the rows that they write."""

from collections.abc import Iterable, Sequence
from typing import Any

from core.sheets import Column
from core.sheets.language import listed
from core.sheets.meaning import BLANK, Meaning, Measure
from core.sheets.questions import Answer, Asked, Condition, Dimension, Question, answer
from core.sheets.writing import Field


def totals(
    meaning: Meaning, where: str = "", figures: Sequence[Measure] = (), by: Sequence[Dimension] = ()
) -> Answer | None:
    """Of `figures`, or else of the table's usual ones. None where nothing adds up."""
    figures = figures or [measure for measure in meaning.usual if measure.adds_up]
    question = Question(tuple(map(Asked, figures)), tuple(by), Condition(where, "") if where else None)
    return answer(meaning, question) if figures else None


def quoted(total: Answer | None) -> str:
    """Such as `Debit: 1,200 and Credit: 900`."""
    figures = enumerate(total.question.figures) if total else ()
    return listed([f"{asked.name}: {text}" for at, asked in figures if total and (text := total.total(at))])


def by_part(total: Answer | None) -> dict[tuple[str, str], Any]:
    """The first figure by currency and by whatever else is kept apart, to set beside another table's."""
    sums = {}
    for group in total.overall.values() if total else ():
        currency = next((v for apart, v in group.parts if apart.kind == "currency"), None)
        rest = " ".join(str(value or BLANK) for apart, value in group.parts if apart.kind != "currency")
        if total and group.values[0] is not None:
            sums[currency or total.question.figures[0].measure.currency, rest] = group.values[0]
    return sums


def columns_of(total: Answer | None) -> list[Column]:
    measures = [asked.measure for asked in total.question.figures] if total else []
    return [c for m in measures for c in (*(apart.column for apart in m.apart), m.column) if c and c.letter]


def is_plain_sum(measure: Measure) -> bool:
    return measure.adds_up and not (
        measure.once or measure.latest or measure.averaged_where or measure.shaped
    )


def fields_of(columns: Sequence[Column], total: Answer | None = None) -> list[Field]:
    """With a total under each figure whose plain sum is the right one."""
    plain = total and not total.cautions
    measures = [asked.measure for asked in total.question.figures] if total and plain else []
    summed = {measure.column for measure in measures if is_plain_sum(measure)}
    return [Field.of(column, total=column in summed) for column in columns]


def written_list(columns: Iterable[Column]) -> str:
    """For a file that people read, in which times are as they were written."""
    return ", ".join(f"{c.as_written()} AS {c.sql}" if c.clock_shifts else c.sql for c in columns)


def column_list(columns: Iterable[Column], prefix: str = "") -> str:
    return ", ".join(prefix + column.sql for column in columns)
