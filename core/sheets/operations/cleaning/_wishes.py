"""What /clean was asked to do besides tidying."""

from dataclasses import dataclass

from core.errors import UserError
from core.sheets import Column
from core.sheets.language import listed
from core.sheets.meaning import Meaning, payee_source
from core.sheets.operations._asking import FILLERS
from core.sheets.questions import Phrase, could_be_column, match_column

_WISHES = {
    **dict.fromkeys(("duplicates", "duplicate", "duplicated", "dupes", "repeats"), ("duplicates",)),
    **dict.fromkeys(("dedupe", "dedup", "deduplicate", "de-duplicate", "de-dupe"), ("duplicates",)),
    **dict.fromkeys(("labels", "label", "spellings"), ("labels",)),
    **dict.fromkeys(("typos", "typo"), ("labels", "typos")),
    **dict.fromkeys(("all", "everything"), ("duplicates", "labels")),
}
_PAYEES = frozenset(
    {"payee", "payees", "merchant", "merchants", "supplier", "suppliers", "vendor", "vendors"}
)
_VERBS = frozenset({"remove", "drop", "delete", "merge", "fix", "group", "clean", "tidy", "then"})
_FILLERS = (
    (FILLERS - {"all"}) | _VERBS | {"rows", "lines", "entries", "records", "up", "bank", "column", "columns"}
)
_BEFORE_COLUMNS = frozenset({"by", "on", "based", "using", "in", "with", "same", "from", "have", "having"})
_USAGE = "Say remove duplicates, remove duplicates by COLUMN, merge labels, merge typos or group by payee."


@dataclass(frozen=True)
class Wishes:
    kinds: frozenset[str]
    """Of duplicates, labels and typos."""
    key: tuple[Column, ...]
    """Rows that agree in these are duplicates. With none, they must agree in every column."""
    payees: Column | None
    """The bank's own words, to take each row's payee from."""


def read_wishes(meaning: Meaning, text: str) -> Wishes:
    table = meaning.table
    phrase = Phrase.of(text.strip().rstrip("?.!"), [column.name for column in table.columns])
    kinds: set[str] = set()
    key: list[Column] = []
    payees, about, at = None, "", 0
    while at < len(phrase):
        word, end = phrase.word(at).strip("-—"), at + 1
        if word == "all" and any(other in _WISHES for other in phrase.words[end:]):
            pass  # remove all duplicates
        elif word in _WISHES or (
            (pieces := word.split("-"))[1:] and all(p in _WISHES or p in _VERBS for p in pieces)
        ):
            named = _WISHES.get(word) or tuple(
                kind for piece in word.split("-") for kind in _WISHES.get(piece, ())
            )
            kinds.update(named)
            about = "duplicates" if named == ("duplicates",) else ""
        elif word in _PAYEES and about != "duplicates":
            payees, about = _bank_lines(meaning), "payees"
        elif word in _VERBS:
            about = ""
        elif word not in _FILLERS | _BEFORE_COLUMNS | {"&", "+"}:
            end = phrase.find({*_FILLERS, *_BEFORE_COLUMNS, *_WISHES, "&", "+"}, end) or len(phrase)
            name = phrase[at:end].text
            pointed = phrase.word(at - 1) in _BEFORE_COLUMNS
            if not about or not (pointed or could_be_column(table, name)):
                raise UserError(f"I can't follow “{name}”. {_USAGE}")
            if about == "payees":
                payees = match_column(table, name)
            else:
                key.append(match_column(table, name))
        at = end
    return Wishes(frozenset(kinds), tuple(dict.fromkeys(key)), payees)


def _bank_lines(meaning: Meaning) -> Column:
    if column := payee_source(meaning):
        return column
    names = listed([column.name for column in meaning.table.columns], most=20)
    raise UserError(f"{meaning.table.file} has no column of text to take payees from. Its columns: {names}.")
