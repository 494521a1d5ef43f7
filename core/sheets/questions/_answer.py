"""The one way in which built-in commands total anything."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from core.sheets import ROW
from core.sheets.language import format_amount, format_cell, listed
from core.sheets.meaning import BLANK, Apart, Meaning, Whole, counted_rows
from core.sheets.questions._cautions import cautions_for, notes_for, overlaps, tie_for
from core.sheets.questions._columns import is_dated
from core.sheets.questions._dimensions import Dimension
from core.sheets.questions._ordering import Group, by_size, in_order, top
from core.sheets.questions._question import Asked, Computed, Question


@dataclass(frozen=True)
class Answer:
    meaning: Meaning
    question: Question
    """As it was run: grouped by whatever is kept apart too."""
    apart: tuple[Apart, ...]
    """What has several values among the rows asked about."""
    rows: Sequence[Group]
    """In the order to show them."""
    dropped: Sequence[Group]
    """Those beyond `top N`, or outside `having`."""
    overall: dict[str, Group]
    """The total of each part that is kept apart. There is none where no row fits."""
    cautions: Sequence[str]
    notes: Sequence[str]
    """How the figures were added up, where that isn't a plain sum, and the tie."""
    tie: str
    """That the total agrees with the one printed in the file, if it does."""
    sql: str

    def adds_up(self, index: int = 0) -> bool:
        """Whether the groups of a figure add up to its total."""
        asked = self.question.figures[index]
        summed = asked.function in ("sum", "count") or (not asked.function and asked.measure.adds_up)
        unlike = asked.measure.averaged_where and not asked.function
        return bool(summed and not unlike and not overlaps(self.meaning, asked.counted, self.question.groups))

    def share(self, group: Group) -> float | None:
        part, whole = group.values[0], self.overall[group.part].values[0]
        return (
            float(part) / float(whole)
            if self.adds_up() and whole and whole > 0 and part is not None
            else None
        )

    def total(self, index: int = 0) -> str:
        """Such as `EUR 20.50 and USD 103.00`, or `3,055 Actual and 3,000 Budget`."""
        return listed(
            [self.shown(group, index) for group in self.overall.values() if group.values[index] is not None]
        )

    def shown(self, group: Group, index: int = 0) -> str:
        """A value with its currency, and whatever else it is kept apart by."""
        asked = self.question.figures[index]
        parts = {apart: value for apart, value in group.parts if apart in asked.counted.apart}
        currency = next((value for apart, value in parts.items() if apart.kind == "currency" and value), "")
        others = [
            value or f"with no {apart.column.name}"
            for apart, value in parts.items()
            if apart in self.apart and value != currency
        ]
        return " ".join([figure_text(asked, group.values[index], currency), *map(str, others)])


def figure_text(asked: Asked, value: Any, currency: str = "") -> str:
    measure = asked.measure
    if asked.counts:
        return format_amount(value)
    if isinstance(measure, Computed) and measure.is_time and value is not None:
        return f"{value:,.1f}"
    if measure.column and not measure.column.numeric:
        return format_cell(value, measure.column)
    whole = isinstance(value, float) and measure.adds_up and not asked.function and value.is_integer()
    return format_amount(
        int(value) if whole else value, currency=currency or measure.currency, percent=measure.percent
    )


def answer(meaning: Meaning, question: Question) -> Answer:
    wholes = _wholes_left_out(meaning, question)
    conditions = [whole.left_out for whole in wholes] + (
        [question.condition.sql] if question.condition else []
    )
    every = tuple(dict.fromkeys(apart for asked in question.figures for apart in asked.counted.apart))
    by_part = [Dimension(apart.column) for apart in every]
    sql = _sql(meaning, question.figures, by_part, conditions)
    totals = [row for row in meaning.tables.query(sql).rows if row[-1]]
    totals = [row for row in totals if any(value is not None for value in row[len(every) : -1])] or totals[:1]
    apart = tuple(each for at, each in enumerate(every) if len({row[at] for row in totals}) > 1)
    overall = {}
    for row in totals:
        parts = tuple(zip(every, row, strict=False))
        overall[_part(parts, apart)] = Group((), row[len(every) : -1], row[-1], _part(parts, apart), parts)
    added = [Dimension(each.column) for each in apart if Dimension(each.column) not in question.groups]
    by = (*added, *question.groups)
    groups = [replace(g, labels=tuple(v for a, v in g.parts if a in apart)) for g in overall.values()]
    if question.groups and overall:
        sql, groups = _sql(meaning, question.figures, by, conditions), []
        for row in meaning.tables.query(sql).rows:
            part = _part([(each, row[by.index(Dimension(each.column))]) for each in apart], apart)
            if part in overall:
                groups.append(
                    replace(overall[part], labels=row[: len(by)], values=row[len(by) : -1], rows=row[-1])
                )
    kept, dropped = _chosen(groups, replace(question, groups=by))
    cautions = cautions_for(meaning, question, apart, list(overall.values()), wholes)
    notes = notes_for(meaning, question, conditions) if overall else []
    tie = tie_for(meaning, question, list(overall.values()))
    return Answer(
        meaning,
        replace(question, groups=by),
        apart,
        kept,
        dropped,
        overall,
        cautions,
        [*notes, *filter(None, [tie])],
        tie,
        sql,
    )


def _chosen(groups: Sequence[Group], question: Question) -> tuple[list[Group], list[Group]]:
    """The groups to show, in order, and the rest."""
    if all(asked.measure.source for asked in question.figures):  # A part of a figure, as Costs is of Amount.
        groups = [group for group in groups if any(value is not None for value in group.values)] or groups
    fits = [all(bound.holds(group.values[0]) for bound in question.having) for group in groups]
    kept, dropped = (
        [g for g, fit in zip(groups, fits, strict=True) if fit == wanted] for wanted in (True, False)
    )
    if question.top:
        # Rows with no label are nobody, and win nothing.
        dropped += [group for group in kept if group.labels[-1:] == (None,)]
        named = [group for group in kept if group.labels[-1:] != (None,)]
        kept, beyond = top(named, question.top, len(question.groups) - 1 if question.top_of_each else 0)
        return kept, [*beyond, *dropped]
    if question.order == "name":
        return sorted(kept, key=lambda group: [str(label).casefold() for label in group.labels]), dropped
    if question.order:
        return by_size(kept, question.order == "descending"), dropped
    return in_order(kept, question.groups), dropped


def _part(parts: Sequence[tuple[Apart, Any]], apart: Sequence[Apart]) -> str:
    return " ".join(BLANK if value is None else str(value) for each, value in parts if each in apart)


def _sql(
    meaning: Meaning, figures: Sequence[Asked], by: Sequence[Dimension], conditions: Sequence[str]
) -> str:
    measures = [asked.counted for asked in figures]
    keys = [dimension.sql for dimension in by]
    periods = [d.sql for d in by if is_dated(d.column) or d.column in meaning.with_role("period")]
    relation, counted = counted_rows(meaning.rows_of(measures), measures, conditions, keys, periods)
    where = f" WHERE {' AND '.join(conditions)}" if conditions else ""
    if counted == measures and meaning.rows_of(measures) == meaning.table.source and ROW not in where:
        relation = meaning.table.sql + where  # as a person would write it, since /why shows it
    values = [asked.sql(measure) for asked, measure in zip(figures, counted, strict=True)]
    grouping = " GROUP BY ALL ORDER BY ALL" if by else ""
    return f"SELECT {', '.join([*keys, *values, 'count(*)'])} FROM {relation}{grouping}"


def _wholes_left_out(meaning: Meaning, question: Question) -> list[Whole]:
    """Someone who asks only about World gets World."""
    if all(asked.counts for asked in question.figures):
        return []
    if not (question.condition and meaning.wholes):
        return list(meaning.wholes)
    tests = ", ".join(f"count(DISTINCT {whole.left_out}) > 1" for whole in meaning.wholes)
    rows = meaning.rows_of([asked.counted for asked in question.figures])
    [mixed] = meaning.tables.query(f"SELECT {tests} FROM {rows} WHERE {question.condition.sql}").rows
    return [whole for whole, is_mixed in zip(meaning.wholes, mixed, strict=True) if is_mixed]
