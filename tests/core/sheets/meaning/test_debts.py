from datetime import date

import pytest

from core.sheets.meaning import Named, debts_of, meaning_of
from core.sheets.questions import Asked, Question, answer

TODAY = date(2026, 3, 1)
LISTS = {
    "a balance": (
        "Invoice,Customer,Due Date,Total,Amount Due,Status|A1,Ash,2026-01-01,90,0,Paid"
        "|A2,Ash,2026-02-01,80,30,Sent|A3,Elm,2026-04-01,70,70,Sent|A4,Elm,2026-01-01,60,60,Draft",
        100,
        30,
    ),
    "an amount paid": (
        "Invoice,Client,Due,Total,Paid|A1,Ash,2026-01-01,90,90|A2,Ash,2026-02-01,80,50|A3,Elm,2026-04-01,70,",
        100,
        30,
    ),
    "a column of credits": (
        "Invoice,Client,Due,Total,Paid,Credited|A1,Ash,2026-01-01,90,40,20|A2,Elm,2026-04-01,70,0,0",
        100,
        30,
    ),
    "a status, in German": (
        "Rechnung,Kunde,Fällig am,Betrag,Status|R1,Ash,2026-01-01,90,bezahlt"
        "|R2,Ash,2026-02-01,30,nicht bezahlt|R3,Elm,2026-04-01,70,offen|R4,Elm,2026-01-01,5,storniert",
        100,
        30,
    ),
    "a date of payment, and terms": (
        "Invoice No,Customer,Invoice Date,Terms,Amount,Date Paid|A1,Ash,2026-01-01,Net 30,90,2026-02-01"
        "|A2,Ash,2026-01-02,2/10 Net 30,30,|A3,Elm,2026-01-03,Net 90,70,",
        100,
        30,
    ),
    "credit notes with no sign, which name their invoice": (
        "Number,Type,Customer,Due Date,Amount,Applies to|A1,Invoice,Ash,2026-01-01,80,"
        "|A2,Invoice,Elm,2026-04-01,70,|C1,Credit Note,Ash,2026-05-01,50,A1",
        100,
        30,
    ),
    "payments on account": (
        "Date,Customer,Due Date,Debit,Credit|2026-01-01,Ash,2026-01-15,90,|2026-01-05,Ash,2026-02-01,80,"
        "|2026-01-20,Ash,,,140|2026-02-20,Elm,2026-04-01,70,",
        100,
        30,
    ),
    "an invoice's figures on each of its lines": (
        "Invoice Number,Contact,Due Date,Total,Amount Due,Item,Line Amount|A1,Ash,2026-01-01,80,30,Nut,50"
        "|A1,Ash,2026-01-01,80,30,Bolt,30|A2,Elm,2026-04-01,70,70,Nut,10|A2,Elm,2026-04-01,70,70,Pin,60",
        100,
        30,
    ),
}


@pytest.mark.parametrize("kind", LISTS)
def test_what_is_open_and_overdue(table, kind):
    text, owed, overdue = LISTS[kind]
    debts = debts_of(meaning_of(table(text)))
    found = answer(debts.meaning, Question((Asked(debts.owed), Asked(debts.overdue(TODAY)))))
    assert list(found.overall[""].values) == [owed, overdue]


def test_sales_are_debts_only_when_someone_says_so(table):
    meaning = meaning_of(table("Date,Customer,Amount|2026-01-01,Ash,90|2026-01-02,Elm,70"))
    assert debts_of(meaning) is None
    assert debts_of(meaning, Named()).overdue(TODAY) is None
