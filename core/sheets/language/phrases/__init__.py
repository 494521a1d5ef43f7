"""How questions are put, in each language that has a data file here."""

from core.sheets.language.phrases._lexicon import Lexicon, has_keyword, lexicon_for, senses_in, warm_up
from core.sheets.language.phrases._requests import (
    chatter_reply,
    command_for,
    commands_meaning,
    opens_a_question,
)
from core.sheets.language.phrases._senses import ATTRIBUTES, EVENTS, FIGURES, NOUNS, RECORDS, STATES, THINGS
from core.sheets.language.phrases._tokens import Token, key_of, plain, tokens_of

__all__ = [
    "ATTRIBUTES",
    "EVENTS",
    "FIGURES",
    "NOUNS",
    "RECORDS",
    "STATES",
    "THINGS",
    "Lexicon",
    "Token",
    "chatter_reply",
    "command_for",
    "commands_meaning",
    "has_keyword", "key_of",
    "lexicon_for",
    "opens_a_question",
    "plain",
    "senses_in",
    "tokens_of",
    "warm_up",
]  # fmt: skip
