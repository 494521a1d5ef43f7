"""Income, costs and what is left: a profit and loss account, or a budget that has both."""

from collections.abc import Sequence
from dataclasses import replace

from core.sheets.language import words as say
from core.sheets.meaning._measure import Measure
from core.sheets.meaning._model import Meaning
from core.sheets.meaning.evidence._lines import Line, agrees, has_every_class, leading, measure_of, read_lines
from core.sheets.meaning.evidence._profile import Evidence
from core.sheets.meaning.readings._sides import with_sides

_Terms = list[tuple[int, int]]


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    main = plain.lead[0]
    lines = read_lines(seen, plain) if main.kind in ("amount", "unknown", "stock") or seen.table.tree else []
    held = (sum(side.found_in(line.label) for line in lines) for side in (say.ASSET, say.LIABILITY))
    if has_every_class(lines) or min(held) > 1:
        return None
    # In a list of transactions, a row's own words say whom it was with, and not what it was.
    by_label = not plain.date and len({line.label for line in lines}) >= 0.8 * len(lines)
    data = [line for line in lines if not line.is_total and not (by_label and _kind(line.label) == "profit")]
    result = _result(lines, by_label)
    if result and not result.rows <= {line.row for line in data}:
        result = replace(result, terms=())  # it follows from another result, which doesn't add up
    sides = _sides(lines, data, result, by_label)
    earned, spent = ([line for line in data if sides[line.row] == side] for side in ("revenue", "cost"))
    top = _top_line(lines, earned, by_label)
    if top and _is_outranked(top, lines):
        top = replace(lines[0], terms=())
    firm = result or any(_titled(line) for line in data) or any(line.printed for line in lines)
    if not top or not (spent or result) or not (firm or _is_plainly_one(earned, spent, data, sides)):
        return None
    income, costs = _signed(earned, result), _signed(spent, result)
    revenue = [term for term in income if term[0] in top.rows]
    other = [term for term in income if term not in revenue]
    values = {line.row: line.value for line in lines}
    net = sum(values[row] * sign for row, sign in income) - sum(values[row] * sign for row, sign in costs)
    ties = bool(revenue) and (
        agrees(abs(net), abs(result.value), len(data) * plain.cells_in_a_line)
        if result
        else all(sides.values())
    )
    main = replace(main, kind="amount", latest=main.latest if main.shaped else None)
    named = {"Income": [row for row, _ in income], "Costs": [row for row, _ in costs]}
    lead = [measure_of(main, revenue or [(top.row, 1)], name=_name(top, "Revenue"), kind="revenue")]
    if ties:
        lead += [measure_of(main, other, name="Other income")] if any(values[row] for row, _ in other) else []
        lead.append(measure_of(main, costs, name=spent[0].label if len(spent) == 1 else "Costs", kind="cost"))
        lead.append(_net(main, income, costs, result))
    elif result:  # a difference that leaves lines out, and isn't called a profit, may be any other
        if _kind(result.label) == "profit" or not result.label:
            lead.append(measure_of(main, [(result.row, 1)], name=_name(result, "Result"), kind="net"))
    else:  # some lines are on neither side, so there is no telling what is left
        lead.append(measure_of(main, costs, name=spent[0].label if len(spent) == 1 else "Lines of costs"))
    printed = [top] * (not revenue) + ([replace(result, terms=())] if result and not ties else [])
    return with_sides(leading(plain, "statement", printed, lead), named)


def _name(line: Line, otherwise: str) -> str:
    return say.without_numbering(line.label) if line.row and line.label else otherwise


def _net(main: Measure, income: _Terms, costs: _Terms, result: Line | None) -> Measure:
    # A label such as Net loss over a positive figure would turn the sign round.
    plain = result and not say.LOSS.is_all_of(result.label)
    name = _name(result, "Net") if result and plain else "Net"
    return measure_of(main, [*income, *((row, -sign) for row, sign in costs)], name=name, kind="net")


def _kind(label: str) -> str:
    """What a line's own words say."""
    if say.RATE.found_in(label) or say.PRICE.found_in(label):
        return "other"
    if (say.PROFIT.found_in(label) and not say.GROSS.is_all_of(label)) or say.RESULT.is_all_of(label):
        return "profit"
    if side := say.line_side(label) or ("cost" if say.COST_LINE.found_in(label) else ""):
        return side
    counts = say.STOCK.found_in(label) or say.amount_kind(label) == "quantity" or say.COUNT_OF.found_in(label)
    return "other" if counts else ""


def _titled(line: Line) -> str:
    return next(filter(None, map(say.line_side, line.titles)), "")


def _result(lines: Sequence[Line], by_label: bool) -> Line | None:
    """The bottom line: the difference that takes in most lines, or else the last that is called a profit."""
    named = [
        line for line in lines if (line.printed or by_label) and _kind(line.label) == "profit" and line.value
    ]
    worked = [line for line in lines if line in named or any(sign < 0 for _, sign in line.terms)]
    worked = [line for line in worked if line.terms]
    final = [
        line
        for line in named
        if say.NET_RESULT.found_in(line.label) and not say.ON_THE_WAY.found_in(line.label)
    ]
    widest = max(
        worked, key=lambda line: (line in final, len(line.terms), line in named, -line.row), default=None
    )
    if widest and (widest in final or not any(line.row > widest.row for line in final or named)):
        return widest
    return final[0] if final else named[-1] if named else None


def _sides(
    lines: Sequence[Line], data: Sequence[Line], result: Line | None, by_label: bool
) -> dict[int, str]:
    """For each line: revenue, cost, other (such as a headcount), or nothing where the file doesn't say."""
    totals = [
        line for line in lines if line.is_a_sum and line is not result and _kind(line.label) != "profit"
    ]
    titles: dict[int, str] = {}
    for total in sorted(totals, key=lambda line: len(line.terms)):  # the outermost has the last word
        titles |= dict.fromkeys(total.rows, side) if (side := say.line_side(total.label)) else {}
    household = any(say.HOUSEHOLD.found_in(line.label) for line in data)
    signs = dict(result.terms) if result else {}
    sides = {}
    for line in data:
        own = ("revenue" if household and say.EARNINGS.found_in(line.label) else _kind(line.label)) * by_label
        side = titles.get(line.row) or _titled(line)
        if line.row not in signs:
            counted = line.row in titles or own != "other"
            sides[line.row] = "other" if signs else (side if counted else "") or own
        elif min(signs.values()) < 0:
            sides[line.row] = side or ("cost" if signs[line.row] < 0 or line.value < 0 else "revenue")
        else:
            sides[line.row] = side or (
                own if own in ("revenue", "cost") else "cost" if line.value <= 0 else "revenue"
            )
    return sides


def _top_line(lines: Sequence[Line], earned: Sequence[Line], by_label: bool) -> Line | None:
    """The file's own total of revenue, or else its lines of it."""
    rows = {line.row for line in earned}
    named = any(say.line_side(text) == "revenue" for line in lines for text in (line.label, *line.titles))
    if not named and not any(say.EARNINGS.found_in(line.label) for line in earned):
        return None
    totals = [line for line in lines if line.is_total and _kind(line.label or line.section) == "revenue"]
    first = [line for line in totals if line.is_a_sum and line.rows <= rows and min(rows) in line.rows]
    if totals and totals[0].value and say.TOP_LINE.is_all_of(totals[0].label) and not totals[0].is_a_sum:
        return replace(totals[0], terms=())  # such as a bank's, which is net of the interest that it pays
    if first:
        return max(first, key=lambda line: len(line.terms))
    if totals and totals[0].value and not totals[0].terms:
        return totals[0]
    if len(earned) == 1 or (
        by_label and earned and say.TOP_LINE.is_all_of(say.without_numbering(earned[0].label))
    ):
        return replace(earned[0], terms=((earned[0].row, 1),))
    return Line(0, "", 0, printed=False, terms=tuple((row, 1) for row in rows)) if rows else None


def _is_outranked(top: Line, lines: Sequence[Line]) -> bool:
    """By a larger revenue on the first line, which sums that can't be followed have passed over."""
    first, own = lines[0], top.rows or {top.row}
    size = sum(line.value for line in lines if line.row in own)
    return _kind(first.label) == "revenue" and first.row not in {top.row, *own} and first.value > abs(size)


def _is_plainly_one(
    earned: Sequence[Line], spent: Sequence[Line], data: Sequence[Line], sides: dict[int, str]
) -> bool:
    """Sales and Marketing are also departments, so a bare Sales needs firmer company."""
    department = all(say.SALES_TEAM.found_in(line.label) for line in earned)
    known = sum(map(bool, sides.values())) >= len(data) / 4
    # No department is called Rent, but a budget of costs may have Sales as one line among others.
    accounts = any(not say.TEAM_TOO.found_in(line.label) for line in spent)
    largest = max(data, key=lambda line: abs(line.value)) in earned
    firmer = (accounts and largest) or any(say.COST.found_in(line.label) for line in spent)
    return known and not all(say.is_sentence(line.label) for line in earned) and (not department or firmer)


def _signed(members: Sequence[Line], result: Line | None) -> _Terms:
    """Each line with the sign that makes its side positive, however the file writes it."""
    signs = dict(result.terms) if result else {}
    terms = [(line.row, signs.get(line.row, 1)) for line in members]
    flip = sum(line.value * sign for line, (_, sign) in zip(members, terms, strict=True)) < 0
    if not any(line.value for line in members):
        flip = any(sign < 0 for _, sign in terms)
    return [(row, -sign if flip else sign) for row, sign in terms]
