"""Stock that has run low."""

from dataclasses import replace

from core.sheets import ROW
from core.sheets.findings._frame import Frame
from core.sheets.findings._model import Finding, Harvest
from core.sheets.findings._study import Study
from core.sheets.findings.rules._quality import MOST_CELLS
from core.sheets.language import first_few, short
from core.sheets.language import words as say
from core.sheets.meaning import Measure


def find(study: Study, found: Harvest) -> None:
    meaning = study.meaning
    floor = meaning.reorder_point
    held = [f for f in meaning.figures if f.column and f.column != floor and not say.is_money(f.name)]
    stock = next((f for kind in ("stock", "quantity") for f in held if f.kind == kind), None)
    if floor is None or stock is None or not stock.column:
        return
    low = [f"{stock.sql} < {floor.sql}"]
    low += [f"({study.current.main.sql}) IS NOT NULL"] if stock.latest else []
    name = f"{meaning.naming.sql}::VARCHAR" if meaning.naming else "NULL"
    # Each article is set against its own level, whatever its unit.
    articles = study.current
    if not stock.latest:
        articles = replace(articles, relation=meaning.rows, conditions=())
        found.add(_none_left(articles, stock))
    sql = articles.where(*low).select(
        [ROW, name, "count(*) OVER ()"], f"ORDER BY {stock.sql} - {floor.sql}, 1"
    )
    if not (rows := study.frame.ask(f"{sql} LIMIT {MOST_CELLS}")):
        return
    cells, count = [f"{stock.column.letter}{row}" for row, *_ in rows], rows[0][2]
    named = (short(name or cell, 24) for (_, name, _), cell in zip(rows, cells, strict=True))
    names = first_few(list(dict.fromkeys(named)), count)
    text = f"{names} {'are below their' if count > 1 else 'is below its'} {short(floor.name).lower()}."
    found.add(Finding("low stock", text, sql, 0.9, cells=cells, count=count))


def _none_left(frame: Frame, stock: Measure) -> Finding | None:
    sql = frame.select([f"count(*) FILTER ({stock.sql} <= 0) AS none_left", f"count({stock.sql}) AS items"])
    [(none, items)] = frame.ask(sql)
    text = f"{none:,} of {items:,} items are out of stock."
    return Finding("no stock", text, sql, 0.85) if none > 1 else None
