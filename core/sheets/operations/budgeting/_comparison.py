"""From what /variance was asked to the gaps by line and by period."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from core.errors import UserError
from core.sheets.language import Period, currency_code, read_periods
from core.sheets.language import words as say
from core.sheets.operations._asking import FILLERS, asking, take
from core.sheets.operations._calendar import Calendar
from core.sheets.operations._task import Task
from core.sheets.operations._totals import all_of, commonest_part
from core.sheets.operations.budgeting._gaps import (
    KINDS,
    Gap,
    Split,
    gaps_by,
    net_of_totals,
    split,
    total_of,
    with_kinds,
)
from core.sheets.operations.budgeting._lines import Cell, Heading, cells_of, find_headings
from core.sheets.operations.budgeting._periods import Aligned, align
from core.sheets.operations.budgeting._sources import Source, Sources, find_sources
from core.sheets.questions import condition_on, could_be_column

_BETWEEN = frozenset({"vs", "vs.", "v", "versus", "against", "to", "and", "with", "compared", "compare"})
_ABOUT = """variance variances bva over under off how did doing far where price volume mix pvm
    waterfall bridge ytd so ahead behind"""
_OWN = frozenset(_ABOUT.split())
_PERIODS = frozenset({"month", "months", "quarter", "quarters", "year", "period", "periods"})


@dataclass(frozen=True)
class Comparison:
    sources: Sources
    aligned: Aligned
    currency: str
    views: dict[str, list[Gap]]
    """The gaps under each heading, the one that says most first."""
    splits: Sequence[Split]
    notes: Sequence[str]
    warnings: Sequence[str]

    @property
    def gaps(self) -> list[Gap]:
        return next(iter(self.views.values()))

    @property
    def totals(self) -> list[Gap]:
        """Of each kind, and then the net. Beside those, lines of no known kind have none."""
        kinds = [kind for kind in KINDS if any(gap.kind == kind for gap in self.gaps)]
        if kinds == [""]:
            return [total_of(self.gaps, "Total", "")]
        found = [total_of([g for g in self.gaps if g.kind == k], KINDS[k], k) for k in kinds if k]
        own = self.sources.actual[0].amount
        if not found[1:] and own.kind in ("revenue", "profit") and not say.ACTUAL.found_in(own.name):
            return [replace(found[0], name=own.name)]
        if not found[1:]:
            return found
        net = net_of_totals(*found)
        return [*found, replace(net, name="Net of the known lines") if "" in kinds else net]


def compare_with_plan(task: Task) -> Comparison:
    told, text = take(task.text, r"as (?:an? )?(costs?|expenses?|spending|income|revenue|sales)")
    in_full, text = take(text, "in full")
    _, text = take(
        text, "(?:for |in )?(?:the )?year[- ]to[- ]date|(?:by |into )?price,? volume,? (?:and )?mix"
    )
    wanted, text = _take_period(task, text)
    asked = asking(
        text.replace("where are we", ""), task.tables, _OWN | {"budget", "plan"}, ("by", "per", "with")
    )
    subject, by = (asked.subject, asked.by)
    terms = [part.strip(FILLERS | _OWN).text for part in subject.split(_BETWEEN)]
    names = [part.strip(FILLERS).text for part in by.split({",", "and", "by"})]
    terms += [name for name in names if say.PLAN.is_all_of(name)]
    names = [name for name in names if not say.PLAN.is_all_of(name)]
    sources, only = _sources(task, list(filter(None, terms)))
    sources, cuts = (sources, []) if in_full else _cut_alike(sources)
    first = sources.plan[0]
    dated = (
        not any(s.amount.once or s.amount.latest for s in (first, sources.actual[0])) and sources.same_periods
    )
    timed = [
        n
        for n in names
        if n.casefold() in _PERIODS and (first.meaning.timeline or not could_be_column(first.table, n))
    ]
    names = [name for name in names if name not in timed]
    headings = find_headings(sources, names)
    cells, currency, warnings = _cells(task, sources, headings, asked.where, dated)
    kinds = with_kinds(sources, headings, cells, say.line_side(told[1]) if told else "")
    actual, plan = ([cell for cell in side if cell.kind == only or not only] for side in kinds)
    if not any(cell.amount for cell in actual):
        raise UserError(f"No row of {sources.actual[0].table.file} that fits has an actual figure.")
    if not dated and sources.same_periods and wanted:
        raise UserError(f"{first.name} isn't given by period, so I can't compare just one.")
    aligned = (
        align(sources, actual, plan, wanted, task.fiscal_start, bool(in_full))
        if dated
        else Aligned(actual, plan)
    )
    views = _views(
        aligned, headings, len(set(names)), timed[0].casefold().removesuffix("s") if timed else "", task
    )
    lines = list(views.values())[bool(timed and not names and views.keys() & {h.name for h in headings})]
    splits = split(lines) if len({gap.kind for gap in lines}) == 1 else []
    notes = [f"Only the rows that fit “{asked.where}”."] if asked.where else []
    warnings = [*cuts, *warnings, *aligned.warnings]
    return Comparison(sources, aligned, currency, views, splits, [*notes, *aligned.notes], warnings)


def _cut_alike(sources: Sources) -> tuple[Sources, list[str]]:
    if not sources.cut:
        return sources, []
    (ours, our_test), (theirs, their_test) = sources.cut
    actual, plan = (
        replace(sources.actual[0], where=our_test.sql),
        replace(sources.plan[0], where=their_test.sql),
    )
    return replace(sources, actual=[actual], plan=[plan]), [
        f"Like for like, as the later period isn't complete: {ours.name} against {theirs.name}. "
        "For both as they stand, add “in full”."
    ]


def _sources(task: Task, terms: Sequence[str]) -> tuple[Sources, str]:
    """“Costs” may name a figure. Failing that, it asks for the lines of that kind."""
    kinds = {
        term: say.line_side(term) for term in terms if say.COST.is_all_of(term) or say.REVENUE.is_all_of(term)
    }
    if len(kinds) != 1 or any(
        f.name.casefold() == t.casefold() for t in kinds for f in task.meaning.figures if f.column
    ):
        return find_sources(task, terms), ""
    [(term, kind)] = kinds.items()
    named = [
        f.name for f in task.meaning.figures if f.column and f.kind == kind and say.ACTUAL.found_in(f.name)
    ]
    return find_sources(
        task, [*named[:1], *(other for other in terms if other != term)]
    ), "" if named else kind


def _take_period(task: Task, text: str) -> tuple[Period | None, str]:
    relative, rest = take(text, r"(?:for |in )?(this|last) (month|quarter)")
    if relative:
        calendar = Calendar("month" if relative[2].casefold() == "month" else "quarter")
        return Period(
            calendar.start(task.today, -(relative[1].casefold() == "last")), calendar.grain, ""
        ), rest
    named, rest = take(text, r"(?:for|in) (\w+(?:[ -]\d+)?)")
    period = read_periods([named[1]]).get(named[1]) if named else None
    return (period, rest) if period and not period.rest and period.grain != "day" else (None, text)


def _cells(
    task: Task, sources: Sources, headings: Sequence[Heading], typed: str, dated: bool
) -> tuple[list[list[Cell]], str, list[str]]:
    currencies: list[str] = []
    warnings: list[str] = []

    def of(source: Source, is_plan: bool) -> list[Cell]:
        where = all_of(source.where, _condition(task, source, typed))
        codes = [each.column for each in source.amount.apart if each.kind == "currency"]
        if codes and any(currencies):  # the budget follows the actual figures
            where = all_of(
                where, condition_on(source.meaning, f'"{codes[0].name}" = "{currencies[0]}"', 1).sql
            )
        where, currency, doubts = commonest_part(source.meaning, source.amount, where, ("currency", "unit"))
        currencies.append(currency)
        warnings.extend(doubts)
        return list(cells_of(source, [h.plan if is_plan else h.actual for h in headings], where, dated))

    cells = [
        [c for s in side for c in of(s, bool(at))] for at, side in enumerate((sources.actual, sources.plan))
    ]
    if len(codes := list(dict.fromkeys(map(currency_code, filter(None, currencies))))) > 1:
        raise UserError(
            f"The actual figures are in {codes[0]} and the budget in {codes[1]}. Convert one of them first."
        )
    return cells, next(filter(None, currencies), ""), list(dict.fromkeys(warnings))


def _condition(task: Task, source: Source, typed: str) -> str:
    """It must fit both sides, or a part of the one would be set against all of the other."""
    return condition_on(source.meaning, typed, task.fiscal_start, task.today).sql if typed else ""


def _line(headings: Sequence[Heading], places: Sequence[int]) -> Callable[[Cell], tuple[object, str]]:
    def line(cell: Cell) -> tuple[object, str]:
        name = " · ".join(cell.labels[at] for at in places)
        return tuple(headings[at].key(cell.labels[at]) for at in places), name or KINDS[cell.kind].replace(
            "Other", "All"
        )

    return line


def _how_telling(gaps: Sequence[Gap]) -> tuple[bool, bool, Decimal]:
    """Customers come and go, so a heading whose lines are mostly on one side says little."""
    paired = sum(None not in (gap.actual, gap.plan) for gap in gaps)
    return (
        len(gaps) > len({gap.kind for gap in gaps}),
        2 * paired >= len(gaps),
        sum((abs(gap.variance) for gap in gaps), Decimal()),
    )


def _views(
    aligned: Aligned, headings: Sequence[Heading], named: int, period: str, task: Task
) -> dict[str, list[Gap]]:
    actual, plan, calendar = aligned.actual, aligned.plan, aligned.calendar
    if period and not calendar:
        raise UserError(
            f"I can't compare by {period}, as the budget and the actual figures don't both have dates."
        )
    views = {
        heading.name: gaps_by(actual, plan, _line(headings, [at])) for at, heading in enumerate(headings)
    }
    if (named := min(named, len(headings))) > 1:
        name = " and ".join(heading.name for heading in headings[:named])
        views = {name: gaps_by(actual, plan, _line(headings, range(named))), **views}
    elif not named:  # a coarse heading nets one line's overrun against another's saving
        views = dict(sorted(views.items(), key=lambda view: _how_telling(view[1]), reverse=True))
    if calendar and (period or len({cell.day for cell in actual}) > 1):
        if period in ("quarter", "year") and calendar.grain != "year":
            calendar = Calendar(
                "year" if period == "year" else "quarter", task.fiscal_start, calendar.yearless
            )

        def when(cell: Cell) -> tuple[date, str]:
            assert cell.day and calendar
            return calendar.start(cell.day), calendar.name(calendar.start(cell.day))

        in_order = (sorted(side, key=when) for side in (actual, plan))
        timed = {calendar.grain.title(): gaps_by(next(in_order), next(in_order), when)}
        views = timed | views if period and not named else views | timed
    return views or {"Line": gaps_by(actual, plan, _line([], []))}
