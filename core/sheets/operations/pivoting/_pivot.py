"""Figures by group."""

from collections.abc import Sequence
from dataclasses import replace

from core.errors import UserError
from core.sheets import Column, to_json
from core.sheets.language import format_amount, listed
from core.sheets.meaning import Meaning
from core.sheets.operations._examples import pivot_examples
from core.sheets.operations._labels import lookalike_warning
from core.sheets.operations._task import (
    Outcome,
    Preview,
    Task,
    caveats,
    provenance,
    source_of,
    stem_of,
    table_data,
    visible,
)
from core.sheets.operations.output._saving import distinct, save
from core.sheets.operations.pivoting._sheets import grid_sheet, native_obstacle, native_sheet, values_sheet
from core.sheets.operations.pivoting._wording import remainders, subject, title
from core.sheets.questions import (
    Answer,
    Dimension,
    Group,
    Question,
    answer,
    figure_text,
    fiscal_note,
    is_dated,
    parse_question,
    usual_dimensions,
)

_MOST_ROWS_SHOWN = 16
_ROWS_SHOWN_OF_MANY = 10
_MOST_MEASURES_SHOWN = 3


def pivot(task: Task, *, native: bool = False) -> Outcome:
    """`task.text` is such as `Profit by Segment, month where Country = France top 5`.

    `native` adds the rows and an Excel pivot table over them.
    """
    meaning, table = task.meaning, task.meaning.table
    question = parse_question(meaning, task.phrase(table), task.fiscal_start)
    if not task.text.strip():
        question = replace(question, groups=usual_dimensions(meaning, prefer_time=False))
    found = answered(meaning, question)
    sheets, outcome = [values_sheet(found)], described(found, question.command())
    warnings = list(outcome.warnings)
    if task.output.format == "xlsx":
        sheets += grid_sheet(found)
        if native and (obstacle := native_obstacle(found)):
            warnings.append(f"There is no Excel pivot table, as {obstacle}.")
        elif native:
            shown, hidden = visible(table, _columns(question))
            sheets.append(native_sheet(found, shown.columns))
            warnings += hidden
    return replace(
        outcome,
        preview=outcome.preview if found.question.groups or question.figures[1:] else None,
        warnings=warnings,
        saved=save(task.output, f"{stem_of(table)} - {subject(question)}", sheets, source_of(table)),
        examples=() if task.text.strip() and question.groups else pivot_examples(meaning),
    )


def answered(meaning: Meaning, question: Question) -> Answer:
    found = answer(meaning, question)
    if not found.overall:
        reason = f"match {question.condition.description}" if question.condition else "are in the table"
        raise UserError(f"No rows of {meaning.table.file} {reason}.")
    return found


def described(found: Answer, understood: str) -> Outcome:
    """All that the reply says of an answer."""
    question, meaning, every = found.question, found.meaning, [*found.rows, *found.dropped]
    lookalikes = [
        lookalike_warning(d, {group.labels[at] for group in every}) for at, d in enumerate(question.groups)
    ]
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
        preview=_preview(found),
        warnings=[
            *found.cautions,
            *filter(None, lookalikes),
            *caveats(meaning.table, _columns(question), totalled=True),
        ],
        notes=[*notes, *found.notes, *provenance(meaning.tables, meaning.table, _columns(question))],
        data={
            "understood": understood,
            **table_data(distinct(_headings(question)), rows, len(rows)),
            "totals": totals,
        },
    )


def _columns(question: Question) -> list[Column]:
    used = [asked.measure.column for asked in question.figures if asked.measure.column]
    used += [dimension.column for dimension in question.groups]
    return used + list(question.condition.columns if question.condition else ())


def _headings(question: Question) -> list[str]:
    return [dimension.name for dimension in question.groups] + [asked.name for asked in question.figures]


def _headline(found: Answer) -> str:
    question, first = found.question, found.question.figures[0]
    own = [d for d in question.groups if all(d.column != apart.column for apart in found.apart)]
    opening = title(replace(question, groups=tuple(own)))
    whole = (f"{first.name} is " if question.figures[1:] else "") + (found.total() or "no values")
    if not question.groups:
        return f"{opening}: {whole}"
    scope = "in total" if found.adds_up() else "overall"
    scope = f"across all {len(found.rows) + len(found.dropped):,}" if found.dropped else scope
    summary = f"{opening}: {whole} {scope}."
    ranked = [group for group in found.rows if group.values[0] is not None]
    if len(found.rows) + len(found.dropped) < 2 or not ranked or found.apart:
        return summary
    lowest = question.top < 0 or first.function == "min"
    best = (min if lowest else max)(ranked, key=lambda group: group.values[0])
    level = [group for group in (*ranked, *found.dropped) if group.values[0] == best.values[0]]
    names = listed(
        [" · ".join(map(Dimension.label, question.groups, group.labels)) for group in level], most=3
    )
    share = found.share(best)
    shown = figure_text(first, best.values[0]) + (
        f" ({format_amount(share, percent=True)})" if share is not None else ""
    )
    return f"{summary} {'Lowest' if lowest else 'Highest'}: {names}, {shown}{' each' * (len(level) > 1)}."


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

    rows = [row(list(map(Dimension.label, question.groups, g.labels)), g) for g in found.rows[:count]]
    rows += [row([name], group) for name, group in remainders(found, [*found.rows[count:], *found.dropped])]
    word = "Total" if found.adds_up() else "Overall"
    if len(found.rows) + len(found.dropped) > len(found.overall) or not found.apart:
        rows += [row([f"{word} {part}".strip()], group) for part, group in found.overall.items()]
    return Preview(
        [*_headings(question)[: len(question.groups) + len(figures)], *["Share"] * with_share], rows
    )
