"""Small pieces of English for findings."""

from core.sheets import Column, TableInfo
from core.sheets.language import short
from core.sheets.language.words import ASSET, LIABILITY, NO_TRUE_ZERO, TOTAL, Words, line_side, side_of
from core.sheets.meaning import Measure, is_unnamed

LONGEST_NOUN = 22
_MANY_TIMES = 9
_KIND = Words("category type item source description name")
_COMMON_NOUNS = frozenset(
    """
    sales revenue profit cost costs amount value total net gross spend spending expenses expense income units
    sold quantity margin rows budget actual money in out price stock balance debit credit hours orders volume
    discount band salary turnover payments average score target plan forecast
    line order invoice pay paid due cash billing transaction resolution response time rate
    this last prior previous year month qty produced spent freight rent
    on hand close headcount operating assets liabilities debits credits
    """.split()  # noqa: SIM905
)


def noun(name: str) -> str:
    """For the middle of a sentence. Only everyday words lose their capitals."""
    return name.lower() if _COMMON_NOUNS.issuperset(name.lower().split()) else short(name).rstrip(".")


def heading(column: Column) -> str:
    """A statement's first column often has no header, and "Costs by Column A" says nothing."""
    return "line" if is_unnamed(column) else short(column.name)


def side_named(table: TableInfo, figure: str = "") -> str:
    """What a table calls itself, if it is one side of a budget or of a balance sheet."""
    totals = [node.label for node in table.tree]
    corner = table.columns[0].name
    # Expense type names a side, but Cost centre and Sales rep don't.
    naming = _KIND.ends(corner) or any(map(line_side, corner.split()[-1:]))
    sides = [*filter(line_side, [table.title, figure, corner if naming else "", *totals])]
    last = [label for label in (*totals[-1:], corner) if ASSET.found_in(label) or LIABILITY.found_in(label)]
    ways = [
        label.strip(" :-")
        for label in totals[-1:]
        if side_of(label) in ("in", "out") and TOTAL.removed_from(label).isalpha()
    ]
    return next(iter([*sides, *last, *ways]), "")


def sentence(text: str) -> str:
    return text[0].upper() + text[1:] + "."


def percent(share: float) -> str:
    """Never rounds a part to all or to nothing."""
    size = abs(share)
    if 0.995 <= size < 1:
        return f"{min(size, 0.999):.1%}"
    return f"{max(size, 0.001):.1%}" if 0 < size < 0.0095 else f"{size:,.0%}"


def signed(measure: Measure, value: float) -> str:
    return ("+" if value > 0 else "") + measure.show(value)


def movement(measure: Measure, before: float, after: float) -> str:
    """Such as "rose 37%". Rates move in points, and losses and temperatures by an amount."""
    verb = "rose" if after > before else "fell"
    if measure.percent:
        points = abs(after - before) * 100
        return f"{verb} {points:.1f} points" if points >= 0.05 else "held level"
    if before <= 0 or after < 0 or NO_TRUE_ZERO.found_in(measure.name):
        return f"{verb} by {measure.show(abs(after - before))}" if after != before else "held level"
    change = after / before - 1
    if change >= _MANY_TIMES:
        return f"rose {after / before:,.0f}-fold"
    return f"{verb} {percent(change)}" if abs(change) >= 0.005 else "held level"
