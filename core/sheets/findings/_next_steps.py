"""What to ask after an analysis: the group behind a change, the rows behind a warning, the chart."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from core.errors import UserError
from core.sheets.findings._analysis import Analysis
from core.sheets.findings._model import Finding
from core.sheets.questions import MOST_STEPS, SOURCE_ROW, Stacked, Step, Subject, examples, spelt, understand


def next_steps(analysis: Analysis, subject: Subject) -> list[Step]:
    steps: dict[str, Step] = {}
    for label, words in _candidates(analysis, subject):
        with suppress(UserError):
            question = understand(subject, words, suggest=False).question
            steps.setdefault(replace(question, chart="").command(), Step.to(question, label))
        if len(steps) == MOST_STEPS:
            break
    return list(steps.values())


def _candidates(analysis: Analysis, subject: Subject) -> Iterator[tuple[str, str]]:
    meaning = subject.meaning
    labels = [label.name for label in meaning.labels if not label.hidden]
    change = next((finding for finding in analysis.findings if finding.kind in ("trend", "mover")), None)
    if change and (column := change.column or next(iter(labels), "")):
        yield f"The change by {column}", f"/pivot change in {spelt(meaning.lead[0].name)} by {spelt(column)}"
    pointed = (f for f in analysis.findings if f.cells and (f.tone != "insight" or f.kind == "low stock"))
    if (finding := next(pointed, None)) and not isinstance(meaning.table, Stacked):
        yield _rows_behind(finding)
    first, *others = examples(subject)
    yield "", first
    yield from ((f"Chart: {words}".replace('"', ""), f"/chart {words}") for words in others[:1])
    yield from (("", words) for words in others[1:])


def _rows_behind(finding: Finding) -> tuple[str, str]:
    if finding.kind == "low stock":
        return "What to reorder", "/filter low stock"
    rows = list(dict.fromkeys(number for cell in finding.cells for number in re.findall(r"\d+", cell)[:1]))
    which = "The first rows" if finding.count > len(finding.cells) else "The rows"
    return f"{which}: {finding.kind}", f"/filter {SOURCE_ROW} in ({', '.join(rows)})"
