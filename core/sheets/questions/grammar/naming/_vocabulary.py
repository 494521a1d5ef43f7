"""The names and the values of one table, as far as one question could mean them."""

import re
from collections.abc import Iterable, Sequence

from core.sheets import Column, literal
from core.sheets.language.phrases import Lexicon, plain, senses_in
from core.sheets.meaning import Measure
from core.sheets.questions._names import within_edits
from core.sheets.questions._subject import Subject
from core.sheets.questions.grammar._terms import Fit, Held
from core.sheets.questions.grammar.naming._index import Entry, Index, Match

_MOST_VALUES = 6_000
_MOST_FOUND = 2_000
_FEW = 60
_LONGEST_NAME = 3
_MOST_ABBREVIATED = 30
_LONGEST_VALUE = 400
_SHORTEST_SLIP = 5
_SHORTEST_REPLACEMENT = 7
_SHORTEST_CUT = 4
_SHORTEST_DOUBLE_SLIP = 9
_BRACKETED = re.compile(r"\s*[(\[（].*[)\]）]\s*$|,.*$")


def _is_slip(typed: str, word: str, edits: int) -> bool:
    """In a short word, one letter for another makes another word: shift and shirt."""
    if typed[0] != word[0] or len(word) < _SHORTEST_SLIP or not within_edits(typed, word, edits):
        return False
    replaced = len(typed) == len(word) and sorted(typed) != sorted(word)
    extended = word.startswith(typed) or typed.startswith(word)
    return len(word) >= _SHORTEST_REPLACEMENT or not (replaced or extended)


def _abbreviating(initials: str, words: Sequence[str]) -> str:
    """HR is Human Resources, and the US the United States of America."""
    known = (initials, "us" if initials == "usa" else initials)
    fitting = (word for word in words if word in known and len(word) > 1)
    return next((word for word in fitting if not senses_in(word)[0] - {"pronoun", "hours"}), "")


class Vocabulary:
    def __init__(self, subject: Subject, lexicon: Lexicon) -> None:
        self.subject, self.lexicon = subject, lexicon
        self.names: Index[Measure | Column] = Index(lexicon)
        self.values: Index[Column] = Index(lexicon)
        self._unread: list[Column] = []
        self._add_names()

    def _add_names(self) -> None:
        subject, meaning = self.subject, self.subject.meaning
        taken = {column for columns in meaning.long.series for column in columns} if meaning.long else set()
        taken |= {figure.column for figure in subject.figures}
        columns = [column for column in meaning.table.columns if column not in taken]
        columns += [subject.date] if subject.date and subject.date not in columns else []
        named: list[Measure | Column] = [*subject.figures, *columns]
        named += subject.for_sorting
        whole = {target.name.casefold() for target in named}
        for target in named:
            self.names.add(target.name, target, camel=True, whole_only=target in subject.for_sorting)
            # Amount (USD) is the amount.
            if (
                (bare := _BRACKETED.sub("", target.name))
                and bare.casefold() not in whole
                and "%" not in target.name
            ):
                self.names.add(bare, target, camel=True)

    def add_values(self, words: Sequence[str]) -> None:
        meaning, room = self.subject.meaning, _MOST_VALUES
        read: list[Column] = []
        texts = [
            (own.distinct, column)
            for column, own in zip(meaning.table.columns, meaning.columns, strict=True)
            if column.type == "text" and own.distinct and not (own.role == "period" and self.subject.date)
        ]
        for distinct, column in sorted(texts, key=lambda pair: pair[0]):
            room -= distinct
            (read if room >= 0 else self._unread).append(column)
        known = self.subject.known_values
        if missing := [column for column in read if column not in known]:
            lists = ", ".join(f"list(DISTINCT {c.sql}) FILTER ({c.sql} IS NOT NULL)" for c in missing)
            [found] = meaning.tables.query(f"SELECT {lists} FROM {meaning.table.sql}").rows
            known.update(
                {column: sorted(values or ()) for column, values in zip(missing, found, strict=True)}
            )
        for column in read:
            values = known[column]
            starts = re.compile("|".join(self._start(w, column) for w in words if w.isalnum()) or "$^")
            for value in values if len(values) <= _FEW else (v for v in values if starts.search(plain(v))):
                self.values.add(value[:_LONGEST_VALUE], column)
            for value in values if len(values) <= _MOST_ABBREVIATED else ():
                initials = "".join(word[0] for word in value.split() if word[0].isupper()).lower()
                if typed := _abbreviating(initials, words):
                    self.values.add(value, column, alias=typed)

    def _start(self, word: str, column: Column) -> str:
        """What a value must have for this word to name it. Customers names none of Customer 1 to 5000."""
        if word.isdigit():
            return rf"(?<!\d){word}(?!\d)"
        if self.lexicon.stem(word) == self.lexicon.stem(plain(column.name)):
            return rf"^{re.escape(word[:2])}\w*$"
        return "(?<![a-z])" * word.isascii() + re.escape(word[:2])

    def search(self, words: Iterable[str]) -> bool:
        """Look for these in the columns that have too many values to fetch. True if there are any."""
        columns, self._unread = self._unread, []
        stems = "|".join(re.escape(self.lexicon.stem(word)) for word in words)
        meaning = self.subject.meaning
        for column in columns if stems else ():
            mentions = f"regexp_matches(lower(strip_accents({column.sql})), {literal(stems)})"
            sql = f"SELECT DISTINCT {column.sql} FROM {meaning.table.sql} WHERE {mentions}"
            for (value,) in meaning.tables.query(
                f"{sql} ORDER BY len({column.sql}), 1 LIMIT {_MOST_FOUND}"
            ).rows:
                self.values.add(value[:_LONGEST_VALUE], column)
        return bool(columns and stems)

    def knows(self, word: str) -> bool:
        return self.names.knows(word) or self.values.knows(word)

    def corrected(self, word: str) -> str:
        """The one known word that this is a slip or short for. Two edits would make Austria Australia."""
        if not word.isalpha() or len(word) < _SHORTEST_SLIP - 1:
            return ""
        edits = 2 if len(word) >= _SHORTEST_DOUBLE_SLIP else 1
        sources = [(self.names.words, edits), (self.values.words, 1), (set(self.lexicon.single_words()), 1)]
        for known, most in sources:
            if len({self.lexicon.stem(each) for each in known if _is_slip(word, each, most)}) == 1:
                return min(each for each in known if _is_slip(word, each, most))
        begun = [
            k
            for k in self.names.words | self.values.words
            if k.startswith(word) and len(k) >= len(word) + _SHORTEST_CUT
        ]
        return min(begun) if len({self.lexicon.stem(each) for each in begun}) == 1 else ""

    def _is_passing_word(self, entry: Entry[Column], form: str) -> bool:
        """Events names no category called Disaster and other events."""
        in_a_label = (
            self.subject.meaning.of(entry.target).role == "label" and len(entry.words) > _LONGEST_NAME
        )
        return in_a_label and form.islower() and " " not in form and not entry.text.islower()

    def held_by(self, match: Match[Column], typed: str) -> list[Held]:
        found: dict[Column, tuple[dict[str, None], dict[str, None]]] = {}
        exact = [entry for entry in match.entries if plain(entry.text) == plain(typed)]
        for at, entry in enumerate(match.entries):
            # A- and A are told apart where they are typed so.
            if match.fit == Fit.EXACT and entry not in exact and any(e.target == entry.target for e in exact):
                continue
            if match.forms and self._is_passing_word(entry, match.forms[at]):
                continue
            values, forms = found.setdefault(entry.target, ({}, {}))
            values[entry.text] = None
            if match.forms:
                forms[plain(match.forms[at]) if entry.text.isascii() else match.forms[at].casefold()] = None
        return [Held(column, tuple(values), tuple(forms)) for column, (values, forms) in found.items()]
