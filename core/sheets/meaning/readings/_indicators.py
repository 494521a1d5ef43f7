"""Unlike figures in one column: visitors, orders and a conversion rate, or prices above quantities."""

from dataclasses import replace

from core.sheets.language import words as say
from core.sheets.meaning._lead import split_by
from core.sheets.meaning._measure import Apart, Latest, Measure, one_of
from core.sheets.meaning._model import Doubt, Meaning
from core.sheets.meaning.evidence._profile import Evidence, Profile

_MOST_METRICS = 300


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    main = plain.lead[0]
    vague = plain.long or main.kind == "unknown" or say.VALUE.is_all_of(main.name)
    if main.kind == "rows" or not vague or plain.printed:
        return None
    texts = [
        p for p in seen.of_type("text") if 1 < p.distinct <= _MOST_METRICS and p.name not in seen.corrections
    ]
    text = next((text for text in texts if _holds_metrics(text)), None)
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
    return replace(split_by(plain, apart), reading="indicators", figures=figures, lead=(lead,), doubt=doubt)


def _holds_metrics(text: Profile) -> bool:
    if say.METRIC.is_all_of(text.name) or say.METRIC.found_in(text.name.split()[0]):
        return True
    unlike = sum(
        say.RATE.found_in(label) or say.PRICE.found_in(label) or say.COUNT_OF.found_in(label)
        or say.amount_kind(label) == "quantity" or say.STOCK.found_in(label)
        for label in text.labels
    )  # fmt: skip
    return unlike >= max(2, len(text.labels) / 4) or any(label.endswith(("%", "%)")) for label in text.labels)
