"""Runs the rules that suit a table, and ranks what they find."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from core.sheets import TableInfo, Tables
from core.sheets.charts import ChartSpec
from core.sheets.findings import _anomalies as anomalies
from core.sheets.findings import _exhibits as exhibits
from core.sheets.findings import _kinds as kind
from core.sheets.findings import _quality as quality
from core.sheets.findings._ageing import age_bands, find_ageing, total_of_bands
from core.sheets.findings._budgets import TO_COME, find_variances
from core.sheets.findings._documents import count_documents_once
from core.sheets.findings._frame import ROWS, Frame, Measure, Queries
from core.sheets.findings._groups import find_groups
from core.sheets.findings._ledgers import check_books
from core.sheets.findings._levels import describe_course, find_levels
from core.sheets.findings._model import Exhibit, Finding, Harvest, Headline
from core.sheets.findings._profile import ColumnProfile, profile
from core.sheets.findings._rates import find_rate_gap
from core.sheets.findings._relations import check_relations
from core.sheets.findings._roles import Roles, assign_roles
from core.sheets.findings._separating import (
    drop_total_rows,
    mark_running_total,
    split_scenarios,
    split_symbols,
    split_units,
)
from core.sheets.findings._series import Series, are_snapshots, periods_of, read_series, standing
from core.sheets.findings._shaping import build_frame, mixed_money, unit_column
from core.sheets.findings._spellings import find_near_duplicates
from core.sheets.findings._statements import split_sides
from core.sheets.findings._statuses import find_statuses
from core.sheets.findings._trends import find_trends, is_dense
from core.sheets.findings._unpivot import period_columns, unpivot
from core.sheets.language import CURRENCY_SIGNS, FAMILIAR_CODES, short
from core.sheets.language.words import METRIC, NOT_SALES

_MARGIN = Measure("Margin", "", "level", percent=True)
_SCALE = re.compile(
    rf"(?:[{CURRENCY_SIGNS}]|\b(?:{'|'.join(sorted(FAMILIAR_CODES))}|in) )"
    r"\s?(?:['’]?000s?|thousands?|millions?|billions?|[km]|bn)\b"
    r"|\bT(?:EUR\b|€)|[千万]元|百?[千万]円",
    re.IGNORECASE,
)
_FEWEST_DAYS_DRAWN = 7
_MOST_BREAKDOWNS = 6


@dataclass(frozen=True)
class Analysis:
    table: TableInfo
    profiles: Sequence[ColumnProfile]
    roles: Roles
    period: str
    headlines: Sequence[Headline]
    findings: Sequence[Finding]
    """Most at stake first."""
    exhibits: Sequence[Exhibit]

    @property
    def chart(self) -> ChartSpec | None:
        """The one picture that says most."""
        chart = self.exhibits[0].chart if self.exhibits else None
        return chart and replace(chart, subtitle=" · ".join(filter(None, [self.table.file, self.period])))

    def of_tone(self, tone: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.tone == tone]


def analyse(tables: Tables, table: TableInfo, fiscal_start: int = 1) -> Analysis:
    profiles = profile(tables, table)
    kinds = kind.kinds_of(table, profiles)
    roles = assign_roles(table, profiles, kinds)
    found = Harvest()
    if table.rows:
        frame = _shape(Queries(tables), table, profiles, kinds, roles, found)
        series = read_series(frame)
        counted = frame if frame.main.adds_up else replace(frame, measures=(ROWS,))
        found.add(*find_statuses(standing(counted, series)[0]))
        frame = replace(frame, dimensions=frame.dimensions[:_MOST_BREAKDOWNS])
        found.period = series.span if series else ""
        if frame.main.adds_up:
            _study_amounts(frame, series, fiscal_start, found)
            found.add(*check_books(frame, profiles, roles), find_rate_gap(frame, profiles, roles))
        else:
            find_levels(frame, found)
            _study_volume(frame, roles, fiscal_start, found)
        found.add(_scale_note(table) if found.headlines else None)
        found.add(anomalies.find_stray_dates(frame, series, roles.date) if series else None)
        _check_quality(frame, series, profiles, kinds, roles, found)
        found.exhibits = found.exhibits or [exhibits.spread(frame) or exhibits.filled_cells(table)]
    findings = sorted(found.findings, key=lambda finding: -finding.stake)
    shown = sorted(found.exhibits, key=lambda exhibit: -exhibit.stake)
    return Analysis(table, profiles, roles, found.period, found.headlines, findings, shown)


def _scale_note(table: TableInfo) -> Finding | None:
    """Without this, £2.8 million would read as 2,820."""
    corner = [column.name for column in table.columns[:1] if column.type == "text"]
    match = _SCALE.search(" ".join([table.title, *corner]))
    text = f"Figures are as the file gives them: {match[0]}." if match else ""
    return Finding("basis", text, tone="note") if text else None


def _shape(
    ask: Queries,
    table: TableInfo,
    profiles: Sequence[ColumnProfile],
    kinds: Mapping[str, str],
    roles: Roles,
    found: Harvest,
) -> Frame:
    periods = period_columns(profiles)
    others = tuple(column for column in roles.measures if column.name not in periods)
    # Dated amounts with a schedule beside them are a list of transactions first.
    listed = bool(roles.date and others)
    frame = build_frame(ask, table, profiles, kinds, replace(roles, measures=others) if listed else roles)
    unit = unit_column(frame.main, roles)
    if not periods and (amount := mixed_money(table, frame)):
        return split_symbols(frame, amount, found)
    if bands := age_bands(table):
        frame = drop_total_rows(total_of_bands(frame, bands), found)
        unit = next((roles.units[band.name] for band in bands if band.name in roles.units), unit)
        frame = split_units(frame, unit, found) if unit else frame
        find_ageing(frame, bands, found)
        return frame
    if periods and not listed:
        frame = unpivot(frame, profiles, periods)
        unit = next((roles.units[name] for name in periods if name in roles.units), None)
    if frame.main.adds_up and frame.main.kind != "rows":
        frame = count_documents_once(split_scenarios(frame), profiles, found)
        sided = split_sides(frame)
        # A column of metrics that was read as a statement's lines needs no further splitting.
        if unit and sided.measures != frame.measures and METRIC.found_in(unit.name):
            unit = None
        if sided.unlike_rows and not frame.unpivoted:
            return split_units(frame, sided.dimensions[0], found)
        frame = sided if sided.unlike_rows else mark_running_total(drop_total_rows(sided, found), found)
    return split_units(frame, unit, found) if unit else frame


def _study_amounts(frame: Frame, series: Series | None, fiscal_start: int, found: Harvest) -> None:
    current, when = standing(frame, series)
    if not found.headlines:
        found.headlines += _headlines(current, when)
    for derived in (measure for measure in frame.measures if measure.basis):
        found.add(Finding("basis", f"{derived.name} is {derived.basis}.", frame.totals_sql, tone="note"))
    find_variances(current, series, found)
    find_groups(current, found)
    if series and are_snapshots(frame, series):
        describe_course(frame, series, found)
    elif series and frame.main.kind != kind.STOCK:
        _exhibit_trend(frame, series, found)
        if frame.main.kind != "debit":
            find_trends(frame, series, fiscal_start, found)
    _exhibit_groups(current, when, found)


def _study_volume(frame: Frame, roles: Roles, fiscal_start: int, found: Harvest) -> None:
    """Tickets and calls have no amount to add up, but how many came in matters."""
    events = replace(frame, measures=(ROWS,))
    series = read_series(events) if roles.date and set(roles.identifiers) - set(roles.dimensions) else None
    if series and series.grain == "day" and max(day.rows for day in series.days) > 1:
        _exhibit_trend(events, series, found)
        find_trends(events, series, fiscal_start, found)


def _headlines(frame: Frame, when: str) -> list[Headline]:
    pairs = [(m, value) for m, value in zip(frame.measures, frame.totals(), strict=True) if value is not None]
    headlines = [
        Headline(short(m.name), value, m, frame.totals_sql) for m, value in pairs if m.kind != "rows"
    ]
    profit = next((value for measure, value in pairs if measure.kind in ("profit", "net")), None)
    trades = frame.main.kind == "revenue" and not NOT_SALES.found_in(frame.main.name)
    if profit is not None and trades and pairs[0][0] is frame.main and pairs[0][1] > abs(profit):
        sql = frame.select([*frame.figures, *frame.margin])
        headlines.append(Headline(_MARGIN.name, profit / pairs[0][1], _MARGIN, sql))
    if when and headlines:
        headlines[0] = replace(headlines[0], label=f"{when}: {headlines[0].label}")
    return headlines


def _exhibit_trend(frame: Frame, series: Series, found: Harvest) -> None:
    periods = periods_of(series)
    whole = sum(not period.partial for period in periods)
    if is_dense(series) and whole >= 2:
        stake = 0.8 if whole >= 4 or (frame.unpivoted and len(frame.measures) > 1) else 0.45
        found.exhibits.append(exhibits.over_time(frame, series, periods, series.period_grain, stake))
    elif series.short and len(series.days) >= _FEWEST_DAYS_DRAWN:
        found.exhibits.append(exhibits.over_time(frame, series, series.days, series.grain, 0.4))


def _exhibit_groups(frame: Frame, when: str, found: Harvest) -> None:
    views = [frame]
    if frame.find("net") is not None and len(frame.measures) > 2:  # each line is on one side only
        views = [replace(frame, measures=(measure,)) for measure in frame.measures[:2]]
    for view in views:
        for dimension in frame.dimensions:
            stakes = [f.stake for f in found.findings if f.column == dimension.name and f.tone == "insight"]
            stake = max(stakes, default=0.3)
            # Only a loss outranks the trend.
            losing = any(f.kind == "loss" and f.column == dimension.name for f in found.findings)
            exhibit = exhibits.by_group(view, dimension, stake if losing else min(stake, 0.79), when)
            found.exhibits += filter(None, [exhibit])


def _check_quality(
    frame: Frame,
    series: Series | None,
    profiles: Sequence[ColumnProfile],
    kinds: Mapping[str, str],
    roles: Roles,
    found: Harvest,
) -> None:
    ask, table = frame.ask, frame.table
    # A ledger leaves one of its two sides blank on every row, and a debtor is in few age bands.
    sides = [measure.column for measure in frame.measures if measure.kind in ("debit", "credit")]
    sides += age_bands(table)
    # Actual figures are blank in the months still to come.
    to_come = {finding.count for finding in found.findings if finding.kind == TO_COME}
    sides += [column for column in table.columns if column.numeric and column.nulls in to_come]
    key = next((profile for profile in profiles if profile.column in roles.identifiers), None)
    duplicates = quality.find_duplicates(frame, profiles, key)
    found.add(*quality.find_blanks(ask, table, expected=sides), duplicates)
    if key and not duplicates:
        found.add(quality.find_repeated_keys(ask, table, key))
    # Where each row is a country or a customer, a giant among them is no mistake.
    if not any(len(frame.groups(dimension)) >= 0.9 * table.rows for dimension in frame.dimensions):
        found.add(anomalies.find_outliers(frame) or anomalies.find_spike(frame, series))
    elif frame.unpivoted:
        found.add(anomalies.find_spike(frame, series))
    found.add(*(find_near_duplicates(frame, dimension) for dimension in frame.dimensions))
    found.add(anomalies.find_negatives(frame, profiles), anomalies.find_low_stock(frame, roles))
    numbers = [p for p in profiles if kinds.get(p.name) in (*kind.AMOUNTS, kind.STOCK, kind.LEVEL)]
    leading = [measure.column.name for measure in frame.measures if measure.column]
    found.add(*check_relations(ask, table, numbers, leading))
