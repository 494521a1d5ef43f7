"""Gives each row of a typed table the labels that the file states once for its group."""

from core.sheets._address import LAST_ROW, Area, column_index
from core.sheets._model import ROW, Note
from core.sheets._sql import literal
from core.sheets.language import counted
from core.sheets.reading.cells._lines import cell_text
from core.sheets.reading.cells._stage import Stage
from core.sheets.reading.columns._plan import Plan
from core.sheets.reading.layout._layout import Block
from core.sheets.reading.layout.totals._verdict import Verdict


def group_spans(verdict: Verdict) -> list[Area]:
    """A pivot table names a group only on its first row and on its subtotal."""
    return [
        Area(total.flat.terms[0][0].row, min(line.cells), total.entry.row, min(line.cells))
        for total in verdict.totals
        if total.entry.suspect.names_group and (line := total.entry.suspect.line)
        if total.flat and total.flat.agreeing and total.flat.terms
    ]


def fill_groups(stage: Stage, target: str, plans: list[Plan], spans: list[Area]) -> list[Note]:
    """Repeats the first cell of each span in the blanks under it."""
    notes = []
    for index, plan in enumerate(plans):
        own = [span for span in spans if span.left == column_index(plan.column.letter)]
        if own and not plan.column.numeric:
            edges = _edges([span.top for span in own], [span.bottom for span in own])
            heads = (
                f"SELECT top, bottom, c{index} AS label FROM (SELECT {edges}) JOIN {target} ON {ROW} = top"
            )
            notes += _fill(stage, target, index, plan, heads)
    return notes


def fill_sections(stage: Stage, target: str, plans: list[Plan], block: Block) -> list[Note]:
    """Ledger reports keep a column for section titles alone. It gets each row's section."""
    for index, plan in enumerate(plans):
        column = column_index(plan.column.letter)
        titles = [line for line in block.sections if list(line.cells) == [column]]
        if (
            not titles
            or plan.column.type != "text"
            or stage.fetch(f"SELECT count(c{index}) FROM {target}")[0][0]
        ):
            continue
        tops = [line.number for line in titles]
        labels = literal("\n".join(cell_text(line.first) for line in titles))
        heads = (
            f"SELECT {_edges(tops, [*tops[1:], LAST_ROW])}, unnest(string_split({labels}, chr(10))) AS label"
        )
        return _fill(stage, target, index, plan, heads)
    return []


def _edges(tops: list[int], bottoms: list[int]) -> str:
    return f"unnest('{tops}'::BIGINT[]) AS top, unnest('{bottoms}'::BIGINT[]) AS bottom"


def _fill(stage: Stage, target: str, index: int, plan: Plan, heads: str) -> list[Note]:
    [(count,)] = stage.fetch(
        f"UPDATE {target} SET c{index} = label FROM ({heads}) "
        f"WHERE c{index} IS NULL AND label IS NOT NULL AND {ROW} BETWEEN top AND bottom"
    )
    message = f"{plan.column.name}: repeated each group's label on {counted(count, 'row')} under it."
    return [Note("filled_down", message, plan.column.name, count=count)] if count else []
