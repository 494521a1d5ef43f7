"""The two sides of a ledger, under the names that fit them."""

from dataclasses import replace

from core.sheets.meaning._measure import Measure
from core.sheets.meaning._model import Meaning


def in_and_out(meaning: Meaning, main: Measure, lost: Measure, gained: Measure) -> Meaning:
    what = main.name if main.kind == "quantity" else "Money"
    lost = replace(lost, name=f"{what} out", kind="cost")
    gained = replace(gained, name=f"{what} in", kind="amount")
    return replace(meaning, reading="ledger", lead=(lost, gained, gained.less(lost, "Net", "net")))


def flows(meaning: Meaning, debited: Measure, credited: Measure, reading: str) -> Meaning:
    lead = replace(debited, name="Debits", kind="debit"), replace(credited, name="Credits", kind="credit")
    return replace(meaning, reading=reading, lead=lead)
