"""Which column of one table is which column of another."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from core.errors import UserError
from core.sheets import Column, TableInfo, Tables
from core.sheets.language import listed
from core.sheets.operations.matching._pairing import Pair, text_of, unpadded
from core.sheets.questions import Phrase, exact_column, fold, match_column, spelled_out

_FEWEST_SHARED_VALUES = 5
_SHARE_OF_VALUES = 0.6
_MOST_UNLIKE_BLANKS = 0.1


def shared_columns(left: TableInfo, right: TableInfo, named: Sequence[Pair] = ()) -> list[Pair]:
    """The columns with the same name, abbreviated or not, and those `named` as belonging together."""
    pairs = {pair.left: pair for pair in named}
    taken = {pair.right for pair in named}
    same_name = {column.name: column for column in right.columns}
    in_full = {spelled_out(column.name): column for column in reversed(right.columns)}
    finders: Sequence[Callable[[str], Column | None]] = (
        same_name.get,
        lambda name: exact_column(right, name),
        lambda name: in_full.get(spelled_out(name)),
    )
    for find in finders:
        for column in left.columns:
            if column not in pairs and (other := find(column.name)) and other not in taken:
                pairs[column] = Pair(column, other)
                taken.add(other)
    return [pairs[column] for column in left.columns if column in pairs]


def unpaired(left: TableInfo, right: TableInfo, pairs: Sequence[Pair]) -> tuple[list[Column], list[Column]]:
    on_left, on_right = {pair.left for pair in pairs}, {pair.right for pair in pairs}
    return [c for c in left.columns if c not in on_left], [c for c in right.columns if c not in on_right]


def renamed_columns(tables: Tables, left: TableInfo, right: TableInfo, pairs: Sequence[Pair]) -> list[Pair]:
    """Columns outside `pairs` that hold mostly the same values as each other, and as no third one."""
    lefts, rights = unpaired(left, right, pairs)
    if not (lefts and rights and left.rows and right.rows):
        return []
    alike = [
        pair for pair in _overlapping(tables, left, right, lefts, rights) if _equally_full(pair, left, right)
    ]
    on_left, on_right = Counter(pair.left for pair in alike), Counter(pair.right for pair in alike)
    return [pair for pair in alike if on_left[pair.left] == on_right[pair.right] == 1]


def _overlapping(
    tables: Tables, left: TableInfo, right: TableInfo, lefts: Sequence[Column], rights: Sequence[Column]
) -> Iterator[Pair]:
    with tables.groundwork():
        shared = tables.query(
            f"SELECT l.place, r.place, count(*), max(greatest(l.size, r.size)) "
            f"FROM {_values(left, lefts)} l JOIN {_values(right, rights)} r USING (value) GROUP BY 1, 2"
        )
    for first, second, count, size in shared.rows:
        pair = Pair(lefts[first], rights[second])
        # Any two columns of small counts have the same values, so whole numbers must vary as codes do.
        fewest = min(left.rows, right.rows) / 2 if pair.left.type == "integer" else 0
        if count >= max(_FEWEST_SHARED_VALUES, size * _SHARE_OF_VALUES, fewest):
            yield pair


def _values(table: TableInfo, columns: Sequence[Column]) -> str:
    """A relation of each column's place, its distinct values, and their number."""
    each = (
        f"SELECT DISTINCT {place} AS place, lower({unpadded(text_of(column, column.sql))}) AS value "
        f"FROM {table.sql} WHERE {column.sql} IS NOT NULL"
        for place, column in enumerate(columns)
    )
    return f"(SELECT *, count(*) OVER (PARTITION BY place) AS size FROM ({' UNION ALL '.join(each)}))"


def _equally_full(pair: Pair, left: TableInfo, right: TableInfo) -> bool:
    """A Debit column holds many of an Amount column's values, and is not the same thing."""
    return abs(pair.left.nulls / left.rows - pair.right.nulls / right.rows) <= _MOST_UNLIKE_BLANKS


def parse_pairs(left: TableInfo, right: TableInfo, phrase: Phrase) -> list[Pair]:
    """`Invoice`, `Date, Customer` or, where the names differ, `Invoice = Ref`."""
    pairs = []
    for part in phrase.split({",", "and", "&", "+"}):
        first, second = part.partition({"=", "=="})
        if second and not exact_column(left, first.text) and exact_column(left, second.text):
            first, second = second, first
        column = match_column(left, first.text)
        same = None if second else exact_column(right, column.name)
        try:
            pairs.append(Pair(column, same or match_column(right, (second or first).text)))
        except UserError as error:
            hint = "" if second else f" If it has another name there, write “{column.name} = that name”."
            raise UserError(f"{error}{hint}") from error
    return pairs


def renaming_note(pairs: Sequence[Pair]) -> list[str]:
    """Says which columns were taken for one although their names differ."""
    renamed = [
        f"{pair.left.name} = {pair.right.name}"
        for pair in pairs
        if fold(pair.left.name) != fold(pair.right.name)
    ]
    return [f"Read as one column: {listed(list(dict.fromkeys(renamed)))}."] if renamed else []
