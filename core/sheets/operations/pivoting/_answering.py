"""Answers a question, whether it came as plain words or as /pivot, /chart, /filter or /sort."""

from dataclasses import replace
from typing import cast

from core.errors import UserError
from core.sheets import Column
from core.sheets.charts import ChartKind, cjk_font, write_png
from core.sheets.language import NO_YEAR
from core.sheets.operations._examples import filter_examples, pivot_examples
from core.sheets.operations._task import Outcome, Task, provenance, source_of, stem_of
from core.sheets.operations.output._saving import Saved, safe_stem, save
from core.sheets.operations.pivoting._chart_groups import chart_groups
from core.sheets.operations.pivoting._chart_points import histogram, scatter
from core.sheets.operations.pivoting._next_steps import next_steps
from core.sheets.operations.pivoting._pivot import pivoted
from core.sheets.operations.pivoting._plot import Plot
from core.sheets.operations.pivoting._rows import listed_rows
from core.sheets.operations.pivoting._worked import mean_of_totals, over_time, part_of_whole, versus
from core.sheets.questions import (
    DAYS_OVERDUE,
    Answer,
    DeclinedError,
    Group,
    Question,
    Step,
    Subject,
    answered,
    first_steps,
    is_dated,
    understand,
    usual_dimensions,
)

_KINDS = ("bar", "line", "pie", "scatter", "histogram")
_CJK_START = "\u2e80"


def ask(task: Task, *, before: str = "", workbook: bool = False) -> Outcome:
    """`task.text` is a question in plain words. `before` is the `understood` of one that it may follow up.

    A workbook comes only where the reply hasn't room for it all, or with `workbook`.
    """
    parsed = understand(task.subject, task.text, before=before)
    plot = _plot(task.subject, parsed.question, native=False)
    preview, count = plot.outcome.preview, plot.outcome.data.get("row_count", 0)
    fits = parsed.question.figures and (
        not preview or (count <= len(preview.rows) and not parsed.question.groups[1:])
    )
    return _finished(
        task, parsed.question, plot, workbook or parsed.wants_workbook or not fits or bool(plot.spec)
    )


def figures_for(task: Task) -> tuple[Question, Outcome]:
    """As `ask`, with how it was read, and with no chart or workbook."""
    question = replace(understand(task.subject, task.text).question, chart="")
    plot = replace(_plot(task.subject, question, native=False), spec=None, sheets=[])
    return question, _finished(task, question, plot, workbook=False)


def pivot(task: Task, *, native: bool = False, workbook: bool = False) -> Outcome:
    """`task.text` is such as `Profit by Segment, month where Country = France top 5`.

    `native` adds the rows and an Excel pivot table over them. One figure gets no workbook without `workbook`.
    """
    parsed = understand(task.subject, task.text, "pivot")
    question = parsed.question
    if not task.text.strip():
        question = replace(question, groups=usual_dimensions(task.subject, prefer_time=False))
    plot = _plot(task.subject, question, native and task.output.format == "xlsx")
    wanted = workbook or native or parsed.wants_workbook or bool(question.groups) or not question.figures
    outcome = _finished(task, question, plot, wanted)
    return outcome if task.text.strip() else replace(outcome, examples=pivot_examples(task.meaning))


def chart(task: Task, *, kind: str = "") -> Outcome:
    """`task.text` is as for a pivot, or `Profit vs Sales`, with a kind of chart at either end if wanted."""
    if kind and kind.casefold() not in _KINDS:
        raise UserError(f"There is no {kind} chart. Choose bar, line, pie, scatter or histogram.")
    question = understand(task.subject, f"{kind} {task.text}".strip(), "chart").question
    outcome = _finished(task, question, _plot(task.subject, question, native=False), workbook=True)
    return outcome if task.text.strip() else replace(outcome, examples=pivot_examples(task.meaning, "/chart"))


def filter_rows(task: Task) -> Outcome:
    """`task.text` is such as `Country = France and Sales > 1,000`."""
    if not task.text.strip():
        return Outcome(
            f"Say which rows of {task.meaning.table.file} you want.",
            ["Compare with =, !=, >, <, between, in, contains or is blank, and join with and / or."],
            examples=filter_examples(task.meaning),
        )
    question = understand(task.subject, task.text, "filter").question
    return _finished(task, question, _plot(task.subject, question, native=False), workbook=True)


def sort_rows(task: Task) -> Outcome:
    """`task.text` is such as `Revenue desc top 10`."""
    question = understand(task.subject, task.text, "sort").question
    return _finished(task, question, _plot(task.subject, question, native=False), workbook=True)


def _plot(subject: Subject, question: Question, native: bool) -> Plot:
    try:
        return _worked_out(subject, question, native)
    except DeclinedError:
        raise
    except UserError as error:
        raise DeclinedError(str(error), first_steps(subject)) from None


def _worked_out(subject: Subject, question: Question, native: bool) -> Plot:
    if not question.figures:
        return listed_rows(subject, question)
    if question.chart in ("scatter", "histogram"):
        return _points(subject, question)
    if question.versus:
        return versus(subject, question)
    found = _with_rows(subject, question)
    if question.part and found.rows[0].rows:
        return part_of_whole(subject, question)
    if question.per and found.rows[0].rows:
        return mean_of_totals(subject, question)
    if question.extra in ("growth", "running"):
        return over_time(subject, found)
    if question.chart:
        return chart_groups(found, None if question.chart == "chart" else cast(ChartKind, question.chart))
    return pivoted(found, native=native)


def _with_rows(subject: Subject, question: Question) -> Answer:
    """No rows are a count of none, but no sum; and in a period that the file hasn't, they are neither."""
    plain = (
        Question(question.figures, condition=question.condition)
        if question.part or question.per
        else question
    )
    found = answered(subject, plain)
    if found.overall:
        return found
    condition, file = question.condition, subject.meaning.table.file
    message = f"No rows of {file} {f'match {condition.description}' if condition else 'are in the table'}."
    dated = [test for test in (condition.each if condition else ()) if all(map(is_dated, test.columns))]
    if dated and not answered(subject, replace(plain, groups=(), condition=dated[0])).overall:
        extent = subject.extent(dated[0].columns[0])
        message += (
            f" Its dates run from {extent.first} to {extent.last}."
            if extent and extent.last.year > NO_YEAR + 1
            else ""
        )
    elif (
        all(asked.counts for asked in question.figures)
        and plain is question
        and not (question.groups or question.chart)
    ):
        none = Group((), (0,) * len(question.figures), 0)
        return replace(found, rows=[none], overall={"": none})
    wider = [Step.to(replace(question, condition=None))] if condition else []
    raise DeclinedError(message, [*wider, *first_steps(subject)][:3])


def _points(subject: Subject, question: Question) -> Plot:
    columns: list[Column] = []
    for asked in question.figures:
        if (
            asked.counts
            or asked.measure.shaped
            or (asked.measure.column and not asked.measure.column.numeric)
        ):
            raise UserError(f"{asked.measure.name} doesn't hold numbers on each row. Try a bar chart.")
        columns.append(subject.column_of(asked.measure))
    if question.groups and not question.groups[0].column.numeric:
        raise UserError(
            f"{question.groups[0].name} doesn't hold numbers. Try “count by {question.groups[0].name}”."
        )
    columns += [group.column for group in question.groups]
    meaning = subject.meaning_for((), [*columns, *question.columns_used])
    if question.chart == "histogram" and len(columns) == 1:
        return histogram(meaning, columns[0], question.condition)
    if question.chart == "histogram":
        raise UserError("A histogram takes one column of numbers, as in “histogram Amount”.")
    if len(columns) != 2:
        figures = [figure.name for figure in meaning.figures if figure.column] + ["Y", "X"]
        raise UserError(
            f"A scatter chart takes two columns of numbers, as in “{figures[0]} vs {figures[1]}”."
        )
    return scatter(meaning, columns[1], columns[0], question.condition)


def _finished(task: Task, question: Question, plot: Plot, workbook: bool) -> Outcome:
    subject, outcome, sheets = task.subject, plot.outcome, list(plot.sheets)
    table = subject.meaning.table
    stem, source = safe_stem(f"{stem_of(table)} - {plot.subject}"), source_of(table)
    data = {"understood": question.command(), **outcome.data}
    warnings, notes = list(outcome.warnings), list(outcome.notes)
    used = subject.meaning_for([asked.measure for asked in question.figures], question.columns_used)
    if used.added != subject.meaning.added and subject.debts:
        late = [f"Overdue is counted to {subject.today}."] * (DAYS_OVERDUE in question.command())
        warnings, notes = (
            [*subject.debts.cautions, *warnings],
            [" ".join([*subject.debts.notes, *late]), *notes],
        )
    if plot.spec:
        spec, image = replace(plot.spec, subtitle=source), task.output.path_for(f"{stem}.png")
        write_png(image, spec)
        sheets[0], data["kind"] = replace(sheets[0], chart=spec), spec.kind
        words = "".join([spec.title, *spec.series, *map(str, spec.labels)])
        if (
            max(words) >= _CJK_START
            and any(c.isalpha() and c >= _CJK_START for c in words)
            and not cjk_font()
        ):
            warnings.append("The server has no CJK font; the workbook's chart has the labels.")
        outcome = replace(outcome, image=image)
    if not question.figures and question.condition:
        source += f", where {question.condition.description}"
    wanted = sheets and (workbook or task.output.format != "xlsx")
    if not wanted and not outcome.preview:  # One number is one line, unless it is of one table among several.
        read = provenance(subject.meaning.tables, table, ())
        notes = [note for note in notes if note not in read or "Not included" in note]
    return replace(
        outcome,
        warnings=warnings,
        notes=notes,
        saved=save(
            task.output, stem, sheets[: None if task.output.format == "xlsx" or plot.spec else 1], source
        )
        if wanted
        else Saved(),
        data=data,
        steps=next_steps(subject, question, outcome),
    )
