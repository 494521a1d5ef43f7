"""Labels that are probably one label typed in several ways."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from core.sheets import Column, TableInfo, Tables
from core.sheets.language import listed
from core.sheets.language.words import names_an_identifier
from core.sheets.questions import Dimension, within_edits

# Only punctuation inside or after words: A+ and A-, or 1.5 and 15, are different labels.
_NOISE = re.compile(r"(?<=[^\W\d])(?:[.,'’]|[-_](?=[^\W\d]))|(?<!\d)\s+|\s+(?!\d)|[\u0300-\u036f]")
_ASCII_NOISE = bytes(code for code in range(128) if _NOISE.match(f"a{chr(code)}a", 1))
_MOST_LABELS_FOR_TYPOS = 500
_SHORTEST_TYPO = 5
_RARER_BY = 3


@dataclass(frozen=True)
class Variant:
    column: Column
    label: str
    usual: str
    rows: int
    typo: bool
    """It differs by a letter, not just in case, spacing or punctuation, so it may be another thing."""


def label_key(label: str) -> str:
    return _NOISE.sub("", unicodedata.normalize("NFKD", label).casefold())


def _rough_key(label: str) -> bytes:
    """Alike wherever `label_key` is, and far quicker."""
    return (label.lower() if label.isascii() else label_key(label)).encode().translate(None, _ASCII_NOISE)


def lookalike_warning(dimension: Dimension, values: set[Any]) -> str:
    spellings: dict[str, list[str]] = {}
    rough = {value: _rough_key(value) for value in values - {None} if dimension.column.type == "text"}
    seen = Counter(rough.values())
    for value in sorted(value for value, key in rough.items() if seen[key] > 1):
        spellings.setdefault(label_key(value), []).append(f"“{value}”")
    alike = next((found for found in spellings.values() if len(found) > 1), None)
    return (
        f"{dimension.name} has {listed(alike)} as separate labels. /clean merge labels joins them."
        if alike
        else ""
    )


def find_variants(tables: Tables, table: TableInfo, columns: Sequence[Column]) -> list[Variant]:
    variants: list[Variant] = []
    for column in columns:
        if column.type == "text" and not names_an_identifier(column.name):
            worded = rf"regexp_matches({column.sql}, '\pL')"
            sql = f"SELECT {column.sql}, count(*) FROM {table.sql} GROUP BY 1 HAVING {worded}"
            with tables.groundwork():
                variants += _variants(column, dict(tables.query(sql).rows))
    return sorted(variants, key=lambda found: (table.columns.index(found.column), found.usual, found.label))


def _variants(column: Column, counts: Mapping[str, int]) -> Iterator[Variant]:
    families: dict[str, list[str]] = {}
    for label in counts:
        families.setdefault(label_key(label), []).append(label)
    few = len(families) <= _MOST_LABELS_FOR_TYPOS
    sizes = {key: sum(counts[label] for label in labels) for key, labels in families.items()} if few else {}

    def usual(key: str) -> str:
        return min(families[key], key=lambda label: (-counts[label], not label.istitle(), label))

    for key, labels in families.items():
        intended = _intended(key, sizes) if few else key
        if intended != key:
            yield from (Variant(column, label, usual(intended), counts[label], True) for label in labels)
        if len(labels) > 1:
            yield from (Variant(column, x, usual(key), counts[x], False) for x in labels if x != usual(key))


def _intended(key: str, sizes: Mapping[str, int]) -> str:
    """The far commoner label that `key` is one letter from, if there is just one."""
    if len(key) < _SHORTEST_TYPO or not key.isalpha():
        return key
    common = [
        other
        for other, size in sizes.items()
        if size >= sizes[key] * _RARER_BY
        and other[:1] == key[0]
        and other.isalpha()
        and within_edits(key, other, 1)
    ]
    return common[0] if len(common) == 1 else key
