"""Checks that books keep: debits equal credits, and each balance follows from the one before."""

from collections.abc import Iterator
from dataclasses import replace

from core.sheets import ROW
from core.sheets.findings._frame import Frame, label_of
from core.sheets.findings._model import Finding, Harvest
from core.sheets.findings._study import Study
from core.sheets.findings._wording import noun
from core.sheets.findings.rules._quality import MOST_CELLS
from core.sheets.language import counted, first_few, short
from core.sheets.language import words as say
from core.sheets.meaning import CENT, Measure, Running, one_of
from core.sheets.questions import Asked, Question, answer

_HALF_A_CENT = 0.005
_MOST_BROKEN = 0.1
_MOST_CLASSES = 15
_A_MONTH = 31
_KEYS_TRIED = 3
_FEWEST_STEPS = 4


def find(study: Study, found: Harvest) -> None:
    frame, running = study.current, study.meaning.running
    if running and (running.per or len({title for _, title in study.meaning.table.sections} - {""}) < 2):
        found.add(*_follow_balance(study, running))
    if frame.find("debit") == 0 and frame.find("credit") == 1:
        # Only a journal has to balance. A bank statement's two sides differ by the change in its balance.
        found.add(_compare_sides(frame), None if running else _unbalanced_entries(study))
        found.add(_result(study))


def _result(study: Study) -> Finding | None:
    """Where each account has its class, the two sides are less of a summary than income and expenses are."""
    frame = study.current
    for column in (c for c in study.meaning.labels if study.meaning.of(c).distinct <= _MOST_CLASSES):
        labels = [group.key for group in frame.groups(column) if isinstance(group.key, str)]
        income, costs = ([x for x in labels if say.line_side(x) == side] for side in ("revenue", "cost"))
        held = [x for x in labels if any(w.found_in(x) for w in (say.ASSET, say.LIABILITY, say.EQUITY))]
        if income and costs and held and sorted(income + costs + held) == sorted(labels):
            sides = [f"sum({_net(frame)}) FILTER ({one_of(column, keys)})" for keys in (income, costs)]
            sql = frame.select(
                [f"-{sides[0]} AS income", f"{sides[1]} AS expenses", f"-{sides[0]} - {sides[1]} AS result"]
            )
            earned, spent, left = frame.ask(sql)[0]
            text = (
                f"Income {frame.main.show(earned)} less expenses {frame.main.show(spent)} is a "
                f"{'profit' if left >= 0 else 'loss'} of {frame.main.show(abs(left))}."
            )
            return Finding("result", text, sql, 0.97, column=column.name) if earned > 0 < spent else None
    return None


def _compare_sides(frame: Frame) -> Finding | None:
    debit, credit = frame.measures[:2]
    debits, credits = (value or 0 for value in frame.totals()[:2])
    sql = frame.select([*frame.figures, f"{debit.aggregate} - {credit.aggregate} AS difference"])
    if not (debits and credits):
        return None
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


def _unbalanced_entries(study: Study) -> Finding | None:
    """An entry's number is the finest column within which nearly everything balances."""
    frame, meaning = study.current, study.meaning
    sizes = {c: meaning.of(c).distinct for c in meaning.with_role("id", "label", "date") if not c.nulls}
    keys = [key for key, size in sizes.items() if 2 < size <= 0.6 * frame.table.rows and not frame.unpivoted]
    for key in sorted(keys, key=lambda key: (-sizes[key], key.type == "date"))[:_KEYS_TRIED]:
        figures = [key.sql, f"sum({_net(frame)}) AS difference", "count(*) OVER () AS entries"]
        size = f"abs(sum({_net(frame)}))"
        rest = f"GROUP BY 1 HAVING {size} > {_HALF_A_CENT} ORDER BY {size} DESC, 1"
        sql = frame.select(figures, rest)
        rows = frame.ask(f"{sql} LIMIT 3")
        if not rows:
            return None
        if (count := rows[0][2]) <= max(1, _MOST_BROKEN * sizes[key]) and _explain_the_gap(frame, sql):
            names = [f"{short(label_of(key, k))} (by {frame.main.show(abs(gap))})" for k, gap, _ in rows]
            text = f"Out of balance: {first_few(names, count=count)}."
            return Finding("balance", text, sql, 0.95, "warning", key.name, count=count)
    return None


def _explain_the_gap(frame: Frame, sql: str) -> bool:
    """Entries whose differences cancel out are one entry under two numbers."""
    [(gap,)] = frame.ask(f"SELECT sum(difference) FROM ({sql})")
    return bool(abs(gap) > _HALF_A_CENT)


def _follow_balance(study: Study, running: Running) -> Iterator[Finding]:
    meaning, balance, ask = study.meaning, running.balance, study.frame.ask
    unsigned = f"abs({running.change}) - coalesce({running.terms[0].sql}, 0)"
    gap = f"{running.change} - ({running.moved})" if running.signs else unsigned
    steps = f"(SELECT {ROW}, {gap} AS gap FROM {meaning.table.source})"
    [(tested, broken, overall)] = ask(
        f"SELECT count(gap), count(*) FILTER (abs(gap) > {CENT}), sum(gap) FROM {steps}"
    )
    if broken > max(1, _MOST_BROKEN * tested) or (broken and _ends_long_before_its_latest(study, running)):
        return
    # A last row that doesn't follow may be no part of the account.
    order = "DESC" if running.newest_last else ""
    if all(
        abs(gap) <= CENT
        for (gap,) in ask(f"SELECT gap FROM {steps} WHERE gap NOT NULL ORDER BY {ROW} {order} LIMIT 1")
    ):
        yield _closing_balance(study, running)
    sql = f"SELECT * FROM {steps} WHERE abs(gap) > {CENT} ORDER BY 1"
    if not broken and tested >= _FEWEST_STEPS:
        yield Finding("balance", f"{short(balance.name)} follows from row to row.", sql, 0.9, "check")
    # Gaps that cancel out are rows in another order, and one at a row that was left out is a new start.
    elif broken and abs(overall) > CENT and sum(node.kind == "balance" for node in meaning.table.tree) <= 2:
        cells = [f"{balance.letter}{row[0]}" for row in ask(f"{sql} LIMIT {MOST_CELLS}")]
        text = f"{short(balance.name)} doesn't follow from the one before on {counted(broken, 'row')}: "
        text += f"{first_few(cells, count=broken)}. A row may be missing or wrong."
        yield Finding("balance", text, sql, 0.95, "warning", balance.name, cells, broken)


def _ends_long_before_its_latest(study: Study, running: Running) -> bool:
    """As where several statements were pasted together in no order."""
    meaning = study.meaning
    if not meaning.date or running.per:
        return False
    day = meaning.date.sql
    [(days,)] = study.frame.ask(
        f"SELECT date_diff('day', arg_max({day}, {running.order}), max({day})) FROM {meaning.rows}"
    )
    return bool(days > _A_MONTH)


def _closing_balance(study: Study, running: Running) -> Finding:
    meaning, balance = study.meaning, running.balance
    figure = meaning.figure_of(balance) or Measure(balance.name, balance.sql)
    figure = replace(
        figure,
        sql=running.after,
        currency=figure.currency or ("" if figure.apart or study.totals.apart else study.frame.main.currency),
    )
    closing = answer(meaning, Question((Asked(figure),)))
    text = f"{short(balance.name)} closed at {closing.total()}"
    if running.per and not closing.apart:
        text += f", over every {short(running.per.name)}"
    elif not closing.apart and (meaning.reading != "plain" or say.STOCK.found_in(balance.name)):
        day = meaning.date.sql if meaning.date else "NULL"
        entries = f"FROM {meaning.rows} WHERE coalesce({', '.join(t.sql for t in running.terms)}) IS NOT NULL"
        [(lowest, on)] = study.frame.ask(
            f"SELECT min({running.after}), arg_min({day}, {running.after}) {entries}"
        )
        if lowest is not None and lowest < float(closing.overall[""].values[0]):
            text += f"; the lowest was {figure.show(lowest)}" + (f" on {on.day} {on:%b %Y}" if on else "")
    return Finding("balance", text + ".", closing.sql, 0.96)
