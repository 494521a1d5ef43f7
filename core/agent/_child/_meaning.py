"""What the first prompt says of a table's meaning."""

import re
import zipfile
from collections.abc import Iterator
from typing import Final

from core.agent._child._query import line_of
from core.agent._figures import FIGURE_KIND, Evidence, labels_in
from core.errors import UserError
from core.runs import Context
from core.sheets import Column, TableInfo
from core.sheets.meaning import Meaning, Measure, Relation

_MOST_LABELS = 300
_MOST_LABEL_COLUMNS = 12
_VALUES_SHOWN = 6
_VALUE_CHARS = 28
_NAME_CHARS = 80
_CATEGORIES: Final = ("label", "currency", "unit", "direction", "period")
# A larger workbook takes seconds to open for its formulas.
_LARGEST_OPENED = 1_000_000
_FIRST_BYTES = 100_000
_TO_TYPE = r"\b[a-z]+=\S|(?<![\w/])/[a-z]{3,}"

Labels = dict[str, list[str]]


def quoted(text: str, chars: int = _NAME_CHARS) -> str:
    return line_of([text], chars)[1:-1]


def without_options(message: str) -> str:
    """A note tells people what to type, which no tool can follow."""
    first, *others = re.split(r"(?<=\.) (?=[A-Z])", message)
    return " ".join(
        [
            re.sub(rf"[;:] [^;:]*(?:{_TO_TYPE}).*", ".", first),
            *(s for s in others if not re.search(_TO_TYPE, s)),
        ]
    )


def labels_of(meaning: Meaning) -> Labels:
    """The values of each category, the commonest first."""
    columns = [c for c in meaning.with_role(*_CATEGORIES) if c.type == "text" and c.letter][
        :_MOST_LABEL_COLUMNS
    ]
    found = {}
    for column in columns:
        sql = f"SELECT {column.sql} FROM {meaning.table.source} WHERE {column.sql} IS NOT NULL GROUP BY 1"
        rows = meaning.tables.query(f"{sql} ORDER BY count(*) DESC, 1 LIMIT {_MOST_LABELS}").rows
        found[column.name] = [value for (value,) in rows]
    return found


def evidence_of(meaning: Meaning, labels: Labels, duplicates: int) -> Evidence:
    names = [(kind, label) for kind, values in labels.items() if values[1:] for label in labels_in(values)]
    names += [(FIGURE_KIND, each.column.name) for each in meaning.figures if each.column and each.name[1:]]
    counts = [each.distinct for each in meaning.columns if each.name in labels]
    return Evidence(counts=[*counts, *[duplicates] * bool(duplicates)], names=names)


def traits_of(meaning: Meaning, column: Column, labels: Labels | None) -> Iterator[str]:
    """`labels` is None when no cell's value may be sent."""
    own = meaning.of(column)
    if measure := meaning.figure_of(column):
        yield from _way_of_adding(meaning, measure)
    elif own.role in ("id", "ignored"):
        yield own.role
    elif own.role in _CATEGORIES and column.type == "text":
        values = (labels or {}).get(column.name, [])[:_VALUES_SHOWN]
        shown = " ".join(quoted(value, _VALUE_CHARS) for value in values) + " …" * (
            own.distinct > len(values)
        )
        yield f"{own.distinct} values: {shown}" if values else f"{own.distinct} values"
    for whole in (each for each in meaning.wholes if each.column == column):
        keys = " ".join(quoted(key, _VALUE_CHARS) for key in whole.keys) if labels is not None else "some"
        yield f"leave {keys} out of sums: they {'move no money' if whole.unmoved else 'repeat the rest'}"


def _way_of_adding(meaning: Meaning, measure: Measure) -> Iterator[str]:
    if measure.ratio:
        yield f"a rate: divide sum({measure.ratio[0]}) by sum({measure.ratio[1]})"
    elif not measure.adds_up:
        yield "average, never sum"
    elif measure.latest:
        yield "a balance: take the latest date, never sum over time"
    elif measure.once and not meaning.is_given_once(measure):
        yield f"repeats: count once for each {measure.once.key.sql}"
    else:
        yield "sum"
    if measure.column and measure.column.mixed_units and not measure.apart:
        yield "mixes units that can't be told apart: don't total it"
    for apart in measure.apart:
        if apart.column.letter:
            yield f"never across {apart.column.sql}"
        else:  # SQL has no such column.
            yield f"mixes {'income and costs' if apart.kind == 'side' else 'units'}: use the question tool"


def remarks_on(meaning: Meaning, formulas: dict[str, str], duplicates: int) -> Iterator[str]:
    if duplicates:
        yield f"Duplicates: {duplicates} of the rows repeat an earlier one in full, and are counted."
    derived = [f"{letter} {quoted(formula, 60)}" for letter, formula in formulas.items()]
    derived += [_equation(each) for each in meaning.relations if each.result.letter not in formulas]
    if derived:
        yield f"Formulas and derived columns: {'; '.join(derived)}"
    if figures := [f"{each.name} = {each.basis}" for each in meaning.figures if each.basis]:
        yield f"Also for the question tool: {'; '.join(figures)}"


def _equation(relation: Relation) -> str:
    signs = ["+" if sign > 0 else "-" for sign in relation.signs] or ["", *"*" * (len(relation.terms) - 1)]
    terms = "".join(sign + term.letter for sign, term in zip(signs, relation.terms, strict=True))
    return f"{relation.result.letter}={terms.removeprefix('+')}"


def duplicates_in(ctx: Context, table: TableInfo) -> int:
    cells = ", ".join(column.sql for column in table.columns)
    return int(
        ctx.tables.query(f"SELECT count(*) - count(DISTINCT hash({cells})) FROM {table.sql}").rows[0][0]
    )


def formulas_in(ctx: Context, table: TableInfo) -> dict[str, str]:
    """Those of its first row, by column."""
    path = next((file.path for file in ctx.files if file.name == table.file), None)
    if not (path and table.sheet and path.stat().st_size < _LARGEST_OPENED and zipfile.is_zipfile(path)):
        return {}
    with zipfile.ZipFile(path) as package:
        sheets = [name for name in package.namelist() if name.startswith("xl/worksheets/sheet")]
        if not any(b"</f>" in package.open(name).read(_FIRST_BYTES) for name in sheets):
            return {}
    from core.sheets.editing import read_range

    row = table.data_range.partition(":")[0].lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    try:
        cells = read_range(
            path, table.sheet, f"{table.columns[0].letter}{row}:{table.columns[-1].letter}{row}"
        )
    except UserError:
        return {}
    return {cell.address.removesuffix(row): cell.formula for cell in cells if cell.formula}
