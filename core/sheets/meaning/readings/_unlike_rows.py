"""Rows that one column shows to be unlike: bought and sold, weekly and yearly, one scenario and another."""

import re
from dataclasses import replace

from core.sheets.language import words as say
from core.sheets.meaning._measure import MONEY, Apart, Measure, one_of
from core.sheets.meaning._model import Doubt, Meaning
from core.sheets.meaning.evidence._profile import Evidence, Profile
from core.sheets.meaning.plain._lead import split_by

_MOST_KINDS = 6


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    main = plain.lead[0]
    if main.kind not in (*MONEY, "unknown", "stock") or main.plan or main.source or plain.printed:
        return None
    signed = main.column and seen[main.column].min < 0
    for text in seen.of_type("text"):
        few = 1 < text.distinct <= _MOST_KINDS and text.name not in seen.corrections
        flows = main.kind != "stock"
        reason = flows and (_opposites(seen, main, text) or (few and not signed and _reason(plain, text)))
        if not (reason or signed) and _lists_classes(seen, plain, text):
            reason = "{name} has both what is owned and what is owed, so its values are totalled apart."
        if reason:
            apart = Apart(text.column, "side")
            doubt = Doubt(reason.format(name=text.name), "Add them all up", text.name, "label")
            lead = [main.kept_apart(apart)]
            if main.apart and text.filled == seen.table.rows and len(text.labels) == text.distinct == 2:
                # Side by side, on a line for each currency.
                lead = [main.only(one_of(text.column, [label]), name=label) for label in text.labels]
            return replace(split_by(plain, apart), lead=tuple(lead), doubt=doubt)
    return None


def _opposites(seen: Evidence, main: Measure, text: Profile) -> str:
    """Such as BUY - MARKET and SELL - LIMIT, unless their signs already tell them apart."""
    if text.distinct > 2 * _MOST_KINDS or text.name in seen.corrections or say.TEAM.found_in(text.name):
        return ""
    sizes = seen[main.column].numbers if main.column else [1] * len(text.sample)
    for pair in say.OPPOSITES:
        sides = [{x for x in text.labels if side.is_all_of(re.split(r" [-–] ", x)[0])} for side in pair]
        sums = (sum(n for x, n in zip(text.sample, sizes, strict=True) if x in side) for side in sides)
        if all(sides) and min(sums) > 0:
            return "{name} has rows that go opposite ways, so its values are totalled apart."
    return ""


def _lists_classes(seen: Evidence, plain: Meaning, text: Profile) -> bool:
    """Of accounts, with no signs to set one class against another."""
    few = text.distinct <= min(2 * _MOST_KINDS, text.filled / 2) and text.name not in seen.corrections
    return few and not plain.date and say.are_account_classes(text.labels)


def _reason(plain: Meaning, text: Profile) -> str:
    labels, figure = text.labels, plain.lead[0].name
    if plain.date:
        return ""
    versions = say.VERSION.is_all_of(text.name) or (
        text.distinct < text.filled and any(map(say.PLAN.is_all_of, labels))
    )
    if versions and len({text.sample.count(label) for label in labels}) == 1:
        return "Each {name} has the same lines, so they are totalled apart."
    per_period = say.FREQUENCY.found_in(figure) or say.CALENDAR.found_in(figure) or say.WHOLE.found_in(figure)
    if all(map(say.FREQUENCY.is_all_of, labels)) and not (per_period or plain.timeline):
        return "{name} gives amounts for different lengths of time, so they are totalled apart."
    return ""
