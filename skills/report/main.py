"""/report: the analysis on one page, as a PDF with its charts and as a workbook. A model adds commentary."""

import re
from pathlib import PurePath

from core.chat import File, Part, Reply, Text
from core.runs import Context
from core.sheets.charts import cjk_font
from core.sheets.findings import analyse, report_data, report_page, report_sheets, summarise
from core.sheets.writing import KeyFigure, write_pdf

_IDLE = re.compile(
    r"\b(a|an|the|this|these|it|me|my|our|us|of|on|for|to|as|from|make|create|write|prepare|give|send|please|"
    r"report|summary|pdf|file|data|one|page|pager|management|boss|board|manager|forward|month|end|monthly)\b|\W",
    re.IGNORECASE,
)
_NEEDS_MODEL = (
    "This covers the whole table: a focus needs a model, and none is set. To narrow it, use /filter."
)
_NEEDS_FONT = (
    "⚠ The server has no font for Chinese, Japanese or Korean, so the PDF shows boxes in their place."
)
_LONGEST_STEM = 60
_MOST_LINES = 9


def run(ctx: Context) -> Reply:
    analysis = analyse(ctx.meaning, int(ctx.preferences.get("fiscal_start", 1)))
    page, summary = report_page(analysis, ctx.today, str(ctx.config.get("title") or "")), summarise(analysis)
    stem = f"{PurePath(analysis.table.file).stem[:_LONGEST_STEM]} report"
    write_pdf(pdf := ctx.artifacts.path(f"{stem}.pdf"), page, summary.source)
    workbook = ctx.artifacts.write_workbook(f"{stem}.xlsx", report_sheets(analysis, page), summary.source)

    figures = [_line(figure) for figure in page.figures[:4]]
    warnings = [line for line in summary.body if line.startswith(("⚠", "?"))][:2]
    findings = [line for line in summary.body if line.startswith("•")]
    lines = [*figures, *findings[: _MOST_LINES - len(figures) - len(warnings) - 1], *warnings]
    if not cjk_font() and re.search("[\u2e80-\ud7ff]", repr(page)):
        lines.append(_NEEDS_FONT)
    if _IDLE.sub("", ctx.rest) and not ctx.has_model:
        lines.append(_NEEDS_MODEL)
    parts: list[Part] = [
        Text(f"{page.title} · {page.period}", "bold"),
        *([Text("\n".join(lines))] * bool(lines)),
    ]
    parts += [Text(summary.footer[-1], "note"), File(pdf), File(workbook)]
    return Reply(parts, {**report_data(analysis), "title": page.title}, ask_agent=True)


def _line(figure: KeyFigure) -> str:
    return " · ".join(filter(None, [f"{figure.label} {figure.text}", figure.comparison]))
