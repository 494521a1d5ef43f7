"""/analyze: findings, a chart and a workbook, with no model needed."""

from pathlib import PurePath

from core.chat import Button, File, Image, Part, Reply, Text
from core.runs import Context
from core.sheets.findings import analyse, report_data, report_page, report_sheets, summarise

_NEEDS_MODEL = "Questions need a model, and none is set. /pivot, /filter and /sql work without one."
_LONGEST_STEM = 60


def run(ctx: Context) -> Reply:
    table = ctx.tables.main
    analysis = analyse(ctx.meaning, int(ctx.preferences.get("fiscal_start", 1)))
    summary = summarise(analysis)
    parts: list[Part] = [Text(summary.title, "bold")]
    parts += [Text("\n".join(summary.body))] if summary.body else []
    question = ctx.rest.strip()
    if question and not ctx.has_model:
        parts.append(Text(_NEEDS_MODEL))
    parts.append(Text("\n".join(summary.footer), "note"))

    stem = PurePath(table.file).stem[:_LONGEST_STEM]
    if chart := analysis.chart:
        parts.append(Image(ctx.artifacts.write_chart(f"{stem} chart.png", chart), chart.title))
    sheets = report_sheets(analysis, report_page(analysis, ctx.today))
    parts.append(File(ctx.artifacts.write_workbook(f"{stem} analysis.xlsx", sheets, summary.source)))
    parts += [Button(*summary.correction)] if summary.correction else []
    ask_agent = bool(question or ctx.config.get("always_ask") or ctx.operator.get("explain_analysis"))
    return Reply(parts, report_data(analysis), ask_agent=ask_agent)
