"""Which figure leads, where a header alone would pick the wrong one."""

import pytest

from core.sheets.findings import analyse, summarise
from core.sheets.meaning import debts_of, meaning_of, work_out
from tests.support.tables import tables_of, write_xlsx

ACCOUNTS = (
    "Account,This year|Share capital,-5000|Bank,3120.55|Profit and loss account,940.1|Trade payables,-810.4"
    "|Sales,-7400.25|Profit on investments,-55|Rent,2405|Wages,6800"
)
KEPT_DUE = "Invoice,Amount due,Total,Amount paid,Status|A1,160,160,160,paid|A2,215,215,215,paid"
CHARGES = (
    "Amount,Amount refunded,Fee,Status|180,0,5.52,Paid|170,170,5.23,Refunded"
    "|785,195,23.07,Paid|90,0,2.91,Paid"
)
STOCK = "Item,Qty,Value|Fan,30,2998|Pump,7,8639|Valve,22,2449|Hose,3,10"
PHASES = (
    "Task,Total|Agree the cost of the whole project,4900|Train those who run the sales desk,7600"
    "|Build the database and its screens,2300"
)
ISSUES = (
    "Issue key,Status,Due date,Original estimate,Remaining estimate|A-1,Open,2025-01-02,7200,3600"
    "|A-2,Open,2025-01-09,28800,14400|A-3,Done,2025-02-02,3600,0"
)
FILED = "|".join(
    rf"{a},{b},{a + b},{(a + b) * 1.16:.2f},C:\bills\{a}.xml"
    for a, b in ((910, 47), (455, 83), (702, 19), (333, 61), (128, 95))
)
ROUTES = {"North": 113, "South": 527, "East": 252}
FUEL = f"Petrol amount,Diesel amount,Subtotal,Total amount,File|{FILED}"


@pytest.mark.parametrize(
    ("text", "headline"),
    [
        (ACCOUNTS, "Debits 13,265.65 · Credits 13,265.65"),
        (PHASES, "Total 14,800"),
        (f"{KEPT_DUE}|A3,700,700,0,draft", "Paid 375 · Unpaid 0"),
        (f"{KEPT_DUE}|A3,700,700,0,draft|A4,95,95,0,open", "Unpaid 95 · Paid 375"),
        ("Invoice,Amount due,Total,Amount paid|A1,160,160,160|A2,215,215,15|A3,70,70,0", "Unpaid 270"),
        (CHARGES, "Gross 1,225 · Refunds 365 · Fees 36.73 · Net 823.27"),
        (f"{CHARGES}|400,0,0,Failed", "Gross 1,225 · Refunds 365 · Fees 36.73 · Net 823.27"),
        ("Customer,1-5,6-30,31-60,60+,Not due|Acme,110,250,75,30,0|Bolt,45,0,310,12,8", "Total 840"),
        ("Order,Total,Outstanding balance|a,220,0|b,415,11|c,180,0|d,95,0", "Total 910 · Outstanding"),
        ("Invoice,Total,Outstanding balance|a,220,0|b,415,11|c,180,0|d,95,0", "Outstanding balance 11"),
        (FUEL, "Total amount 3,286.28"),
        (STOCK, "Qty 62"),
        ("Item,Qty,Value|Fan,30,2997|Pump,7,8638|Valve,22,2442|Hose,3,12", "Value 14,089"),
        ("Товар,Количество,Количество (цель),Цена|а,27,49,246|б,40,33,135|в,3,13,260", "Value 12,822"),
        ("Ticket,Employee,Hrs worked,Status|a,Ann,8.5,Pending|b,Bo,7.25,Pending", "Hrs worked 15.75"),
        (ISSUES, "Open 2 · Done 1"),
    ],
)
def test_the_headline(reply, text, headline):
    assert reply(text).startswith(headline)


def test_a_budget_that_spends_all_its_income_is_no_trial_balance(reply):
    text = "Line,Amount|Income,3000|Rent,-1250|Groceries,-610|Travel,-340|Utilities,-275|Insurance,-525"
    assert "Debit" not in reply(text)


def test_a_status_does_not_say_what_is_left_after_partial_refunds(reply):
    assert "the rest" not in reply("Amount,Amount refunded,Status|180,0,Paid|170,170,Refunded|785,195,Paid")


def test_paid_invoices_that_keep_their_amount_due_are_not_owed(table):
    text = f"{KEPT_DUE}|A3,700,700,0,draft|A4,95,95,0,open".replace("|", "|Acme,2025-01-05,")
    meaning = meaning_of(table(f"Customer,Due date,{text}"))
    debts = debts_of(meaning)
    assert meaning.tables.query(f"SELECT sum({debts.owed.sql}) FROM {debts.meaning.rows}").rows == [(95,)]


def test_file_paths_make_no_groups(table):
    assert not meaning_of(table(FUEL)).labels


def test_a_value_that_may_be_a_price_gives_both_readings_until_corrected(table):
    tables = table(STOCK)
    doubt = meaning_of(tables).doubt
    assert "204K" in doubt.text and "14.1K" in doubt.text
    corrected = work_out(tables, tables.main, {doubt.column: doubt.role})
    assert summarise(analyse(corrected)).body[0].startswith("Total value 204,321")


def test_a_part_year_belongs_to_its_series_and_the_total_has_the_files_name(tmp_path):
    def year(number, months):
        routes = {name: [size + number + 7 * m for m in range(months)] for name, size in ROUTES.items()}
        return [
            ["Route", *(f"{month} {number}" for month in ("Jan", "Feb", "Mar", "Apr")[:months])],
            *([name, *sizes] for name, sizes in routes.items()),
            ["Operating profit", *map(sum, zip(*routes.values(), strict=True))],
        ]

    path = write_xlsx(tmp_path / "years.xlsx", **{"2021": year(2021, 4), "2022": year(2022, 3)})
    text = "\n".join(summarise(analyse(meaning_of(tables_of(tmp_path, path)))).body)
    assert "Operating profit 27,946" in text and "(Jan 2022 to Mar 2022)" in text and "Total 48,883" in text


def test_aged_debts_go_by_who_owes_them(table):
    rows = "|".join(
        f"{name},{'Ann' if n % 2 else 'Bo'},{n + 7},{n * 31},9" for n, name in enumerate("abcdef")
    )
    meaning = meaning_of(table(f"Customer name,Account owner,1-30,31-60,61-90|{rows}"))
    assert meaning.labels[0].name == "Customer name"
