"""Where the actual figures are and where the budget is: columns, rows, sheets or files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from core.errors import UserError
from core.sheets import TableInfo, Tables
from core.sheets.language import Period, listed, read_periods
from core.sheets.language import words as say
from core.sheets.meaning import Meaning, Measure, meaning_of, one_of
from core.sheets.operations._task import Task, stem_of
from core.sheets.operations._totals import net_of
from core.sheets.questions import (
    Condition,
    Span,
    Subject,
    condition_on,
    figures_named,
    fold,
    is_dated,
    like_for_like,
)

_PLANS = (say.PLAN, say.FORECAST, say.PRIOR)
_MOST_TABLES = 40


@dataclass(frozen=True)
class Source:
    meaning: Meaning
    name: str
    amount: Measure
    quantity: Measure | None = None
    where: str = ""
    period: Period | None = None
    """That its sheet is named for."""
    directed: bool = False
    """Its amounts are positive for money in, and negative for money out."""

    @property
    def table(self) -> TableInfo:
        return self.meaning.table


@dataclass(frozen=True)
class Sources:
    """Each is several where a workbook has a sheet for each period."""

    actual: Sequence[Source]
    plan: Sequence[Source]
    same_periods: bool = True
    """False where one period is set against another."""
    cut: Sequence[tuple[Span, Condition]] = ()
    """As much of each of those as can be compared, if the file stops within the later."""


def find_sources(task: Task, terms: Sequence[str]) -> Sources:
    """`terms` name sheets, figures or values, the actual one first."""
    tables = task.tables
    files = [tables.of_file(name) for name in dict.fromkeys(table.file for table in tables)] or [
        [tables.main]
    ]
    shown = [table for file in reversed(files) for table in file if table is file[0] or not table.hidden][
        :_MOST_TABLES
    ]
    named = {term: table for term in terms if (table := _table_named(shown, term))}
    if len(set(named.values())) == 2:
        first, second = (meaning_of(tables, table) for table in named.values())
        swapped = _plan_score(first, True) > _plan_score(second, True)
        return _apart(tables, *((second, first) if swapped else (first, second)), [], siblings=False)
    # Budget is the name of the column, though it may be a sheet's too.
    named = {t: table for t, table in named.items() if not (_is_plan(t) or say.ACTUAL.is_all_of(t))}
    rest = [term for term in terms if term not in named]
    latest = meaning_of(tables, next(iter(named.values()), shown[0]))
    if found := _together(task, latest, rest):
        return found if named else _with_siblings(task, found, rest)
    meanings = [meaning_of(tables, table) for table in shown]
    meanings = [meaning for meaning in meanings if _figures(meaning)]
    plans = sorted(meanings, key=lambda meaning: -_plan_score(meaning, len(files) > 1))
    if plans[1:] and _plan_score(plans[0], len(files) > 1) > max(0, _plan_score(plans[-1], len(files) > 1)):
        others = [
            m for m in plans[1:] if _plan_score(m, len(files) > 1) < _plan_score(plans[0], len(files) > 1)
        ]
        actual = min(
            others, key=lambda m: (m.table not in named.values(), _plan_score(m, False), -m.table.rows)
        )
        if not _together(task, plans[0], []):
            return _apart(tables, actual, plans[0], rest, siblings=not named)
    for meaning in meanings:
        if meaning is not latest and (found := _together(task, meaning, rest)):
            return _with_siblings(task, found, rest)
    raise UserError(_what_is_missing(latest, [term for term in rest if not _is_generic(term)]))


def _table_named(tables: Sequence[TableInfo], term: str) -> TableInfo | None:
    by_sheet = (table for table in tables if table.sheet and fold(table.sheet) == fold(term))
    return next(by_sheet, None) or next((t for t in tables if fold(stem_of(t)) == fold(term)), None)


def _is_plan(name: str) -> bool:
    return any(words.found_in(name) for words in _PLANS) and not say.CHANGE.found_in(name)


def _is_aside(name: str) -> bool:
    return _is_plan(name) or say.VARIANCE.found_in(name) or say.CHANGE.found_in(name)


def _is_generic(term: str) -> bool:
    return say.ACTUAL.is_all_of(term) or say.PLAN.is_all_of(term)


def _figures(meaning: Meaning) -> list[Measure]:
    """The file's own that have values. Where periods run across it, they make one figure."""
    if meaning.long:
        return [figure for figure in meaning.figures if figure.shaped and not (figure.source or figure.basis)]
    own = [(figure, meaning.of(figure.column)) for figure in meaning.figures if figure.column]
    return [figure for figure, column in own if (column.min or column.max) and column.role != "ignored"]


def _plan_score(meaning: Meaning, by_file: bool) -> int:
    table = meaning.table
    names = [
        table.sheet or "",
        table.title,
        stem_of(table) * by_file,
        *(f.name for f in _figures(meaning)[:3]),
    ]
    return sum(_is_plan(name) - say.ACTUAL.found_in(name) for name in names)


def _source(meaning: Meaning, fits: Callable[[str], bool], amount: Measure | None = None) -> Source | None:
    """From the figures whose names fit: the amount, or else a quantity times its price."""
    figures = [figure for figure in _figures(meaning) if fits(figure.name)]
    counts = [f for f in figures if f.kind == "quantity"]
    prices = [f for f in figures if f.kind == "level" and not f.percent and say.PRICE.found_in(f.name)]
    money = [f for f in figures if f.adds_up and f.kind not in ("quantity", "deduction")]
    money.sort(key=lambda figure: bool(figure.latest))
    amount = amount or next(iter(money), None)
    if not amount and counts and prices:
        sql = f"{counts[0].sql}::DOUBLE * {prices[0].sql}"
        name = f"{counts[0].name} × {prices[0].name}"
        apart = tuple(dict.fromkeys((*counts[0].apart, *prices[0].apart)))
        amount = Measure(name, sql, currency=prices[0].currency, apart=apart, shaped=counts[0].shaped)
    amount = amount or next((figure for figure in figures if figure.adds_up), None)
    quantity = next(
        (count for count in counts if amount and count.sql != amount.sql and not count.once), None
    )
    return Source(meaning, amount.name, replace(amount, plan=None), quantity) if amount else None


def _named_figure(meaning: Meaning, term: str) -> Measure | None:
    found = [f for f in figures_named(meaning, term) if f.adds_up and not f.source]
    if found[1:] and not _is_generic(term):
        found = [figure for figure in found if not _is_aside(figure.name)] or found
    return found[0] if len(found) == 1 else None


def _together(task: Task, meaning: Meaning, terms: Sequence[str]) -> Sources | None:
    """Both in the one table, in two columns or on rows that say which they are."""
    terms = [term for term in terms if not _is_generic(term)] if any(map(_is_generic, terms)) else terms
    figures = [_named_figure(meaning, term) for term in terms]
    if not all(figures):
        return _by_values(task, meaning, terms)
    chosen = list(filter(None, figures))
    actual = next((f for f in chosen if not _is_plan(f.name)), None)
    plan = next((f for f in chosen if f is not actual), None)
    if not plan and (found := _by_values(task, meaning, [], actual)):
        return found
    lead = meaning.lead[0]
    if not chosen and lead.plan and lead.kind != "quantity":
        behind = {figure.sql: figure for figure in _figures(meaning)}
        actual, plan = (behind.get(measure.source or measure.sql) for measure in (lead, lead.plan))
    names = [figure.name for figure in _figures(meaning)]
    marked = any(map(say.ACTUAL.found_in, names))
    if not actual and not marked and not any(say.TARGET.found_in(name) for name in names):
        actual = next((f for f in _figures(meaning) if f.kind == "cost" and not _is_aside(f.name)), None)
    ours = _source(meaning, lambda n: not _is_aside(n) and (say.ACTUAL.found_in(n) or not marked), actual)
    kind = next(
        (words for words in _PLANS if any(words.found_in(n) and _is_plan(n) for n in names)), say.PLAN
    )
    if ours and not plan:  # YTD actual goes with YTD budget
        like = [f for f in _figures(meaning) if kind.found_in(f.name) and _is_plan(f.name) and f.adds_up]
        like = [f for f in like if (f.kind == "quantity") == (ours.amount.kind == "quantity")]
        plan = max(
            like, key=lambda f: len({*say.words_of(f.name)} & {*say.words_of(ours.name)}), default=None
        )
    theirs = _source(meaning, lambda name: kind.found_in(name) and _is_plan(name), plan)
    if not ours or not theirs or (ours.amount.kind == "quantity") != (theirs.amount.kind == "quantity"):
        return None
    return Sources([ours], [theirs])


def _by_values(
    task: Task, meaning: Meaning, terms: Sequence[str], amount: Measure | None = None
) -> Sources | None:
    """Actual and Budget under a column such as Scenario, or any two values or periods that are named."""
    whole = _source(meaning, lambda name: True, amount)
    if whole is None:
        return None
    scenario = next((each.column for each in whole.amount.apart if each.kind == "scenario"), None)
    if len(terms) == 2:
        try:
            tests = [condition_on(meaning, term, task.fiscal_start, task.today) for term in terms]
        except UserError:
            return None
        ours, theirs = (
            replace(whole, name=name, where=test.sql) for name, test in zip(terms, tests, strict=True)
        )
        subject = Subject(meaning, task.fiscal_start, task.today)
        dates = [*filter(is_dated, tests[0].columns)]
        cut = like_for_like(subject, dates[0], terms) if dates and whole.amount.adds_up else []
        return Sources([ours], [theirs], bool(scenario and scenario.sql in tests[0].sql), cut)
    if scenario is None:
        return None
    rows = meaning.tables.query(f"SELECT DISTINCT {scenario.sql} FROM {meaning.rows} ORDER BY 1").rows
    labels = [label for (label,) in rows if label]
    actual = [label for label in labels if say.ACTUAL.found_in(label)]
    plans = [x for words in _PLANS for x in labels if words.found_in(x) and _is_plan(x) and x not in actual]
    plans = [label for label in labels if fold(label) == fold(terms[0])] if terms else plans
    if not actual or not plans:
        return None
    ours, theirs = (replace(whole, name=x, where=one_of(scenario, [x])) for x in (actual[0], plans[0]))
    return Sources([ours], [theirs])


def _alike(tables: Tables, table: TableInfo) -> dict[TableInfo, Period]:
    """The sheets that have its columns and are named for periods, if it is one of them."""
    names = [column.name for column in table.columns]
    same = [
        t
        for t in tables.of_file(table.file)
        if t.sheet and not t.hidden and [c.name for c in t.columns] == names
    ]
    same.sort(key=lambda other: other.position)
    periods = read_periods([other.sheet or "" for other in same])
    own = periods.get(table.sheet or "")
    found = {
        t: p
        for t in same
        if own and (p := periods.get(t.sheet or "")) and (p.grain, p.rest) == (own.grain, own.rest)
    }
    return found if len(found) > 1 else {}


def _with_siblings(task: Task, found: Sources, terms: Sequence[str]) -> Sources:
    first = found.plan[0]
    sheets = _alike(task.tables, next(t for t in task.tables if t.name == first.table.name))
    actual, plan = [], []
    for table, period in sheets.items():
        if own := _together(task, meaning_of(task.tables, table), terms):
            actual.append(replace(own.actual[0], period=period))
            plan.append(replace(own.plan[0], period=period))
    return Sources(actual, plan) if actual else found


def _apart(tables: Tables, actual: Meaning, plan: Meaning, terms: Sequence[str], siblings: bool) -> Sources:
    terms = [term for term in terms if not _is_generic(term)]
    if unknown := [term for term in terms if not (_named_figure(actual, term) or _named_figure(plan, term))]:
        raise UserError(_what_is_missing(actual, unknown))

    def sources(first: Meaning, is_plan: bool) -> list[Source]:
        sheets = _alike(tables, next(t for t in tables if t.name == first.table.name)) if siblings else {}
        found = [
            _alone(meaning_of(tables, table), is_plan, terms, period) for table, period in sheets.items()
        ]
        if not (kept := list(filter(None, found or [_alone(first, is_plan, terms, None)]))):
            raise UserError(
                f"{first.table.file} has no column of amounts. Head it {'Budget' if is_plan else 'Actual'}."
            )
        return kept

    ours, theirs = sources(actual, False), sources(plan, True)
    if _plan_score(plan, True) > 0:
        return Sources(ours, theirs)
    names = [
        m.table.file if actual.table.file != plan.table.file else m.table.sheet or "" for m in (actual, plan)
    ]
    return Sources([replace(ours[0], name=names[0])], [replace(theirs[0], name=names[1])], same_periods=False)


def _alone(meaning: Meaning, is_plan: bool, terms: Sequence[str], period: Period | None) -> Source | None:
    named = next(filter(None, (_named_figure(meaning, term) for term in terms)), None)
    names = [figure.name for figure in _figures(meaning)]
    words = next((w for w in (_PLANS if is_plan else [say.ACTUAL]) if any(map(w.found_in, names))), None)
    name = "Budget" if is_plan else "Actual"
    if not named and not words and (net := net_of(meaning)):
        return Source(meaning, name, net, period=period, directed=True)
    found = _source(meaning, words.found_in if words else lambda name: not _is_aside(name), named)
    counted = _source(meaning, lambda name: not _is_aside(name) or bool(words and words.found_in(name)))
    return found and replace(
        found,
        name=found.name if words else name,
        period=period,
        quantity=found.quantity or (counted.quantity if counted else None),
    )


def _what_is_missing(meaning: Meaning, unknown: Sequence[str]) -> str:
    file, names = meaning.table.file, [figure.name for figure in meaning.figures if figure.column]
    figures = f"Its figures: {listed(names)}." if names else "It has no column of figures."
    if unknown:
        return (
            f"I can't follow “{unknown[-1]}” for {file}. Try “Actual vs Forecast” or “by COLUMN”. {figures}"
        )
    missing = "Actual" if any(map(_is_plan, [*names, stem_of(meaning.table)])) else "Budget"
    example = ", or name two columns, as in “/variance THIS vs THAT”" if names[1:] else ""
    return (
        f"{file} has no column of figures headed {missing}. Add one, or share a file or a sheet that has "
        f"{missing} in its name or a header{example}. {figures}"
    )
