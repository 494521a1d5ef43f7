"""What to ask after an analysis: the group behind a change, the rows behind a warning, the chart."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from core.sheets.findings._analysis import Analysis
from core.sheets.findings._model import Finding
from core.sheets.findings.report._summary import telling_blanks
from core.sheets.questions import MOST_STEPS, SOURCE_ROW, Stacked, Step, Subject, first_questions, spelt


def next_steps(analysis: Analysis, subject: Subject) -> list[Step]:
    return list(islice(_steps(analysis, subject), MOST_STEPS))


def _steps(analysis: Analysis, subject: Subject) -> Iterator[Step]:
    questions = first_questions(subject)
    labels = [label.name for label in subject.meaning.labels if not label.hidden]
    change = next((finding for finding in analysis.findings if finding.kind in ("trend", "mover")), None)
    series = analysis.study and analysis.study.series
    by_month = series and not series.strays and series.grain != "week" and _spans_months(subject)
    if change and by_month and (column := change.column or next(iter(labels), "")):
        figure = questions[0].figures[0].words
        yield Step(f"The change by {column}", f"/pivot change in {figure} by {spelt(column)}")
    pointed = (
        f
        for f in analysis.findings
        if f.cells and (f.tone != "insight" or f.kind == "low stock")
        if f.kind != "blanks" or f in telling_blanks(analysis)
    )
    if (finding := next(pointed, None)) and not isinstance(subject.meaning.table, Stacked):
        yield _rows_behind(finding)
    for question in (question for question in questions if question.groups):
        timed = question.groups[0].period
        yield (
            Step.to(replace(question, chart="chart"), f"Chart: {question.topic}")
            if timed
            else Step.to(question)
        )


def _spans_months(subject: Subject) -> bool:
    meaning = subject.meaning
    if not meaning.date or meaning.long:
        return bool(subject.date)
    dates = meaning.of(meaning.date)
    return str(dates.min)[:7] != str(dates.max)[:7]


def _rows_behind(finding: Finding) -> Step:
    if finding.kind == "low stock":
        return Step("What to reorder", "/filter low stock")
    rows = dict.fromkeys(number for cell in finding.cells for number in re.findall(r"\d+", cell)[:1])
    which = "The first flagged rows" if finding.count > len(finding.cells) else "The flagged rows"
    label = f"Show row {next(iter(rows))}" if len(rows) == finding.count == 1 else which
    return Step(label, f"/filter {SOURCE_ROW} in ({', '.join(rows)})")
