"""Values that stand apart: outliers, stray dates and odd negatives."""

from itertools import pairwise

from core.sheets import ROW, Column, literal
from core.sheets.findings._frame import Frame, label_of
from core.sheets.findings._model import Finding, Harvest
from core.sheets.findings._series import Series, periods_of
from core.sheets.findings._study import Study
from core.sheets.findings._wording import percent
from core.sheets.findings.rules._quality import MOST_CELLS
from core.sheets.findings.rules._trends import NO_COURSE
from core.sheets.language import counted, first_few, short
from core.sheets.meaning import MONEY, Meaning

_FEWEST_FOR_OUTLIERS = 12
_MOST_OUTLIERS = 3
_OUTLIER_GAP = 4
_OUTLIER_TIMES_USUAL = 10
_SLIP_TIMES_USUAL = 80
_FEWEST_IN_RUN = 6
_RUN_CEILING = 1.25
_SPIKE = 4
_FEW_NEGATIVES = 0.1


def find(study: Study, found: Harvest) -> None:
    frame, series = study.frame, study.series
    has_course = study.meaning.reading not in NO_COURSE
    found.add(_stray_dates(frame, series, study.meaning.date) if series and has_course else None)
    if frame.unlike_rows or study.meaning.lead[0].latest:
        return
    # Where each row is a country or a customer, a giant among them is no mistake.
    if not any(len(frame.groups(dimension)) >= 0.9 * frame.table.rows for dimension in frame.dimensions):
        # Where a balance or the other side of the books bears it out, it is large but no slip.
        borne_out = bool(study.meaning.running) or study.meaning.reading == "journal"
        found.add(_outliers(frame, study.meaning.naming, borne_out) or _spike(frame, series))
    elif frame.unpivoted:
        found.add(_spike(frame, series))
    if not study.meaning.lead[1:] or study.meaning.lead[1].source != frame.main.sql:
        found.add(_negatives(frame, study.meaning))


def _outliers(frame: Frame, naming: Column | None, borne_out: bool) -> Finding | None:
    """The few values that stand far apart from all the others, not merely the tail of a skewed column."""
    main = frame.main
    if main.column is None or frame.table.rows < _FEWEST_FOR_OUTLIERS:
        return None
    rows = frame.where(f"{main.sql} <> 0")
    sql = rows.select(
        [ROW, main.sql, naming.sql if naming else "NULL"],
        f"ORDER BY abs({main.sql}) DESC, 1 LIMIT {_MOST_OUTLIERS + 1}",
    )
    top = frame.ask(sql)
    gaps = [n for n, (a, b) in enumerate(pairwise(top), 1) if abs(a[1]) >= _OUTLIER_GAP * abs(b[1])]
    if not gaps:
        return None
    middle = f"median(abs({main.sql})::DOUBLE)"
    [(usual, count)] = frame.ask(rows.select([middle, "count(*)"]))
    found = top[: gaps[-1]]
    if count < _FEWEST_FOR_OUTLIERS or abs(found[-1][1]) < _OUTLIER_TIMES_USUAL * usual:
        return None
    cells = [f"{main.column.letter}{row}" for row, *_ in found]
    value, total = found[0][1], frame.totals()[0] or 0
    where = f"for {short(str(found[0][2]), 24)} ({cells[0]})" if found[0][2] else f"in {cells[0]}"
    text = f"{short(main.name)} {where} is {main.show(value)}, {abs(value) / usual:,.0f} times the median"
    if main.adds_up and 0 < value < total:
        text += f" and {percent(value / total)} of the total"
    if cells[1:]:
        text += f". See also {first_few(cells[1:])}"
    sql = rows.select(
        [ROW, main.sql, f"{middle} OVER () AS median"], f"ORDER BY abs({main.sql}) DESC LIMIT 5"
    )
    # Rent among petty cash is news. A lost decimal point makes a hundred times the usual figure.
    if borne_out or (main.adds_up and abs(value) < _SLIP_TIMES_USUAL * usual):
        return Finding(
            "outlier", text + ".", sql, 0.55, column=main.column.name, cells=cells, count=len(cells)
        )
    return Finding("outlier", text + ".", sql, 0.85, "warning", main.column.name, cells, len(cells))


def _spike(frame: Frame, series: Series | None) -> Finding | None:
    """One figure far above a person's or a line's steady run, though not above everyone else's."""
    main = frame.main
    if not (series and frame.dimensions and main.adds_up and (main.column or frame.unpivoted)):
        return None
    dimension = max(frame.dimensions, key=lambda dimension: len(frame.groups(dimension)))
    # A run has about one figure a period. Many purchases a month are not expected to be alike.
    if (
        max((group.rows for group in frame.groups(dimension)), default=0)
        > len(periods_of(series)) + _FEWEST_IN_RUN
    ):
        return None
    value = f"({main.sql})::DOUBLE"
    top, others = f"max({value})", f"(sum({value}) - max({value})) / nullif(count(*) - 1, 0)"
    place = f"arg_max({series.timeline.sql if frame.unpivoted else ROW}, {value})"
    steady = f"count(*) >= {_FEWEST_IN_RUN} AND max({value}, 2)[2] <= {_RUN_CEILING} * {others}"
    sql = frame.where(f"{main.sql} > 0").select(
        [dimension.sql, f"{top} AS highest", f"{others} AS usual", f"{place} AS place"],
        f"GROUP BY 1 HAVING {steady} AND {top} >= {_SPIKE} * {others} ORDER BY 2 DESC, 1",
    )
    spikes = frame.ask(f"{sql} LIMIT {_MOST_OUTLIERS + 1}")
    if not 0 < len(spikes) <= _MOST_OUTLIERS:
        return None
    key, highest, usual, _ = spikes[0]
    places = [f"{main.column.letter}{at}" if main.column else series.name(at) for *_, at in spikes]
    text = f"{short(label_of(dimension, key))} has {main.show(highest)} in {places[0]}, "
    text += f"{highest / usual:,.0f} times the usual {main.show(usual)}."
    cells = places if main.column else []
    text += f" See also {first_few(cells[1:])}." if cells[1:] else ""
    return Finding("outlier", text, sql, 0.85, "warning", dimension.name, cells, len(spikes))


def _stray_dates(frame: Frame, series: Series, column: Column | None) -> Finding | None:
    if not series.strays or column is None or frame.unpivoted:
        return None
    usual = (
        f"{series.timeline.sql} BETWEEN {literal(series.days[0].start)} AND {literal(series.days[-1].start)}"
    )
    sql = f"SELECT {ROW}, {series.timeline.sql} FROM {frame.relation} WHERE NOT ({usual}) ORDER BY 1"
    rows = frame.ask(f"{sql} LIMIT {MOST_CELLS}")
    count, cells = sum(day.rows for day in series.strays), [f"{column.letter}{row}" for row, _ in rows]
    more = f" and {count - 1:,} more" if count > 1 else ""
    text = f"Far from the other dates, so left out of the trend: {rows[0][1]} in {cells[0]}{more}."
    return Finding("outlier", text, sql, 0.75, "warning", column.name, cells, count)


def _negatives(frame: Frame, meaning: Meaning) -> Finding | None:
    """Refunds or slips in a column that is otherwise positive."""
    main = frame.main
    signed = main.column and (meaning.of(main.column).min or 0) < 0
    if main.column is None or not signed or main.kind in ("level", "profit", "net"):
        return None
    rows = frame.where(f"{main.sql} < 0")
    sql = rows.select(["count(*)", main.aggregate, f"min({ROW}, {MOST_CELLS})"])
    [(count, total, firsts)] = frame.ask(sql)
    if not 0 < count <= max(1, _FEW_NEGATIVES * frame.table.rows):
        return None
    cells = [f"{main.column.letter}{row}" for row in firsts]
    text = f"The total includes {counted(count, 'negative value')}, {main.show(total)} in all: "
    text += f"{first_few(cells, count=count)}."
    # Credit notes and refunds are everyday amounts, where negative hours or pieces are likelier slips.
    return Finding(
        "negatives",
        text,
        sql,
        0.5,
        "note" if main.kind in MONEY else "warning",
        main.column.name,
        cells,
        count,
    )
