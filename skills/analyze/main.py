"""/analyze: findings, a chart and a workbook, with no model needed."""

from pathlib import PurePath

from core.chat import Button, File, Image, Part, Reply, Text
from core.runs import Context
from core.sheets.findings import analyse, next_steps, report_data, report_page, report_sheets, summarise
from core.sheets.questions import Subject, stacked
from skills._offering import askable, buttons, chose_a_sheet

_LONGEST_STEM = 60


def run(ctx: Context) -> Reply:
    question = ctx.rest.strip()
    answer = _answer(ctx) if question and not ctx.has_model else None
    if answer and answer.ok:
        return answer
    table, subject = ctx.tables.main, Subject(ctx.meaning if chose_a_sheet(ctx) else stacked(ctx.meaning))
    analysis = analyse(ctx.meaning, int(ctx.preferences.get("fiscal_start", 1)))
    summary = summarise(analysis)
    parts: list[Part] = [Text(summary.title, "bold")]
    parts += [Text("\n".join(summary.body))] if summary.body else []
    parts += [Text(f"As a question: {answer.text}", "note")] if answer else []
    parts.append(Text("\n".join(summary.footer), "note"))

    stem = PurePath(table.file).stem[:_LONGEST_STEM]
    if chart := analysis.chart:
        parts.append(Image(ctx.artifacts.write_chart(f"{stem} chart.png", chart), chart.title))
    sheets = report_sheets(analysis, report_page(analysis, ctx.today))
    parts.append(File(ctx.artifacts.write_workbook(f"{stem} analysis.xlsx", sheets, summary.source)))
    parts += [Button(*summary.correction)] if summary.correction else []
    parts += buttons(ctx, next_steps(analysis, subject))[: 3 - bool(summary.correction)]
    ask_agent = bool(question or ctx.config.get("always_ask") or ctx.operator.get("explain_analysis"))
    return Reply(parts, {**report_data(analysis), **askable(subject)}, ask_agent=ask_agent)


def _answer(ctx: Context) -> Reply:
    from skills._question import answer_in_words  # slow to load, and most analyses come with no question

    return answer_in_words(ctx)
