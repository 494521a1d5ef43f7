"""Each line's actual figure beside its budget, what kind of line it is, and what made the gap."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from core.sheets.language import words as say
from core.sheets.operations.budgeting._lines import Cell, Heading
from core.sheets.operations.budgeting._sources import Source, Sources

KINDS = {"revenue": "Income", "cost": "Costs", "": "Other"}
_ZERO = Decimal()
_Key = tuple[str, ...]


@dataclass(frozen=True)
class Gap:
    name: str
    kind: str
    actual: Decimal | None
    plan: Decimal | None
    actual_quantity: Decimal | None = None
    plan_quantity: Decimal | None = None

    @property
    def variance(self) -> Decimal:
        return round((self.actual or _ZERO) - (self.plan or _ZERO), 6)

    @property
    def share(self) -> Decimal | None:
        return self.variance / abs(self.plan) if self.plan else None

    @property
    def effect(self) -> Decimal:
        """On the result."""
        return -self.variance if self.kind == "cost" else self.variance

    @property
    def verdict(self) -> str:
        if not round(self.variance, 2) or not self.kind:
            return ""
        return "favourable" if self.effect > 0 else "adverse"


@dataclass(frozen=True)
class Split:
    """Of a variance. A line that lacks a quantity on either side can't be split."""

    name: str
    price: Decimal = _ZERO
    volume: Decimal = _ZERO
    mix: Decimal = _ZERO
    unsplit: Decimal = _ZERO


def _sum(values: Iterable[Decimal | None]) -> Decimal | None:
    known = [value for value in values if value is not None]
    return sum(known, _ZERO) if known else None


def total_of(gaps: Sequence[Gap], name: str, kind: str) -> Gap:
    return Gap(name, kind, _sum(gap.actual for gap in gaps) or _ZERO, _sum(gap.plan for gap in gaps) or _ZERO)


def net_of_totals(income: Gap, costs: Gap) -> Gap:
    sides = ((income.actual, costs.actual), (income.plan, costs.plan))
    actual, plan = ((earned or _ZERO) - (spent or _ZERO) for earned, spent in sides)
    return Gap("Net", "revenue", actual, plan)


def gaps_by(
    actual: Sequence[Cell], plan: Sequence[Cell], line: Callable[[Cell], tuple[object, str]]
) -> list[Gap]:
    """`line` gives a cell's key and its name. Of two spellings, the budget's is used."""
    lines: dict[tuple[str, object], tuple[str, list[Cell], list[Cell]]] = {}
    for is_plan, cells in ((True, plan), (False, actual)):
        for cell in cells:
            key, name = line(cell)
            _, ours, theirs = lines.setdefault((cell.kind, key), (name, [], []))
            (theirs if is_plan else ours).append(cell)
    found = [
        Gap(
            name,
            kind,
            *(_sum(c.amount for c in side) for side in sides),
            *(_sum(c.quantity for c in s) for s in sides),
        )
        for (kind, _), (name, *sides) in lines.items()
    ]
    return [gap for gap in found if gap.actual or gap.plan]


def _by_label(label: str, among_costs: bool) -> str:
    """Sales and Marketing are also departments."""
    if say.SALES_TEAM.is_all_of(label):
        return "revenue" * among_costs
    return say.line_side(label) or "cost" * say.COST_LINE.found_in(label)


def _of_the_whole(sources: Sources, headings: Sequence[Heading]) -> str:
    """What the headers, sheets and titles say of all the lines."""
    every = (sources.actual[0], sources.plan[0])
    kinds = {s.amount.kind for s in every if s.amount.kind in ("revenue", "cost", "profit")}
    names = [
        name for s in every for name in (s.amount.name, s.table.sheet or "", s.table.title, s.table.file)
    ]
    names += [heading.name for heading in headings if say.line_side(heading.name) == "cost"]
    said = {"cost" if kind == "cost" else "revenue" for kind in kinds} or set(map(say.line_side, names)) - {
        ""
    }
    said = said or {"revenue" for name in names if say.TARGET.found_in(name)}
    return said.pop() if len(said) == 1 else ""


def with_kinds(
    sources: Sources, headings: Sequence[Heading], sides: Sequence[Sequence[Cell]], told: str
) -> list[list[Cell]]:
    """The actual cells and the budget's, each with its kind, and with income and costs both positive."""

    def key(cell: Cell) -> _Key:
        return tuple(heading.key(label) for heading, label in zip(headings, cell.labels, strict=True))

    # A profit among the lines only repeats them.
    sides = [[c for c in cells if c.kind or not _is_result(c, cells)] for cells in sides]
    labels = {key(cell): cell.labels for cells in sides for cell in cells}
    lined = [at for at, heading in enumerate(headings) if not say.TEAM.found_in(heading.name)]
    costly = [{own[at] for own in labels.values() if _by_label(own[at], False) == "cost"} for at in lined]
    whole = _of_the_whole(sources, headings)
    stated = {key(cell): cell.kind for cells in sides for cell in cells if cell.kind}
    kinds = {}
    for line, own in labels.items():
        said = (
            _by_label(own[at], any(not say.TEAM.found_in(x) for x in costly[n])) for n, at in enumerate(lined)
        )
        single = whole and any(s.amount.kind in ("revenue", "cost", "profit") for s in sources.actual)
        kinds[line] = stated.get(line) or (whole if single else next(filter(None, said), "") or whole)
    planned = {key(cell) for cell in sides[1]}
    for source, cells in zip((sources.actual[0], sources.plan[0]), sides, strict=True):
        for line, kind in _by_sign(source, cells, key, kinds).items():
            # A journal's other accounts, such as the bank's, are neither.
            kinds[line] = kind if line in planned or source.meaning.reading != "journal" else ""
    kinds |= _by_place([key(cell) for cell in sorted(sides[1], key=lambda cell: cell.row)], kinds)
    known = set(kinds.values()) - {""}
    # A budget whose known lines are all costs is a budget of costs.
    rest = told or ("cost" if known == {"cost"} else "")
    outside = (
        {line for line in kinds if line not in planned}
        if sources.actual[0].meaning.reading == "journal"
        else set()
    )
    found = []
    for cells in sides:
        cells = [replace(c, kind=c.kind or kinds[key(c)] or rest * (key(c) not in outside)) for c in cells]
        turned = {kind for kind in ("revenue", "cost") if sum(c.amount for c in cells if c.kind == kind) < 0}
        turned -= {"revenue"} if any(source.amount.kind == "profit" for source in sources.actual) else set()
        found.append([replace(c, amount=-c.amount) if c.kind in turned else c for c in cells])
    return found


def _by_place(lines: Sequence[_Key], kinds: dict[_Key, str]) -> dict[_Key, str]:
    """In a budget that lists its income and then its costs, a line among either is one of them."""
    lines = list(dict.fromkeys(lines))
    income, costs = ([at for at, line in enumerate(lines) if kinds[line] == k] for k in ("revenue", "cost"))
    by_name = lines == sorted(lines) and not lines[0][0][:1].isdigit() if income else False
    if not income or not costs or income[-1] > costs[0] or by_name:
        return {}
    return dict.fromkeys(lines[: income[-1]], "revenue") | dict.fromkeys(lines[costs[0] :], "cost")


def _is_result(cell: Cell, cells: Sequence[Cell]) -> bool:
    return len(cells) > 2 and any(say.PROFIT.found_in(x) or say.RESULT.is_all_of(x) for x in cell.labels)


def _by_sign(
    source: Source,
    cells: Sequence[Cell],
    key: Callable[[Cell], _Key],
    kinds: dict[_Key, str],
) -> dict[_Key, str]:
    """For the lines that nothing names, in a table that writes its costs with a minus sign."""
    sums: dict[_Key, Decimal] = {}
    for cell in cells:
        sums[key(cell)] = sums.get(key(cell), _ZERO) + cell.amount
    costs, income = (
        sum(total for line, total in sums.items() if kinds[line] == k) for k in ("cost", "revenue")
    )
    if not (source.directed or costs < 0 <= income or income < 0 < costs):
        return {}
    earns = -1 if income < 0 < costs else 1
    return {
        line: "revenue" if total * earns > 0 else "cost"
        for line, total in sums.items()
        if total and not kinds[line]
    }


def split(gaps: Sequence[Gap]) -> list[Split]:
    """Price at the actual quantity; volume and mix at the budget's prices. They add up to each variance."""
    priced = [
        g for g in gaps if g.plan is not None and g.plan_quantity and (g.actual_quantity or not g.actual)
    ]
    planned, sold = (_sum(getattr(g, side) for g in priced) for side in ("plan_quantity", "actual_quantity"))
    if not planned or not sold:
        return []
    found, able = [], set(priced)
    for gap in gaps:
        if gap not in able or gap.plan is None or not gap.plan_quantity:
            found.append(Split(gap.name, unsplit=gap.variance))
            continue
        at_planned_price = (gap.actual_quantity or _ZERO) * gap.plan / gap.plan_quantity
        price, volume = (
            round((gap.actual or _ZERO) - at_planned_price, 6),
            round(gap.plan * (sold / planned - 1), 6),
        )
        found.append(Split(gap.name, price, volume, gap.variance - price - volume))
    return found
