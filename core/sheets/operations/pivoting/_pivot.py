"""Figures by group."""

from collections.abc import Sequence
from dataclasses import replace

from core.sheets import to_json
from core.sheets.language import format_amount, format_cell, listed
from core.sheets.operations._labels import lookalike_warning
from core.sheets.operations._task import Outcome, Preview, caveats, provenance, table_data, visible
from core.sheets.operations.output._saving import distinct
from core.sheets.operations.pivoting._plot import Plot
from core.sheets.operations.pivoting._sheets import (
    across_of,
    grid_sheet,
    native_obstacle,
    native_sheet,
    values_sheet,
)
from core.sheets.operations.pivoting._wording import remainders
from core.sheets.questions import Answer, Dimension, Group, Question, figure_text, fiscal_note, is_dated
from core.sheets.writing import Sheet

_MOST_ROWS_SHOWN = 16
_ROWS_SHOWN_OF_MANY = 10
_MOST_MEASURES_SHOWN = 3
_PERIODS_SHOWN = 12
_MOST_TOP_SHOWN = 25
_MOST_FIGURES_ACROSS = 3


def pivoted(found: Answer, *, native: bool) -> Plot:
    """`native` adds the rows and an Excel pivot table over them."""
    question, outcome = found.question, described(found)
    grid, sheets, warnings = grid_sheet(found), [values_sheet(found)], list(outcome.warnings)
    by_period = bool(grid and question.groups[across_of(question)].period)
    sheets = [*grid, *sheets] if by_period else [*sheets, *grid]
    if native and (obstacle := native_obstacle(found)):
        warnings.append(f"There is no Excel pivot table, as {obstacle}.")
    elif native:
        shown, hidden = visible(found.meaning.table, question.columns_used)
        sheets.append(native_sheet(found, shown.columns))
        warnings += hidden
    preview = outcome.preview if question.groups or question.figures[1:] else None
    if by_period and not question.figures[1:]:
        preview = _grid_preview(found, grid[0])
        if len(preview.columns) < len(grid[0].fields):
            outcome = replace(outcome, notes=["The workbook has the earlier periods too.", *outcome.notes])
    return Plot(question.topic, None, sheets, replace(outcome, preview=preview, warnings=warnings))


def described(found: Answer) -> Outcome:
    """All that the reply says of an answer."""
    question, meaning, every = found.question, found.meaning, [*found.rows, *found.dropped]
    lookalikes = [
        lookalike_warning(d, {group.labels[at] for group in every}) for at, d in enumerate(question.groups)
    ]
    read = question.columns_read(meaning.table.columns)
    dated = [dimension for dimension in question.groups if dimension.period]
    notes = [fiscal_note(dimension.fiscal_start) for dimension in dated if dimension.fiscal][:1]
    if sum(map(is_dated, meaning.table.columns)) > 1:
        notes += [f"{dimension.name}s go by {dimension.column.name}." for dimension in dated[:1]]
    notes += ["Weeks start on Monday." for dimension in dated if dimension.period == "week"]
    rows = [(*group.labels, *group.values) for group in found.rows]
    totals = [
        {
            "currency": next(
                (v for apart, v in group.parts if apart in found.apart and apart.kind == "currency"), None
            ),
            "part": part or None,
            "values": to_json(group.values),
        }
        for part, group in found.overall.items()
    ]
    return Outcome(
        _headline(found),
        _details(found),
        preview=_preview(found),
        warnings=[
            *found.cautions,
            *filter(None, lookalikes),
            *caveats(meaning.table, read, totalled=True),
        ],
        notes=[*notes, *found.notes, *provenance(meaning.tables, meaning.table, read)],
        data={
            **table_data(distinct(_headings(question)), rows, len(rows)),
            "totals": totals,
        },
    )


def _headings(question: Question) -> list[str]:
    return [dimension.name for dimension in question.groups] + [asked.name for asked in question.figures]


def _headline(found: Answer) -> str:
    question, first = found.question, found.question.figures[0]
    own = [d for d in question.groups if all(d.column != apart.column for apart in found.apart)]
    opening = replace(question, groups=tuple(own)).title()
    whole = (f"{first.name} is " if question.figures[1:] else "") + (found.total() or "no values")
    if not question.groups:
        return f"{opening}: {whole}"
    scope = "in total" if found.adds_up() else "overall"
    scope = f"across all {len(found.rows) + len(found.dropped):,}" if found.dropped else scope
    summary = f"{opening}: {whole} {scope}."
    ranked = [group for group in found.rows if group.values[0] is not None]
    if question.having:
        return f"{opening}: {len(found.rows):,} of {len(found.rows) + len(found.dropped):,}."
    if len(found.rows) + len(found.dropped) < 2 or not ranked or found.apart or question.top_of_each:
        return summary
    lowest = question.top < 0 or first.function == "min" or question.order == "ascending"
    best = (min if lowest else max)(ranked, key=lambda group: group.values[0])
    level = [group for group in (*ranked, *found.dropped) if group.values[0] == best.values[0]]
    names = listed(
        [" · ".join(map(Dimension.spoken, question.groups, group.labels)) for group in level], most=3
    )
    share = found.share(best)
    shown = figure_text(first, best.values[0]) + (
        f" ({format_amount(share, percent=True)})" if share is not None else ""
    )
    return f"{summary} {'Lowest' if lowest else 'Highest'}: {names}, {shown}{' each' * (len(level) > 1)}."


def _details(found: Answer) -> list[str]:
    """What the top few come to, and the gap between just two."""
    question, first = found.question, found.question.figures[0]
    values = [group.values[0] for group in found.rows if group.values[0] is not None]
    if found.apart or len(question.groups) != 1 or not all(hasattr(value, "__float__") for value in values):
        return []
    if (
        found.dropped
        and len(values) > 1
        and (share := found.share(replace(found.rows[0], values=(sum(values),))))
    ):
        return [
            f"These {len(values):,} come to {figure_text(first, sum(values))} "
            f"({format_amount(share, percent=True)})."
        ]
    if question.order and len(values) > _MOST_ROWS_SHOWN:
        last = found.rows[len(values) - 1]
        return [f"Last: {question.groups[0].label(last.labels[0])}, {figure_text(first, last.values[0])}."]
    chosen = question.condition and question.groups[0].column in question.condition.columns
    return (
        [f"The difference is {figure_text(first, abs(values[0] - values[1]))}."]
        if chosen and len(values) == 2
        else []
    )


def _grid_preview(found: Answer, grid: Sheet) -> Preview:
    """The latest periods, and each row's total."""
    first, down, adds_up = found.question.figures[0], len(found.question.groups) - 1, found.adds_up()
    periods = range(down, len(grid.fields) - adds_up)
    kept = [*periods[-(_MOST_FIGURES_ACROSS - adds_up) :], *[len(grid.fields) - 1] * adds_up]
    lines = sorted(grid.rows, key=lambda row: -abs(float(row[-1] or 0))) if adds_up else list(grid.rows)
    rows = [
        [*map(format_cell, row[:down]), *(figure_text(first, row[at]) for at in kept)]
        for row in lines[:_ROWS_SHOWN_OF_MANY]
    ]
    return Preview([grid.fields[at].name for at in (*range(down), *kept)], rows, len(lines) - len(rows))


def _preview(found: Answer) -> Preview:
    question = found.question
    figures = question.figures[:_MOST_MEASURES_SHOWN]
    if not question.groups:
        rows = [[asked.name, found.total(at) or "no values"] for at, asked in enumerate(question.figures)]
        return Preview(["Figure", "Value"], rows)
    with_share = len(figures) == len(question.groups) == 1 and found.adds_up() and not found.apart
    count = len(found.rows) if len(found.rows) <= _MOST_ROWS_SHOWN else _ROWS_SHOWN_OF_MANY

    def row(labels: Sequence[str], group: Group) -> list[str]:
        padding = [""] * (len(question.groups) - len(labels))
        share = [format_amount(found.share(group), percent=True)] if with_share else []
        return [*labels, *padding, *map(figure_text, figures, group.values), *share]

    by_time = is_dated(question.groups[0].column) and not (question.top or question.order or found.apart)
    start = max(0, len(found.rows) - _PERIODS_SHOWN) if by_time and count < len(found.rows) else 0
    end = len(found.rows) if start else max(count, min(abs(question.top), _MOST_TOP_SHOWN))
    rows = [row([name], group) for name, group in remainders(found, found.rows[:start], "earlier")]
    rows += [row(list(map(Dimension.label, question.groups, g.labels)), g) for g in found.rows[start:end]]
    rows += [row([name], group) for name, group in remainders(found, [*found.rows[end:], *found.dropped])]
    word = "Total" if found.adds_up() else "Overall"
    if len(found.rows) + len(found.dropped) > len(found.overall) or not found.apart:
        rows += [row([f"{word} {part}".strip()], group) for part, group in found.overall.items()]
    return Preview(
        [*_headings(question)[: len(question.groups) + len(figures)], *["Share"] * with_share], rows
    )
