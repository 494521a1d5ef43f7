"""Works on a typed table in the cache: takes its totals out, and gives each row its group's label."""

from core.sheets._address import LAST_ROW, Area, column_index
from core.sheets._model import ROW, Note, RowKind, RowSum
from core.sheets._sql import literal
from core.sheets.language import counted
from core.sheets.language.words import POSITION, names_an_identifier
from core.sheets.reading.cells._lines import among, cell_text, number_list
from core.sheets.reading.cells._stage import Grid, Stage
from core.sheets.reading.cells._words import PERIOD_HEADER
from core.sheets.reading.columns._plan import Plan
from core.sheets.reading.layout._layout import Block
from core.sheets.reading.layout._repeats import group_titles, hidden_totals
from core.sheets.reading.layout._sums import Entry
from core.sheets.reading.layout._suspects import Label, find_suspects, plain_suspect
from core.sheets.reading.layout._totals import Total, Verdict, judge


def _is_figure(plan: Plan) -> bool:
    name = plan.column.name
    return plan.column.numeric and not (
        names_an_identifier(name) or POSITION.is_singular(name) or PERIOD_HEADER.fullmatch(name)
    )


def measures_of(plans: list[Plan]) -> list[int]:
    """The columns that a total row would add up."""
    figures = [index for index, plan in enumerate(plans) if _is_figure(plan)]
    return [index for index in figures if not plans[index].column.percent] or figures


def remove_totals(stage: Stage, grid: Grid, target: str, block: Block, plans: list[Plan]) -> Verdict:
    labels = [column_index(plan.column.letter) for plan in plans if not _is_figure(plan)]
    measures, span = measures_of(plans), range(block.body[0].number, block.body[-1].number + 1)
    hidden, ends = hidden_totals(stage, grid, target, span, plans, measures)
    suspects = {line.number: plain_suspect(line, labels) for line in hidden} | find_suspects(block, labels)
    if not suspects:
        return Verdict()
    openers = {line.number for line in block.body if line.gap} | {line.number + 1 for line in block.sections}
    starts = number_list({0, *openers, *suspects, *(row + 1 for row in suspects)})
    sums = "".join(f", sum(c{index})::DOUBLE" for index in measures)
    runs = stage.fetch(
        f"SELECT min({ROW}), count(*){sums} FROM {target} ASOF JOIN (SELECT unnest({starts}) AS start) "
        f"ON {ROW} >= start GROUP BY start ORDER BY 1"
    )
    closes = [row in openers for row, *_ in runs[1:]] + [True]
    entries = [
        Entry(row, tuple(values), count, row in openers or row == runs[0][0], closing, suspects.get(row))
        for (row, count, *values), closing in zip(runs, closes, strict=False)
    ]
    verdict = judge(entries, [10.0 ** -plans[index].scale for index in measures], ends)
    verdict.titles = group_titles(ends, {row: suspects[row].text for row in ends}) or verdict.titles
    lasts = dict(zip((e.row for e in entries), [*(e.row - 1 for e in entries[1:]), span[-1]], strict=True))
    names = [plans[index].column.name for index in measures]
    totals = sorted(verdict.totals, key=lambda total: total.entry.row)
    verdict.tree = tuple(_row_sum(total, lasts, names) for total in totals)
    if verdict.totals:
        chosen = among(ROW, (total.entry.row for total in verdict.totals))
        stage.db.execute(f"CREATE TABLE {target}_totals AS FROM {target} WHERE {chosen} ORDER BY {ROW}")
        stage.db.execute(f"DELETE FROM {target} WHERE {chosen}")
    return verdict


def _row_sum(total: Total, lasts: dict[int, int], names: list[str]) -> RowSum:
    check, label = total.check, total.suspect.label
    if not check:
        return RowSum(total.entry.row, total.suspect.text, "balance" if label is Label.BALANCE else "aside")
    added, subtracted = (
        tuple((row, lasts[row]) for row, sign in sorted(check.terms) if sign == side) for side in (1, -1)
    )
    columns = tuple(names[index] for index in sorted((*check.exact, *check.rounded)))
    kind: RowKind = "result" if subtracted or label is Label.RESULT else "total"
    return RowSum(total.entry.row, total.suspect.text, kind, added, subtracted, columns)


def group_spans(verdict: Verdict) -> list[Area]:
    """A pivot table names a group only on its first row and on its subtotal."""
    return [
        Area(total.check.first_row, column, total.entry.row, column)
        for total in verdict.totals
        if total.suspect.names_group and total.check and total.check.agrees
        for column in [min(total.suspect.line.cells)]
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
