"""What a status column says of the total: rows that came to nothing, and rows that are still open."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from core.sheets import Column
from core.sheets.findings._frame import Frame, Group
from core.sheets.findings._model import Finding, Harvest, Headline
from core.sheets.findings._study import Study
from core.sheets.findings._wording import noun, percent
from core.sheets.language import first_few, short
from core.sheets.language import words as say
from core.sheets.meaning import MONEY, Meaning, one_of

_MOST_STATUSES = 12
_SMALLEST_SHARE = 0.005
_AN_AMOUNT = re.compile(r"\d[.,]\d\d\b")
_KIND = say.Words("type kind art typ tipo 类型 区分")


def find(study: Study, found: Harvest) -> None:
    frame = study.current
    # Where the balance shows which rows moved money, a status adds nothing.
    settled = study.meaning.running and study.meaning.running.memos
    if study.has_amounts and frame.main.kind != "rows" and not settled:
        status = [study.meaning.status] if study.meaning.status else []
        itemised = any(f.column and f.adds_up and say.names_refunds(f.name) for f in study.meaning.figures)
        dimensions = tuple(dict.fromkeys([*status, *frame.dimensions]))
        found.add(*_marked(replace(frame, dimensions=dimensions), status, itemised))
        found.foremost += [] if study.totals.apart or not status else _without_cancelled(frame, *status)
        found.add(*_trials(frame, study.meaning))


def _without_cancelled(frame: Frame, status: Column) -> list[Headline]:
    """What was called off, or failed, was never sold or paid."""
    groups = [g for g in frame.groups(status) if isinstance(g.key, str) and g.values[0]]
    void = [g.key for g in groups if _is(g, say.VOID) and not say.UNDONE.found_in(g.key)]
    if not 0 < len(void) < len(groups) or frame.main.kind not in MONEY:
        return []
    sql = frame.where(f"({one_of(status, void)}) IS NOT TRUE").totals_sql
    label = f"Without {first_few([short(key, 24) for key in void])}: {short(frame.main.name)}"
    return [Headline(label, frame.ask(sql)[0][1], frame.main, sql)]


def _trials(frame: Frame, meaning: Meaning) -> Iterator[Finding]:
    """A payment processor's export may hold test payments beside the real ones."""
    modes = (c for c in meaning.with_role("label") if say.MODE.found_in(c.name) or c == meaning.status)
    for mode in (column for column in modes if meaning.of(column).distinct <= _MOST_STATUSES):
        flag = "live" in mode.name.casefold()
        groups = [g for g in frame.groups(mode) if (say.NO if flag else say.TRIAL).is_all_of(str(g.key))]
        if size := sum(group.values[0] or 0 for group in groups):
            yield _void(frame, mode, groups, size, frame.totals()[0] or 0)


def _marked(frame: Frame, status: Sequence[Column], itemised: bool) -> Iterator[Finding]:
    """Where refunds are `itemised` in a column, a status misses the partial ones."""
    total = frame.totals()[0] or 0
    for dimension in frame.dimensions:
        is_status = dimension in status
        if total > 0 and say.PAID.is_all_of(dimension.name):
            unpaid = [
                g for g in frame.groups(dimension) if say.NO.is_all_of(str(g.key)) and (g.values[0] or 0) > 0
            ]
            if 0 < (size := sum(group.values[0] or 0 for group in unpaid)) < total:
                yield _unsettled(frame, dimension, unpaid, size, total)
        # Among costs, refunds are one more kind.
        of_costs = frame.main.kind == "cost" or say.COST.found_in(dimension.name)
        if total <= 0 or not (is_status or (_KIND.found_in(dimension.name) and not of_costs)):
            continue
        groups = [g for g in frame.groups(dimension) if isinstance(g.key, str) and (g.values[0] or 0) > 0]
        void = [g for g in groups if say.REVERSAL.is_all_of(g.key) or (is_status and _is(g, say.VOID))]
        void = [group for group in void if not (itemised and say.UNDONE.found_in(group.key))]
        unsettled = [group for group in groups if is_status and _is(group, say.UNSETTLED)]
        won = [group for group in groups if is_status and _is(group, say.WON)]
        for marked, describe in ((void, _void), (won or unsettled, _unsettled)):
            size = sum(group.values[0] or 0 for group in marked)
            if _SMALLEST_SHARE * total <= size < total and len(groups) <= _MOST_STATUSES:
                yield describe(frame, dimension, marked, size, total)


def _is(group: Group, status: say.Words) -> bool:
    """Partially refunded, Refunded ($0.11) and Paid late are not."""
    qualified = say.QUALIFIED.found_in(group.key) or _AN_AMOUNT.search(group.key)
    return status.found_in(group.key) and not qualified


def _void(frame: Frame, dimension: Column, groups: Sequence[Group], size: float, total: float) -> Finding:
    main, void = frame.main, one_of(dimension, [group.key for group in groups])
    sql = frame.select(
        [
            f"{main.aggregate} FILTER ({void}) AS marked",
            f"{main.aggregate} FILTER (({void}) IS NOT TRUE) AS rest",
        ]
    )
    labels = " or ".join(short(group.label) for group in groups)
    text = f"{short(main.name)} includes {main.show(size)} marked {labels}; "
    text += f"the rest is {main.show(total - size)}."
    return Finding("status", text, sql, 0.9, "warning", dimension.name, count=sum(g.rows for g in groups))


def _unsettled(
    frame: Frame, dimension: Column, groups: Sequence[Group], size: float, total: float
) -> Finding:
    parts = first_few([f"{short(group.label)} ({frame.main.show(group.values[0] or 0)})" for group in groups])
    text = (
        f"{parts} {'make' if groups[1:] else 'makes'} up {percent(size / total)} of {noun(frame.main.name)}."
    )
    if (net := frame.find("net")) and frame.main.kind == "cost":
        left = (frame.totals()[net] or 0) - sum(group.values[net] or 0 for group in groups)
        rest, net_rest = (
            frame.main.show(round(total - size, 2), compact=False),
            frame.measures[net].show(round(left, 2), compact=False),
        )
        text += f" Without that, {noun(frame.main.name)} is {rest} and the net {net_rest}."
    return Finding("status", text, frame.shares_sql(dimension), 0.85, column=dimension.name)
