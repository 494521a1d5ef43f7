"""Checks that books keep: debits equal credits, and each balance follows from the one before."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from core.sheets import ROW, Column, quote
from core.sheets.findings._frame import Frame, Measure, label_of
from core.sheets.findings._model import Finding
from core.sheets.findings._profile import ColumnProfile
from core.sheets.findings._quality import MOST_CELLS
from core.sheets.findings._roles import Roles
from core.sheets.findings._wording import noun
from core.sheets.language import counted, first_few, short
from core.sheets.language import words as say

_HALF_A_CENT = 0.005
_MOST_BROKEN = 0.1
_KEYS_TRIED = 3
_FEWEST_STEPS = 4
_OPENING = say.Words("opening beginning starting previous")


def check_books(frame: Frame, profiles: Sequence[ColumnProfile], roles: Roles) -> list[Finding]:
    running = list(_follow_balance(frame, roles))
    if frame.find("debit") != 0 or frame.find("credit") != 1:
        return running
    # Only a journal has to balance. A bank statement's two sides differ by the change in its balance.
    entries = None if running else _unbalanced_entries(frame, profiles)
    return [*running, _compare_sides(frame), *filter(None, [entries])]


def _compare_sides(frame: Frame) -> Finding:
    debit, credit = frame.measures[:2]
    debits, credits = (value or 0 for value in frame.totals()[:2])
    sql = frame.select([*frame.figures, f"{debit.aggregate} - {credit.aggregate} AS difference"])
    if abs(debits - credits) < _HALF_A_CENT:
        return Finding("balance", "Debits equal credits.", sql, 1, "check")
    larger, smaller = (debit, credit) if debits > credits else (credit, debit)
    gap = debit.show(round(abs(debits - credits), 2), compact=False)
    verb = "are" if larger.name.endswith("s") else "is"
    return Finding(
        "balance", f"Total {noun(larger.name)} {verb} {gap} more than total {noun(smaller.name)}.", sql, 0.95
    )


def _net(frame: Frame) -> str:
    return " - ".join(f"coalesce({side.sql}, 0)" for side in frame.measures[:2])


def _unbalanced_entries(frame: Frame, profiles: Sequence[ColumnProfile]) -> Finding | None:
    """An entry's number is the finest column within which nearly everything balances."""
    keys = [p for p in profiles if p.column.type in ("text", "integer", "date") and not frame.unpivoted]
    keys = [p for p in keys if 2 < p.distinct <= 0.6 * p.filled and p.filled == frame.table.rows]
    for key in sorted(keys, key=lambda p: (-p.distinct, p.column.type == "date"))[:_KEYS_TRIED]:
        figures = [key.sql, f"sum({_net(frame)}) AS difference", "count(*) OVER () AS entries"]
        size = f"abs(sum({_net(frame)}))"
        rest = f"GROUP BY 1 HAVING {size} > {_HALF_A_CENT} ORDER BY {size} DESC, 1"
        sql = frame.select(figures, rest)
        rows = frame.ask(f"{sql} LIMIT 3")
        if not rows:
            return None
        if (count := rows[0][2]) <= max(1, _MOST_BROKEN * key.distinct):
            names = [
                f"{short(label_of(key.column, k))} (by {frame.main.show(abs(gap))})" for k, gap, _ in rows
            ]
            text = f"Out of balance: {first_few(names, count=count)}."
            return Finding("balance", text, sql, 0.95, "warning", key.name, count=count)
    return None


def _follow_balance(frame: Frame, roles: Roles) -> Iterator[Finding]:
    balances = [column for column in roles.levels if say.BALANCE.found_in(column.name)]
    balance = next((column for column in balances if not _OPENING.found_in(column.name)), None)
    if balance is None or not roles.measures or frame.conditions or frame.unpivoted:
        return
    movement = _net(frame) if frame.find("debit") == 0 and frame.main.column else roles.measures[0].sql
    # Statements run in either order, and either side may be the one that adds.
    steps = (
        f"(SELECT {ROW}, {balance.sql} AS balance, {movement} AS movement, "
        f"lag({balance.sql}) OVER w AS above, lead({balance.sql}) OVER w AS below "
        f"FROM {frame.table.source} WINDOW w AS (ORDER BY {ROW}))"
    )
    ways = [(before, sign) for before in ("above", "below") for sign in "+-"]
    tests = [f"abs({before} {sign} movement - balance) > {_HALF_A_CENT}" for before, sign in ways]
    counts = ", ".join(f"count(*) FILTER ({test})" for test in tests)
    [(tested, *breaks)] = frame.ask(f"SELECT count(above + movement + balance), {counts} FROM {steps}")
    broken = min(breaks)
    if tested < _FEWEST_STEPS or broken > max(1, _MOST_BROKEN * tested):
        return
    way = breaks.index(broken)
    yield _closing_balance(frame, balance, newest_last=ways[way][0] == "above")
    sql = f"SELECT * FROM {steps} WHERE {tests[way]} ORDER BY 1"
    if not broken:
        yield Finding("balance", f"{short(balance.name)} follows from row to row.", sql, 0.9, "check")
        return
    cells = [f"{balance.letter}{row[0]}" for row in frame.ask(f"{sql} LIMIT {MOST_CELLS}")]
    text = f"{short(balance.name)} doesn't follow from the one before on {counted(broken, 'row')}: "
    text += f"{first_few(cells, count=broken)}. A row may be missing or wrong."
    yield Finding("balance", text, sql, 0.95, "warning", balance.name, cells, broken)


def _closing_balance(frame: Frame, balance: Column, newest_last: bool) -> Finding:
    figures = [
        f"{'arg_max' if newest_last else 'arg_min'}({balance.sql}, {ROW}) AS closing",
        f"min({balance.sql}) AS lowest",
        f"arg_min({frame.timeline.sql if frame.timeline else 'NULL'}, {balance.sql}) AS {quote('on')}",
    ]
    sql = replace(frame, relation=frame.table.source).select(figures)
    [(closing, lowest, day)] = frame.ask(sql)
    shown = Measure(balance.name, balance.sql, currency=balance.currency or frame.main.currency)
    text = f"{short(balance.name)} closed at {shown.show(closing, compact=False)}"
    if lowest < closing:
        text += f"; the lowest was {shown.show(lowest)}" + (f" on {day.day} {day:%b %Y}" if day else "")
    return Finding("balance", text + ".", sql, 0.96)
