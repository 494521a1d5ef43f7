"""The two sides of a ledger, under the names that fit them."""

from dataclasses import replace

from core.sheets.language import first_few, short
from core.sheets.language import words as say
from core.sheets.meaning._measure import Measure, one_of
from core.sheets.meaning._model import Meaning
from core.sheets.meaning.evidence._profile import Evidence

_MOST_TYPES = 40


def in_and_out(meaning: Meaning, main: Measure, lost: Measure, gained: Measure) -> Meaning:
    what = main.name if main.kind == "quantity" or main.basis else "Money"
    lost = replace(lost, name=f"{what} out", kind="cost")
    gained = replace(gained, name=f"{what} in", kind="amount")
    return replace(meaning, reading="ledger", lead=(lost, gained, gained.less(lost, "Net", "net")))


def flows(meaning: Meaning, debited: Measure, credited: Measure, reading: str) -> Meaning:
    lead = replace(debited, name="Debits", kind="debit"), replace(credited, name="Credits", kind="credit")
    return replace(meaning, reading=reading, lead=lead)


def without_idle_rows(seen: Evidence, meaning: Meaning) -> Meaning:
    """A payment that failed, or a change of one currency into another, is neither income nor spending."""
    if meaning.running and meaning.running.memos:  # the balance has shown which rows moved no money
        return replace(meaning, wholes=(*meaning.wholes, meaning.running.memos))
    signed = meaning.reading in ("ledger", "card", "journal") and not any(
        measure.column for measure in meaning.lead
    )
    if not (signed or (meaning.reading == "payments" and not meaning.notes)):
        return meaning
    if meaning.reading == "journal" and any(say.ACCOUNT.found_in(p.name) for p in seen.profiles):
        return meaning  # in the books, what was reversed has an entry of its own
    currencies = any(apart.kind == "currency" for apart in meaning.lead[0].apart)
    for text in (p for p in seen.of_type("text") if 1 < p.distinct <= _MOST_TYPES):
        idle = [label for label in text.labels if text.column == meaning.status and _failed(label)]
        changes = [label for label in text.labels if currencies and say.EXCHANGE.found_in(label)]
        # A fee for exchanging only ever goes out.
        idle += [label for label in changes if _goes_both_ways(seen, meaning, one_of(text.column, [label]))]
        if idle:
            lead = tuple(m.only(f"({one_of(text.column, idle)}) IS NOT TRUE") for m in meaning.lead)
            if meaning.reading == "payments" and meaning.lead[0].column:
                # They are no longer the columns' sums.
                lead = replace(lead[0], name="Gross"), *lead[1:-1], replace(lead[-1], name="Net")
            marks = first_few([f"“{short(label)}”" for label in idle])
            note = f"Rows marked {marks} in {text.name} count as neither in nor out."
            meaning = replace(meaning, lead=lead, notes=(*meaning.notes, note))
    return meaning


def _failed(status: str) -> bool:
    return say.VOID.found_in(status) and not (say.UNDONE.found_in(status) or say.QUALIFIED.found_in(status))


def _goes_both_ways(seen: Evidence, meaning: Meaning, rows: str) -> bool:
    counts = ", ".join(f"count({side.sql})" for side in meaning.lead[:2])
    return all(seen.ask(f"SELECT {counts} FROM {meaning.rows_of(meaning.lead)} WHERE {rows}")[0])
