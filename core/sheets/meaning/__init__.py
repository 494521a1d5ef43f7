"""What a table means: worked out once from its own evidence, and used by everything that totals it."""

from functools import lru_cache

from core.sheets import TableInfo, Tables
from core.sheets.meaning._corrections import CORRECTIONS, corrections_for, corrections_key
from core.sheets.meaning._counting import counted_rows
from core.sheets.meaning._debts import Debts, Named, debts_of
from core.sheets.meaning._measure import MONEY, ROWS, Apart, Latest, Measure, among, one_of
from core.sheets.meaning._misreading import misreading, misreading_caution, under_its_header
from core.sheets.meaning._model import (
    BLANK,
    ColumnMeaning,
    Doubt,
    Meaning,
    Relation,
    Running,
    Timeline,
    Whole,
    is_unnamed,
)
from core.sheets.meaning._narrowing import narrowed
from core.sheets.meaning._parties import payee_source
from core.sheets.meaning._storing import dumps, loads
from core.sheets.meaning._working_out import work_out
from core.sheets.meaning.evidence._arithmetic import CENT, PRODUCT_SLACK
from core.sheets.meaning.evidence._lines import agrees
from core.sheets.meaning.evidence._profile import counts_exactly, extremes
from core.sheets.meaning.plain._labels import MOST_CATEGORIES, named_timeline
from core.sheets.meaning.plain._units import with_units


@lru_cache(maxsize=64)
def meaning_of(tables: Tables, table: TableInfo | None = None) -> Meaning:
    """Of the main table, unless another is given."""
    if table is None:
        return meaning_of(tables, tables.main)
    with tables.groundwork():
        labelled, corrections = with_units(tables, table), corrections_for(table, tables.preferences)
        stored = "" if corrections else tables.stored_meaning(table)
        return loads(stored, tables, labelled) if stored else work_out(tables, labelled, corrections)


def meaning_to_store(tables: Tables) -> str:
    """For the reader to keep with the main table."""
    try:
        return dumps(work_out(tables, with_units(tables, tables.main), {}))
    except Exception:  # The commands that need it will fail by themselves, and the others needn't.
        return ""


__all__ = [
    "BLANK",
    "CENT",
    "CORRECTIONS",
    "MONEY",
    "MOST_CATEGORIES",
    "PRODUCT_SLACK",
    "ROWS",
    "Apart",
    "ColumnMeaning",
    "Debts",
    "Doubt",
    "Latest",
    "Meaning",
    "Measure",
    "Named",
    "Relation",
    "Running",
    "Timeline",
    "Whole",
    "agrees",
    "among",
    "corrections_for",
    "corrections_key",
    "counted_rows",
    "counts_exactly",
    "debts_of",
    "extremes",
    "is_unnamed",
    "meaning_of",
    "meaning_to_store",
    "misreading",
    "misreading_caution",
    "named_timeline",
    "narrowed",
    "one_of",
    "payee_source",
    "under_its_header",
    "with_units",
    "work_out",
]  # fmt: skip
