import pytest

from core.errors import UserError
from core.sheets.operations import aging
from tests.support.operations import said, workbook_of

INVOICES = (
    "Invoice,Customer,Due Date,Total,Paid|1,Ash,2026-12-29,10,|2,Ash,2026-12-28,50,30|3,Elm,2026-11-29,40,"
    "|4,Elm,2026-11-28,80,|5,Fir,2026-09-29,160,|6,Fir,2026-09-30,-200,|7,Oak,2026-01-01,99,99"
)


def bands(outcome, part=0):
    return list(outcome.data["totals"][part]["bands"].values())


def test_bands_end_on_their_last_day_and_credits_spare_a_customer(job):
    found = job(aging, "aged debtors by customer please", invoices=INVOICES)
    assert bands(found) == [10, 60, 80, -200, 160]
    assert found.details[0].splitlines() == [
        "Chase first: Elm, 120 overdue (oldest 31 days)",
        "Then: Ash, 20 overdue (oldest 1 day)",
    ]
    assert [row[-1] for row in workbook_of(found)["Open items"][1:-1]] == [6, 7, 5, 4, 3, 2]
    assert bands(job(aging, "as of 30 Nov 2026 bands 10 where Customer = Elm", invoices=INVOICES)) == [
        0,
        120,
        0,
    ]


def test_bills_with_no_due_dates_are_aged_by_their_own_or_by_terms(job):
    bills = (
        "Lieferant,Rechnungsnr,Datum,Betrag,Währung|Huber,R-1,20.11.2026,-100,EUR|Huber,R-2,15.12.2026,-30,EUR"
        "|Acme,R-3,15.08.2026,-9,USD"
    )
    found = job(aging, bills=bills)
    assert "overdue" not in found.headline and "Pay first: Huber" in said(found)
    assert (bands(found), bands(found, 1)) == ([30, 100, 0, 0], [0, 0, 0, 9])
    assert bands(job(aging, "terms 30", bills=bills)) == [30, 100, 0, 0, 0]


def test_invoices_and_bills_in_one_list_are_not_netted(job):
    both = "Type,Contact,Due Date,Amount|Sales invoice,Ash,2026-12-01,100|Bill,Elm,2026-12-01,70"
    totals = job(aging, both=both).data["totals"]
    assert {total["part"]: total["open"] for total in totals} == {"Receivable": 100, "Payable": 70}
    assert [total["open"] for total in job(aging, "payables", both=both).data["totals"]] == [70]


def test_a_report_that_is_aged_already_keeps_its_bands(job):
    found = job(aging, aged="Customer,Current,1-30,31-60,61-90,90+|Ash,100,0,50,0,0|Elm,0,20,0,5,400")
    assert bands(found) == [100, 20, 50, 5, 400] and "Chase first: Elm, 425" in said(found)


def test_what_is_missing_or_not_understood_is_named(job):
    with pytest.raises(UserError, match="Add one headed Due Date"):
        job(aging, owed="Customer,Amount|Ash,5|Elm,6")
    with pytest.raises(UserError, match="doesn't look like a list of invoices"):
        job(aging, staff="Name,Date,Salary|Ash,2020-01-05,5000|Elm,2021-02-07,6000")
    with pytest.raises(UserError, match="can't follow “doubtful”"):
        job(aging, "doubtful debts", invoices=INVOICES)


def test_an_order_is_owed_by_its_buyer_and_not_to_the_vendors_of_its_lines(job):
    lines = [
        "Name,Created at,Total,Outstanding Balance,Shipping Name,Lineitem name,Lineitem price,Vendor,Terms"
    ]
    for number, (buyer, owed) in enumerate([("Ann", 40), ("Bo", 0), ("Cy", 15), ("Di", 0), ("Ed", 0)], 1):
        start = f"#100{number},2026-10-0{number}"
        lines += [
            f"{start},{50 + number},{owed},{buyer},Mug,{10 + number},Potters,",
            f"{start},,,,Hoodie,40,Weavers,",
        ]
    found = job(aging, orders="|".join(lines))
    assert "Chase first: Ann, 40 over 30 days old" in said(found) and "Potters" not in said(found)
