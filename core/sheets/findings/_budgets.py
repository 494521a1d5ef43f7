"""Sets actual figures against their budget, and debits against credits."""

from dataclasses import replace

from core.sheets import literal
from core.sheets.findings._exhibits import against_plan
from core.sheets.findings._frame import Frame, Measure
from core.sheets.findings._model import Finding, Harvest
from core.sheets.findings._series import Series, read_series
from core.sheets.findings._wording import counted, noun, percent, sentence, short, signed

_ON_PLAN = 0.005
_HALF_A_CENT = 0.005


def find_variances(frame: Frame, series: Series | None, found: Harvest) -> None:
    for measure in frame.measures:
        if measure.plan:
            pair = _comparable(replace(frame, measures=(measure, measure.plan)), series, found)
            _variance(pair, measure, measure.plan, found)


def _comparable(pair: Frame, series: Series | None, found: Harvest) -> Frame:
    """A budget for months still to come has nothing to be set against."""
    planned = read_series(pair)
    if not series or not planned or planned.days[-1].start <= series.days[-1].start:
        return pair
    last = series.days[-1].start
    text = f"Actual figures end in {series.name(last)}, so the later budget is left out of the comparison."
    if not any(finding.text == text for finding in found.findings):
        found.add(Finding("partial period", text, planned.sql, 0.75, "warning"))
    return pair.where(f"{series.timeline.sql} <= {literal(last)}")


def _variance(pair: Frame, measure: Measure, plan: Measure, found: Harvest) -> None:
    actual, budget = pair.totals()
    if actual is None or not budget:
        return
    gap = actual - budget
    target = f"{noun(plan.name)} of {measure.show(budget)}"
    if abs(gap) < _ON_PLAN * abs(budget):
        text = f"{noun(measure.name)} came in on the {target}"
    else:
        size = measure.show(abs(gap)) + (f" ({percent(gap / budget)})" if budget > 0 else "")
        text = f"{noun(measure.name)} came in {size} {'over' if gap > 0 else 'under'} the {target}"
    stake = 0.9 + min(abs(gap / budget), 0.09) if abs(gap) >= _ON_PLAN * abs(budget) else 0.75
    found.add(Finding("variance", sentence(text), pair.totals_sql, stake))
    if measure.kind != "net":
        _largest_gaps(pair, measure, abs(budget), found)


def _largest_gaps(pair: Frame, measure: Measure, budget: float, found: Harvest) -> None:
    best = None
    for dimension in pair.dimensions:
        groups = [group for group in pair.groups(dimension) if any(group.values) and group.key is not None]
        gaps = sorted(
            ((g.values[0] or 0) - (g.values[1] or 0), g.label) for g in groups if g.values[0] is not None
        )
        if len(gaps) > 1 and (size := max(-gaps[0][0], gaps[-1][0])) and (best is None or size > best[0]):
            best = size, dimension, gaps, len(groups) - len(gaps)
    if best is None:
        return
    size, dimension, gaps, unfilled = best
    parts = [
        f"{word}: {short(label)} ({signed(measure, gap)})"
        for word, (gap, label), sign in (("most over", gaps[-1], 1), ("most under", gaps[0], -1))
        if gap * sign > 0
    ]
    sql = pair.groups_sql(dimension)
    found.add(
        Finding(
            "variance", sentence("; ".join(parts)), sql, 0.8 + min(size / budget, 0.09), column=dimension.name
        )
    )
    if unfilled:
        text = f"The budget includes {counted(unfilled, 'line')} with no actual figure."
        found.add(Finding("blanks", text, sql, 0.7, "warning", dimension.name))
    found.exhibits.append(against_plan(pair, dimension))


def check_balance(frame: Frame) -> Finding | None:
    """Only a journal has to balance. A bank statement's two sides differ by the change in its balance."""
    if frame.find("debit") != 0 or frame.find("credit") != 1:
        return None
    debit, credit = frame.measures[:2]
    debits, credits = (value or 0 for value in frame.totals()[:2])
    if abs(debits - credits) < _HALF_A_CENT:
        return Finding("balance", "Debits equal credits.", frame.totals_sql, 1, "check")
    larger, smaller = (debit, credit) if debits > credits else (credit, debit)
    gap = debit.show(round(abs(debits - credits), 2), compact=False)
    text = f"Total {noun(larger.name)} is {gap} more than total {noun(smaller.name)}."
    return Finding("balance", text, frame.totals_sql, 0.95)
