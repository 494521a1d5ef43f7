"""The labels, periods and columns that a text names."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from core.agent._figures import _words as words
from core.agent._figures._evidence import MONTH_KIND, QUARTER_KIND, YEAR_KIND
from core.agent._figures._scan import pattern
from core.sheets.language import month_number

_SHORT = 3
_LOOK_BEHIND = 40
_LONGEST_ENDING = 3
_BASELINE = rf"(?:{words.BASELINE}|n['’]t|(?:%|\bup|\bdown) (?:on|sur|sobre))(?:[ ']\w+){{0,2}}? ?\Z"
_PERIODS = (
    rf"(?P<year>(?<![\d.,/$€£])(?:19|20)\d\d(?![.,/]?\d))(?:-(?P<iso>0[1-9]|1[0-2])(?!\d))?"
    rf"|\bQ(?P<quarter>[1-4])\b|(?<!\d)(?P<counted>1[0-2]|[1-9])[月월]|(?P<month>{words.MONTH})"
)


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    kind: str
    label: str
    is_baseline: bool
    """It is what something is set against, as in "than West" or "since 2023", or may not be meant."""


class Names:
    """The data's labels, each with its kind: the column that it is a value of."""

    def __init__(self, pairs: Iterable[tuple[str, str]], answer: str) -> None:
        self.labels: dict[str, set[str]] = {}
        for kind, label in pairs:
            self.labels.setdefault(kind, set()).add(label)
        folded = answer.casefold()
        present = {
            label for each in self.labels.values() for label in each if _stem(label).casefold() in folded
        }
        self._patterns = [
            (label, _pattern_for(label)) for label in sorted(present, key=lambda each: (-len(each), each))
        ]

        every = {label for each in self.labels.values() for label in each}
        pieces = [(label, word) for label in sorted(every) for word in set(re.findall(r"[^\W\d]{4,}", label))]
        uses = Counter(word.casefold() for _, word in pieces)
        self._shortened = [
            (label, word)
            for label, word in pieces
            if word != label and uses[word.casefold()] == 1 and _stem(word).casefold() in folded
        ]

    def mentions(self, text: str) -> list[Mention]:
        found: list[Mention] = []
        for start, end, kinds, is_vague in self._spans(text):
            # "North East" is no mention of North, though "Actual" may be of two columns' values.
            if not any(
                start < each.end and each.start < end and (start, end) != (each.start, each.end)
                for each in found
            ):
                before = text[max(0, start - _LOOK_BEHIND) : start]
                is_baseline = is_vague or bool(pattern(_BASELINE).search(before))
                found += [Mention(start, end, kind, label, is_baseline) for kind, label in kinds]
        return sorted(found, key=lambda each: each.start)

    def _spans(self, text: str) -> Iterator[tuple[int, int, list[tuple[str, str]], bool]]:
        """Where each is, what it names, and whether that is in doubt."""
        for label, spelled in self._patterns:
            kinds = [(kind, label) for kind, labels in self.labels.items() if label in labels]
            yield from ((*match.span(), kinds, False) for match in spelled.finditer(text))
        for label, word in self._shortened:
            kinds = [(kind, label) for kind, labels in self.labels.items() if label in labels]
            for match in _pattern_for(word).finditer(text):
                # Only a name's first word, as it is written, is sure to mean it.
                yield (
                    *match.span(),
                    kinds,
                    not (match[0] == word and word.istitle() and label.startswith(word)),
                )
        for match in pattern(_PERIODS).finditer(text):
            month = match["iso"] or match["counted"] or _month(match["month"] or "")
            named = {YEAR_KIND: match["year"], QUARTER_KIND: match["quarter"], MONTH_KIND: month}
            yield *match.span(), [(kind, str(int(number))) for kind, number in named.items() if number], False


def _month(word: str) -> int | None:
    """Short ones are words too: may, out, set."""
    if len(word) > _SHORT or word.lower() in ("mai", "май", "мая", "мае"):
        return month_number(word)
    return month_number(word, english=True) if word.istitle() else None


def _stem(label: str) -> str:
    """Without the ending that a case or a plural changes, as in Москва and Москве."""
    return label[:-1] if len(label) > _SHORT + 1 and re.search("[аяыьйоеиys]$", label) else label


def _pattern_for(label: str) -> re.Pattern[str]:
    is_short = len(label) <= _SHORT and label.isascii()
    stem = _stem(label)
    ending = (
        "" if is_short else rf"{words.LETTER}{{{int(stem != label and label[-1] == 'y')},{_LONGEST_ENDING}}}"
    )
    return re.compile(
        rf"(?<!{words.LETTER}){re.escape(stem)}{ending}(?!{words.LETTER}){'(?![0-9])' * label[-1].isdigit()}",
        0 if is_short else re.IGNORECASE,
    )
