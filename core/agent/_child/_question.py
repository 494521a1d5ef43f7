"""A question in the words of /pivot, answered under the table's meaning."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from core.agent._child._facts import picked_labels
from core.agent._child._lineage import Lineage, trace
from core.agent._child._meaning import without_options
from core.agent._child._origin import Kind, Origin
from core.agent._child._query import MAX_ROWS, numbers_of, report_of
from core.agent._child._sense import Sense
from core.agent._figures import Evidence, numbers_in, printed_evidence
from core.agent._types import Json
from core.errors import UserError
from core.runs import Context
from core.sheets import Result
from core.sheets.cautions import Caution, cautions_of
from core.sheets.questions import DeclinedError, Question, sum_cautions

if TYPE_CHECKING:
    from core.sheets.operations import Task

_REMARK_CHARS = 1_500


def question(ctx: Context, payload: Json) -> Json:
    from core.sheets.operations import Output, Task, figures_for

    fiscal_start = int(ctx.preferences.get("fiscal_start") or 1)
    one_sheet = bool(ctx.files[0].options.sheet or ctx.files[0].options.range)
    task = Task(
        ctx.tables, payload["question"], Output(ctx.artifacts.path), fiscal_start, ctx.today, one_sheet
    )
    try:
        asked, outcome = figures_for(task)
    except DeclinedError as error:
        raise UserError(f"{error} Reword it, or use query.") from None
    data = outcome.data
    result = Result(data["columns"], [], data["rows"][:MAX_ROWS], data["row_count"])
    lines = [outcome.headline, *outcome.details, *outcome.warnings, *outcome.notes]
    remarks = "\n".join(map(without_options, lines))[:_REMARK_CHARS]
    lineage = _lineage(ctx, asked, result)
    report = report_of(ctx, result, lineage, payload["chars"] - len(remarks))
    typed = numbers_in(payload["question"])
    # A cell that the headline repeats must keep its labels.
    stated = printed_evidence(remarks, [*typed, *numbers_of(cell for row in result.rows for cell in row)])
    about = picked_labels(lineage.columns[0].sense)
    stated = replace(stated, facts=[fact._replace(about=about, picked=list(about)) for fact in stated.facts])
    evidence = Evidence.from_json(report["evidence"]) + stated + Evidence(bounds=typed)
    return report | {
        "text": f"{report['text']}\n{remarks}",
        "evidence": asdict(evidence),
        "cautions": list(map(asdict, _cautions(task, asked, result))),
        "headline": outcome.headline,
        "preview": outcome.preview and asdict(outcome.preview),
        "warnings": outcome.warnings,
    }


def _lineage(ctx: Context, asked: Question, result: Result) -> Lineage:
    """Every column is from the data. What is left to say is what each is of."""
    where = trace(f"SELECT count(*) FROM data WHERE {_condition(asked)}", ["rows"], ctx.tables)
    # A share's own rows, and each side of a comparison, are not the condition's alone.
    tests = frozenset() if asked.part or asked.versus else where.columns[0].sense.tests
    figures = {each.name: each.measure.column for each in asked.figures if not each.counts}
    groups = {each.name: each.column for each in asked.groups}
    senses = []
    for index, name in enumerate(result.columns):
        column = figures.get(name) or groups.get(name)
        is_amount = name not in groups and any(numbers_of(row[index] for row in result.rows))
        names = [column.name] if column else [] if is_amount else [name]
        senses.append(Sense(frozenset(names), is_amount, tests=tests))
    return Lineage([Origin(Kind.DATA, sense=sense) for sense in senses], True, {"data"}, set())


def _condition(asked: Question) -> str:
    return asked.condition.sql if asked.condition else "TRUE"


def _cautions(task: "Task", asked: Question, result: Result) -> Iterator[Caution]:
    """The meaning rules out the others: there remain a sum that was insisted on, and a part of a period."""
    for figure in asked.figures:
        measure = figure.measure
        if figure.function == "sum":
            named = [group.column for group in asked.groups] + asked.columns_used
            yield from map(Caution, sum_cautions(task.meaning, measure, named, figure.counted.apart))
        is_like_for_like = asked.versus or asked.extra == "growth"
        if figure.function not in ("", "sum") or is_like_for_like or asked.per or not measure.adds_up:
            continue
        total = "count(*)" if figure.counts else f"sum({measure.sql})"
        items = ", ".join([*(group.sql for group in asked.groups), total])
        for each in cautions_of(
            task.tables, f"SELECT {items} FROM data WHERE {_condition(asked)} GROUP BY ALL"
        ):
            rows = (numbers_of(row) for row in result.rows)
            values = [value for row in rows if {*row} & {*(each.values or ())} for value in row]
            if each.cut_in_month and values:
                yield replace(each, values=values)
