"""Hold a whole answer against the evidence, and mark what nothing bears out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from core.agent._figures._evidence import Evidence
from core.agent._figures._scan import Figure, decimal_mark_in, find_figures, scales_named
from core.agent._figures._words import LABEL_NOUN, TOTAL
from core.agent._types import Step
from core.chat import Table, Text

MARK = " [unverified]"
_CODE = re.compile(r"\A\s*(?:=|(?:select|with|from|import|def|let|sub)\s[^\n]*[a-z(*])", re.IGNORECASE)
# In code, only a comment or a stated result claims anything.
_REMARK = re.compile(r"(?:→|=>|-- |# |// ).*|^[^\W\d][\w ]*: .*", re.MULTILINE)
_SECTION = re.compile(r"[1-9]\.[1-9]\.? (?!Mi|Bi|Tr|Mrd|Lakh|Crore)(?=[A-Z][a-z]{3})")
_ATTACHED_UNIT = re.compile(r"[A-Za-z]{1,3}\b|[×円元원€$£₽]")
_RANK_HEADING = re.compile(r"#|no\.?|nr\.?|n°|№|rank|rang|pos\w*|platz|puesto|排名|序号|順位|", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Source:
    """Evidence, and the steps that produced it: none for what a person said."""

    evidence: Evidence
    steps: Sequence[Step] = ()
    earlier: bool = False
    """It stood behind an earlier answer."""


@dataclass(frozen=True)
class Verdict:
    parts: Sequence[Text | Table]
    """The answer, with a mark after each unverified figure."""
    unverified: Sequence[str]
    wrong_sign: Sequence[str]
    """Those of them that were computed with the other sign."""
    sources: Sequence[Source]
    """The few sources that between them bear out the answer."""
    used: Evidence
    """Just the evidence that the answer drew on, for later answers to repeat."""


def check_answer(parts: Sequence[Text | Table], sources: Sequence[Source]) -> Verdict:
    sources = _settled(sources)
    check = _Check(parts, sources)
    marked = [check.table(part) if isinstance(part, Table) else check.text(part) for part in parts]
    used = Evidence(sorted(check.values), labels=sorted(check.labels), years=sorted(check.years))
    return Verdict(marked, list(check.unverified), check.wrong_sign, _fewest(sources, check.backers), used)


def _settled(sources: Sequence[Source]) -> list[Source]:
    """`sum(x) - 500` is a result if the user or an earlier step gave the 500, and invented otherwise."""
    settled: list[Source] = []
    for source in sources:
        if source.evidence.assumed:
            known = sum((each.evidence for each in settled), source.evidence)
            source = replace(source, evidence=source.evidence.given(known))
        settled.append(source)
    return settled


@dataclass
class _Check:
    parts: Sequence[Text | Table]
    sources: Sequence[Source]
    unverified: dict[str, None] = field(default_factory=dict)
    wrong_sign: list[str] = field(default_factory=list)
    values: set[float] = field(default_factory=set)
    backers: list[set[Source]] = field(default_factory=list)
    """For each figure and name in the answer, the sources that hold it."""

    def __post_init__(self) -> None:
        whole = "\n".join(_strings(self.parts))
        self.decimal_mark = decimal_mark_in(whole)
        self.years = {year for source in self.sources for year in source.evidence.years}
        folded = _folded(whole)
        self.labels: dict[str, set[Source]] = {}
        for source in self.sources:
            for label in source.evidence.labels:
                if _folded(label) in folded:
                    self.labels.setdefault(label, set()).add(source)
        self.backers += [{each for each in named if not each.earlier} for named in self.labels.values()]
        self.names = [label for label in self.labels if re.search(r"\d", label)]

    def text(self, part: Text) -> Text:
        if part.style == "code" and _CODE.match(part.text):
            return replace(part, text=_REMARK.sub(lambda remark: self._marked(remark[0]), part.text))
        section = _SECTION.match(part.text) if part.style == "bold" else None
        number = section[0] if section else ""
        return replace(part, text=number + self._marked(part.text.removeprefix(number)))

    def table(self, table: Table) -> Table:
        ranks = [row[0].rstrip(".") for row in table.rows if re.search(r"\d", row[0])]
        in_order = ranks == [str(n + 1) for n in range(len(ranks))]
        numbered = in_order and bool(_RANK_HEADING.fullmatch(table.columns[0]) or len(ranks) > 2)
        rows = [
            [
                cell
                if numbered and not index
                else self._cell(cell, heading, row[0] or row[index - 1], not index)
                for index, (heading, cell) in enumerate(zip(table.columns, row, strict=True))
            ]
            for row in table.rows
        ]
        return Table([self._marked(heading) for heading in table.columns], rows)

    def _cell(self, cell: str, heading: str, row_name: str, first: bool) -> str:
        if first and cell.isdigit() and re.fullmatch(LABEL_NOUN, heading, re.IGNORECASE):
            return cell
        if re.fullmatch(r"100(?:[.,]0+)? ?%", cell) and re.match(TOTAL, row_name, re.IGNORECASE):
            return cell
        return self._marked(cell, heading, row_name)

    def _marked(self, text: str, heading: str = "", row_name: str = "") -> str:
        figures = find_figures(text, self.names, self.decimal_mark, f"{heading} {row_name}")
        missed = [figure for figure in figures if not self._verify(_under(heading, figure))]
        for figure in reversed(missed):
            unit = _ATTACHED_UNIT.match(text, figure.end)
            end = unit.end() if unit else figure.end
            text = text[:end] + MARK + text[end:]
        return text

    def _verify(self, figure: Figure) -> bool:
        if figure.year == "likely" or (figure.year and figure.readings[0].value in self.years):
            return True
        found = {source: source.evidence.support(figure) for source in self.sources}
        values = {source: value for source, value in found.items() if value is not None}
        if values:
            self.backers.append(set(values))
            self.values.update(values.values())
            return True
        self.unverified[figure.text] = None
        unsigned = replace(figure, sign=0, may_be_negative=True)
        if any(source.evidence.support(unsigned) is not None for source in self.sources):
            self.wrong_sign.append(figure.text)
        return False


def _folded(text: str) -> str:
    """Models like to print the band "0-30" with a longer dash."""
    return text.casefold().replace("–", "-")


def _under(heading: str, figure: Figure) -> Figure:
    """A table's cell takes its unit from the heading, as under "Share (%)" or "Revenue ($m)"."""
    scaled = [reading.times(scale) for scale in scales_named(heading) for reading in figure.readings]
    return replace(figure, readings=(*figure.readings, *scaled), percent=figure.percent or "%" in heading)


def _strings(parts: Sequence[Text | Table]) -> list[str]:
    strings = [part.text for part in parts if isinstance(part, Text)]
    tables = [part for part in parts if isinstance(part, Table)]
    return strings + [cell for table in tables for row in (table.columns, *table.rows) for cell in row]


def _fewest(sources: Sequence[Source], backers: Sequence[set[Source]]) -> list[Source]:
    """Cover every figure greedily. Later work wins a tie, since earlier work was often a first look."""
    computed = [{source for source in each if source.steps} for each in backers]
    needs = [{source for source in each if not source.earlier} or each for each in computed if each]
    chosen = set()
    while needs:
        best = max(reversed(sources), key=lambda source: sum(source in need for need in needs))
        chosen.add(best)
        needs = [need for need in needs if best not in need]
    return [source for source in sources if source in chosen]
