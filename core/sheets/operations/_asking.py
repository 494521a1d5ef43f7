"""The words after a month-end command: what it is about, what to group by, and which rows."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from core.sheets import TableInfo
from core.sheets.operations._task import stem_of
from core.sheets.questions import Phrase, fold

FILLERS = frozenset(
    """a all an analysis and are both can could data do file files give i is it list make me my need of our
    please prepare report run sheet sheets show spreadsheet table thanks that the them these this those two us
    want we what what's whats workbook would you , ? . !""".split()  # noqa: SIM905
)
_WHERE = frozenset({"where", "when", "if", "only", "for", "with"})
_WHEN = frozenset({"in", "since", "before", "after", "during", "between", "from", "until"})
_EXCEPT = frozenset({"except", "excluding"})


@dataclass(frozen=True)
class Asking:
    subject: Phrase
    by: Phrase
    where: str


def take(text: str, pattern: str) -> tuple[re.Match[str] | None, str]:
    """A command's own clause, and the text without it."""
    match = re.search(rf"(?<!\w)(?:{pattern})(?!\w)", text, re.IGNORECASE)
    return match, f"{text[: match.start()]} {text[match.end() :]}" if match else text


def asking(
    text: str, tables: Iterable[TableInfo], own_words: Collection[str], by: Collection[str] = ("by", "per")
) -> Asking:
    """`own_words` only repeat the command, as “debtors” does in “aged debtors”."""
    tables = list(tables)
    columns = [column.name for table in tables for column in table.columns]
    called = [name for table in tables for name in (table.sheet, stem_of(table)) if name]
    rest = Phrase.of(text.strip().rstrip("?.!"), [*columns, *called])
    keywords = {word for word in _WHERE | _WHEN | _EXCEPT if word not in map(fold, columns)} - set(by)
    idle = {*FILLERS, *own_words}
    where, at = "", rest.find(keywords)
    while at is not None:
        end = rest.find(by, at) or len(rest)
        following = min(end, rest.find(keywords, at + 1) or end)
        clause = rest[at + 1 : following].strip(idle)
        # “For me” and “in this file” choose no rows, and “with Budget” may name a sheet.
        if clause and not any(fold(part.text) in map(fold, called) for part in clause.split(idle)):
            chosen = rest[at + (rest.word(at) in _WHERE) : end].strip({",", "please", "only"})
            where = f'"{chosen.text}"' if chosen.quoted else chosen.text
            rest = rest.without(at, end)
            break
        rest = rest.without(at, at + 1 if clause else following)
        at = rest.find(keywords)
    subject, groups = rest.partition(by)
    return Asking(subject.strip(FILLERS), groups.strip(FILLERS), where)
