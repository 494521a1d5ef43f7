"""Tables whose rows pull in opposite directions: income and costs, debits and credits, money in and out."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from core.sheets import ROW, Column
from core.sheets.findings._frame import Frame, Measure
from core.sheets.findings._separating import one_of
from core.sheets.findings._shaping import difference
from core.sheets.language import words as say

_MOST_LINES = 300
_MOST_SIDES = 6
# Below this share, negative amounts are refunds and corrections, not a second flow.
_SECOND_FLOW = 0.2
_NEARLY_BALANCED = 0.02
_SIDES = (
    ((say.DEBIT, "debit"), (say.CREDIT, "credit")),
    ((say.ASSET, "amount"), (say.LIABILITY, "amount")),
)
# For each pair, the one that marks a debit.
_INITIALS = {frozenset("DC"): "D", frozenset("SH"): "S"}
_SIDE_HEADER = re.compile(
    r"d[eé]bit|soll|\b(?:dr?\W*cr?|cr?\W*dr?|s\W*h|type|sign|side|sens)\b|indicator", re.IGNORECASE
)


def split_sides(frame: Frame) -> Frame:
    """Replaces a main measure whose plain sum would mean nothing."""
    texts = [dimension for dimension in frame.dimensions if dimension.type == "text"]
    if frame.main.kind in ("amount", "quantity") and (split := _directions(frame, texts)):
        return split
    # Banks call an entry of either side Umsatz, which elsewhere is revenue.
    marked = (text for text in texts if frame.main.kind == "revenue" and _debit_initial(frame, text))
    if side := next(marked, None):
        return _two_sides(frame, side) or frame
    if frame.main.kind not in ("amount", "unknown", "stock"):
        return frame
    for dimension in sorted(texts, key=lambda dimension: len(frame.groups(dimension))):
        if len(frame.groups(dimension)) <= _MOST_LINES and (
            split := _two_sides(frame, dimension)
            or _statement(frame, dimension)
            or _indicators(frame, dimension)
        ):
            return split
    return _in_and_out(frame)


def _directions(frame: Frame, texts: Sequence[Column]) -> Frame | None:
    """A column that says In or Out."""
    main = frame.main
    for dimension in texts:
        groups = frame.groups(dimension)
        inward, outward = ([g for g in groups[:2] if w.is_all_of(g.label)] for w in (say.INWARD, say.OUTWARD))
        if len(groups) == 2 and inward and outward:
            gained = main.only(one_of(dimension, [inward[0].key]), name=f"{main.name} in")
            lost = main.only(one_of(dimension, [outward[0].key]), name=f"{main.name} out", kind="cost")
            lost = lost.negated() if (outward[0].values[0] or 0) < 0 else lost
            return _with(
                frame, dimension, (lost, gained, replace(difference(gained, lost, "Net"), kind="net"))
            )
    return None


def _debit_initial(frame: Frame, dimension: Column) -> str | None:
    """For a column that marks each row's side with one letter."""
    if not _SIDE_HEADER.search(dimension.name):
        return None
    return _INITIALS.get(frozenset(group.key.upper() for group in frame.groups(dimension) if group.key))


def _two_sides(frame: Frame, dimension: Column) -> Frame | None:
    keys = [group.key for group in frame.groups(dimension) if group.key]
    keys = [key for key in keys if not say.TOTAL.found_in(key)]
    headings = {key: key for key in keys} if len(keys) <= _MOST_SIDES else {}
    if debit := _debit_initial(frame, dimension):
        headings = {key: "debit" if key.upper() == debit else "credit" for key in keys}
    for pair in _SIDES:
        for titles in (headings, _section_titles(frame, dimension)):
            sides = [[key for key, title in titles.items() if words.found_in(title)] for words, _ in pair]
            plain = pair is not _SIDES[0] or all(len(say.words_of(titles[k])) == 1 for s in sides for k in s)
            if all(sides) and plain:
                names = ("Debits", "Credits") if pair is _SIDES[0] else ("Assets", "Liabilities")
                measures = tuple(
                    frame.main.only(one_of(dimension, side), name=name, kind=kind)
                    for side, name, (_, kind) in zip(sides, names, pair, strict=True)
                )
                if pair is not _SIDES[0]:
                    measures = tuple(replace(measure, kind="stock") for measure in measures)
                return _with(frame, dimension if titles is headings else None, measures)
    return None


def _with(frame: Frame, used: Column | None, measures: Sequence[Measure]) -> Frame:
    others = tuple(dimension for dimension in frame.dimensions if dimension != used)
    return replace(frame, measures=tuple(measures), dimensions=others or frame.dimensions)


def _first_rows(frame: Frame, dimension: Column) -> list[tuple[str, int]]:
    where = f"WHERE {dimension.sql} IS NOT NULL"
    return frame.ask(
        f"SELECT {dimension.sql}, min({ROW}) FROM {frame.table.source} {where} GROUP BY 1 ORDER BY 2"
    )


def _section_titles(frame: Frame, dimension: Column) -> dict[str, str]:
    """For each label, the title above it or else the total below it, such as Total revenue."""
    if frame.table.rows > _MOST_LINES:
        return {}
    lines = _first_rows(frame, dimension)
    totals = frame.ask(
        f"SELECT {dimension.sql}, {ROW} FROM {frame.ask.tables.totals(frame.table)} ORDER BY 2"
    )
    starts = {at for at, _ in frame.table.sections}
    totals = [total for total in totals if total[1] not in starts]
    totals = sorted(
        [*totals, *(line for line in lines if _line_kind(line[0]) == "total")], key=lambda t: t[1]
    )
    titles = {}
    for label, row in lines:
        closed = max((at for _, at in totals if at < row), default=0)
        above = [title for at, title in frame.table.sections if closed < at < row]
        below = [title for title, at in totals if at > row and title and not say.PROFIT.found_in(title)]
        closing = min((at for _, at in totals if at > row), default=0)
        own_total = below[:1] if any(at == closing and title in below[:1] for title, at in totals) else []
        titles[label] = "" if say.TOTAL.found_in(label) else " ".join(above[-1:] or own_total)
    return titles


def _line_kind(label: str) -> str:
    if say.RATE.found_in(label) or say.PRICE.found_in(label):
        return "other"
    if say.PROFIT.found_in(label) or say.words_of(label) in (("net",), ("result",), ("net", "cash", "flow")):
        return "profit"
    if say.TOTAL.found_in(label):
        return "total"
    if say.COST.found_in(label) or say.COST_LINE.found_in(label):
        return "cost"
    if say.STOCK.found_in(label) or say.amount_kind(label) == "quantity" or say.COUNT_OF.found_in(label):
        return "other"
    return "revenue" if say.REVENUE.found_in(label) else ""


def _statement(frame: Frame, dimension: Column) -> Frame | None:
    """A profit and loss account, or a list with a column that says Income or Expense."""
    titles = _section_titles(frame, dimension)
    lines: dict[str, list[str]] = {"revenue": [], "cost": [], "profit": [], "total": [], "other": [], "": []}
    labels = [label for label, _ in _first_rows(frame, dimension)]
    household = any(map(say.HOUSEHOLD.found_in, labels))
    for label in labels:
        own = "revenue" if household and say.EARNINGS.found_in(label) else _line_kind(label)
        section = _side(titles.get(label, ""))
        lines[section if section and own in ("", "cost", "revenue") else own].append(label)
    if not _is_statement(lines, titles):
        return None
    if bottom_line := _bottom_line(frame, dimension):
        frame = _with_total_row(frame, one_of(dimension, [bottom_line]))
        lines["profit"].append(bottom_line)
    income = frame.main.only(one_of(dimension, lines["revenue"]), name="Revenue", kind="revenue")
    if len(lines["revenue"]) == 1:
        income = replace(income, name=lines["revenue"][0])
    spent = lines["cost"] + lines[""]
    costs = frame.main.only(one_of(dimension, spent or [None]), name="Costs", kind="cost")
    costs = replace(costs, name=spent[0]) if len(spent) == 1 else costs
    earned, paid = replace(frame, measures=(income, costs)).totals()
    income = income.negated() if (earned or 0) < 0 else income
    costs = costs.negated() if (paid or 0) < 0 else costs
    net = replace(difference(income, costs, "Net"), kind="net")
    measures = [income, costs, net] if spent else [income]
    if lines["profit"]:
        stated = frame.main.only(
            one_of(dimension, lines["profit"][-1:]), name=lines["profit"][-1], kind="net"
        )
        [figure] = replace(frame, measures=(stated,)).totals()
        agrees = math.isclose(figure or 0, abs(earned or 0) - abs(paid or 0), rel_tol=0.005)
        measures = [income, costs, stated] if agrees else [income, stated]
    sides_only = len(lines["revenue"]) == len(spent) == 1
    return _with(frame, dimension if sides_only else None, measures)


def _bottom_line(frame: Frame, dimension: Column) -> str:
    """The file's own closing profit, which the reader left out as a total."""
    last_row = f"(SELECT max({ROW}) FROM {frame.table.source})"
    totals = frame.ask.tables.totals(frame.table)
    below = frame.ask(f"SELECT {dimension.sql} FROM {totals} WHERE {ROW} > {last_row} ORDER BY {ROW} DESC")
    return next((label for (label,) in below if label and _line_kind(label) == "profit"), "")


def _with_total_row(frame: Frame, condition: str) -> Frame:
    source, totals = frame.table.source, frame.ask.tables.totals(frame.table)
    both = f"(FROM {source} UNION ALL BY NAME FROM {totals} WHERE {condition})"
    unpivoted = frame.relation.removesuffix(f"{frame.table.sql})") + f"{both})"
    return replace(frame, relation=unpivoted if frame.unpivoted else both)


def _side(title: str) -> str:
    return "cost" if say.COST.found_in(title) else "revenue" if say.REVENUE.found_in(title) else ""


def _is_statement(lines: dict[str, list[str]], titles: dict[str, str]) -> bool:
    """Sales and Marketing are also departments, so a bare Sales needs firmer company."""
    if not lines["revenue"] or not (lines["cost"] or lines["profit"]):
        return False
    department = all(set(say.words_of(label)) & {"sales", "ventas", "vendas"} for label in lines["revenue"])
    firm = lines["profit"] or any(map(_side, titles.values())) or any(map(say.COST.found_in, lines["cost"]))
    mostly_known = len(lines[""]) <= 4 * (len(lines["revenue"]) + len(lines["cost"]))
    return bool(firm or not department) and mostly_known


def _indicators(frame: Frame, dimension: Column) -> Frame | None:
    """Rows such as Visitors, Orders and Conversion rate, with periods across."""
    keys = [group.key for group in frame.groups(dimension) if group.key]
    vague = frame.unpivoted or say.words_of(frame.main.name) == ("value",)
    if not vague or len(keys) < frame.table.rows:
        return None
    unlike = sum(_line_kind(key) == "other" for key in keys)
    if unlike < len(keys) / 4 and not any("%" in key for key in keys):
        return None
    measure = replace(frame.main, name="Value", kind="level", currency="", plan=None)
    return replace(frame, measures=(measure,), dimensions=(dimension,), unlike_rows=True)


def _in_and_out(frame: Frame) -> Frame:
    main = frame.main
    if main.plan:
        return frame
    inflow = main.only(f"{main.sql} > 0", name="Money in")
    outflow = main.only(f"{main.sql} < 0", name="Money out", kind="cost").negated()
    gained, lost = (value or 0 for value in replace(frame, measures=(inflow, outflow)).totals())
    if not gained and lost and main.kind != "stock":
        return replace(frame, measures=(outflow,))
    if not lost or lost < _SECOND_FLOW * gained:
        return frame
    journal = any(say.JOURNAL.found_in(column.name) for column in frame.table.columns)
    if math.isclose(gained, lost, abs_tol=0.005, rel_tol=_NEARLY_BALANCED if journal else 0):
        debits, credits = (
            replace(inflow, name="Debits", kind="debit"),
            replace(outflow, name="Credits", kind="credit"),
        )
        return replace(frame, measures=(debits, credits))
    if main.kind == "stock":
        return frame
    return replace(frame, measures=(outflow, inflow, replace(main, name="Net", kind="net", column=None)))
