"""What could make a typed query mislead, found by trying parts of it on the data."""

from contextlib import suppress

from core.errors import UserError
from core.sheets import Result, Tables
from core.sheets.cautions._adding import unlike_figures
from core.sheets.cautions._joins import repeated_rows
from core.sheets.cautions._periods import part_periods
from core.sheets.cautions._query import Caution, Query
from core.sheets.cautions._ratios import averaged_ratios
from core.sheets.cautions._tree import nodes, parse, shape
from core.sheets.cautions._values import missing_values

RULES = (missing_values, repeated_rows, unlike_figures, averaged_ratios, part_periods)


def cautions_of(tables: Tables, sql: str, result: Result | None = None) -> list[Caution]:
    """For a query that runs. `result` saves running it again."""
    found: dict[str, Caution] = {}
    with tables.unrecorded():
        query = Query(tables, sql, result)
        for rule in RULES:
            with suppress(UserError):  # The query has run, and its answer must not be lost to a check.
                for caution in rule(query):
                    found[caution.text] = caution.with_values_of(found.get(caution.text, caution))
    return list(found.values())


__all__ = ["Caution", "cautions_of", "nodes", "parse", "shape"]
