"""/report: the analysis on one page, as a PDF with its charts and as a workbook. A model adds commentary."""

import re
from pathlib import PurePath

from core.chat import File, Reply, Text
from core.errors import UserError
from core.runs import Context
from core.sheets.charts import cjk_font
from core.sheets.findings import Part, analyse, report_data, report_page, report_sheets, summarise
from core.sheets.meaning import narrowed
from core.sheets.questions import Condition, condition_on
from core.sheets.writing import KeyFigure, write_pdf

_IDLE = re.compile(
    r"\b(a|an|the|this|these|it|me|my|our|us|of|on|for|to|as|from|make|create|write|prepare|give|send|please|"
    r"report|summary|pdf|file|data|one|page|pager|management|boss|board|manager|forward|month|end|monthly)\b|\W",
    re.IGNORECASE,
)
_NEEDS_MODEL = "A focus needs a model, and none is set. To choose rows, add “where Region = North”."
_NEEDS_FONT = (
    "⚠ The server has no font for Chinese, Japanese or Korean, so the PDF shows boxes in their place."
)
_BEFORE_ROWS = re.compile(r"\b(where|for|in|since|during) ", re.IGNORECASE)
_LONGEST_STEM = 60
_MOST_LINES = 9


def run(ctx: Context) -> Reply:
    fiscal_start = int(ctx.preferences.get("fiscal_start", 1))
    condition, focus = _rows_and_focus(ctx, fiscal_start)
    meaning = narrowed(ctx.meaning, condition.sql) if condition else ctx.meaning
    analysis = analyse(meaning, fiscal_start, whole=not condition)
    part = Part(ctx.meaning, condition.text.removeprefix("in ")) if condition else None
    page = report_page(analysis, ctx.today, str(ctx.config.get("title") or ""), part)
    summary = summarise(analysis)
    stem = f"{PurePath(analysis.table.file).stem[:_LONGEST_STEM]} report"
    write_pdf(pdf := ctx.artifacts.path(f"{stem}.pdf"), page, summary.source)
    workbook = ctx.artifacts.write_workbook(f"{stem}.xlsx", report_sheets(analysis, page), summary.source)

    figures = [_line(figure) for figure in page.figures[:4]]
    warnings = [line for line in summary.body if line.startswith(("⚠", "?"))][:2]
    findings = [line for line in summary.body if line.startswith("•")]
    lines = [*figures, *findings[: _MOST_LINES - len(figures) - len(warnings) - 1], *warnings]
    if not cjk_font() and re.search("[\u2e80-\ud7ff]", repr(page)):
        lines.append(_NEEDS_FONT)
    if _IDLE.sub("", focus) and not ctx.has_model:
        lines.append(_NEEDS_MODEL)
    parts: list[Text | File] = [
        Text(f"{page.title} · {page.period}", "bold"),
        *([Text("\n".join(lines))] * bool(lines)),
    ]
    taken = f" Took {meaning.table.rows:,} of its {ctx.meaning.table.rows:,} rows." if condition else ""
    parts += [Text(summary.footer[-1] + taken, "note"), File(pdf), File(workbook)]
    return Reply(parts, {**report_data(analysis), "title": page.title}, ask_agent=True)


def _rows_and_focus(ctx: Context, fiscal_start: int) -> tuple[Condition | None, str]:
    """“For November” chooses rows, and “for the board” doesn't."""
    for start in _BEFORE_ROWS.finditer(ctx.rest):
        word, words = start[1].casefold(), ctx.rest[start.end() :].rstrip("?.! ")
        attempts = [words, f"in {words}"] if word in ("for", "where") else [f"{word} {words}"]
        for attempt in attempts if _IDLE.sub("", words) else ():
            try:
                return condition_on(ctx.meaning, attempt, fiscal_start, ctx.today), ctx.rest[: start.start()]
            except UserError:
                if word == "where":
                    raise
    return None, ctx.rest


def _line(figure: KeyFigure) -> str:
    return " · ".join(filter(None, [f"{figure.label} {figure.text}", figure.comparison]))
