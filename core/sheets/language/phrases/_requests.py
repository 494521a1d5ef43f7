"""Plain words that are no question about figures: small talk, and work for another command."""

import re

from core.sheets.language.phrases._lexicon import lexicon_for
from core.sheets.language.phrases._senses import NOUNS
from core.sheets.language.phrases._tokens import tokens_of

_LONGEST = 500
_POLITE = frozenset({"glue", "filler", "now", "and", "show"})
_NAMED_COLUMN = re.compile(
    r"(?:add|create|make) (?:an? )?(?:new )?(?P<name>.{1,40}?) column\W*", re.IGNORECASE
)
# Before these, a forecast is the file's own: “forecast vs actual”, “forecast for March”.
_COMPARING = frozenset(
    {"versus", "compare", "and", "minus", *(f"m{n}" for n in range(1, 13)), "q1", "q2", "q3", "q4"}
)
_ALSO_NAMES = ("/audit", "/clean", "/merge", "/convert")
_BY_SENSE = {
    "sort": "top bottom largest smallest most fewest sort latest",
    "pivot": "top bottom total sum count average median max min split share growth running",
    "chart": "chart bar line pie scatter histogram trend",
    "filter": "list where",
    "convert": "workbook",
}


def commands_meaning(word: str) -> list[str]:
    """The commands that do what a word says, as /sort does for top."""
    senses = frozenset().union(*(senses for senses, _, _ in _phrases(word)[:1]))
    named = [sense[1:].split()[0].rstrip("=") for sense in senses if sense.startswith("/")]
    return named + [command for command, own in _BY_SENSE.items() if not senses.isdisjoint(own.split())]


def opens_a_question(word: str) -> bool:
    return not {"sort", "pivot", "chart", "filter"}.isdisjoint(commands_meaning(word))


def _phrases(text: str) -> list[tuple[frozenset[str], int, int]]:
    """The senses of each phrase, with where it starts and ends."""
    tokens = tokens_of(text[:_LONGEST])
    lexicon, words = lexicon_for(tokens), [token.word for token in tokens]
    found, at = [], 0
    while at < len(tokens):
        length, exact, meanings = lexicon.longest(words, at, requests=True)
        length = length or 1
        if tokens[at].word.isalnum():
            senses = frozenset(senses[0] for senses in meanings if exact or senses[0][0] != "/")
            found.append((senses, tokens[at].start, tokens[at + length - 1].end))
        at += length
    return found


def chatter_reply(text: str) -> str:
    """What to say to thanks or a greeting. Nothing, for a message that may ask for something."""
    phrases = [senses for senses, _, _ in _phrases(text)]
    small = {"thanks", "chatter"}
    if not all(senses & (small | _POLITE | {"is", "for"}) for senses in phrases):
        return ""
    if any("thanks" in senses for senses in phrases):
        return "You're welcome."
    return "Here when you need me." if not phrases or any(senses & small for senses in phrases) else ""


def command_for(text: str) -> tuple[str, str] | None:
    """The command that a request opens with, and its arguments."""
    phrases = _phrases(text)
    for at, (senses, start, end) in enumerate(phrases):
        if named := _NAMED_COLUMN.fullmatch(text[start:]):
            return "edit", f"add column {named['name']}"
        if command := next((sense for sense in senses if sense.startswith("/")), ""):
            if command == "/forecast" and any(later & _COMPARING for later, _, _ in phrases[at + 1 :]):
                return None
            # Audit fees are a figure.
            if command in _ALSO_NAMES and any(later & NOUNS for later, _, _ in phrases[at + 1 : at + 2]):
                return None
            name, _, words = command[1:].partition(" ")
            idle = all(later & _POLITE for later, _, _ in phrases[at + 1 :])
            rest = text[start:] if name.endswith("=") else "" if idle else text[end:]
            return name.rstrip("="), f"{words} {rest.strip()}".strip()
        if not senses & _POLITE:
            break
    return None
