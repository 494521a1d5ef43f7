"""The totals that commands quote beside the rows that they write."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from core.sheets import Column
from core.sheets.language import listed
from core.sheets.meaning import BLANK, Meaning, Measure, one_of
from core.sheets.questions import Answer, Asked, Condition, Dimension, Question, answer
from core.sheets.writing import Field

_WHEN = Column("_when", "date")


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


def all_of(*conditions: str) -> str:
    return " AND ".join(f"({condition})" for condition in conditions if condition)


def commonest_part(
    meaning: Meaning, measure: Measure, where: str, kinds: Collection[str]
) -> tuple[str, str, list[str]]:
    """For a job that takes one currency or unit at a time: its condition, its currency and a warning."""
    found = answer(meaning, Question((Asked(measure),), (), Condition(where, "") if where else None))
    sided = any(apart.kind == "side" and apart.kind in kinds for apart in found.apart)
    usual = max(
        found.overall.values(), key=lambda g: abs(g.values[0] or 0) if sided else g.rows, default=None
    )
    parts = [(apart, value) for apart, value in usual.parts if apart.kind in kinds] if usual else []
    currency = next((str(v) for apart, v in parts if apart.kind == "currency" and v), measure.currency)
    tests, warnings = [], []
    for apart, value in parts:
        others = sorted({str(dict(group.parts)[apart] or BLANK) for group in found.overall.values()})
        if others := [other for other in others if other != str(value or BLANK)]:
            tests.append(one_of(apart.column, [value]))
            warnings.append(
                f"This covers only the rows whose {apart.column.name} is {value or BLANK}. "
                f"For another, add “where {apart.column.name} = {others[0]}”."
            )
    return all_of(where, *tests), currency, warnings


def with_periods(meaning: Meaning, measure: Measure, sql: str = "{}") -> tuple[Meaning, Column | None]:
    """With a column of each row's date, put through `sql`, however the table gives its periods."""
    timeline = meaning.timeline
    if timeline is None or (meaning.long and not measure.shaped):
        return meaning, None
    if meaning.long:  # its dates come into being after any column is added
        return meaning, Column(timeline.sql, "date")
    added = (*meaning.added, (_WHEN.name, f"({sql.format(timeline.sql)})::DATE"))
    return replace(meaning, added=added), _WHEN


def net_of(meaning: Meaning) -> Measure | None:
    """Each row's money in less its money out, or its credit less its debit, in a table that has both ways."""
    if meaning.reading not in ("ledger", "journal", "card"):
        return None
    out, *into = sides = meaning.lead[:2]
    net = into[0].less(out, "", "net") if into else out.times("-1")
    whole = next(
        (f for f in meaning.figures if f.column and all(side.source == f.sql for side in sides)), None
    )
    name = whole.name if whole else " and ".join(side.name for side in sides)
    return replace(net, name=name, kind="net", apart=out.apart, source=whole.sql if whole else "")
