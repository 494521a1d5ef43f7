"""One column of amounts that go both ways, by their signs or by what they do to the balance."""

from dataclasses import replace

from core.sheets import quote
from core.sheets.language import words as say
from core.sheets.meaning._measure import Measure
from core.sheets.meaning._model import Doubt, Meaning, Running
from core.sheets.meaning.evidence._profile import Evidence
from core.sheets.meaning.readings._flows import flows, in_and_out
from core.sheets.meaning.readings._sides import with_side_column

# Below this share, negative amounts are refunds and corrections, not a second flow.
_SECOND_FLOW = 0.2
_NEARLY_BALANCED = 0.02
_MANY_ACCOUNTS, _CHART_OF_ACCOUNTS = 3, 10


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    running = plain.running if plain.running and len(plain.running.terms) == 1 else None
    main = (running and plain.figure_of(running.terms[0])) or plain.lead[0]
    if not main.column or main.plan or main.latest or main.kind in ("level", "profit", "cost", "deduction"):
        return None
    if seen.lists_metrics and not (running or seen.told(main.column, "direction")):
        return None
    if running and any(main.column in r.terms and r.only_adds for r in plain.relations):
        return None  # a loan's principal is only a part of each payment
    if _is_a_difference(seen, plain, main) and not seen.told(main.column, "direction"):
        return None
    if seen.table.tree[2:] and not (plain.date or running or seen.told(main.column, "direction")):
        return None  # a report, whose lines have their own totals
    if running and not running.signs:
        return _by_balance(plain, main, running)
    told = seen.told(main.column, "direction")
    positive, negative = main.only(f"{main.sql} > 0"), main.only(f"{main.sql} < 0").times("-1")
    [(gained, lost, downs, count)] = seen.ask(
        f"SELECT coalesce(sum({positive.sql}), 0)::DOUBLE, coalesce(sum({negative.sql}), 0)::DOUBLE, "
        f"count({negative.sql}), count(nullif({main.sql}, 0)) FROM {plain.rows}"
    )
    headers = [profile.name for profile in seen.profiles]
    journal = any(map(say.JOURNAL.found_in, headers))
    banked = plain.running or any(map(say.BANKING.found_in, (*headers, *seen.context)))
    # Rows that were sorted or picked out no longer bear their balance out.
    banked = banked or bool(plain.date and any(map(say.BALANCE.is_all_of, headers)))
    balanced = abs(gained - lost) <= (_NEARLY_BALANCED * gained if journal else 0.005)
    if lost and balanced and not told and (journal or not banked):
        return flows(plain, positive, negative, "journal")
    if seen.told(main.column, "amount") or not (lost or told):
        return None
    if not told and (main.kind in ("quantity", "stock") or not (plain.date or running or banked)):
        return _plainly(plain, main, positive, negative) if lost >= _SECOND_FLOW * gained > 0 else None
    if running and running.signs == (-1,):
        return in_and_out(plain, main, positive, negative)
    # Most rows of any account are spending. Where those are positive, it is a card's or no account at all.
    if not told and main.kind != "revenue" and _is_card(seen, main, mostly_positive=downs < count / 2):
        lead = replace(positive, name="Charges", kind="cost"), replace(negative, name="Payments and credits")
        return replace(plain, reading="card", lead=lead)
    several = len({title for _, title in seen.table.sections} - {""}) >= _MANY_ACCOUNTS
    # In a general ledger, a sign says what happens to the row's own account, and not to the money.
    books = journal or say.JOURNAL.found_in(seen.table.sheet or "")
    accounts = (p.distinct for p in seen.profiles if say.ACCOUNT.found_in(p.name))
    if books and not (told or banked) and max(accounts, default=0) > _CHART_OF_ACCOUNTS:
        return _plainly(plain, main, positive, negative)
    if told or (not several and (downs > count / 2 or (banked and main.kind != "revenue") or running)):
        ledger = in_and_out(plain, main, negative, positive)
        return ledger if gained else replace(ledger, lead=ledger.lead[:1])
    if main.kind == "revenue" or lost < _SECOND_FLOW * gained:
        return None
    text = f"{main.name} has both signs, and the file doesn't show which of them is spending."
    doubt = Doubt(text, "Negative is spending", main.column.name, "direction")
    return replace(_plainly(plain, main, positive, negative), doubt=doubt)


def _is_a_difference(seen: Evidence, plain: Meaning, main: Measure) -> bool:
    """Each row has its own takings and outgoings, so the sign of what is left is no direction."""
    differences = (r for r in plain.relations if r.result == main.column and r.signs == (1, -1))
    return any(
        all(
            seen[term].min >= 0 and 2 * sum(map(bool, seen[term].numbers)) > len(seen[term].sample)
            for term in r.terms
        )
        for r in differences
    )


def _plainly(plain: Meaning, main: Measure, positive: Measure, negative: Measure) -> Meaning:
    parts = replace(positive, name="of which positive"), replace(negative.times("-1"), name="negative")
    return replace(plain, lead=(main, *parts))


def _is_card(seen: Evidence, main: Measure, mostly_positive: bool) -> bool:
    """The bill being paid is negative, or else a header says card and most rows are positive."""
    assert main.column
    amounts, texts = seen[main.column].numbers, seen.of_type("text")
    paying = [
        a
        for p in texts
        for text, a in zip(p.sample, amounts, strict=True)
        if say.CARD_PAYMENT.found_in(text or "")
    ]
    refunds = [
        a
        for p in texts
        for text, a in zip(p.sample, amounts, strict=True)
        if say.REVERSAL.found_in(text or "")
    ]
    # In a bank's statement, paying a card's bill is negative too, but a refund is positive.
    if any(amount > 0 for amount in refunds):
        return False
    named = any(say.CARD.found_in(text) for text in (*(p.name for p in texts), *seen.context))
    paid_off = bool(paying) and max(paying) < 0
    return (mostly_positive and (named or paid_off)) or (paid_off and bool(refunds))


def _by_balance(plain: Meaning, main: Measure, running: Running) -> Meaning:
    """Nothing shows which way the first row went."""
    sided = with_side_column(plain, f"CASE sign({running.change}) WHEN 1 THEN 'In' WHEN -1 THEN 'Out' END")
    side = quote(sided.added[-1][0])
    note = f"Each row's direction is taken from {running.balance.name}, so the earliest row has none."
    sided = replace(sided, notes=(*sided.notes, note))
    return in_and_out(sided, main, main.only(f"{side} = 'Out'"), main.only(f"{side} = 'In'"))
