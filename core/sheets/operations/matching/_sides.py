"""Which files or sheets a comparison or a merge is between."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from core.errors import UserError
from core.sheets import Column, TableInfo, Tables
from core.sheets.language import counted, first_few, listed
from core.sheets.meaning import Meaning, meaning_of
from core.sheets.operations._task import Task, assumptions, caveats, source_of, stem_of, visible
from core.sheets.operations.output._saving import distinct
from core.sheets.questions import Phrase, could_be_column, exact_column, fold

MOST_LISTED = 12
KEY_WORDS = frozenset({"on", "by", "using", "key"})
_FILLERS = frozenset(
    {"and", "&", "+", ",", "vs", "vs.", "versus", "with", "to", "against", "the", "these", "them", "two"}
    | {"both", "sheet", "sheets", "tab", "tabs", "file", "files", "in", "of", "from", "rows"}
)


@dataclass(frozen=True)
class Side:
    table: TableInfo
    """Without the hidden columns that nobody asked for."""
    name: str
    """The file's name, or the sheet's where that is what tells the sides apart."""
    meaning: Meaning
    hidden: Sequence[str] = ()
    """A warning that names them."""


def parse_sides(task: Task, keywords: Collection[str] = ()) -> tuple[list[Side], dict[str, Phrase]]:
    """The tables named at the start of the text, and what follows each keyword. The key is under `on`."""
    tables = task.tables
    names = [
        name for table in tables for name in (*_called(table), *(column.name for column in table.columns))
    ]
    clauses = _clauses(Phrase.of(task.text, names), keywords)
    opening = clauses.pop("")
    known = {fold(name) for table in tables for name in _called(table)}
    words = [opening[index : index + 1] for index in range(len(opening))]
    named = [word.text for word in words if fold(word.text) in known]
    unknown = [word.text for word in words if fold(word.text) not in known and word.word(0) not in _FILLERS]
    if unknown and not named and "on" not in clauses and could_be_column(tables.main, unknown[0]):
        clauses["on"] = opening.strip(_FILLERS)
    elif unknown:
        raise UserError(f"There is no file or sheet “{unknown[0]}”. I have {_inventory(tables)}.")
    chosen = _choose(tables, named)
    if len(chosen) < 2:
        raise UserError(
            f"That takes two files or two sheets, and I have only {_inventory(tables)}. Share another."
        )
    sides = []
    for table, name in zip(chosen, _names(chosen), strict=True):
        meaning = meaning_of(tables, table)
        typed = [
            part.text for clause in clauses.values() for part in clause.split({",", "and", "=", "&", "+"})
        ]
        shown, hidden = visible(
            meaning.table, [c for text in typed if (c := exact_column(meaning.table, text))]
        )
        sides.append(Side(shown, name, meaning, hidden))
    return sides, clauses


def _called(table: TableInfo) -> list[str]:
    """People name a file without its extension."""
    return [name for name in (table.sheet, stem_of(table)) if name]


def _clauses(phrase: Phrase, keywords: Collection[str]) -> dict[str, Phrase]:
    clauses, word = {}, ""
    while True:
        # A key column may itself be called Key.
        at = phrase.find({*KEY_WORDS, *keywords} if word != "on" else keywords)
        clauses[word] = phrase[:at].strip({",", "and", "="})
        if at is None:
            return clauses
        word, phrase = "on" if phrase.word(at) in KEY_WORDS else phrase.word(at), phrase[at + 1 :]


def _files(tables: Tables) -> list[list[TableInfo]]:
    return [tables.of_file(name) for name in dict.fromkeys(table.file for table in tables)]


def _choose(tables: Tables, named: Sequence[str]) -> list[TableInfo]:
    files = _files(tables)
    if not files:
        return [tables.main]

    def sheet(file: Sequence[TableInfo], name: str) -> TableInfo | None:
        whole_file = file[0] if fold(stem_of(file[0])) == fold(name) else None
        return next((table for table in file if fold(table.sheet or "") == fold(name)), whole_file)

    if not named:
        return [file[0] for file in files] if len(files) > 1 else _in_sheet_order(files[0])
    if len({fold(name) for name in named}) == 1:
        return [sheet(file, named[0]) or file[0] for file in files]
    # Sheets of one file, the latest first; failing that, one from each file.
    for holders in [*([file] * len(named) for file in reversed(files)), files]:
        found = [table for file, name in zip(holders, named, strict=False) if (table := sheet(file, name))]
        if len(found) == len(named):
            return found
    return [next(table for file in files if (table := sheet(file, name))) for name in named]


def _in_sheet_order(tables: Sequence[TableInfo]) -> list[TableInfo]:
    shown = [table for table in tables if not table.hidden]
    return sorted(shown if shown[1:] else tables, key=lambda table: table.position)


def _names(tables: Sequence[TableInfo]) -> list[str]:
    for names in ([table.file for table in tables], [table.sheet or table.file for table in tables]):
        if len(set(names)) == len(names):
            return names
    return distinct(f"{table.file} {table.sheet or table.range}" for table in tables)


def _inventory(tables: Tables) -> str:
    described = []
    for found in _files(tables):
        file, sheets = found[0].file, list(dict.fromkeys(table.sheet for table in found if table.sheet))
        described.append(
            f"{file} ({'sheet' if len(sheets) == 1 else 'sheets'} {listed(sheets)})" if sheets else file
        )
    return listed(described)


def sources_of(sides: Sequence[Side]) -> str:
    if len(sides) > MOST_LISTED:
        files, rows = list(dict.fromkeys(s.table.file for s in sides)), sum(s.table.rows for s in sides)
        return f"{first_few(files)} ({counted(len(sides), 'table')}, {counted(rows, 'row')})"
    return "; ".join(f"{source_of(side.table)} ({counted(side.table.rows, 'row')})" for side in sides)


def caveats_of(sides: Sequence[Side]) -> list[str]:
    hidden = dict.fromkeys(warning for side in sides for warning in side.hidden)
    return [*hidden, *_said_once(sides, caveats)]


def assumptions_of(sides: Sequence[Side]) -> list[str]:
    return _said_once(sides, assumptions)


def _said_once(
    sides: Sequence[Side], notes_on: Callable[[TableInfo, Sequence[Column]], list[str]]
) -> list[str]:
    """Each note after the names of the tables that it is true of."""
    names: dict[str, list[str]] = {}
    for side in sides:
        for text in notes_on(side.table, side.table.columns):
            names.setdefault(text, []).append(side.name)
    return [f"{first_few(own)}: {text}" for text, own in names.items()]
