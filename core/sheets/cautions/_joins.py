"""A join that repeats the rows which a total is of."""

from collections.abc import Iterator

from core.sheets.cautions._query import Caution, Query
from core.sheets.cautions._totals import Total, Trail, whole_rows

_ADVICE = "Total each side before joining, or join on a key that is unique."


def repeated_rows(query: Query) -> Iterator[Caution]:
    for total in (each for each in query.totals if each.function not in ("min", "max")):
        # In `quantity * price`, prices may repeat as long as the quantities don't. So with `count(*)`.
        trails = total.trails or [whole_rows(source) for source in total.select.sources]
        if not (trails and all(trail.joined for trail in trails)) or _is_weighted_mean(total):
            continue
        counts = [(_counts(query, total, trail), trail) for trail in trails]
        repeated = [(used, rows, trail) for (used, rows), trail in counts if used > rows]
        only_some_may = not total.trails or any(trail.use != "plain" for trail in trails)
        if repeated and not (only_some_may and len(repeated) < len(trails)):
            used, rows, trail = max(repeated, key=lambda each: each[1])
            text = (
                "The join repeats rows of {name}: {rows:,} are counted as {used:,}."
                if trail.name
                else "The join repeats rows: {rows:,} are counted as {used:,}."
            )
            yield Caution(text.format(name=trail.name, rows=rows, used=used), _ADVICE, query.values_of(total))


def _is_weighted_mean(total: Total) -> bool:
    """The average of a looked-up price over the rows that use it."""
    measures = [trail.measure for trail in total.trails]
    return total.function in ("avg", "median") and not all(each and each.adds_up for each in measures)


def _counts(query: Query, total: Total, trail: Trail) -> tuple[int, int]:
    found = query.ask(
        f"SELECT count(_id), count(DISTINCT (_group, _id)) FROM {total.rows(trail)} WHERE _id > 0"
    )
    return (found[0][0], found[0][1]) if found else (0, 0)
