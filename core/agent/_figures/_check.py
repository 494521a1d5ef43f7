"""Hold a whole answer against the evidence: mark what nothing bears out, and doubt what is said amiss."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from core.agent._figures._cautions import Doubt
from core.agent._figures._code import is_code, results_stated_in, sizes_of_ranges
from core.agent._figures._crediting import credited_elsewhere, outranked
from core.agent._figures._directions import turned, turned_between
from core.agent._figures._evidence import FIGURE_KIND, PERIOD_KINDS, Evidence, Fact
from core.agent._figures._masks import P_BOUND
from core.agent._figures._mentions import Names
from core.agent._figures._scan import Figure, decimal_mark_in, find_figures, pattern, scales_named
from core.agent._figures._sentence import Sentence
from core.agent._figures._words import LABEL_NOUN, TOTAL
from core.agent._types import Step
from core.chat import Table, Text
from core.sheets.language import listed

MARK = " [unverified]"
P_VALUE = "p-value"
_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|[.!?](?!\s+[A-ZÀ-ÞА-Я¿¡])|(?<=Mio)\.|(?<=Mrd)\.|(?<=vs)\.)+")
_SECTION = re.compile(r"[1-9]\.[1-9]\.? (?!Mi|Bi|Tr|Mrd|Lakh|Crore)(?=[A-Z][a-z]{3})")
_ATTACHED_UNIT = re.compile(r"[A-Za-z]{1,3}\b|[×円元원€$£₽]")
_RANK_HEADING = re.compile(r"#|no\.?|nr\.?|n°|№|rank|rang|pos\w*|platz|puesto|排名|序号|順位|", re.IGNORECASE)
_LIST_ITEM = re.compile(r"^\s*(?:•|\d+[.)]) ", re.MULTILINE)
_A_SERIES = 3
_LONGEST_SENTENCE = 60  # in figures and names
_FIGURES_LISTED = 6

Parts = Sequence[Text | Table]


@dataclass(frozen=True, eq=False)
class Source:
    """Evidence, and the steps that produced it: none for what a person said."""

    evidence: Evidence
    steps: Sequence[Step] = ()
    earlier: bool = False
    """It stood behind an earlier answer."""
    doubts: Sequence[Doubt] = ()


@dataclass(frozen=True)
class Verdict:
    parts: Parts
    """The answer, with a mark after each unverified figure."""
    unverified: Sequence[str]
    places: Mapping[str, str]
    """For those of them that are in an attachment, which."""
    wrong_sign: Sequence[str]
    """Those of them that were computed with the other sign."""
    misstated: Sequence[str]
    """A sentence for each computed figure that is given another meaning."""
    doubts: Sequence[Doubt]
    """About the queries, as far as the answer rests on them."""
    sources: Sequence[Source]
    """The few sources that between them bear out the answer."""
    used: Evidence
    """Just the evidence that the answer drew on, for later answers to repeat."""

    @property
    def unverified_list(self) -> str:
        """With the place of those that are in an attachment, where there may be hundreds."""
        lists = [each for each in self.unverified if each not in self.places]
        for place in dict.fromkeys(self.places.values()):
            figures = [figure for figure, where in self.places.items() if where == place]
            lists.append(f"{listed(figures, most=_FIGURES_LISTED)} in {place}")
        return "; ".join(lists)


def check_answer(
    parts: Parts,
    sources: Sequence[Source],
    attached: Mapping[str, Parts] | None = None,
    code: Sequence[str] = (),
) -> Verdict:
    """`attached` is what the model typed into each attachment, and `code` what the answer sets as code."""
    sources = _settled(sources)
    every = [*parts, *(part for each in (attached or {}).values() for part in each)]
    check = _Check(every, sources, code)
    marked = list(map(check.part, parts))
    for check.place, typed in (attached or {}).items():
        for part in typed:
            check.part(part)
    behind = _fewest(sources, check.backers)
    answer, doubts = "\n".join(_strings(parts)), []
    for source in behind:
        own = [(figure, fact) for figure, fact, by in check.drawn if by is source]
        others = [(figure, fact) for figure, fact, by in check.drawn if by is not source and by in behind]
        doubts += [each for each in source.doubts if each.stands(answer, own, others)]
    facts = list({repr(fact): fact for _, fact, _ in check.drawn}.values())
    used = Evidence(
        sorted({fact.value for fact in facts}),
        labels=sorted(check.labels),
        years=sorted(check.years),
        facts=[fact._replace(is_in_a_crowd=False) for fact in facts if fact.series],
        names=sorted({(each.kind, each.label) for each in check.mentions if each.kind not in PERIOD_KINDS}),
    )
    places = {figure: place for figure, place in check.unverified.items() if place}
    return Verdict(
        marked, list(check.unverified), places, check.wrong_sign, list(check.misstated), doubts, behind, used
    )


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
    parts: Parts
    sources: Sequence[Source]
    code: Sequence[str]
    place: str = ""
    """The attachment that is being checked."""
    unverified: dict[str, str] = field(default_factory=dict)
    wrong_sign: list[str] = field(default_factory=list)
    misstated: dict[str, None] = field(default_factory=dict)
    drawn: list[tuple[Figure, Fact, Source]] = field(default_factory=list)
    backers: list[set[Source]] = field(default_factory=list)
    """For each figure and name in the answer, the sources that hold it."""

    def __post_init__(self) -> None:
        prose = [part for part in self.parts if not self._is_code(part)]
        self.whole = whole = "\n".join(_strings(prose))
        self.decimal_mark = decimal_mark_in(whole)
        self.years = {year for source in self.sources for year in source.evidence.years}
        folded = _folded(whole)
        self.labels: dict[str, set[Source]] = {}
        for source in self.sources:
            for label in source.evidence.labels:
                if _folded(label) in folded:
                    self.labels.setdefault(label, set()).add(source)
        self.backers += [{each for each in named if not each.earlier} for named in self.labels.values()]
        self.masked = [label for label in (*self.labels, *self.code) if re.search(r"\d", label)]
        self.names = Names((pair for source in self.sources for pair in source.evidence.names), whole)
        self.mentions = self.names.mentions(whole)
        self.quoted: list[tuple[str, Source, Fact]] | None = None

    def part(self, part: Text | Table) -> Text | Table:
        if isinstance(part, Table):
            return self._table(part)
        if self._is_code(part):  # It will be pasted somewhere, so it gets no marks.
            for result in results_stated_in(part.text):
                self._marked(result)
            return part
        section = _SECTION.match(part.text) if part.style == "bold" else None
        number = section[0] if section else ""
        self._check_p_values(part.text)
        return replace(part, text=number + self._marked(part.text.removeprefix(number)))

    def _is_code(self, part: Text | Table) -> bool:
        return (
            isinstance(part, Text) and part.style == "code" and (part.text in self.code or is_code(part.text))
        )

    def _table(self, table: Table) -> Table:
        ranks = [row[0].rstrip(".") for row in table.rows if re.search(r"\d", row[0])]
        in_order = ranks == [str(n + 1) for n in range(len(ranks))]
        numbered = in_order and bool(_RANK_HEADING.fullmatch(table.columns[0]) or len(ranks) > 2)
        rows = [
            [
                cell if numbered and not index else self._cell(cell, heading, row, index)
                for index, (heading, cell) in enumerate(zip(table.columns, row, strict=True))
            ]
            for row in table.rows
        ]
        return Table([self._marked(heading) for heading in table.columns], rows)

    def _cell(self, cell: str, heading: str, row: Sequence[str], index: int) -> str:
        row_name = row[0] or row[index - 1]
        if not index and cell.isdigit() and re.fullmatch(LABEL_NOUN, heading, re.IGNORECASE):
            return cell
        if re.fullmatch(r"100(?:[.,]0+)? ?%", cell) and re.match(TOTAL, row_name, re.IGNORECASE):
            return cell
        figures = self._figures(cell, f"{heading} {row_name}")
        if not figures:
            return cell
        labels = [
            each for at, each in enumerate(row) if at != index and (not at or not re.search(r"\d", each))
        ]
        # The cell comes first, so that its figures keep their places.
        text = " | ".join([f"{cell} {heading}", *labels])
        under = [_under(heading, figure) for figure in figures]
        return _with_marks(cell, self._missed(text, under, is_a_row=True))

    def _marked(self, text: str) -> str:
        figures, missed = self._figures(text), []
        for sentence in _SENTENCE.finditer(text) if figures else ():
            start, end = sentence.span()
            own = [_moved(figure, -start) for figure in figures if start <= figure.start < end]
            missed += [_moved(figure, start) for figure in (self._missed(sentence[0], own) if own else ())]
        return _with_marks(text, missed)

    def _figures(self, text: str, context: str = "") -> list[Figure]:
        found = find_figures(text, self.masked, "." if self.place else self.decimal_mark, context)
        return [
            each
            for each in found
            if not (each.year == "likely" or (each.year and each.readings[0].value in self.years))
        ]

    def _missed(self, text: str, figures: Sequence[Figure], is_a_row: bool = False) -> list[Figure]:
        found = {
            figure: [(by, fact) for by in self.sources for fact in by.evidence.facts_for(figure)]
            for figure in figures
        }
        facts = {figure: [fact for _, fact in each] for figure, each in found.items()}
        mentions = self.names.mentions(text)
        is_readable = len(facts) + len(mentions) <= _LONGEST_SENTENCE
        sentence = Sentence(text, self.names, mentions, facts, is_a_row)
        missed = []
        for figure, every in found.items():
            judged = [(match, _doubt(sentence, figure, match[1]) if is_readable else "") for match in every]
            if figure.is_short and not is_a_row:
                judged = [
                    (match, doubt)
                    for match, doubt in judged
                    if doubt or not self._is_by_chance(figure, *match)
                ]
            matches, fitting = [match for match, _ in judged], [match for match, doubt in judged if not doubt]
            if not fitting and self._counts_what_is_named(figure, sentence):
                continue
            if not matches:
                missed.append(figure)
                self._note_missed(figure)
                continue
            if not fitting:
                self.misstated[judged[-1][1]] = None
            self.backers.append({source for source, _ in fitting or matches})
            self.drawn += [(figure, fact, source) for source, fact in fitting or matches]
        self.misstated |= dict.fromkeys(
            turned_between(sentence) if is_readable and not (missed or is_a_row) else ()
        )
        return missed

    def _note_missed(self, figure: Figure) -> None:
        self.unverified.setdefault(figure.text, self.place)
        unsigned = replace(figure, sign=0, may_be_negative=True)
        if any(
            set(each.evidence.support(unsigned)) - set(each.evidence.support(figure)) for each in self.sources
        ):
            self.wrong_sign.append(figure.text)

    def _is_by_chance(self, figure: Figure, source: Source, fact: Fact) -> bool:
        """It is a cell among many, and nothing else in the answer points to its row or its column."""
        if not fact.is_in_a_crowd:
            return False
        labels = {(kind, label) for kind, each in fact.about.items() for label in each if kind != FIGURE_KIND}
        named = labels & {(each.kind, each.label) for each in self.mentions}
        kinds = {kind for kind, _ in labels if kind}
        if named and (kinds <= set(PERIOD_KINDS) or any(kind not in PERIOD_KINDS for kind, _ in named)):
            return False
        if self.quoted is None:
            figures = self._figures(self.whole)
            self.quoted = [
                (f.text, by, each)
                for f in figures
                for by in self.sources
                for each in by.evidence.facts_for(f)
            ]
        others = [(text, each) for text, by, each in self.quoted if by is source and text != figure.text]
        in_series = {text for text, each in others if each.series == fact.series}
        return len(in_series) < _A_SERIES - 1 and not any(
            each.row == fact.row and each.series for _, each in others
        )

    def _counts_what_is_named(self, figure: Figure, sentence: Sentence) -> bool:
        """As in "3 regions grew: North, East and West", or "the 11 cells in A7:A17"."""
        if figure.percent or figure.money or self.place:
            return False
        sizes = [*sizes_of_ranges(sentence.text), len(_LIST_ITEM.findall(self.whole))]
        sizes += [len(part.rows) for part in self.parts if isinstance(part, Table)]
        subjects = [each for each in sentence.mentions if not each.is_baseline]
        for mentions in (subjects, sentence.mentions, self.mentions):
            kinds = {each.kind for each in mentions if each.kind != FIGURE_KIND}
            sizes += [len({each.label for each in mentions if each.kind == kind}) for kind in kinds]
        return figure.text.isdecimal() and int(figure.text) in sizes and int(figure.text) > 0

    def _check_p_values(self, text: str) -> None:
        """A threshold is no figure, but it must be true of a test that was run."""
        found = [f.value for each in self.sources for f in each.evidence.facts if f.series == P_VALUE]
        for said in pattern(P_BOUND).finditer(text) if found else ():
            bound, is_above = float(said["bound"].replace(",", ".")), said["side"] in (">", "≥", "above")
            is_a_rule = re.search(r"\b(?:not|no|nicht|pas|не)\b|n't", text, re.IGNORECASE)
            if not is_a_rule and not any((value > bound) == is_above for value in found):
                self.misstated[f"“{said[0]}” does not hold: p is {found[-1]:.3g}."] = None


def _doubt(sentence: Sentence, figure: Figure, fact: Fact) -> str:
    """Why the sentence doesn't fit this fact, if it doesn't."""
    return next(
        filter(None, (rule(sentence, figure, fact) for rule in (credited_elsewhere, turned, outranked))), ""
    )


def _with_marks(text: str, figures: Sequence[Figure]) -> str:
    for figure in reversed(figures):
        unit = _ATTACHED_UNIT.match(text, figure.end)
        end = unit.end() if unit else figure.end
        text = text[:end] + MARK + text[end:]
    return text


def _moved(figure: Figure, by: int) -> Figure:
    return replace(figure, start=figure.start + by, end=figure.end + by)


def _folded(text: str) -> str:
    """Models like to print the band "0-30" with a longer dash."""
    return text.casefold().replace("–", "-")


def _under(heading: str, figure: Figure) -> Figure:
    """A table's cell takes its unit from the heading, as under "Share (%)" or "Revenue ($m)"."""
    scaled = [reading.times(scale) for scale in scales_named(heading) for reading in figure.readings]
    return replace(figure, readings=(*figure.readings, *scaled), percent=figure.percent or "%" in heading)


def _strings(parts: Parts) -> Iterator[str]:
    yield from (part.text for part in parts if isinstance(part, Text))
    tables = [part for part in parts if isinstance(part, Table)]
    yield from (cell for table in tables for row in (table.columns, *table.rows) for cell in row)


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
