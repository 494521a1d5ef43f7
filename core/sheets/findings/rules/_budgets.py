"""Sets actual figures against their budget."""

from dataclasses import replace

from core.sheets import literal
from core.sheets.findings._exhibits import against_plan
from core.sheets.findings._frame import Frame, percent_sql
from core.sheets.findings._model import Finding, Harvest
from core.sheets.findings._series import Series, read_series
from core.sheets.findings._study import Study
from core.sheets.findings._wording import movement, noun, percent, sentence, signed
from core.sheets.language import counted, first_few, short
from core.sheets.language.words import PRIOR
from core.sheets.meaning import Measure

TO_COME = "budget to come"
_ON_PLAN = 0.005


def find(study: Study, found: Harvest) -> None:
    several = sum(bool(measure.plan) for measure in study.current.measures) > 1
    for measure in study.current.measures if study.has_amounts else ():
        if measure.plan:
            pair = _comparable(replace(study.current, measures=(measure, measure.plan)), study.series, found)
            _variance(pair, measure, measure.plan, found, named=several)
    if study.frame.unlike_rows and (
        plan := study.current.main.plan
    ):  # there is no total, but each line has its gap
        pair = replace(study.current, measures=(study.current.main, plan))
        _largest_gaps(pair, pair.main, abs(pair.totals()[1] or 1), found)


def _comparable(pair: Frame, series: Series | None, found: Harvest) -> Frame:
    """A budget for months still to come has nothing to be set against."""
    planned = read_series(pair)
    if not series or not planned or planned.days[-1].start <= series.days[-1].start:
        return pair
    last = series.days[-1].start
    text = f"Actual figures end in {series.name(last)}, so the later budget is left out of the comparison."
    if not any(finding.text == text for finding in found.findings):
        found.headlines = [h for h in found.headlines if h.measure.name != pair.measures[1].name]
        later = sum(day.rows for day in planned.days if day.start > last)
        found.add(Finding(TO_COME, text, planned.sql, 0.75, "warning", count=later))
    return pair.where(f"{series.timeline.sql} <= {literal(last)}")


def _variance(pair: Frame, measure: Measure, plan: Measure, found: Harvest, named: bool) -> None:
    actual, budget = pair.totals()
    if actual is None or not budget:
        return
    gap = actual - budget
    target = f"{noun(plan.name)} of {measure.show(budget)}"
    if not round(gap, 2):
        text = f"{noun(measure.name)} came in on the {target}"
    else:
        size = measure.show(abs(gap)) + (f" ({percent(gap / budget)})" if budget > 0 else "")
        text = f"{noun(measure.name)} came in {size} {'over' if gap > 0 else 'under'} the {target}"
    if PRIOR.found_in(plan.name):
        moved = movement(measure, budget, actual)
        text = f"{noun(measure.name)} {moved} on {noun(plan.name)}, from {measure.show(budget)}"
    stake = 0.9 + min(abs(gap / budget), 0.09) if abs(gap) >= _ON_PLAN * abs(budget) else 0.75
    found.add(Finding("variance", sentence(text), pair.select([*pair.figures, *_gap_columns(pair)]), stake))
    if measure.kind != "net":
        _largest_gaps(pair, measure, abs(budget), found, named)


def _gap_columns(pair: Frame) -> list[str]:
    actual, plan = (measure.aggregate for measure in pair.measures)
    gap = f"{actual} - coalesce({plan}, 0)"
    return [f"{gap} AS gap", percent_sql(gap, plan, "gap %")]


def _largest_gaps(pair: Frame, measure: Measure, budget: float, found: Harvest, named: bool = False) -> None:
    views = []
    for dimension in pair.dimensions:
        groups = [group for group in pair.groups(dimension) if any(group.values) and group.key is not None]
        filled = [(g.values[0], g.values[1] or 0, g.label) for g in groups if g.values[0] is not None]
        gaps = sorted((actual - plan, label, plan) for actual, plan, label in filled)
        if len(gaps) > 1 and (size := max(-gaps[0][0], gaps[-1][0])):
            # A coarse grouping can net an overrun away, so one that shows both sides comes first.
            both_sides = min(-gaps[0][0], gaps[-1][0]) >= _ON_PLAN * budget
            views.append((both_sides, size, dimension, gaps, len(groups) - len(gaps)))
    if not views:
        return
    _, size, dimension, gaps, unfilled = max(views, key=lambda view: view[:2])
    over, under = (
        ("furthest ahead", "furthest behind") if measure.kind == "revenue" else ("most over", "most under")
    )
    over, under = ("most up", "most down") if PRIOR.found_in(pair.measures[1].name) else (over, under)
    parts = []
    for word, (gap, _, plan), sign in ((over, gaps[-1], 1), (under, gaps[0], -1)):
        level = [short(label) for other, label, _ in gaps if other == gap]
        extent = " each" if level[1:] else f", {percent(gap / plan)}" if plan > 0 else ""
        parts += [f"{word}: {first_few(level)} ({signed(measure, gap)}{extent})"] * (gap * sign > 0)
    sql = pair.select([dimension.sql, *pair.figures, *_gap_columns(pair)], "GROUP BY 1 ORDER BY 5 DESC, 1")
    found.add(
        Finding(
            "variance",
            sentence(f"{noun(measure.name)} " * named + "; ".join(parts)),
            sql,
            0.8 + min(size / budget, 0.09) + 0.09 * (measure.kind == "cost"),
            column=dimension.name,
        )
    )
    if unfilled:
        text = f"{short(pair.measures[1].name)} includes {counted(unfilled, 'line')} with no actual figure."
        found.add(Finding("no actuals", text, sql, 0.7, "warning", dimension.name))
    found.exhibits.append(against_plan(pair, dimension))
