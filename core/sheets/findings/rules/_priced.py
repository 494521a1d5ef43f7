"""Quantities whose prices are on another sheet."""

from collections.abc import Iterator
from dataclasses import replace

from core.sheets import Column
from core.sheets.findings._model import Finding, Harvest, Headline
from core.sheets.findings._study import Study
from core.sheets.language import short
from core.sheets.language import words as say
from core.sheets.meaning import MONEY, Meaning, Measure, meaning_of

_MOST_LISTS = 4
_MOST_ARTICLES = 20_000


def find(study: Study, found: Harvest) -> None:
    meaning, count = study.meaning, study.meaning.lead[0]
    if meaning.reading != "plain" or count.kind != "quantity" or not count.column or meaning.wholes:
        return
    if count.apart or any(f.kind in MONEY or say.PRICE.found_in(f.name) for f in meaning.figures):
        return
    for prices, key, price in _price_lists(meaning):
        own = next(column for column in meaning.things if column.name.casefold() == key.name.casefold())
        sql = (
            f"SELECT sum(line.{count.sql}::DOUBLE * list.{price.sql}) AS value, "
            f"count(line.{count.sql}) FILTER (list.{price.sql} IS NULL) AS unpriced "
            f"FROM {meaning.table.sql} AS line LEFT JOIN {prices.table.sql} AS list "
            f"ON line.{own.sql}::VARCHAR = list.{key.sql}::VARCHAR"
        )
        [(value, unpriced)] = study.frame.ask(sql)
        if value and not unpriced:
            found.foremost.append(Headline("Value", round(value, 2), replace(price, kind="amount"), sql))
            text = f"Value is {count.name} × {price.name} of sheet {short(prices.table.sheet or '', 24)}."
            found.add(Finding("basis", text, sql, tone="note"))
            return


def _price_lists(meaning: Meaning) -> Iterator[tuple[Meaning, Column, Measure]]:
    """Each has one price, and a column that the table has too, with every value once."""
    tables, main = meaning.tables, meaning.table
    names = {column.name.casefold() for column in meaning.things}
    others = [t for t in tables.of_file(main.file) if t != main and not t.hidden and t.rows <= _MOST_ARTICLES]
    for table in [t for t in others if any(c.name.casefold() in names for c in t.columns)][:_MOST_LISTS]:
        own = meaning_of(tables, table)
        prices = [f for f in own.figures if f.column and say.PRICE.found_in(f.name) and not f.apart]
        prices = [price for price in prices if not say.AT_COST.found_in(price.name)] or prices
        for key in (c for c in table.columns if c.name.casefold() in names and len(prices) == 1):
            [(once,)] = tables.query(
                f"SELECT count({key.sql}) = count(DISTINCT {key.sql}) FROM {table.sql}"
            ).rows
            if once:
                yield own, key, prices[0]
