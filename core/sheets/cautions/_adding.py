"""A total of what the table's meaning keeps apart: prices, currencies, scenarios, balances and wholes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from core.sheets import ROW
from core.sheets.cautions._query import Caution, Query
from core.sheets.cautions._totals import Total, Trail
from core.sheets.language import first_few, listed
from core.sheets.meaning import BLANK, Meaning, Measure, meaning_of, misreading_caution, one_of
from core.sheets.questions import sum_cautions

_SHARES_SLACK = 0.02
_MIXED = {
    "sum": "{name} holds {values}, and this adds them together.",
    "avg": "{name} holds {values}, and this averages them together.",
    "max": "{name} holds {values}, and this compares them as plain numbers.",
}


@dataclass(frozen=True)
class _Figure:
    query: Query
    total: Total
    trail: Trail
    meaning: Meaning
    measure: Measure

    def first_group(self, having: str, item: str = "1") -> list[tuple[object, ...]]:
        """A group of the total in which the file's rows meet the condition."""
        rows = f"{self._rows} JOIN {self.meaning.rows} ON {ROW} = _id"
        return self.query.ask(
            f"SELECT {item} FROM {rows} GROUP BY _group HAVING {having} ORDER BY ALL LIMIT 1"
        )

    def said(self, **broken: object) -> Iterator[str]:
        """In the words that an explicit sum in /pivot gets."""
        rules = {"kind": "amount", "once": None, "latest": None, "apart": (), **broken}
        return sum_cautions(self.meaning, replace(self.measure, **rules), ())  # type: ignore[arg-type]

    @cached_property
    def _rows(self) -> str:
        return self.total.rows(self.trail)


def unlike_figures(query: Query) -> Iterator[Caution]:
    for total in query.totals:
        for trail in total.trails if total.function != "count" else ():
            if not (trail.table and (measure := trail.measure)):
                continue
            figure = _Figure(query, total, trail, meaning_of(query.tables, trail.table), measure)
            found = [*_kept_apart(figure), *map(Caution, filter(None, [misreading_caution(figure.meaning)]))]
            if total.function == "sum" and trail.use == "plain":
                found += [
                    *_with_wholes(figure),
                    *(() if total.is_divided_by_a_count else _not_summed(figure)),
                ]
            elif total.function in ("avg", "median") and trail.use == "plain":
                found += _once(figure)
            elif total.function == "sum" and trail.use == "factor" and _is_at_a_price(figure):
                found += _over_time(figure)
            yield from (replace(each, values=query.values_of(total)) for each in found)


def _kept_apart(figure: _Figure) -> Iterator[Caution]:
    measure, trail = figure.measure, figure.trail
    if trail.use == "weighted" or (trail.use == "factor" and not _is_the_money_of_a_value(figure)):
        return
    symbols = trail.column.mixed_units if trail.column else ()
    text = _MIXED.get(figure.total.function, _MIXED["max"])
    is_extreme = figure.total.function in ("min", "max")
    for apart in (each for each in measure.apart if not is_extreme or each.kind in ("currency", "unit")):
        column = apart.column.sql
        for (found,) in figure.first_group(
            f"count(DISTINCT {column}) > 1", f"list_sort(list(DISTINCT {column}))"
        ):
            values = (
                [BLANK if each is None else str(each) for each in found] if isinstance(found, list) else []
            )
            yield Caution(
                text.format(name=measure.name, values=listed(values, most=6)),
                f"Group by {column}, or keep to one." if apart.column.letter else "Use the question tool.",
                repeats_note="mixed_units" if symbols else "",
            )
    if symbols and not measure.apart and figure.first_group("count(*) > 1"):
        yield Caution(
            text.format(name=measure.name, values=listed(symbols, most=6)), repeats_note="mixed_units"
        )


def _is_the_money_of_a_value(figure: _Figure) -> bool:
    """A price times a quantity is still in the price's currency. Times anything else, it may be converted."""
    others = [each.measure for each in figure.total.trails if each is not figure.trail]
    return figure.measure.kind != "quantity" and all(
        other and (other.kind == "quantity" or other.percent) for other in others
    )


def _not_summed(figure: _Figure) -> Iterator[Caution]:
    meaning, measure = figure.meaning, figure.measure
    has_prices = measure.averaged_where or not (measure.adds_up or _is_a_share(meaning, measure))
    if has_prices and figure.first_group(
        f"count(DISTINCT _id) FILTER ({measure.averaged_where or 'TRUE'}) > 1"
    ):
        yield from (Caution(text, "Average it, or multiply it first.") for text in figure.said(kind="level"))
    yield from _once(figure)
    yield from _over_time(figure)


def _once(figure: _Figure) -> Iterator[Caution]:
    if (measure := figure.measure).once:
        key = measure.once.key.sql
        if figure.first_group(f"count(DISTINCT _id) FILTER ({key} IS NOT NULL) > count(DISTINCT {key})"):
            advice = f"Take one row for each {key} first."
            yield from (Caution(text, advice) for text in figure.said(once=measure.once))


def _is_at_a_price(figure: _Figure) -> bool:
    """Stock times its cost is still held, and not earned."""
    others = [each.measure for each in figure.total.trails if each is not figure.trail]
    return not figure.total.is_divided_by_a_count and all(other and not other.adds_up for other in others)


def _over_time(figure: _Figure) -> Iterator[Caution]:
    meaning = figure.meaning
    if latest := figure.measure.latest:
        holders = f"count(DISTINCT hash({', '.join(column.sql for column in latest.per) or 0}))"
        dates = f"count(DISTINCT {meaning.timeline.sql}) > 1" if meaning.timeline else "TRUE"
        if figure.first_group(dates if latest.snapshots else f"count(DISTINCT _id) > {holders}"):
            yield from (Caution(text, "Take it at its latest date.") for text in figure.said(latest=latest))


def _is_a_share(meaning: Meaning, measure: Measure) -> bool:
    """Percentages of one whole do add up."""
    total = float(meaning.of(measure.column).sum or 0) if measure.column else 0
    return abs(total / (1 if measure.percent else 100) - 1) <= _SHARES_SLACK


def _with_wholes(figure: _Figure) -> Iterator[Caution]:
    for whole in figure.meaning.wholes:
        column = whole.column.sql
        if figure.first_group(
            f"bool_or({one_of(whole.column, whole.keys)}) AND count(DISTINCT {column}) > 1"
        ):
            yield Caution(
                f"Rows marked {first_few(whole.keys)} in {whole.column.name} don't change "
                f"{whole.unmoved.name}, so a sum over them counts money that never moved."
                if whole.unmoved
                else f"{whole.column.name} has {first_few(whole.keys)} among the parts, "
                "so a sum over it counts them twice.",
                f"Add WHERE {whole.left_out}.",
                repeats_note="overlapping_groups",
            )
