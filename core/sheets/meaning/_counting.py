"""Which rows count towards a figure. Everything that totals starts here."""

from collections.abc import Sequence
from dataclasses import replace

from core.sheets import ROW
from core.sheets.meaning._measure import Measure


def counted_rows(
    relation: str,
    measures: Sequence[Measure],
    conditions: Sequence[str] = (),
    groups: Sequence[str] = (),
    periods: Sequence[str] = (),
) -> tuple[str, list[Measure]]:
    """A relation of the rows that meet `conditions`, and measures whose aggregates over it are right.

    They are right for the SQL `groups`, of which `periods` are those that divide time.
    """
    picks: dict[str, str] = {}

    def plain(measure: Measure) -> Measure:
        plan = measure.plan and plain(measure.plan)
        if not (test := _counts(measure, groups, periods)):
            return replace(measure, plan=plan)
        flag = picks.setdefault(test, f"_counts{len(picks)}")
        sql, *ratio = (f"if({flag}, {part}, NULL)" for part in (measure.sql, *measure.ratio))
        return replace(measure, sql=sql, ratio=tuple(ratio), plan=plan, once=None, latest=None)

    counted = list(map(plain, measures))
    where = f" WHERE {' AND '.join(conditions)}" if conditions else ""
    if picks:
        flags = ", ".join(f"{test} AS {flag}" for test, flag in picks.items())
        return f"(SELECT *, {flags} FROM {relation}{where})", counted
    return (f"(FROM {relation}{where})" if where else relation), counted


def _counts(measure: Measure, groups: Sequence[str], periods: Sequence[str]) -> str:
    value = measure.sql
    if once := measure.once:
        # A row with no key is a whole of its own.
        order, within = f"-{ROW}", [f"coalesce({once.key.sql}::VARCHAR, '_' || {ROW})", *groups]
    elif latest := measure.latest:
        order, value = latest.order, latest.of or measure.source or value
        within = [*periods] if latest.snapshots else [*(column.sql for column in latest.per), *groups]
    else:
        return ""
    partition = f"PARTITION BY {', '.join(dict.fromkeys(within))}" if within else ""
    return f"{order} = max({order}) FILTER ({value} IS NOT NULL) OVER ({partition})"
