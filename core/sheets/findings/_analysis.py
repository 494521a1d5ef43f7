"""Runs the rules that suit a table, and ranks what they find."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.sheets import TableInfo
from core.sheets.charts import ChartSpec
from core.sheets.findings import _exhibits as exhibits
from core.sheets.findings._headlines import headlines, remarks
from core.sheets.findings._model import Exhibit, Finding, Harvest, Headline
from core.sheets.findings._study import Study, study_of
from core.sheets.findings.rules import RULES, RULES_FOR_A_PART
from core.sheets.language import CURRENCY_SIGNS, FAMILIAR_CODES
from core.sheets.meaning import Meaning, misreading

_SCALE = re.compile(
    rf"(?:[{CURRENCY_SIGNS}]|\b(?:{'|'.join(sorted(FAMILIAR_CODES))}|in) )"
    r"\s?(?:['’]?000s?|thousands?|millions?|billions?|[km]|bn)\b"
    r"|\bT(?:EUR\b|€)|[千万]元|百?[千万]円",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Analysis:
    meaning: Meaning
    period: str
    headlines: Sequence[Headline]
    findings: Sequence[Finding]
    """Most at stake first."""
    exhibits: Sequence[Exhibit]
    study: Study | None
    """None for a table with no rows, or whose layout is in doubt."""
    foremost: Sequence[Headline] = ()
    """Figures of more or less than the table's rows, such as the total of twelve monthly sheets."""

    @property
    def leading(self) -> list[Headline]:
        said = {headline.value for headline in self.foremost}
        own = [] if all(headline.value in said for headline in self.headlines) else self.headlines
        return [*(replace(headline, line=-1) for headline in self.foremost), *own]

    @property
    def table(self) -> TableInfo:
        return self.meaning.table

    @property
    def chart(self) -> ChartSpec | None:
        """The one picture that says most."""
        chart = self.exhibits[0].chart if self.exhibits else None
        return chart and replace(chart, subtitle=" · ".join(filter(None, [self.table.file, self.period])))

    def of_tone(self, tone: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.tone == tone]


def analyse(meaning: Meaning, fiscal_start: int = 1, whole: bool = True) -> Analysis:
    """Unless it is of the `whole` table, it isn't set beside the file's other tables."""
    found, study = Harvest(), None
    if reason := misreading(meaning):
        text = (
            f"I can't be sure of the layout, so nothing is added up. {reason} "
            "Point at the table and its header, as in /analyze range=A2:F20 header=2."
        )
        found.add(Finding("layout", text, f"SELECT * FROM {meaning.table.sql}", 1, "warning"))
        meaning = replace(meaning, doubt=None)
    elif meaning.table.rows:
        study = study_of(meaning, fiscal_start)
        found = Harvest(study.series.span if study.series else "", headlines(study), list(remarks(study)))
        for rule in RULES if whole else RULES_FOR_A_PART:
            rule(study, found)
        found.add(_scale_note(meaning.table) if found.headlines else None)
        if not (found.exhibits or all(column.hidden for column in meaning.table.columns)):
            found.exhibits = [exhibits.spread(study.current) or exhibits.filled_cells(meaning.table)]
    findings = sorted(found.findings, key=lambda finding: -finding.stake)
    shown = sorted(found.exhibits, key=lambda exhibit: -exhibit.stake)
    return Analysis(meaning, found.period, found.headlines, findings, shown, study, found.foremost)


def _scale_note(table: TableInfo) -> Finding | None:
    """Without this, £2.8 million would read as 2,820."""
    corner = [column.name for column in table.columns[:1] if column.type == "text"]
    match = _SCALE.search(" ".join([table.title, *corner]))
    text = f"Figures are as the file gives them: {match[0]}." if match else ""
    return Finding("basis", text, tone="note") if text else None
