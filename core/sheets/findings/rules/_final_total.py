"""The total at the foot of an invoice or a budget, after the tax or the fee under its subtotal."""

from core.sheets import ROW
from core.sheets.findings._model import Finding, Harvest, Headline
from core.sheets.findings._study import Study
from core.sheets.language import first_few, short
from core.sheets.meaning import MONEY, agrees


def find(study: Study, found: Harvest) -> None:
    meaning, main = study.meaning, study.meaning.lead[0]
    subtotal = next((p for p in meaning.printed if main.column and p.column == main.column.name), None)
    if not (subtotal and main.column and study.totals.tie) or main.kind not in (*MONEY, "unknown"):
        return
    sql = (
        f"SELECT {ROW}, {main.column.sql} FROM {meaning.tables.totals(meaning.table)} "
        f"WHERE {ROW} > {subtotal.row} AND {main.column.sql} <> 0 ORDER BY 1"
    )
    nodes, added = {node.row: node for node in meaning.table.tree}, list[tuple[int, float]]()
    for row, value in study.frame.ask(sql):
        extra = sum(size for _, size in added)
        if added and nodes[row].kind == "total" and agrees(float(subtotal.value) + extra, value):
            label = short(nodes[row].label.strip(" :") or "Total", 24)
            names = first_few([short(nodes[at].label.strip(" :"), 24) or f"row {at}" for at, _ in added])
            found.foremost.append(Headline(f"{label} (row {row})", value, main, sql))
            found.add(Finding("basis", f"{label} is the rows' sum with {names}.", sql, tone="note"))
            return
        added.append((row, value))
