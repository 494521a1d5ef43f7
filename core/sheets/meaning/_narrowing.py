"""Some of a table's rows, understood as the whole table is."""

from dataclasses import replace

from core.errors import UserError
from core.sheets import ROW
from core.sheets._derived import some_rows
from core.sheets.meaning._model import Meaning
from core.sheets.meaning._storing import dumps, loads
from core.sheets.meaning.evidence._profile import gather


def narrowed(meaning: Meaning, condition: str) -> Meaning:
    """The file's own totals are of all its rows, so they are left behind."""
    tables, whole = meaning.tables, meaning.table
    if meaning.printed_rows or meaning.reading in ("statement", "balance sheet", "sections"):
        raise UserError(f"{whole.file} is a statement whose lines belong together, so I take it only whole.")
    chosen = f"{ROW} IN (SELECT {ROW} FROM {meaning.rows} WHERE {condition})"
    filled = "".join(f", count({column.sql})" for column in whole.columns)
    [(rows, first, last, *counts)] = tables.query(
        f"SELECT count(*), min({ROW}), max({ROW}){filled} FROM {whole.source} WHERE {chosen}"
    ).rows
    if not rows:
        raise UserError(f"No row of {whole.file} fits that.")
    cells = tuple(
        replace(column, nulls=rows - count, unusable=min(column.unusable, rows - count))
        for column, count in zip(whole.columns, counts, strict=True)
    )
    table = replace(some_rows(whole, chosen), rows=rows, columns=cells, tree=())
    # The stored form has columns by their places, so every figure comes back with the new ones.
    meaning, profiles = loads(dumps(meaning), tables, table), gather(tables, table, {}).profiles
    columns = tuple(
        replace(own, distinct=seen.distinct, sum=seen.sum, min=seen.min, max=seen.max)
        for own, seen in zip(meaning.columns, profiles, strict=True)
    )
    # A balance follows from row to row only where no row is skipped.
    running = meaning.running if last - first < rows else None
    return replace(meaning, columns=columns, printed=(), running=running)
