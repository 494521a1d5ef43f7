"""What the rules look at: the rows that may be added up, over time and as they stand."""

from dataclasses import dataclass, replace

from core.sheets import ROW, Column, literal
from core.sheets.findings._frame import Frame, Queries
from core.sheets.findings._series import Series, read_series
from core.sheets.language import words as say
from core.sheets.meaning import Meaning, Measure, counted_rows, one_of
from core.sheets.questions import Answer, Asked, Condition, Group, Question, answer, latest_period

_MOST_DIMENSIONS = 6
_FEW_ACCOUNTS = 7
_BEFORE_DISCOUNT = 5
_MOST_DISCOUNTS = 15


@dataclass(frozen=True)
class Study:
    meaning: Meaning
    totals: Answer
    """Of the lead, with its budget or its margin."""
    parts: list[Group]
    """Its currencies, or whatever else is kept apart. The frames hold the first."""
    frame: Frame
    series: Series | None
    current: Frame
    """The rows behind the headline."""
    when: str
    """Their period, where that is the latest alone."""
    fiscal_start: int

    @property
    def has_amounts(self) -> bool:
        return self.frame.main.adds_up and not self.frame.unlike_rows


def study_of(meaning: Meaning, fiscal_start: int) -> Study:
    main, timeline = meaning.lead[0], meaning.timeline
    beside = [f for f in meaning.figures if f.name == "Margin" and not f.column]
    beside += [main.plan] if main.plan and not meaning.lead[1:] else []
    question = Question(tuple(map(Asked, (*meaning.lead, *beside))))
    totals = answer(meaning, question)
    parts = _in_order(totals)
    frame, current = _frames(meaning, totals, parts[0])
    series, when = read_series(frame), ""
    if timeline and (day := latest_period(meaning, main)):
        when = timeline.name(day, series.grain if series else None)
    elif series and series.grain == "year" and series.days[1:] and _are_yearly_figures(meaning, series):
        # Nobody asks for the sum of yearly figures.
        last = f"{series.timeline.sql} = {literal(series.days[-1].start)}"
        current, when = frame.where(last), series.name(series.days[-1].start)
        totals = answer(meaning, replace(question, condition=Condition(last, "")))
        parts = sorted(totals.overall.values(), key=lambda group: group.parts != parts[0].parts)
    return Study(meaning, totals, parts, frame, series, current, when, fiscal_start)


def _are_yearly_figures(meaning: Meaning, series: Series) -> bool:
    """As opposed to a list of things that each have a year, as cars do."""
    rows, main = meaning.table.rows, meaning.lead[0]
    listed = any(meaning.of(column).distinct >= 0.9 * rows for column in meaning.things)
    return main.adds_up and main.kind != "rows" and (bool(meaning.long) or not listed)


def _in_order(totals: Answer) -> list[Group]:
    """Currencies and units from the commonest, sides from the largest, and metrics as the file has them."""
    parts = list(totals.overall.values())
    kinds = {apart.kind for apart in totals.apart}
    if "metric" in kinds:
        columns = ", ".join(apart.column.sql for apart, _ in parts[0].parts)
        sql = f"SELECT {columns}, min({ROW}) FROM {totals.meaning.rows} GROUP BY ALL"
        first = {row[:-1]: row[-1] for row in totals.meaning.tables.query(sql).rows}
        return sorted(parts, key=lambda group: first.get(tuple(value for _, value in group.parts), 0))
    blank = {g.part: g.values[0] is None or any(value is None for _, value in g.parts) for g in parts}
    return sorted(
        parts, key=lambda g: (blank[g.part], -abs(g.values[0] or 0) if "side" in kinds else -g.rows)
    )


def _frames(meaning: Meaning, totals: Answer, part: Group) -> tuple[Frame, Frame]:
    main, timeline, dimensions = meaning.lead[0], meaning.timeline, _dimensions(meaning)
    # Where every row is a figure of its own, or every group a side, there is no one part to go on with.
    unlike = [
        a
        for a in totals.apart
        if a.kind == "side" or (a.kind == "metric" and len(totals.overall) == meaning.table.rows)
    ]
    chosen = [(apart, value) for apart, value in part.parts if apart not in unlike]
    conditions = [one_of(apart.column, [value]) for apart, value in chosen if apart in totals.apart]
    # For rates, the file's own All rows are the overall figure.
    conditions += [whole.left_out for whole in meaning.wholes if main.adds_up]
    measures = [in_part(measure, replace(part, parts=tuple(chosen))) for measure in meaning.lead]
    if unlike:
        measures, dimensions = measures[:1], [unlike[0].column]
    # Accounts that are read on different days have no total on any one of them.
    timeline = None if main.latest and main.latest.per else timeline
    ask, relation, frames = Queries(meaning.tables), meaning.rows_of(measures), []
    for dates in ([timeline.sql] if timeline and main.latest else [], []):
        over_time = [replace(m, latest=None, plan=m.plan and replace(m.plan, latest=None)) for m in measures]
        as_counted = over_time if dates and main.latest and main.latest.snapshots else measures
        rows, counted = counted_rows(relation, as_counted, conditions, dates)
        frame = Frame(ask, meaning.table, rows, tuple(counted), tuple(dimensions), timeline)
        frames.append(
            replace(frame, unpivoted=bool(meaning.long), unlike_rows=bool(unlike), narrowed=bool(conditions))
        )
    return frames[0], frames[1]


def in_part(measure: Measure, part: Group) -> Measure:
    """With the currency of one part, and with the name and the kind of its metric."""
    changed = replace(measure, apart=(), averaged_where="", plan=measure.plan and in_part(measure.plan, part))
    for apart, value in (each for each in part.parts if each[0] in measure.apart and each[1] is not None):
        if apart.kind == "currency":
            changed = replace(changed, currency=value.upper() if len(value) == 3 else value)
        elif apart.kind == "unit":
            changed = replace(changed, name=f"{measure.name} ({value})")
        elif apart.kind == "metric":
            changed = replace(changed, name=value, kind="level" if say.is_level(value) else measure.kind)
    return changed


def _dimensions(meaning: Meaning) -> list[Column]:
    main = meaning.lead[0]
    onces = [m.once for m in (*meaning.lead, main.plan) if m and m.once]
    labels = [label for label in meaning.labels if all(label.name in once.split_by for once in onces)]
    if main.kind == "revenue" and main.column:  # an Expense type says nothing of the revenue beside it
        labels = [label for label in labels if say.line_side(label.name) != "cost"]
    if main.latest and not main.latest.snapshots:
        labels = [label for label in labels if label in main.latest.per]
    if meaning.reading == "journal":  # a department's debits are mostly the other side of its sales
        accounts = [
            c for c in labels if say.ACCOUNT.found_in(c.name) and meaning.of(c).distinct > _FEW_ACCOUNTS
        ]
        labels = accounts or labels
    if meaning.reading in ("ledger", "payments"):
        # Which of the two holds the other party may differ from row to row.
        parties = [label for label in labels if say.FROM_OR_TO.is_all_of(label.name)]
        labels = [label for label in labels if label not in parties or len(parties) < 2]
    if any(measure.kind == "profit" for measure in meaning.lead):
        # A discount that comes in a few steps is a category too, and often the one that explains a loss.
        steps = [
            replace(column, percent=meaning.of(column).max <= 1)
            for column in meaning.with_role("price")
            if say.DISCOUNT.found_in(column.name) and 2 <= meaning.of(column).distinct <= _MOST_DISCOUNTS
        ]
        labels[_BEFORE_DISCOUNT:_BEFORE_DISCOUNT] = steps[:1]
    return labels[:_MOST_DIMENSIONS]
