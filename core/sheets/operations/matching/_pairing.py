"""The same column in two tables, and the key that says which of their rows belong together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.sheets import ROW, Column, TableInfo, Tables
from core.sheets.language.words import names_an_identifier
from core.sheets.meaning import meaning_of
from core.sheets.questions import is_dated

_MOST_KEY_COLUMNS = 6
_MOST_KEYS_TRIED = 4
_UNIQUE_ENOUGH = 0.9
_WEAKEST_KEY = 0.5
_IDENTIFIER_HANDICAP = 0.8
_FLOAT_NOISE = 1e-14
LEFT, RIGHT = 0, 1


def is_identifier(column: Column) -> bool:
    return names_an_identifier(column.name) and column.type in ("text", "integer") and not column.currency


def plain_digits(sql: str) -> str:
    """A number's text without the zeros that pad its fraction."""
    return rf"regexp_replace({sql}, '\.0+$|(\.\d*[1-9])0+$', '\1')"


def unpadded(sql: str) -> str:
    """A number's text without leading zeros."""
    return rf"regexp_replace({sql}, '^0+(\d+(\.\d+)?)$', '\1')"


def text_of(column: Column, sql: str) -> str:
    text = f"CAST({sql} AS VARCHAR)"
    if column.type == "datetime":
        return f"replace({text}, ' 00:00:00', '')"
    return plain_digits(text) if column.type == "decimal" else text


@dataclass(frozen=True)
class Pair:
    left: Column
    right: Column

    @property
    def name(self) -> str:
        return self.left.name

    @property
    def numeric(self) -> bool:
        return self.left.numeric and self.right.numeric

    def value(self, side: int, alias: str) -> str:
        """Times are the same if their moments are, where both files give their zones."""
        column = (self.left, self.right)[side]
        zoned = None not in (self.left.utc_offset, self.right.utc_offset)
        return (column.in_utc if zoned else column.as_written)(f"{alias}.{column.sql}")

    def text(self, side: int, alias: str) -> str:
        """One side's value as text that is equal where the values are, even for the number 7 and "007"."""
        column, other = (self.left, self.right) if side == LEFT else (self.right, self.left)
        text = text_of(column, self.value(side, alias))
        return plain_digits(unpadded(text)) if column.type == "text" and other.numeric else text

    @property
    def differs(self) -> str:
        """Whether the rows `l` and `r` differ here."""
        left, right = self.value(LEFT, "l"), self.value(RIGHT, "r")
        if "decimal" in (self.left.type, self.right.type) and self.numeric:
            inexact = f"'DOUBLE' IN (typeof({left}), typeof({right}))"
            noise = f"abs({left}::DOUBLE - {right}::DOUBLE) <= abs({left}::DOUBLE) * {_FLOAT_NOISE}"
            exactly = f"{self.text(LEFT, 'l')} IS DISTINCT FROM {self.text(RIGHT, 'r')}"
            return f"({exactly} AND ({inexact} AND {noise}) IS NOT TRUE)"
        if self.left.type != self.right.type:
            left, right = self.text(LEFT, "l"), self.text(RIGHT, "r")
        return f"({left} IS DISTINCT FROM {right})"


def row_text(pairs: Sequence[Pair], side: int, alias: str) -> str:
    values = (f"coalesce({pair.text(side, alias)}, '')" for pair in pairs)
    return f"concat_ws(chr(31), {', '.join(values)})"


def key_text(key: Sequence[Pair], side: int, alias: str) -> str:
    """NULL where all is blank, as blanks identify nothing."""
    return (
        f"nullif({row_text(key, side, alias)}, repeat(chr(31), {len(key) - 1}))" if key else "NULL::VARCHAR"
    )


def keyed(table: TableInfo, side: int, key: Sequence[Pair]) -> str:
    """The table's rows as a relation with one more column, `_key`."""
    return f"(SELECT *, {key_text(key, side, 't')} AS _key FROM {table.source} t)"


def seeking(left: TableInfo, right: TableInfo, key: Sequence[Pair]) -> str:
    """The same for the left table, with each key as the right one spells it, and `_loose` where that differs.

    An exact key wins. Failing one, case doesn't count, as in Excel's lookups.
    """
    own = keyed(left, LEFT, key)
    if not any(pair.left.type == "text" for pair in key):
        return f"(SELECT *, FALSE AS _loose FROM {own})"
    theirs = (
        f"(SELECT lower(_key) AS _folded, list(_key ORDER BY _first) AS _spellings FROM "
        f"(SELECT _key, min({ROW}) AS _first FROM {keyed(right, RIGHT, key)} GROUP BY 1) GROUP BY 1)"
    )
    return (
        "(SELECT own.* REPLACE (if(list_contains(_spellings, _key), _key, "
        "coalesce(_spellings[1], _key)) AS _key), "
        f"NOT list_contains(_spellings, own._key) AS _loose "
        f"FROM {own} own LEFT JOIN {theirs} ON _folded = lower(own._key))"
    )


def first_of_each(keyed_rows: str) -> str:
    return f"(FROM {keyed_rows} QUALIFY row_number() OVER (PARTITION BY _key ORDER BY {ROW}) = 1)"


def find_key(tables: Tables, left: TableInfo, right: TableInfo, pairs: Sequence[Pair]) -> list[Pair]:
    """The columns that best tell rows apart and match them up; none, if nothing does."""
    able = [pair for pair in pairs if _can_identify(pair.left) and _can_identify(pair.right)]
    if not able:
        return []
    uniqueness = _uniqueness(tables, left, right, [[pair] for pair in able])
    singles = [
        [pair]
        for pair, unique in sorted(
            zip(able, uniqueness, strict=True), key=lambda item: not is_identifier(item[0].left)
        )
        if unique >= (_WEAKEST_KEY if is_identifier(pair.left) else _UNIQUE_ENOUGH)
    ]
    keys = singles[:_MOST_KEYS_TRIED]
    perfect = [pair for pair, unique in zip(able, uniqueness, strict=True) if unique == 1]
    if not any(is_identifier(pair.left) for pair in perfect):
        labels = [
            pair for pair in able if pair not in perfect and not meaning_of(tables, left).figure_of(pair.left)
        ]
        keys += [key for key in _combinations(tables, left, right, labels) if key not in keys]
    if len(keys) < 2:
        return keys[0] if keys else []
    return max(keys, key=lambda key: _agreement(tables, left, right, key, pairs))


def _can_identify(column: Column) -> bool:
    return column.type == "text" or is_dated(column) or (column.type == "integer" and not column.currency)


def _uniqueness(
    tables: Tables, left: TableInfo, right: TableInfo, keys: Sequence[Sequence[Pair]]
) -> list[float]:
    """For each key, the share of rows that it tells apart, in the table where that is lower."""
    shares = []
    for side, table in enumerate((left, right)):
        counts = ", ".join(f"count(DISTINCT {key_text(key, side, 't')})" for key in keys)
        with tables.groundwork():
            [distinct] = tables.query(f"SELECT {counts} FROM {table.sql} t").rows
        shares.append([n / table.rows if table.rows else 1 for n in distinct])
    return list(map(min, *shares))


def _combinations(
    tables: Tables, left: TableInfo, right: TableInfo, labels: Sequence[Pair]
) -> Iterator[list[Pair]]:
    """Ever longer keys, each with the column that tells most further rows apart."""
    key: list[Pair] = []
    best = 0.0
    while (
        best < 1 and len(key) < _MOST_KEY_COLUMNS and (rest := [pair for pair in labels if pair not in key])
    ):
        shares = _uniqueness(tables, left, right, [[*key, pair] for pair in rest])
        if max(shares) <= best:
            break
        best = max(shares)
        key.append(rest[shares.index(best)])
        if best > _WEAKEST_KEY:
            yield [pair for pair in labels if pair in key]


def _agreement(
    tables: Tables, left: TableInfo, right: TableInfo, key: Sequence[Pair], pairs: Sequence[Pair]
) -> float:
    """How many cells are equal in the rows that `key` matches. A line number that shifts scores badly."""

    equal = " + ".join(f"count(*) FILTER (NOT {pair.differs})" for pair in pairs)
    before, after = first_of_each(seeking(left, right, key)), first_of_each(keyed(right, RIGHT, key))
    sql = f"SELECT {equal} FROM {before} l JOIN {after} r USING (_key)"
    with tables.groundwork():
        cells: int = tables.query(sql).rows[0][0]
    return cells * (1 if any(is_identifier(pair.left) for pair in key) else _IDENTIFIER_HANDICAP)
