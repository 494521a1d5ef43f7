"""Cuts a question into terms, each with all that its words could mean here. The longest run wins."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from core.sheets import Column
from core.sheets.language import full_year, parse_number
from core.sheets.language.phrases import ATTRIBUTES, NOUNS, Token, lexicon_for, tokens_of
from core.sheets.meaning import Measure
from core.sheets.questions._subject import Subject
from core.sheets.questions.grammar._terms import COMPARISONS, UNITS, Fit, Held, Term, Terms
from core.sheets.questions.grammar.naming._index import Match, T
from core.sheets.questions.grammar.naming._vocabulary import Vocabulary

_QUOTED = re.compile(r"""(?<!\w)(?:["“”„«]([^"“”„«»]*)["“”»]|['‘]([^'‘’]+)['’](?!\w)|`([^`]*)`)""")
_DATE = re.compile(
    r"(?:\d{4}([-/.])\d\d?(?:\1\d\d?)?|\d\d?([-/.])\d\d?\2(?:\d{4}|\d\d)|\d\d?[/.](?:19|20)\d\d)(?!\d)"
)
_NUMBER = re.compile(
    r"(?P<digits>\d{1,3}(?:[ \xa0]\d{3})+(?![\d.,])|\d+(?:[.,]\d+)*)"
    r"(?:(?P<scale>(?:m|bn|b)\b| ?%)|(?:st|nd|rd|th|er|-[а-я]{1,2})\b)?",
    re.IGNORECASE,
)
# Order by sorts, but not in “average order by region”.
_BEFORE_A_NOUN = [[word] for word in ("average", "avg", "median", "largest", "biggest", "smallest", "per")]
_SCALES = {"thousand": 3, "myriad": 4, "million": 6}
# Words with these senses may well be part of a value, as in Closed Lost or New York.
_LIKE_NOUNS = NOUNS | {"new", "lost", "soft", "pronoun", "bank", "why", "spread", "trend", "workbook", "bar"}


def tagged(subject: Subject, text: str) -> Terms:
    tokens = tokens_of(text)
    lexicon = lexicon_for(tokens)
    vocabulary = Vocabulary(subject, lexicon)
    if _names_only_columns(terms := _Tagger(vocabulary, text, tokens).terms()):
        return terms
    vocabulary.add_values([token.word for token in tokens])
    terms = _Tagger(vocabulary, text, tokens).terms()
    if vocabulary.search(_to_look_for(terms, tokens)):
        terms = _Tagger(vocabulary, text, tokens).terms()
    unknown = {term.start for term in terms if term.kind == "unknown" and not term.quoted}
    if unknown:
        mended = [
            token._replace(word=word)
            for token in tokens
            for word in (token.start in unknown and _mended(vocabulary, token.word)) or [token.word]
        ]
        terms = _Tagger(vocabulary, text, mended).terms() if mended != tokens else terms
    return terms


def _names_only_columns(terms: Terms) -> bool:
    """As “Sales by Region, month” does. No value need then be fetched."""
    names, joints = terms[::2], terms[1::2]
    grouped = bool(joints) and joints[0].says("by", "per") and all(term.says(",") for term in joints[1:])
    return grouped and all(term.named == Fit.EXACT or term.says(*UNITS) for term in names)


def _mended(vocabulary: Vocabulary, word: str) -> Sequence[str]:
    return vocabulary.lexicon.parts(word) or list(filter(None, [vocabulary.corrected(word)]))


def _to_look_for(terms: Terms, tokens: Sequence[Token]) -> list[str]:
    def is_sought(at: int, term: Term) -> bool:
        code = term.kind == "number" and len(term.text) > 2 and not re.fullmatch(r"(19|20)\d\d", term.text)
        return term.kind == "unknown" or (code and not terms.at(at - 1).says(*COMPARISONS, "top", "bottom"))

    sought = [term for at, term in enumerate(terms) if is_sought(at, term)]
    return [t.word for t in tokens if t.word.isalnum() and any(s.start <= t.start < s.end for s in sought)]


class _Tagger:
    def __init__(self, vocabulary: Vocabulary, text: str, tokens: Sequence[Token]) -> None:
        self._vocabulary, self._lexicon = vocabulary, vocabulary.lexicon
        self._text, self._tokens = text, tokens
        self._words = [token.word for token in tokens]

    def terms(self) -> Terms:
        terms, at = Terms(), 0
        while at < len(self._tokens):
            length, found = self._quoted(at) or self._longest(at)
            for term in found:
                _append(terms, term)
            at += length
        return terms

    def _length_to(self, at: int, end: int) -> int:
        return next(
            (n for n in range(len(self._tokens) - at) if self._tokens[at + n].start >= end),
            len(self._tokens) - at,
        )

    def _quoted(self, at: int) -> tuple[int, list[Term]] | None:
        if not (match := _QUOTED.match(self._text, self._tokens[at].start)):
            return None
        text = match[match.lastindex or 0]
        term, tokens = Term(*match.span(), text, quoted=True), tokens_of(text)
        tokens = tokens[next((n for n, token in enumerate(tokens) if token.counts), 0) :]
        length = max((n for n, token in enumerate(tokens, 1) if token.counts), default=0)
        self._name(term, self._vocabulary.names.whole(tokens, 0) if tokens else None, length)
        values = tokens and (
            self._vocabulary.values.whole(tokens, 0)
            or self._vocabulary.values.part(tokens, 0, lambda _: True)
        )
        if values and values.length >= length:
            term.held, term.holds = self._vocabulary.held_by(values, text), values.fit
        if term.named == Fit.NONE and (
            known := self._lexicon.longest([t.word for t in tokens], 0) if tokens else None
        ):
            term.senses = frozenset(known[2][0][:1]) & NOUNS if known[0] == len(tokens) else frozenset()
        term.kind = "word" if term.named or term.held or term.senses else "unknown"
        return self._length_to(at, match.end()), [term]

    def _is_small(self, at: int) -> bool:
        if self._tokens[at].is_ideograph:
            return False
        length, exact, meanings = self._lexicon.longest(self._words[at : at + 1], 0)
        senses = {sense for meaning in meanings for sense in meaning}
        return bool(length and exact and (not senses & _LIKE_NOUNS or senses & {"glue", "filler", "not"}))

    def _longest(self, at: int) -> tuple[int, list[Term]]:
        vocabulary, tokens = self._vocabulary, self._tokens
        known, exact, meanings = self._lexicon.longest(self._words, at)
        is_noun = self._words[at].startswith("order") and (
            not exact or self._words[at - 1 : at] in _BEFORE_A_NOUN
        )
        # Only a ledger has money in: elsewhere, “in” opens a period.
        unsided = (
            meanings == (("inflow",),)
            and self._words[at + known - 1] == "in"
            and not vocabulary.subject.is_ledger
        )
        if unsided or (is_noun and meanings == (("sort",),)):
            known, exact, meanings = self._lexicon.longest(self._words[at : at + 1], 0)
        literal = self._literal(at)
        spelt = self._length_to(at, literal.end) if literal else 0
        small = self._is_small(at)
        names = _longer(
            vocabulary.names.whole(tokens, at),
            vocabulary.names.part(
                tokens, at, lambda end: not self._is_small(end) and (end > at or not literal)
            ),
        )
        if (
            names
            and names.fit == Fit.PART
            and small
            and not {"total", "average", "count"} & {m[0] for m in meanings}
        ):
            names = vocabulary.names.whole(tokens, at)
        in_compound = any(
            other.start == tokens[at].start for other in (*tokens[at - 1 : at], *tokens[at + 1 : at + 2])
        )
        part = (
            None
            if small or in_compound
            else vocabulary.values.part(tokens, at, lambda end: not self._is_small(end))
        )
        values = _longer(vocabulary.values.whole(tokens, at), part)
        length = max(known, spelt, names.length if names else 0, values.length if values else 0, 1)
        start, end = tokens[at].start, tokens[at + length - 1].end
        term = literal if literal and spelt == length else Term(start, end, self._text[start:end])
        self._name(term, names, length)
        if values and values.length == length:
            term.held, term.holds = vocabulary.held_by(values, term.text), values.fit
            if part and part.length == length and values.fit > Fit.PART:
                term.held = self._with_mentions(term, part)
        if term is literal:
            return length, [term]
        if known < length or (
            not exact and max(term.named, term.holds) >= Fit.INFLECTED and len(meanings[0]) > 1
        ):
            term.kind = "word" if term.named or term.held else "unknown"
            return length, [term] if term.kind == "word" or term.text.isalnum() else _punctuation(term)
        runs = [meaning for meaning in meanings if len(meaning) > 1]
        if runs and len(runs) == len(meanings) and max(term.named, term.holds) < Fit.INFLECTED:
            return length, [_word(start, end, term.text, sense) for sense in runs[0]]
        if length > 1 and not (term.named or term.held) and any(m[0] in ATTRIBUTES for m in meanings):
            self._name(
                term, vocabulary.names.whole(tokens[at : at + 1], 0), 1
            )  # Payment, for payment method.
            term.figures, term.named = [], Fit.PART if term.columns else Fit.NONE
        term.senses = frozenset(meaning[0] for meaning in meanings if len(meaning) == 1)
        if not exact and max(term.named, term.holds) == Fit.EXACT:  # County is no count.
            term.senses &= NOUNS
        if digits := next(filter(str.isdigit, term.senses), ""):
            term.kind, term.number = "number", Decimal(digits)
        return length, [term]

    def _with_mentions(self, term: Term, part: Match[Column]) -> list[Held]:
        """In a description, AWS is also AWS EMEA 4411."""
        meaning = self._vocabulary.subject.meaning
        wider = {held.column: held for held in self._vocabulary.held_by(part, term.text)}
        return [wider.get(h.column, h) if meaning.of(h.column).role == "text" else h for h in term.held]

    def _name(self, term: Term, match: Match[Measure | Column] | None, length: int) -> None:
        if not match or match.length < length:
            return
        entries = [entry for entry in match.entries if entry.text.casefold() == term.text.casefold()]
        entries = [entry for entry in entries if entry.text == term.text] or entries or list(match.entries)
        targets = list(dict.fromkeys(entry.target for entry in entries))
        term.figures = [target for target in targets if isinstance(target, Measure)]
        term.columns = [target for target in targets if isinstance(target, Column)]
        term.named = match.fit

    def _literal(self, at: int) -> Term | None:
        start, english = self._tokens[at].start, self._lexicon.is_english
        if (day := _DATE.match(self._text, start)) and not re.fullmatch(r"\d{4}\.\d+", day[0]):
            return Term(*day.span(), day[0], kind="when", when=self._when(day[0]))
        if not (match := _NUMBER.match(self._text, start)):
            return None
        digits = match["digits"]
        if not english and re.fullmatch(r"\d{1,3}(\.\d{3})+(,\d+)?", digits):
            digits = digits.replace(".", "")
        if (number := parse_number(digits + (match["scale"] or ""))) is None:  # Such as 1,2,3.
            return Term(
                start, self._tokens[at].end, self._words[at], kind="number", number=Decimal(self._words[at])
            )
        return Term(*match.span(), match[0], kind="number", number=number)

    def _when(self, typed: str) -> str:
        """2019/20 is the year that the file calls so. Outside English, the day comes first."""
        timeline = self._vocabulary.subject.meaning.timeline
        parts = re.split(r"\D", typed)
        for start, name in timeline.names if timeline and timeline.grain == "year" else ():
            if re.findall(r"\d+", name) == parts:
                return str(start.year)
        if len(parts) == 3 and len(parts[0]) < 3 and ("." in typed or not self._lexicon.is_english):
            return f"{full_year(parts[2])}-{parts[1]}-{parts[0]}"
        return f"{parts[1]}-{parts[0]:0>2}" if len(parts) == 2 and len(parts[0]) < 3 else typed


def _longer(whole: Match[T] | None, part: Match[T] | None) -> Match[T] | None:
    return part if part and part.length > (whole.length if whole else 0) else whole


def _word(start: int, end: int, text: str, sense: str) -> Term:
    if sense.isdigit():
        return Term(start, end, sense, kind="number", number=Decimal(sense))
    return Term(start, end, text, frozenset({sense}))


def _punctuation(term: Term) -> list[Term]:
    """A comma joins. Other marks, and emoji, say nothing."""
    return [replace(term, kind="word", senses=frozenset({"and", ","}))] if term.text in ",;，、；" else []


def _append(terms: Terms, term: Term) -> None:
    """A number takes in its scale and its sign. A currency beside it says only that it is money."""
    last = terms.at(len(terms) - 1)
    if last.kind == "number" and last.number is not None and (scale := term.sense(_SCALES)):
        last.number, last.end, last.text = last.number.scaleb(_SCALES[scale]), term.end, last.text + term.text
    elif last.kind == "number" and term.says("money"):
        last.senses |= {"money"}
    elif term.kind == "number" and last.says("money"):
        term.senses |= {"money"}
        terms[-1] = term
    elif term.number and last.text in ("-", "−") and terms.at(len(terms) - 2).says(*COMPARISONS, "between"):
        terms[-1] = replace(term, start=last.start, text=f"-{term.text}", number=-term.number)
    else:
        terms.append(term)
