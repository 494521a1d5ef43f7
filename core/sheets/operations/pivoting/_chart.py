"""A chart of a table, as an image and in a workbook."""

from dataclasses import replace

from core.errors import UserError
from core.sheets import Column, TableInfo
from core.sheets.charts import ChartKind, cjk_font, write_png
from core.sheets.operations._examples import pivot_examples
from core.sheets.operations._task import Outcome, Task, source_of, stem_of
from core.sheets.operations.output._saving import safe_stem, save
from core.sheets.operations.pivoting._chart_groups import chart_groups
from core.sheets.operations.pivoting._chart_points import histogram, scatter
from core.sheets.operations.pivoting._plot import Plot
from core.sheets.questions import (
    BY,
    Dimension,
    Phrase,
    exact_column,
    figures_named,
    match_column,
    parse_question,
    take_condition,
    usual_dimensions,
)

_KINDS: dict[str, ChartKind] = {
    "bar": "bar", "bars": "bar", "column": "bar", "columns": "bar",
    "line": "line", "lines": "line", "trend": "line",
    "pie": "pie", "donut": "pie", "scatter": "scatter", "scatterplot": "scatter",
    "histogram": "histogram", "hist": "histogram", "distribution": "histogram",
}  # fmt: skip
_FILLERS = frozenset({"a", "an", "as", "of", "in", "chart", "graph", "plot", ","})
_VERSUS = frozenset({"vs", "vs.", "versus", "against"})
_CJK_START = "\u2e80"


def chart(task: Task, *, kind: str = "") -> Outcome:
    """`task.text` is as for a pivot, or `Profit vs Sales`, with a kind of chart at either end if wanted."""
    table = task.meaning.table
    phrase, asked = _take_kind(table, task.phrase(table))
    if kind and kind.casefold() not in _KINDS:
        raise UserError(f"There is no {kind} chart. Choose bar, line, pie, scatter or histogram.")
    plot = _plot(task, table, phrase, _KINDS.get(kind.casefold(), asked))
    spec = replace(plot.spec, subtitle=source_of(table))
    stem = safe_stem(f"{stem_of(table)} - {plot.subject}")
    image = task.output.path_for(f"{stem}.png")
    write_png(image, spec)
    sheets = [replace(plot.sheets[0], chart=spec), *plot.sheets[1:]]
    words = "".join([spec.title, *spec.series, *map(str, spec.labels)])
    no_font = (
        max(words) >= _CJK_START and any(c.isalpha() and c >= _CJK_START for c in words) and not cjk_font()
    )
    return replace(
        plot.outcome,
        warnings=[
            *plot.outcome.warnings,
            *["The server has no CJK font; the workbook's chart has the labels."] * no_font,
        ],
        saved=save(task.output, stem, sheets, source_of(table)),
        image=image,
        examples=() if phrase else pivot_examples(task.meaning, "/chart"),
        data={"kind": spec.kind, **plot.outcome.data},
    )


def _take_kind(table: TableInfo, phrase: Phrase) -> tuple[Phrase, ChartKind | None]:
    """`Sales by Product line` names a column, where `Sales by Product as line` names a kind."""
    fillers = {word for word in _FILLERS if not exact_column(table, word)}
    core = phrase.strip(fillers)
    if core.word(0) in _KINDS and not (exact_column(table, core.word(0)) and core.word(1) in BY):
        return core[1:].strip(fillers), _KINDS[core.word(0)]
    if core.word(-1) in _KINDS and core.word(-2) not in BY | {"=", "is", "contains"}:
        return core[:-1].strip(fillers), _KINDS[core.word(-1)]
    return phrase, None


def _plot(task: Task, table: TableInfo, phrase: Phrase, kind: ChartKind | None) -> Plot:
    if kind in ("histogram", "scatter") or (kind is None and _is_two_figures(task, table, phrase)):
        named, condition = take_condition(task.meaning, phrase, task.fiscal_start)
        columns = [_figure(task, part.text) for part in named.split(_VERSUS | BY | {",", "and"})]
        if kind == "histogram":
            others = (figure.column for figure in task.meaning.figures)
            if len(columns) > 1 or not (column := next(filter(None, (*columns, *others)), None)):
                raise UserError("A histogram takes one column of numbers, as in “histogram Amount”.")
            return histogram(task.meaning, column, condition)
        if len(columns) != 2:
            figures = [figure.name for figure in task.meaning.figures if figure.column] + ["Y", "X"]
            raise UserError(
                f"A scatter chart takes two columns of numbers, as in “{figures[0]} vs {figures[1]}”."
            )
        return scatter(task.meaning, columns[1], columns[0], condition)
    if (versus := phrase.find(_VERSUS)) is not None and phrase.find(BY, versus):
        typed = f"{phrase[:versus].text}, {phrase[versus + 1 :].text}"  # Sales vs Cost by month
        phrase = replace(task, text=typed).phrase(table)
    question = parse_question(task.meaning, phrase, task.fiscal_start)
    if not question.groups:
        usual = usual_dimensions(task.meaning, prefer_time=kind in (None, "line"))
        question = replace(question, groups=usual or (Dimension(table.columns[0]),))
    return chart_groups(task.meaning, question, kind)


def _is_two_figures(task: Task, table: TableInfo, phrase: Phrase) -> bool:
    if phrase.find(_VERSUS) is None:
        return False
    names = [part.text for part in take_condition(task.meaning, phrase, task.fiscal_start)[0].split(_VERSUS)]
    return len(names) == 2 and all(any(f.column for f in figures_named(task.meaning, name)) for name in names)


def _figure(task: Task, name: str) -> Column:
    figures = [figure.column for figure in figures_named(task.meaning, name) if figure.column]
    column = figures[0] if len(figures) == 1 else match_column(task.meaning.table, name)
    if not column.numeric:
        raise UserError(f"{column.name} doesn't hold numbers. Try “count by {column.name}”.")
    return column
