"""The change between two stretches of time, and the groups behind it or against it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from core.sheets import Column, literal
from core.sheets.findings._frame import Frame, label_of, percent_sql
from core.sheets.findings._model import Finding
from core.sheets.findings._series import Point, Series
from core.sheets.findings._wording import movement, noun, sentence, signed
from core.sheets.language import short
from core.sheets.meaning import BLANK

SMALL_CHANGE = 0.03
_DRIVER_DIMENSIONS = 3
_DRIVER_SHARE = 0.4
# A mover's growth differs from the total's by this much, and its change is this share of the total.
_OWN_COURSE = 0.25
_MOVER_SHARE = 0.03
_BEYOND_CHANCE = 3.5


@dataclass(frozen=True)
class Comparison:
    before: Sequence[Point]
    after: Sequence[Point]
    template: str
    """With {what} and {moved} to fill in."""


def days_in(points: Sequence[Point]) -> int:
    """1 for each period that the file gives whole, as its length says nothing then."""
    return sum((point.end - point.start).days + 1 for point in points)


def during(series: Series, points: Sequence[Point]) -> str:
    dates = series.timeline.sql
    gaps = [(a.end, b.start) for a, b in pairwise(points) if (b.start - a.end).days > 1]
    if not any(start < day.start < end for start, end in gaps for day in series.days):
        return f"{dates} BETWEEN {literal(points[0].start)} AND {literal(points[-1].end)}"
    return " OR ".join(f"{dates} BETWEEN {literal(point.start)} AND {literal(point.end)}" for point in points)


def _figures(frame: Frame, series: Series, comparison: Comparison) -> list[str]:
    sides = (("before", comparison.before), ("after", comparison.after))
    return [
        f"coalesce({frame.main.aggregate} FILTER ({during(series, s)}), 0) AS {name}" for name, s in sides
    ]


def _with_change(sql: str) -> str:
    share = percent_sql("after - before", "abs(before)", "change %")
    return f"SELECT *, after - before AS change, {share} FROM ({sql}) ORDER BY abs(after - before) DESC, 1"


def _by_group(frame: Frame, dimension: Column, figures: Sequence[str]) -> str:
    label = f"CASE WHEN grouping({dimension.sql}) = 1 THEN '(all)' ELSE {dimension.sql}::VARCHAR END AS label"
    return _with_change(frame.select([label, *figures], f"GROUP BY ROLLUP ({dimension.sql})"))


def find_change(frame: Frame, series: Series, comparison: Comparison) -> Finding | None:
    main, figures = frame.main, _figures(frame, series, comparison)
    sql, column = _with_change(frame.select(figures)), ""
    [(before, after)] = frame.ask(frame.select(figures))
    if not before and not after:
        return None
    change = (after - before) / abs(before) if before else 1
    text = comparison.template.format(what=noun(main.name), moved=movement(main, before, after))
    daily = (
        (1 + change) * days_in(comparison.before) / days_in(comparison.after) - 1 if before > 0 else change
    )
    if abs(change) >= SMALL_CHANGE > daily * (1 if change > 0 else -1) and abs(daily - change) > 0.01:
        text += f", but {movement(main, 1, 1 + daily)} per day"
        change = daily
    elif abs(change) >= SMALL_CHANGE and (driver := _driver(frame, figures, before, after)):
        text, column = text + driver[0], driver[1].name
        sql = _by_group(frame, driver[1], figures)
    return Finding("trend", sentence(text), sql, 0.55 + min(abs(change), 1) * 0.3, column=column)


def _driver(frame: Frame, figures: Sequence[str], before: float, after: float) -> tuple[str, Column] | None:
    """The group that accounts for much of the change, and for more of it than its size would explain."""
    candidates = []
    for dimension in frame.dimensions[:_DRIVER_DIMENSIONS]:
        sql = frame.select([dimension.sql, *figures], "GROUP BY 1 ORDER BY 1")
        for key, old, new in frame.ask(sql):
            share = (new - old) / (after - before)
            excess = share - (old / before if before else 0)
            if share >= _DRIVER_SHARE and excess >= 0.1 and (label := label_of(dimension, key)) != BLANK:
                candidates.append(
                    (excess, f", led by {short(label)} ({signed(frame.main, new - old)})", dimension)
                )
    return max(candidates, key=lambda candidate: candidate[:2])[1:] if candidates else None


def _noise(frame: Frame, series: Series, comparison: Comparison) -> str:
    """SQL for the change that chance would give. Single transactions vary in number as well as in size."""
    value = f"({frame.main.sql})::DOUBLE"
    spreads = [
        f"sum(pow({value}, 2)) FILTER ({test})"
        if series.grain == "day"
        else f"var_samp({value}) FILTER ({test}) * count({value}) FILTER ({test})"
        for test in (during(series, comparison.before), during(series, comparison.after))
    ]
    return f"sqrt({' + '.join(f'coalesce({spread}, 0)' for spread in spreads)})"


def find_mover(frame: Frame, series: Series, comparison: Comparison) -> Finding | None:
    """A group that went its own way, which the total hides."""
    main, figures = frame.main, _figures(frame, series, comparison)
    movers = []
    for dimension in frame.dimensions[:_DRIVER_DIMENSIONS]:
        rows = frame.ask(frame.select([dimension.sql, *figures], "GROUP BY 1 ORDER BY 1"))
        if len(rows) == frame.table.rows and not frame.unpivoted:
            continue  # what has a single row has no course
        before, after = (sum(row[side] for row in rows) for side in (1, 2))
        for key, old, new in rows if before > 0 else ():
            size = min(abs(new - old), abs(new - old * after / before))
            if key is None or old <= 0 or size <= max(_OWN_COURSE * old, _MOVER_SHARE * before):
                continue
            noise = frame.select([dimension.sql, _noise(frame, series, comparison)], "GROUP BY 1")
            if size > _BEYOND_CHANCE * dict(frame.ask(noise))[key]:
                movers.append((size / before, label_of(dimension, key), old, new, dimension))
    if not movers:
        return None
    share, label, old, new, dimension = max(movers, key=lambda mover: mover[0])
    subject = short(label) if main.name in ("Total", "Costs") else f"{noun(main.name)} for {short(label)}"
    text = comparison.template.format(what=subject, moved=movement(main, old, new))
    sql = _by_group(frame, dimension, figures)
    text = sentence(f"{text} ({signed(main, new - old)})")
    return Finding("mover", text, sql, 0.7 + min(share, 0.1), column=dimension.name)
