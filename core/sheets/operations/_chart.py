"""A chart of a table, as an image and in a workbook."""

from dataclasses import replace

from core.errors import UserError
from core.sheets import Column, TableInfo
from core.sheets.charts import ChartKind, cjk_font, write_png
from core.sheets.operations._chart_groups import chart_groups
from core.sheets.operations._chart_points import histogram, scatter
from core.sheets.operations._currencies import with_units
from core.sheets.operations._examples import pivot_examples
from core.sheets.operations._grouping import BY, Dimension, usual_dimensions
from core.sheets.operations._names import could_be_column, exact_column, match_column
from core.sheets.operations._output import safe_stem, save
from core.sheets.operations._pivot_request import parse_pivot, take_condition
from core.sheets.operations._plot import Plot
from core.sheets.operations._roles import is_measure, main_figure
from core.sheets.operations._task import Outcome, Task, source_of, stem_of
from core.sheets.operations._words import Phrase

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
    table = with_units(task.tables, task.tables.main)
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
        examples=() if phrase else pivot_examples(task.tables, table, "/chart"),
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
        named, condition = take_condition(task.tables, table, phrase, task.fiscal_start)
        columns = [_figure(table, part.text) for part in named.split(_VERSUS | BY | {",", "and"})]
        if kind == "histogram":
            if len(columns) > 1 or not (column := next(iter(columns), main_figure(task.tables, table))):
                raise UserError("A histogram takes one column of numbers, as in “histogram Amount”.")
            return histogram(task.tables, table, column, condition)
        if len(columns) != 2:
            figures = [column.name for column in table.columns if is_measure(column)] + ["Y", "X"]
            raise UserError(
                f"A scatter chart takes two columns of numbers, as in “{figures[0]} vs {figures[1]}”."
            )
        return scatter(task.tables, table, columns[1], columns[0], condition)
    if (versus := phrase.find(_VERSUS)) is not None and phrase.find(BY, versus):
        typed = f"{phrase[:versus].text}, {phrase[versus + 1 :].text}"  # Sales vs Cost by month
        phrase = replace(task, text=typed).phrase(table)
    request = parse_pivot(task.tables, table, phrase, task.fiscal_start)
    if not request.dimensions:
        usual = usual_dimensions(task.tables, table, prefer_time=kind in (None, "line"))
        request = replace(request, dimensions=usual or (Dimension(table.columns[0]),))
    return chart_groups(task.tables, request, kind)


def _is_two_figures(task: Task, table: TableInfo, phrase: Phrase) -> bool:
    if phrase.find(_VERSUS) is None:
        return False
    names = [
        part.text for part in take_condition(task.tables, table, phrase, task.fiscal_start)[0].split(_VERSUS)
    ]
    return len(names) == 2 and all(
        could_be_column(table, n) and is_measure(match_column(table, n)) for n in names
    )


def _figure(table: TableInfo, name: str) -> Column:
    column = match_column(table, name)
    if not column.numeric:
        raise UserError(f"{column.name} doesn't hold numbers. Try “count by {column.name}”.")
    return column
