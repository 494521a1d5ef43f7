"""How text columns write the values that someone typed."""

import json
from collections.abc import Sequence

from core.sheets import Column, literal
from core.sheets.language.phrases import plain
from core.sheets.questions._subject import Subject


def plain_sql(sql: str) -> str:
    """The text without the differences that nobody means."""
    return f"lower(strip_accents(replace(trim({sql}), '’', '''')))"


class Spellings:
    """All the `expected` texts are sought with the first, so that a long list takes one query."""

    def __init__(self, subject: Subject, expected: Sequence[str] = ()) -> None:
        self._subject = subject
        self._expected = expected
        self._found: dict[Column, dict[str, list[str]]] = {}
        self._known: dict[Column, dict[str, list[str]]] = {}

    def of(self, columns: Sequence[Column], value: str) -> list[list[str]]:
        """For each column, the ways in which it writes `value`."""
        fetched = self._subject.known_values
        if unasked := [c for c in columns if c not in fetched and value not in self._found.get(c, ())]:
            is_first = any(column not in self._found for column in unasked)
            with self._subject.meaning.tables.groundwork():
                self._seek(unasked, list({value, *(self._expected if is_first else ())}))
        key = plain(value.strip())
        return [self._index(c).get(key, []) if c in fetched else self._found[c][value] for c in columns]

    def _index(self, column: Column) -> dict[str, list[str]]:
        if column not in self._known:
            index = self._known[column] = {}
            for held in sorted(self._subject.known_values[column]):
                index.setdefault(plain(held.strip()), []).append(held)
        return self._known[column]

    def _seek(self, columns: Sequence[Column], values: Sequence[str]) -> None:
        meaning = self._subject.meaning
        found = [self._found.setdefault(column, {}) for column in columns]
        for each in found:
            each.update({value: [] for value in values})
        places, cells = list(range(len(columns))), ", ".join(column.sql for column in columns)
        held = (
            f"SELECT DISTINCT unnest({places}) AS place, unnest([{cells}]) AS held FROM {meaning.table.sql}"
        )
        typed = f"SELECT unnest({literal(json.dumps(values, ensure_ascii=False))}::JSON::VARCHAR[]) AS typed"
        for place, value, spellings in meaning.tables.query(
            f"SELECT place, typed, list(held ORDER BY held) FROM ({held}) "
            f"JOIN ({typed}) ON {plain_sql('held')} = {plain_sql('typed')} GROUP BY ALL"
        ).rows:
            found[place][value] = spellings
