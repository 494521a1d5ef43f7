"""Unlike figures in one column: visitors, orders and a conversion rate, or prices above quantities."""

from dataclasses import replace

from core.sheets import ROW, Column
from core.sheets.language import words as say
from core.sheets.meaning._measure import Apart, Latest, Measure, one_of
from core.sheets.meaning._model import Doubt, Meaning
from core.sheets.meaning.evidence._profile import Evidence, Profile
from core.sheets.meaning.plain._lead import split_by

_MOST_METRICS = 300
_MOST_LINES = 40
_SMALL, _LARGE = 10, 1_000


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    main = plain.lead[0]
    vague = plain.long or main.kind == "unknown" or _is_a_bare_value(seen, main)
    tickets = plain.status and sum(say.TICKET.found_in(profile.name) for profile in seen.profiles) > 1
    if main.kind == "rows" or plain.printed or tickets:
        return None
    texts = [
        p for p in seen.of_type("text") if 1 < p.distinct <= _MOST_METRICS and p.name not in seen.corrections
    ]
    texts = [text for text in texts if text.column not in plain.with_role("unit", "currency")]
    lines = not plain.date and main.kind in ("amount", "unknown") and not seen.table.tree
    lines = lines and bool(vague or say.WORTH.is_all_of(main.name) or main.name.isdecimal())
    lines = lines or bool(main.basis and main.name == "Total" and not plain.date)  # of several columns
    metrics = [text for text in texts if vague and _holds_metrics(text)]
    metrics += [text for text in texts if lines and _mixes_lines(text)]
    if lines and _has_a_row_of_rates(seen, plain):
        metrics += [text for text in texts if text.distinct == seen.table.rows]
    text = next(iter(metrics), None)
    if text is None:
        return None
    apart = Apart(text.column, "metric")
    levels = [label for label in text.labels if say.is_level(label)]
    latest = Latest(plain.timeline.sql, snapshots=True) if plain.long and plain.timeline else None
    unique = text.distinct == seen.table.rows

    def unlike(measure: Measure) -> Measure:
        averaged = one_of(text.column, levels) if levels and measure.adds_up else ""
        return replace(measure, averaged_where=averaged, plan=None).kept_apart(apart)

    lead = replace(
        unlike(main), latest=latest if unique or any(map(say.STOCK.found_in, text.labels)) else None
    )
    doubt = Doubt(
        f"{text.name} names different kinds of figure, so there is no overall total.",
        "Add them all up",
        text.name,
        "label",
    )
    figures = tuple(map(unlike, plain.figures))
    found = replace(split_by(plain, apart), reading="indicators", figures=figures, lead=(lead,), doubt=doubt)
    return _with_value(found, main, text) or found


def _is_a_bare_value(seen: Evidence, main: Measure) -> bool:
    """The file's own column, whose rows say what it measures. A quantity times a price is always money."""
    named = say.VALUE.found_in if seen.lists_metrics else say.VALUE.is_all_of
    return not main.basis and named(main.name)


def _with_value(found: Meaning, main: Measure, text: Profile) -> Meaning | None:
    """Where each thing has a row of prices and a row of quantities, their product leads."""
    pair, long = text.labels, found.long
    prices = [label for label in pair if say.PRICE.found_in(label) and say.is_level(label)]
    counts = [label for label in pair if say.amount_kind(label) == "quantity" and label not in prices]
    if not (long and len(long.series) == len(prices) == len(counts) == 1):
        return None
    if len(pair) != 2 or list(text.sample) != pair * (found.table.rows // 2):
        return None
    first = one_of(text.column, pair[:1])
    worths = {c: Column(f"_worth{n}", "decimal") for n, c in enumerate(long.series[0]) if c}
    added = [
        (worth.name, f"if({first}, {c.sql}::DOUBLE * lead({c.sql}) OVER (ORDER BY {ROW}), NULL)")
        for c, worth in worths.items()
    ]
    value = Measure("Value", "_value2", basis=f"{counts[0]} × {prices[0]}", latest=main.latest, shaped=True)
    series = (*long.series, tuple(column and worths[column] for column in long.series[0]))
    return replace(
        found, added=(*found.added, *added), long=replace(long, series=series), lead=(value,), doubt=None
    )


def _mixes_lines(text: Profile) -> bool:
    """A result beside what it is the result of, an age beside a salary, or assets beside debts or sales."""
    labels = text.labels if text.distinct <= _MOST_LINES else []
    results = [label for label in labels if say.BOTTOM_LINE.is_all_of(label)]
    owned, owed = (any(map(words.found_in, labels)) for words in (say.OWNED, say.OWING))
    earned = any(map(say.TOP_LINE.is_all_of, labels))
    measured = any(map(say.MEASUREMENT.is_all_of, labels)) and any(map(say.PAY.is_all_of, labels))
    counted = any(say.amount_kind(label) == "quantity" or say.COST.is_all_of(label) for label in labels)
    return (
        0 < len(results) < len(labels)
        or (earned and counted and text.distinct == text.filled)
        or measured
        or (owned and (owed or earned))
    )


def _has_a_row_of_rates(seen: Evidence, plain: Meaning) -> bool:
    """Fractions on one row of a short table, where another has thousands."""
    main = plain.lead[0]
    columns = filter(None, plain.long.series[0] if plain.long else [main.column])
    sizes = [max(map(abs, row)) for row in zip(*(seen[column].numbers for column in columns), strict=True)]
    fractions = [size for size in sizes if 0 < size < 1]
    if any(1 <= size < _SMALL for size in sizes):
        return False  # figures of every size
    # One small sum of money may look like a rate, unless it has fractions of a cent.
    telling = plain.long or any(round(size, 2) != size for size in fractions)
    return (
        bool(telling and fractions)
        and len(sizes) <= _MOST_LINES
        and max(sizes) >= _LARGE
        and not main.currency
    )


def _holds_metrics(text: Profile) -> bool:
    if say.METRIC.is_all_of(text.name) or say.METRIC.found_in(text.name.split()[0]):
        return True
    unlike = sum(
        say.RATE.found_in(label) or say.PRICE.found_in(label) or say.COUNT_OF.found_in(label)
        or say.amount_kind(label) == "quantity" or say.STOCK.found_in(label)
        for label in text.labels
    )  # fmt: skip
    return unlike >= max(2, len(text.labels) / 4) or any(label.endswith(("%", "%)")) for label in text.labels)
